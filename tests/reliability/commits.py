"""Every kind of commit. Each starts from the table that SET_UP makes."""

from dataclasses import dataclass

QUICK_LOOKS = "'commit.status-check.min-wait-ms' = 1"
SET_UP = (
    "CREATE NAMESPACE db",
    "CREATE TABLE db.t (id INT, part STRING, n INT) USING iceberg PARTITIONED BY (part) "
    f"TBLPROPERTIES ({QUICK_LOOKS})",
    "INSERT INTO db.t VALUES (1, 'a', 0), (2, 'a', 0)",
    "INSERT INTO db.t VALUES (3, 'a', 0), (4, 'b', 0)",
)
CSV = "id,part,n\n1,a,7\n9,c,7\n"
MERGE = (
    "MERGE INTO db.t t USING (SELECT 1 AS id UNION ALL SELECT 9) s ON t.id = s.id "
    "WHEN MATCHED THEN UPDATE SET n = 7 WHEN NOT MATCHED THEN INSERT (id, part) VALUES (s.id, 'a')"
)
APPEND = "INSERT INTO db.t VALUES (8, 'a', 7), (9, 'c', 7)"
DELETE = "DELETE FROM db.t WHERE id = 1"
UPDATE = "UPDATE db.t SET n = 7 WHERE id = 1"
MERGE_ON_READ = ", ".join(
    f"'write.{command}.mode' = 'merge-on-read'" for command in ("delete", "update", "merge")
)


def _with(properties: str) -> str:
    return f"ALTER TABLE db.t SET TBLPROPERTIES ({properties})"


@dataclass(frozen=True)
class Commit:
    """`work` may name db.t's `{first}` and `{staged}` snapshots, `{metadata}` and `{folder}`."""

    name: str
    # A statement, or the flags of a `calve ingest` of CSV.
    work: str | tuple[str, ...]
    prepare: tuple[str, ...] = ()
    table: str = "db.t"

    @property
    def is_bookmarked(self) -> bool:
        return "--bookmark" in self.work


ON_READ = (_with(MERGE_ON_READ),)
ON_BRANCH = ("ALTER TABLE db.t CREATE BRANCH side", APPEND.replace("db.t", "db.t.branch_side"))
NEW_TABLE = f"db.u USING iceberg TBLPROPERTIES ({QUICK_LOOKS})"

COMMITS = (
    Commit("create", f"CREATE TABLE {NEW_TABLE.replace(' ', ' (id INT) ', 1)}", table="db.u"),
    Commit("create_as", f"CREATE TABLE {NEW_TABLE} AS SELECT 1 AS id", table="db.u"),
    Commit("replace", "REPLACE TABLE db.t USING iceberg AS SELECT 'new' AS text"),
    Commit("register", "CALL system.register_table('db.u', '{metadata}')", table="db.u"),
    Commit(
        "add_files",
        "CALL system.add_files('db.u', '`parquet`.`{folder}/data`')",
        (SET_UP[1].replace("db.t", "db.u"),),
        table="db.u",
    ),
    Commit("append", APPEND),
    Commit(
        "append_and_tidy",
        APPEND,
        prepare=(
            _with(
                "'commit.manifest.min-count-to-merge' = 2, "
                "'write.metadata.previous-versions-max' = 1, "
                "'write.metadata.delete-after-commit.enabled' = true"
            ),
        ),
    ),
    Commit("overwrite", "INSERT OVERWRITE db.t VALUES (9, 'a', 7)"),
    Commit("overwrite_partitions", ("--mode", "overwrite-partitions")),
    Commit("delete_files", "DELETE FROM db.t WHERE part = 'b'"),
    Commit("delete_on_write", DELETE),
    Commit("delete_on_read", DELETE, ON_READ),
    Commit("delete_by_vector", DELETE, (_with(f"{MERGE_ON_READ}, 'format-version' = 3"),)),
    Commit("update_on_write", UPDATE),
    Commit("update_on_read", UPDATE, ON_READ),
    Commit("merge_on_write", MERGE),
    Commit("merge_on_read", MERGE, ON_READ),
    Commit("upsert", ("--mode", "upsert", "--key", "id")),
    Commit("bookmarked_load", ("--bookmark", "load")),
    Commit("add_column", "ALTER TABLE db.t ADD COLUMN note STRING"),
    Commit("create_branch", ON_BRANCH[0]),
    Commit("append_to_branch", ON_BRANCH[1], ON_BRANCH[:1]),
    Commit("fast_forward", "CALL system.fast_forward('db.t', 'main', 'side')", ON_BRANCH),
    Commit(
        "cherrypick",
        "CALL system.cherrypick_snapshot('db.t', {staged})",
        (ON_BRANCH[0], "INSERT INTO db.t VALUES (5, 'b', 0)", ON_BRANCH[1]),
    ),
    Commit("rollback", "CALL system.rollback_to_snapshot('db.t', {first})"),
    Commit(
        "compact",
        "CALL system.rewrite_data_files('db.t', options => map('min-input-files', '2'))",
    ),
    Commit(
        "compact_deletes",
        "CALL system.rewrite_position_delete_files('db.t', map('rewrite-all', 'true'))",
        (*ON_READ, DELETE),
    ),
    Commit("rewrite_manifests", "CALL system.rewrite_manifests('db.t')"),
    Commit(
        "expire",
        "CALL system.expire_snapshots('db.t', TIMESTAMP '2999-01-01 00:00:00')",
        (DELETE,),
    ),
    Commit("drop", "DROP TABLE db.t PURGE"),
)
