"""What is particular to the JDBC catalog on PostgreSQL and MySQL."""

import contextlib
import signal
import subprocess
import threading
from dataclasses import dataclass, replace

import pytest

from tests.harness.calve import Calve
from tests.harness.databases import Database
from tests.harness.servers import free_port
from tests.harness.settings import jdbc_catalog_settings
from tests.harness.spark import Spark
from tests.reliability.catalog_relays import watching_database
from tests.reliability.shell import open_shell
from tests.reliability.switchboard import Switchboard, Way

KEY = "spark.sql.catalog.lake"
CREATE = (
    "CREATE TABLE db.t USING iceberg TBLPROPERTIES ('commit.status-check.num-retries' = 0) "
    "AS SELECT 1 AS id"
)
APPEND = "INSERT INTO db.t VALUES (2)"
UNKNOWN = "COMMIT_STATE_UNKNOWN"


@dataclass
class Lake:
    database: Database
    calve: Calve

    def having(self, **options):
        """Underscores in a key stand for dashes."""
        changes = {f"{KEY}.jdbc.{key.replace('_', '-')}": value for key, value in options.items()}
        return self.calve.with_settings(changes)

    def at(self, uri):
        return self.calve.with_settings({f"{KEY}.uri": uri})

    @contextlib.contextmanager
    def watched(self, operator):
        switchboard = Switchboard()
        with (
            watching_database(switchboard, self.database) as port,
            switchboard.operated_by(operator),
        ):
            yield self.at(f"{replace(self.database, port=port).url}?sslmode=disable")

    def ids(self, table="db.t"):
        return [row["id"] for row in self.calve.sql(f"SELECT id FROM {table} ORDER BY id")]

    def files(self, suffix):
        return list(self.calve.warehouse.rglob(f"*{suffix}"))

    def has(self, query):
        return self.database.attempt(query).returncode == 0


@pytest.fixture(params=["postgres", "mysql"])
def lake(request, calve):
    database = request.getfixturevalue(request.param)
    settings = jdbc_catalog_settings("lake", database, calve.warehouse)
    return Lake(database, calve.with_settings(settings | {"spark.sql.defaultCatalog": "lake"}))


def once_at(action, way, then=None):
    """Fails the first such call in that way, and all calls after it in the way `then`."""
    met = []

    def operator(call):
        if met:
            return then
        if call.action == action:
            met.append(call)
            return way
        return None

    operator.met = met
    return operator


def test_reading_creates_nothing(lake):
    answers = lake.calve.answers(
        "SHOW NAMESPACES", "SELECT * FROM db.t", "DROP TABLE IF EXISTS db.t"
    )
    assert [(answer.error, answer.rows) for answer in answers] == [
        (None, []),
        ("TABLE_OR_VIEW_NOT_FOUND", []),
        (None, []),
    ]
    assert not lake.has("SELECT * FROM iceberg_tables")
    assert "lacks the table iceberg_tables" in lake.having(init_catalog_tables="false").sql_fails(
        CREATE
    )
    assert not lake.has("SELECT * FROM iceberg_tables")


def test_the_first_schema_gets_views_only_on_request(lake):
    lake.calve.sql(CREATE)
    view = "CREATE VIEW db.v AS TABLE db.t"
    assert "jdbc.schema-version=V1" in lake.calve.sql_fails(view)
    assert not lake.has("SELECT iceberg_type FROM iceberg_tables")
    lake.having(schema_version="V1").sql(view, APPEND)
    kinds = "SELECT table_name, coalesce(iceberg_type, '-') FROM iceberg_tables ORDER BY 1"
    assert lake.database.sql(kinds) == [["t", "-"], ["v", "VIEW"]]
    assert lake.ids("db.v") == [1, 2]


def test_spark_makes_the_schema_and_upgrades_it(lake, spark_root):
    Spark(spark_root, lake.calve.settings).sql(CREATE)
    lake.calve.sql(APPEND)
    spark = Spark(spark_root, lake.having(schema_version="V1").settings)
    spark.sql("CREATE VIEW db.v AS SELECT * FROM db.t")
    lake.calve.sql("INSERT INTO db.t SELECT id + 2 FROM db.v", "CREATE VIEW db.w AS TABLE db.t")
    assert spark.sql("SELECT sum(id) AS total FROM db.w") == [{"total": 10}]
    # Both leave it to the database whether names differ by case.
    assert (spark.answer("TABLE DB.T").error is None) == (lake.database.scheme == "mysql")
    assert (lake.calve.answer("TABLE DB.T").error is None) == (lake.database.scheme == "mysql")


def test_strict_mode_needs_the_namespace(lake):
    strict = lake.having(strict_mode="true")
    assert strict.answer(CREATE).error == "SCHEMA_NOT_FOUND"
    strict.sql("CREATE NAMESPACE db", CREATE)
    assert lake.ids() == [1]


def test_a_catalog_sees_only_the_rows_of_its_name(lake):
    lake.calve.sql(CREATE)
    other = jdbc_catalog_settings("other", lake.database, lake.calve.warehouse)
    assert lake.calve.with_settings(other).sql("SHOW NAMESPACES IN other") == []


def test_names_stay_text(lake):
    name = "`a'; -- \\ ?1 $1 %冰`.`b\" OR '1'='1`"
    lake.calve.sql(CREATE, CREATE.replace("db.t", name), APPEND.replace("db.t", name))
    assert (lake.ids(), lake.ids(name)) == ([1], [1, 2])
    answer = lake.calve.attempt("sql", stdin="DROP TABLE db.`t\0other`;")
    assert answer.returncode == 1 and "NUL" in answer.stderr
    assert lake.ids() == [1]


def test_a_location_that_does_not_fit_is_not_cut(lake):
    folder = lake.calve.warehouse.joinpath(*["f" * 200] * 5)
    create = CREATE.replace("USING iceberg", f"USING iceberg LOCATION '{folder}'")
    error = lake.at(f"{lake.database.url}?sessionVariables=sql_mode=''").sql_fails(create)
    assert "[CATALOG_REFUSED]" in error and "1,000 in a location" in error
    assert lake.database.sql("SELECT * FROM iceberg_tables") == lake.files(".parquet") == []


@pytest.mark.parametrize("lake", ["mysql"], indirect=True)
def test_mysqls_defaults_do_not_hold_a_commit_back(lake):
    lake.at(f"{lake.database.url}?sessionVariables=autocommit=0").sql(CREATE, APPEND)
    assert lake.ids() == [1, 2]


@pytest.mark.parametrize("lake", ["mysql"], indirect=True)
def test_mysqls_collation_decides_about_case(lake):
    lake.database.sql(f"ALTER DATABASE {lake.database.name} COLLATE utf8mb4_bin")
    lake.calve.sql(CREATE, "CREATE NAMESPACE DB", "CREATE TABLE db.T USING iceberg AS SELECT 2 id")
    assert (lake.ids("db.t"), lake.ids("db.T")) == ([1], [2])


@pytest.mark.parametrize(
    "uri",
    [
        "{url}",
        "{url}?password=hunter2",
        "{url};password=hunter2",
        "{url}/hunter2/t",
        "jdbc:{scheme}://me:hunter2@127.0.0.1:{closed}/db",
        "{scheme}:me/hunter2@127.0.0.1",
        "jdbc:oracle:thin:me/hunter2@127.0.0.1",
    ],
)
def test_no_error_shows_the_password(lake, uri):
    uri = uri.format(url=lake.database.url, scheme=lake.database.scheme, closed=free_port())
    calve = lake.having(password="hunter2").with_settings({f"{KEY}.uri": uri})
    error = calve.sql_fails("SHOW NAMESPACES")
    assert "hunter2" not in error and "INTERNAL_ERROR" not in error
    assert "hunter2" not in str(calve.sql(f"SET `{KEY}.jdbc.password`"))


def test_the_next_host_is_tried(lake):
    uri = lake.database.url.replace("//", f"//127.0.0.1:{free_port()},")
    lake.at(uri).sql(CREATE)
    assert lake.ids() == [1]


def test_a_session_outlives_its_connection(lake):
    with open_shell(lake.calve) as shell:
        shell.run(CREATE)
        if lake.database.scheme == "mysql":
            others = lake.database.sql(
                "SELECT id FROM information_schema.processlist "
                "WHERE db = database() AND id != connection_id()"
            )
            lake.database.attempt("".join(f"KILL {number};" for (number,) in others))
        else:
            others = lake.database.sql(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                "WHERE datname = current_database() AND application_name = 'Calve'"
            )
        assert others
        shell.run(APPEND)
    assert lake.ids() == [1, 2]


@pytest.mark.parametrize(
    ("way", "then", "error", "ids"),
    [
        (Way.LOST_REPLY, None, None, [1, 2]),
        (Way.THROTTLED, None, None, [1, 2]),
        (Way.BEFORE, None, "CATALOG_REFUSED", [1]),
        (Way.LOST_REPLY, Way.THROTTLED, UNKNOWN, [1, 2]),
        (Way.THROTTLED, Way.BEFORE, UNKNOWN, [1]),
    ],
)
def test_a_commit_that_meets_a_fault(lake, way, then, error, ids):
    lake.calve.sql(CREATE)
    with lake.watched(operator := once_at("UPDATE", way, then)) as calve:
        assert calve.answer(APPEND).error == error
    assert operator.met and lake.ids() == ids
    assert len(lake.files(".parquet")) == (1 if error == "CATALOG_REFUSED" else 2)


@pytest.mark.parametrize("way", [Way.LOST_REPLY, Way.THROTTLED])
def test_a_transaction_whose_connection_closes_takes_effect_once(lake, way):
    lake.calve.sql(CREATE)
    for statement, question, rows in [
        ("CREATE NAMESPACE a", "SHOW NAMESPACES", [["a"], ["db"]]),
        ("ALTER TABLE db.t RENAME TO a.u", "TABLE a.u", [["1"]]),
        ("DROP TABLE a.u", "SHOW TABLES IN a", []),
        ("DROP NAMESPACE a", "SHOW NAMESPACES", []),
    ]:
        with lake.watched(operator := once_at("COMMIT", way)) as calve:
            calve.sql(statement)
        assert operator.met and lake.calve.answer(question).rows == rows


def test_a_repeated_drop_spares_a_new_table_of_the_name(lake):
    lake.calve.sql(CREATE)
    drop = once_at("COMMIT", Way.LOST_REPLY)
    recreate = [CREATE]

    def operator(call):
        if drop.met and recreate:
            lake.calve.sql(recreate.pop())
        return drop(call)

    with lake.watched(operator) as calve:
        assert calve.answer("DROP TABLE db.t").error == UNKNOWN
    assert lake.ids() == [1]


def test_ctrl_c_during_a_silent_commit_keeps_the_files(lake):
    lake.calve.sql(CREATE)
    is_due, has_ended = threading.Event(), threading.Event()

    def operator(call):
        if call.action == "UPDATE":
            is_due.set()
            has_ended.wait()

    with (
        lake.watched(operator) as calve,
        subprocess.Popen(
            calve.command_line("sql", "-e", APPEND), stderr=subprocess.PIPE
        ) as process,
    ):
        try:
            assert is_due.wait(60)
            process.send_signal(signal.SIGINT)
            assert UNKNOWN.encode() in process.communicate(timeout=60)[1]
        finally:
            has_ended.set()
    assert lake.ids() == [1, 2]
