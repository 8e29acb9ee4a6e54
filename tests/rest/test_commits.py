"""What the server makes of each commit, also when another gets in first or a reply is lost."""

import json
from pathlib import Path

import pytest

from tests.harness.calve import Calve
from tests.harness.rest import rest_settings
from tests.reliability.commits import APPEND, COMMITS, CSV, SET_UP
from tests.reliability.shell import open_shell
from tests.rest.gateway import api_error
from tests.s3.relay import Reply, lose_request

COMMIT = "POST .*/tables/[tu]$"
IDS = "SELECT id FROM db.t ORDER BY id"
EXPIRE = "CALL system.expire_snapshots('db.t', TIMESTAMP '2999-01-01 00:00:00')"
BRANCH = "ALTER TABLE db.t CREATE BRANCH side"
TO_BRANCH = "INSERT INTO db.t.branch_side VALUES (5, 'b', 0)"
SNAPSHOTS = "SELECT snapshot_id FROM db.t.snapshots ORDER BY committed_at"
UNKNOWN = "COMMIT_STATE_UNKNOWN"


@pytest.fixture
def table(direct):
    direct.run(*SET_UP[1:], set_properties("'commit.retry.min-wait-ms' = 1"))


def set_properties(properties):
    return f"ALTER TABLE db.t SET TBLPROPERTIES ({properties})"


def ids(shell, query=IDS):
    return [int(row[0]) for row in shell.run(query).rows]


def overtake(gateway, rival):
    """Runs `rival` after the next commit has left Calve, and before the server gets it."""

    def act(request):
        rival()
        return gateway.forward(request)

    gateway.on(COMMIT, act, times=1)


def shape(metadata):
    """Without what differs from run to run: ids, times and places."""
    number = {each["snapshot-id"]: at for at, each in enumerate(metadata["snapshots"])}
    same = ("format-version", "last-column-id", "last-partition-id", "last-sequence-number")
    same += ("schemas", "partition-specs", "sort-orders", "next-row-id")
    same += ("current-schema-id", "default-spec-id", "default-sort-order-id")
    of_snapshot = ("sequence-number", "schema-id", "first-row-id", "added-rows")
    return {key: metadata.get(key) for key in same} | {
        "properties": metadata["properties"],
        "refs": {
            name: ref | {"snapshot-id": number[ref["snapshot-id"]]}
            for name, ref in metadata["refs"].items()
        },
        "log": [number[entry["snapshot-id"]] for entry in metadata["snapshot-log"]],
        "snapshots": [
            (each["summary"]["operation"], *(each.get(key, 0) for key in of_snapshot))
            for each in metadata["snapshots"]
        ],
    }


HISTORY = (
    "ALTER TABLE db.t ADD COLUMNS (s STRUCT<a: INT, b: ARRAY<STRING>>, day DATE)",
    "ALTER TABLE db.t RENAME COLUMN n TO m",
    "ALTER TABLE db.t RENAME COLUMN m TO n",
    "ALTER TABLE db.t ADD PARTITION FIELD month(day)",
    "INSERT INTO db.t (id, part, day) VALUES (5, 'a', DATE '2024-01-02')",
    "ALTER TABLE db.t DROP PARTITION FIELD month(day)",
    "ALTER TABLE db.t WRITE ORDERED BY id DESC",
    "ALTER TABLE db.t WRITE UNORDERED",
    "ALTER TABLE db.t CREATE TAG old RETAIN 9 DAYS",
    f"{BRANCH} WITH SNAPSHOT RETENTION 2 SNAPSHOTS",
    "INSERT INTO db.t.branch_side (id, part) VALUES (6, 'b')",
    "ALTER TABLE db.t REPLACE BRANCH side RETAIN 3 DAYS",
    "ALTER TABLE db.t DROP TAG old",
    "ALTER TABLE db.t DROP BRANCH side",
    set_properties("'format-version' = 3, 'write.delete.mode' = 'merge-on-read'"),
    "DELETE FROM db.t WHERE id = 1",
    "ALTER TABLE db.t UNSET TBLPROPERTIES ('write.delete.mode')",
    "REPLACE TABLE db.t (id INT, text STRING) USING iceberg PARTITIONED BY (text)",
    "REPLACE TABLE db.t USING iceberg PARTITIONED BY (bucket(2, id)) AS SELECT 7 AS id",
    EXPIRE.replace("00')", "00', 1, NULL, NULL, NULL, true)"),
)


@pytest.mark.parametrize("version", [1, 2])
def test_the_server_arrives_at_the_version_that_calve_would_write(calve, direct, catalog, version):
    create = SET_UP[1].replace("TBLPROPERTIES (", f"TBLPROPERTIES ('format-version' = {version}, ")
    with open_shell(calve) as local:
        for statement in (create, *SET_UP[2:], *HISTORY):
            direct.run(statement)
            local.run(statement)
            files = local.run("SELECT file FROM db.t.metadata_log_entries").rows
            expected = shape(json.loads(Path(max(files)[0]).read_text()))
            actual = shape(catalog.metadata())
            del actual["properties"]["created-at"]
            assert actual == expected, statement
    assert ids(direct) == [7]


@pytest.mark.parametrize("version", [1, 3])
def test_a_jobs_staged_table_keeps_its_format_and_order(client, direct, catalog, script, version):
    job = script('spark.range(2).write.bucketBy(2, "id").sortBy("id").saveAsTable("db.t")')
    client({"table-default.format-version": str(version)}).run("run", job)
    metadata = catalog.metadata()
    assert (metadata["format-version"], metadata["default-sort-order-id"]) == (version, 1)
    assert ids(direct) == [0, 1]


def test_an_expiry_removes_its_snapshots_statistics(client, gateway, direct, catalog, table):
    def statistics(snapshot):
        sizes = {"file-size-in-bytes": 9, "file-footer-size-in-bytes": 4, "blob-metadata": []}
        path = f"{catalog.metadata()['location']}/{snapshot}.stats"
        return {"snapshot-id": snapshot, "statistics-path": path, **sizes}

    first, last = ids(direct, SNAPSHOTS)
    updates = [{"action": "set-statistics", "statistics": statistics(at)} for at in (first, last)]
    body = json.dumps({"requirements": [], "updates": updates}).encode()
    assert catalog.send("POST", "/v1/namespaces/db/tables/t", body)[0] == 200
    client().sql(EXPIRE)
    sent = json.loads(gateway.seen(COMMIT)[0].body)["updates"]
    assert {"action": "remove-statistics", "snapshot-id": first} in sent
    assert catalog.metadata()["statistics"] == [statistics(last)]


def test_every_kind_of_commit_is_taken(calve, rest_server, tmp_path):
    (tmp_path / "rows.csv").write_text(CSV)
    catalog = rest_server.on_disk(tmp_path / "lake")
    remote = Calve(tmp_path / "bookmarks", rest_settings("lake", catalog.uri))
    kinds = [commit for commit in COMMITS if commit.name != "drop"]
    with open_shell(calve) as of_sqlite, open_shell(remote) as of_rest:
        for commit in kinds:
            expected = outcome_of(commit, calve, of_sqlite, tmp_path / "rows.csv")
            assert outcome_of(commit, remote, of_rest, tmp_path / "rows.csv") == expected, commit


def outcome_of(commit, calve, shell, csv):
    """Each kind has a namespace of its own."""

    def run(*statements):
        return shell.run(*(each.replace("db.", f"{commit.name}_db.") for each in statements))

    run(f"CREATE NAMESPACE {commit.name}_db", *SET_UP[1:], *commit.prepare)
    if isinstance(commit.work, str):
        snapshots = run(SNAPSHOTS).rows
        file = max(run("SELECT file FROM db.t.metadata_log_entries").rows)[0]
        names = {"metadata": file, "folder": file.rpartition("/metadata/")[0]}
        run(commit.work.format(first=snapshots[0][0], staged=snapshots[-1][0], **names))
    else:
        calve.run("ingest", csv, f"{commit.name}_{commit.table}", *commit.work)
    history = f"SELECT operation, summary['total-records'] FROM {commit.table}.snapshots"
    return run(f"SELECT * FROM {commit.table}").sorted(), run(history).sorted()


@pytest.mark.parametrize(
    "rival",
    [
        "INSERT INTO db.t VALUES (5, 'b', 0)",
        TO_BRANCH,
        "ALTER TABLE db.t ADD COLUMN note STRING",
        set_properties("'format-version' = 3"),
        set_properties("'other' = 'kept'"),
        EXPIRE,
    ],
)
def test_an_append_and_its_rival_both_count(client, gateway, direct, catalog, table, rival):
    direct.run(BRANCH)
    seen = []
    overtake(gateway, lambda: (direct.run(rival), seen.append(catalog.metadata())))
    client().sql(APPEND)
    before, after = shape(seen[0]), shape(catalog.metadata())
    for key in ("format-version", "schemas", "properties"):
        assert after[key] == before[key]
    assert after["snapshots"][:-1] == before["snapshots"]
    assert after["last-sequence-number"] == before["last-sequence-number"] + 1
    assert ids(direct) == [1, 2, 3, 4, *([5] if "db.t VALUES" in rival else []), 8, 9]
    client().run("verify", "db.t")


def test_row_ids_are_not_given_twice(client, gateway, direct, table):
    # A branch that did not exist cannot be asserted, so the server's own check must do.
    direct.run(set_properties("'format-version' = 3"), "INSERT INTO db.t VALUES (6, 'a', 0)")
    overtake(gateway, lambda: direct.run(BRANCH, TO_BRANCH))
    client().sql(APPEND)
    both = "SELECT _row_id, id FROM db.t UNION SELECT _row_id, id FROM db.t.branch_side"
    row_ids = ids(direct, both)
    assert len(row_ids) == len(set(row_ids)) == 8


def test_a_replacement_takes_no_sequence_number_of_a_branch(client, gateway, direct, table):
    # The server does not check the number of a snapshot that has no parent.
    direct.run(BRANCH)
    overtake(gateway, lambda: direct.run(TO_BRANCH, TO_BRANCH))
    client().sql("REPLACE TABLE db.t USING iceberg AS SELECT 7 AS id")
    numbers = [each["sequence-number"] for each in gateway.catalog.metadata()["snapshots"]]
    assert numbers == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("statement", "rivals"),
    [
        ("UPDATE db.t SET n = 7 WHERE id = 1", ["DELETE FROM db.t WHERE id = 2"]),
        (APPEND, ["DROP TABLE db.t", SET_UP[1]]),
        (APPEND, ["REPLACE TABLE db.t (id STRING) USING iceberg"]),
    ],
)
def test_a_conflict_commits_nothing(client, gateway, direct, catalog, table, statement, rivals):
    seen = []
    overtake(gateway, lambda: (direct.run(*rivals), seen.append(catalog.pointers())))
    assert client().answer(statement).error == "COMMIT_CONFLICT"
    assert [catalog.pointers()] == seen


def test_files_are_checked_against_a_schema_that_has_just_changed(client, gateway, direct):
    direct.run("CREATE TABLE db.t (id INT) USING iceberg")
    overtake(gateway, lambda: direct.run("REPLACE TABLE db.t (id STRING) USING iceberg"))
    assert client().answer("INSERT INTO db.t VALUES (1)").error == "COMMIT_CONFLICT"


def test_an_expiry_spares_what_a_rollback_has_just_made_current(client, gateway, direct, table):
    first = ids(direct, SNAPSHOTS)[0]
    direct.run("DELETE FROM db.t WHERE id = 1")
    overtake(gateway, lambda: direct.run(f"CALL system.rollback_to_snapshot('db.t', {first})"))
    client().sql(EXPIRE)
    assert ids(direct) == [1, 2]


def test_an_expiry_spares_what_a_tag_has_just_moved_to(client, gateway, direct, table):
    move = f"ALTER TABLE db.t REPLACE TAG kept AS OF VERSION {ids(direct, SNAPSHOTS)[0]}"
    direct.run("ALTER TABLE db.t CREATE TAG kept")
    overtake(gateway, lambda: direct.run(move))
    client().sql(EXPIRE)
    assert ids(direct, "SELECT id FROM db.t.tag_kept ORDER BY id") == [1, 2]


def test_an_expiry_tells_of_a_new_tag_that_it_took_along(client, gateway, direct, table):
    tag = f"ALTER TABLE db.t CREATE TAG late AS OF VERSION {ids(direct, SNAPSHOTS)[0]}"
    overtake(gateway, lambda: direct.run(tag))
    assert "The tag late of db.t was made while" in client().run("sql", "-e", EXPIRE).stderr


@pytest.mark.parametrize("procedure", ["cherrypick_snapshot", "set_current_snapshot"])
def test_a_snapshot_that_has_just_expired_is_not_used(client, gateway, direct, table, procedure):
    direct.run(BRANCH, TO_BRANCH, "ALTER TABLE db.t DROP BRANCH side")
    dropped = ids(direct, SNAPSHOTS)[-1]
    direct.run(APPEND)
    overtake(gateway, lambda: direct.run(EXPIRE))
    answer = client().answer(f"CALL system.{procedure}('db.t', {dropped})")
    assert answer.error == "SNAPSHOT_NOT_FOUND"
    assert ids(direct) == [1, 2, 3, 4, 8, 9]


def test_two_runs_of_a_bookmark_load_once(client, gateway, direct, table, tmp_path):
    (tmp_path / "rows.csv").write_text(CSV)
    load = ("ingest", tmp_path / "rows.csv", "db.t", "--bookmark", "load")
    overtake(gateway, lambda: client().run(*load))
    assert "BOOKMARK_FENCED" in client().fails(*load)
    assert ids(direct) == [1, 1, 2, 3, 4, 9]


@pytest.mark.parametrize(
    "statement",
    [
        APPEND,
        "CREATE TABLE db.u (id INT) USING iceberg",
        "ALTER TABLE db.t ADD COLUMN note STRING",
        "ALTER TABLE db.t ADD PARTITION FIELD id",
        "ALTER TABLE db.t WRITE ORDERED BY id",
        set_properties("'a' = 'b'"),
        BRANCH,
        EXPIRE,
    ],
)
def test_a_commit_without_a_reply_is_looked_for(client, gateway, catalog, table, statement):
    before = catalog.pointers()
    gateway.on(COMMIT, lose_request, times=1)
    assert client().answer(statement).error == UNKNOWN
    assert catalog.pointers() == before
    gateway.on(COMMIT, gateway.lose_reply, times=1)
    client().sql(statement)
    assert catalog.pointers() != before and len(gateway.seen(COMMIT)) == 2


@pytest.mark.parametrize("reply", [api_error(500), api_error(504), Reply(200, b"<html>"), None])
def test_a_commit_that_lands_late_finds_its_files(client, gateway, direct, table, reply):
    gateway.on(COMMIT, lambda _: reply)
    assert client().answer(APPEND).error == UNKNOWN
    (held,) = gateway.seen(COMMIT)
    assert gateway.forward(held).status == 200
    assert ids(direct) == [1, 2, 3, 4, 8, 9]


def test_a_gateways_repeat_does_not_double_rows(client, gateway, direct, table):
    gateway.on(COMMIT, lambda call: (gateway.forward(call), gateway.forward(call))[1], times=1)
    client().sql(APPEND)
    assert ids(direct) == [1, 2, 3, 4, 8, 9]


@pytest.mark.parametrize("reply", [api_error(429), Reply(503, b"", {"retry-after": "0"})])
def test_a_throttled_commit_is_sent_again(client, gateway, direct, table, reply):
    gateway.on(COMMIT, lambda _: reply, times=2)
    client().sql(APPEND)
    assert ids(direct) == [1, 2, 3, 4, 8, 9]


@pytest.mark.parametrize("status", [400, 403])
def test_a_refused_commit_leaves_no_file(client, gateway, table, tmp_path, status):
    before = set(tmp_path.glob("lake/**/*.*"))
    gateway.on(COMMIT, lambda _: api_error(status, message="Not on Sundays."))
    answer = client().answer(APPEND)
    assert answer.error == "CATALOG_REFUSED" and "Not on Sundays." in answer.message
    assert set(tmp_path.glob("lake/**/*.*")) == before


def test_an_unconfirmed_drop_purges_nothing(client, gateway, direct, table):
    # The name is gone, but only because of a rename.
    gateway.on("DELETE", lambda _: direct.run("ALTER TABLE db.t RENAME TO db.u") and None)
    assert "its files stay" in client().run("sql", "-e", "DROP TABLE db.t PURGE").stderr
    assert ids(direct, IDS.replace("db.t", "db.u")) == [1, 2, 3, 4]


def test_a_proxys_page_does_not_confirm_a_drop(client, gateway, direct, table):
    gateway.on("DELETE", lambda _: Reply(200, b"<html>Please log in.</html>"))
    assert client().answer("DROP TABLE db.t PURGE").error == UNKNOWN
    assert ids(direct) == [1, 2, 3, 4]


def test_a_registration_does_not_depend_on_a_later_read(client, gateway, catalog, table):
    gateway.on("GET .*/tables/u", lambda _: api_error(403))
    client().sql(f"CALL system.register_table('db.u', '{catalog.pointers()['db.t']}')")
    assert catalog.pointers()["db.u"] == catalog.pointers()["db.t"]
