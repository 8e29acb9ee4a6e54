"""What every catalog does, in one site of each kind.

Where a catalog has a trait that sets it apart, the test checks that instead. The faults, kills and
races of tests/reliability run in the same sites.
"""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.reliability.shell import open_shell
from tests.reliability.sites import REPEATS, SITES, Trait, open_site

CREATE = "CREATE TABLE db.t USING iceberg AS SELECT 1 AS id"
REFUSED = "UNSUPPORTED_CATALOG_OPERATION"
MISSING = "TABLE_OR_VIEW_NOT_FOUND"
TAKEN = "TABLE_OR_VIEW_ALREADY_EXISTS"


@pytest.fixture(params=[name for name in SITES if name not in REPEATS])
def site(request, tmp_path):
    with open_site(request.param, request, tmp_path / "site") as site:
        yield site


@pytest.fixture
def shell(site):
    """A session in a catalog that has the empty namespace `db`."""
    with open_shell(site.calve) as shell:
        shell.run("CREATE NAMESPACE db")
        yield shell


def column(shell, statement, index=0):
    return [row[index] for row in shell.run(statement).rows]


def ids(shell, table="db.t"):
    return [int(value) for value in column(shell, f"SELECT id FROM {table} ORDER BY id")]


def tables(shell, namespace="db"):
    return column(shell, f"SHOW TABLES IN {namespace}", 1)


def namespaces(shell, parent=""):
    return [name for name in column(shell, f"SHOW NAMESPACES {parent}") if name != "default"]


def data_files(site):
    return [name for name in site.tags() if name.endswith(".parquet")]


def at_once(site, statements):
    """Each statement's error class, from a process of its own."""
    with ThreadPoolExecutor(len(statements)) as pool:
        return [answer.error for answer in pool.map(site.calve.answer, statements)]


def test_namespaces_come_and_go(shell):
    shell.run("CREATE NAMESPACE another", "CREATE NAMESPACE IF NOT EXISTS db", CREATE)
    assert namespaces(shell) == ["another", "db"]
    assert shell.answer("CREATE NAMESPACE db").error == "SCHEMA_ALREADY_EXISTS"
    assert shell.answer("DROP NAMESPACE db").error == "SCHEMA_NOT_EMPTY"
    assert ids(shell) == [1]
    shell.run("DROP TABLE db.t PURGE", "DROP NAMESPACE db", "DROP NAMESPACE IF EXISTS db")
    assert namespaces(shell) == ["another"]
    for statement in ("DROP NAMESPACE", "DESCRIBE NAMESPACE", "SHOW TABLES IN", "USE"):
        assert shell.answer(f"{statement} db").error == "SCHEMA_NOT_FOUND", statement


def test_namespace_properties_stay_text(site, shell):
    change = (
        r"ALTER NAMESPACE db SET PROPERTIES ('a' = 'it\'s \\ ?1 $2 %; 冰', 'b' = '1', 'c' = '2')"
    )
    if Trait.NO_NAMESPACE_PROPERTIES in site.traits:
        assert shell.answer(change).error == REFUSED
        return
    shell.run(
        change,
        "ALTER NAMESPACE db SET PROPERTIES ('b' = '3')",
        "ALTER NAMESPACE db UNSET PROPERTIES ('c')",
    )
    described = dict(site.calve.answer("DESCRIBE NAMESPACE EXTENDED db").rows)["Properties"]
    assert r"(a,it's \ ?1 $2 %; 冰), (b,3)" in described
    assert "(c," not in described


def test_namespaces_nest(site, shell):
    answer = shell.answer("CREATE NAMESPACE db.inner")
    if Trait.NO_NESTED_NAMESPACES in site.traits:
        assert answer.error == "INVALID_SCHEMA_OR_RELATION_NAME"
        return
    shell.run(CREATE.replace("db.t", "db.inner.t"))
    assert (namespaces(shell), namespaces(shell, "IN db")) == (["db"], ["db.inner"])
    assert (tables(shell), tables(shell, "db.inner")) == ([], ["t"])
    assert shell.answer("DROP NAMESPACE db").error == "SCHEMA_NOT_EMPTY"


def test_an_underscore_in_a_name_matches_only_itself(shell):
    shell.run("CREATE NAMESPACE axb", CREATE.replace("db.t", "axb.txu"))
    assert shell.answer("DESCRIBE NAMESPACE a_b").error == "SCHEMA_NOT_FOUND"
    assert shell.answer("SELECT * FROM axb.t_u").error == MISSING


def test_a_table_in_a_missing_namespace(site, shell):
    answer = shell.answer(CREATE.replace("db.t", "missing.t"))
    if Trait.NEEDS_NAMESPACE in site.traits:
        assert (answer.error, data_files(site)) == ("SCHEMA_NOT_FOUND", [])
    else:
        assert (ids(shell, "missing.t"), namespaces(shell)) == ([1], ["db", "missing"])


def test_ingest_creates_the_namespace_and_loads_once(site, shell, tmp_path):
    (tmp_path / "rows.csv").write_text("id\n1\n2\n")
    for _ in range(2):
        site.calve.run("ingest", tmp_path / "rows.csv", "fresh.t", "--bookmark", "load")
    assert ids(shell, "fresh.t") == [1, 2]


def test_tables_come_and_go(shell):
    shell.run(CREATE, "CREATE TABLE db.a (id INT) USING iceberg")
    assert tables(shell) == ["a", "t"]
    assert shell.answer(CREATE).error == TAKEN
    shell.run("CREATE TABLE IF NOT EXISTS db.t USING iceberg AS SELECT 2 AS id")
    assert ids(shell) == [1]
    shell.run("DROP TABLE db.t", "DROP TABLE IF EXISTS db.t")
    assert tables(shell) == ["a"]
    for statement in ("SELECT * FROM db.t", "DROP TABLE db.t", "INSERT INTO db.t VALUES (1)"):
        assert shell.answer(statement).error == MISSING, statement


def test_a_failed_create_leaves_no_table(site, shell):
    failing = "CREATE TABLE db.t USING iceberg AS SELECT 1 / (id - 2) AS id FROM range(3)"
    assert shell.answer(failing).error == "DIVIDE_BY_ZERO"
    assert (tables(shell), data_files(site)) == ([], [])


def test_a_replaced_table_keeps_its_history(shell):
    shell.run(CREATE, "CREATE OR REPLACE TABLE db.t USING iceberg AS SELECT 'new' AS text")
    assert shell.run("SELECT text FROM db.t").rows == [["new"]]
    first, _ = column(shell, "SELECT snapshot_id FROM db.t.snapshots ORDER BY committed_at")
    assert ids(shell, f"db.t VERSION AS OF {first}") == [1]


def test_each_kind_of_change_reaches_another_session(site, shell):
    shell.run(CREATE)
    site.calve.sql(
        "ALTER TABLE db.t ADD COLUMNS (gone STRING, day DATE)",
        "ALTER TABLE db.t DROP COLUMN gone",
        "ALTER TABLE db.t ALTER COLUMN id TYPE BIGINT",
        "ALTER TABLE db.t ADD PARTITION FIELD month(day)",
        "ALTER TABLE db.t WRITE ORDERED BY id",
        "ALTER TABLE db.t SET TBLPROPERTIES ('kept' = '1', 'unset' = '2')",
        "ALTER TABLE db.t UNSET TBLPROPERTIES ('unset')",
        "ALTER TABLE db.t CREATE TAG first",
        "INSERT INTO db.t VALUES (2, DATE '2024-02-03')",
        "CALL system.expire_snapshots('db.t', TIMESTAMP '2999-01-01 00:00:00')",
    )
    assert shell.run("SELECT * FROM db.t ORDER BY id").rows == [["1", None], ["2", "2024-02-03"]]
    assert ids(shell, "db.t VERSION AS OF 'first'") == [1]
    properties = dict(shell.run("SHOW TBLPROPERTIES db.t").rows)
    assert properties["kept"] == "1" and "unset" not in properties
    site.calve.run("verify", "db.t")


def test_only_a_purge_deletes_files(site, shell):
    shell.run(CREATE, "DROP TABLE db.t PURGE")
    assert data_files(site) == []
    shell.run(CREATE, "DROP TABLE db.t")
    assert len(data_files(site)) == (0 if Trait.DROP_DELETES_FILES in site.traits else 1)


def test_a_table_is_renamed(site, shell):
    shell.run(CREATE, CREATE.replace("db.t", "db.taken"), "CREATE NAMESPACE other")
    answer = shell.answer("ALTER TABLE db.t RENAME TO db.taken")
    if Trait.NO_RENAME in site.traits:
        assert (answer.error, tables(shell)) == (REFUSED, ["t", "taken"])
        return
    assert answer.error == TAKEN
    assert shell.answer("ALTER TABLE db.t RENAME TO missing.u").error == "SCHEMA_NOT_FOUND"
    assert shell.answer("ALTER TABLE db.missing RENAME TO db.u").error == MISSING
    shell.run("ALTER TABLE db.t RENAME TO other.u", "INSERT INTO other.u VALUES (2)")
    assert (tables(shell), ids(shell, "other.u")) == (["taken"], [1, 2])


def test_a_table_goes_where_it_is_told(site, shell):
    folder = site.bucket.url("lake/elsewhere") if site.bucket else f"{site.folder}/elsewhere"
    answer = shell.answer(CREATE.replace(" AS SELECT", f" LOCATION '{folder}' AS SELECT"))
    if Trait.NO_CUSTOM_LOCATION in site.traits:
        assert (answer.error, tables(shell)) == (REFUSED, [])
        return
    assert ids(shell) == [1]
    assert [name.rpartition("/")[0] for name in data_files(site)] == [f"{folder}/data"]


def test_a_metadata_file_is_registered(shell):
    shell.run(CREATE)
    file = column(shell, "SELECT file FROM db.t.metadata_log_entries ORDER BY timestamp")[-1]
    register = f"CALL system.register_table('db.u', '{file}')"
    shell.run(register)
    assert shell.answer(register).error == TAKEN
    assert ids(shell, "db.u") == [1]


def test_letter_case(site, shell):
    shell.run(CREATE)
    answer = shell.answer("CREATE TABLE db.T USING iceberg AS SELECT 2 AS id")
    # As in Spark, the session catalog also finds a name in another case.
    if Trait.IGNORES_CASE in site.traits or not site.settings:
        assert (answer.error, ids(shell, "DB.T")) == (TAKEN, [1])
        assert shell.answer("CREATE NAMESPACE DB").error == "SCHEMA_ALREADY_EXISTS"
        assert shell.answer("DROP NAMESPACE DB").error == "SCHEMA_NOT_EMPTY"
    else:
        assert (ids(shell, "db.t"), ids(shell, "db.T")) == ([1], [2])


def test_views_share_the_tables_names(site, shell):
    shell.run(CREATE)
    answer = shell.answer("CREATE VIEW db.v AS SELECT id + 1 AS id FROM db.t")
    if Trait.NO_VIEWS in site.traits:
        assert str(answer.error).startswith("UNSUPPORTED_FEATURE")
        return
    assert ids(shell, "db.v") == [2]
    assert shell.answer(CREATE.replace("db.t", "db.v")).error == TAKEN
    assert shell.answer("CREATE VIEW db.t AS SELECT 1").error
    shell.run("CREATE OR REPLACE VIEW db.v AS SELECT 3 AS id", "ALTER VIEW db.v RENAME TO db.w")
    assert (column(shell, "SHOW VIEWS IN db", 1), ids(shell, "db.w")) == (["w"], [3])
    shell.run("DROP VIEW db.w")
    assert (tables(shell), ids(shell)) == (["t"], [1])


def test_one_of_many_creators_wins(site):
    assert at_once(site, ["CREATE NAMESPACE IF NOT EXISTS db"] * 4) == [None] * 4
    errors = at_once(site, [CREATE.replace("1", str(number)) for number in range(4)])
    assert sorted(errors, key=str) == [None, TAKEN, TAKEN, TAKEN]
    assert site.calve.sql("SELECT id FROM db.t") == [{"id": errors.index(None)}]
    assert len(data_files(site)) == 1


def test_spark_and_calve_take_turns(site, shell, spark_root):
    spark = site.open_spark(spark_root)
    spark.sql(
        "CREATE TABLE db.t (id INT, part STRING) USING iceberg PARTITIONED BY (part)",
        "INSERT INTO db.t VALUES (1, 'a'), (2, 'b')",
    )
    shell.run("ALTER TABLE db.t ADD COLUMN n INT", "INSERT INTO db.t VALUES (3, 'a', 30)")
    spark.sql("UPDATE db.t SET n = id * 10 WHERE n IS NULL")
    shell.run("DELETE FROM db.t WHERE id = 1", "CREATE TABLE db.u USING iceberg AS TABLE db.t")
    spark.sql("INSERT INTO db.t VALUES (4, 'b', 40)", "INSERT INTO db.u VALUES (5, 'c', 50)")
    for reader in (spark, shell):
        assert reader.answer("SELECT * FROM db.t ORDER BY id").rows == [
            ["2", "b", "20"],
            ["3", "a", "30"],
            ["4", "b", "40"],
        ]
        assert reader.answer("SELECT id FROM db.u WHERE part > 'a'").sorted().rows == [["2"], ["5"]]
        assert sorted(row[1] for row in reader.answer("SHOW TABLES IN db").rows) == ["t", "u"]
    site.calve.run("verify", "db.t")
