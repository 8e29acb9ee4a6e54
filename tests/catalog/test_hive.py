"""The Hive catalog's configuration, its entries and its protocol."""

import json
import struct
import subprocess
from io import BytesIO

import pytest

from tests.harness import tcp, thrift
from tests.harness.calve import BINARY
from tests.harness.hive import hive_settings
from tests.harness.servers import free_port
from tests.harness.spark import Spark
from tests.harness.thrift import Map, Struct, list_of
from tests.reliability.shell import open_shell

KEY = "spark.sql.catalog.lake"
SESSION = "spark.sql.catalog.spark_catalog"
APPEND = "INSERT INTO db.t VALUES (2)"
ALTER = "alter_table_with_environment_context"
BOTH = [{"id": 1}, {"id": 2}]
ROWS = "SELECT id FROM db.t ORDER BY id"


def at(calve, *ports):
    return calve.with_settings(hive_settings("lake", *ports))


def test_an_entry_is_what_java_writes(in_hive, hive, spark_root):
    statements = [
        "CREATE TABLE db.{} (id INT COMMENT 'the key', at TIMESTAMP, price DECIMAL(9, 2), "
        "tags MAP<STRING, ARRAY<BIGINT>>, Place STRUCT<x: DOUBLE, raw: BINARY>, gone DATE) "
        "USING iceberg PARTITIONED BY (bucket(4, id)) COMMENT 'sales' "
        "TBLPROPERTIES ('gc.enabled' = true, 'unset' = 1, 'engine.hive.enabled' = false)",
        "ALTER TABLE db.{} DROP COLUMN gone",
        "ALTER TABLE db.{} WRITE ORDERED BY price DESC",
        "ALTER TABLE db.{} UNSET TBLPROPERTIES ('unset')",
        "INSERT INTO db.{} (id) VALUES (1)",
    ]
    Spark(spark_root, in_hive.settings).sql(*(text.format("java") for text in statements))
    in_hive.sql(*(text.format("native") for text in statements))

    def comparable(name):
        table = hive.table(f"db.{name}")
        assert table[7].pop(2) == f"file:{in_hive.warehouse}/db.db/{name}"
        for key in ("current-schema", "default-partition-spec", "default-sort-order"):
            table[9][key] = json.loads(table[9][key])
        summary = json.loads(table[9].pop("current-snapshot-summary"))
        assert summary["total-files-size"] == table[9].pop("totalSize")
        for key in (
            *("uuid", "metadata_location", "previous_metadata_location", "transient_lastDdlTime"),
            *("current-snapshot-id", "current-snapshot-timestamp-ms"),
        ):
            del table[9][key]
        return {field: value for field, value in table.items() if field not in (1, 4, 5)}

    assert comparable("native") == comparable("java")


def test_a_commit_keeps_what_others_have_put_in_the_entry(in_hive, hive):
    table = hive.table("db.t")
    table[3], table[9]["steward"], table[7][1][0][3] = "finance", "kept", "a comment"
    table[9]["storage_handler"] = "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler"
    table[7][3] = "org.apache.iceberg.mr.hive.HiveIcebergInputFormat"
    hive.alter(table)
    newer = Struct({1: 2**40, 2: 0.5, 3: list_of(thrift.STRUCT, Struct({1: Map(a="b")})), 4: -1})
    newer.types = {1: thrift.I64, 2: thrift.DOUBLE, 4: thrift.BYTE}
    sent = []

    def as_a_newer_hive(request, forward):
        sent.extend([request.body[3]] if request.method == ALTER else [])
        reply = forward(request)
        if request.method == "get_table_req" and 0 in reply.body:
            entry = reply.body[0][1]
            entry[99] = entry[7][99] = entry[7][1][0][99] = newer
        return reply

    with hive.relayed(as_a_newer_hive) as port:
        at(in_hive, port).sql(APPEND, "ALTER TABLE db.t RENAME TO db.u")
    assert [(entry[99], entry[7][99], entry[7][1][0][99]) for entry in sent] == [(newer,) * 3] * 2
    after = hive.table("db.u")
    assert (after[3], after[7], after[9]["steward"]) == (table[3], table[7], "kept")
    assert after[9]["storage_handler"] == table[9]["storage_handler"]


def test_a_table_is_opened_to_hive_and_closed_again(in_hive, hive):
    in_hive.sql("ALTER TABLE db.t SET TBLPROPERTIES ('engine.hive.enabled' = true)")
    table = hive.table("db.t")
    assert table[9]["storage_handler"] == "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler"
    assert table[7][7][2] == "org.apache.iceberg.mr.hive.HiveIcebergSerDe"
    in_hive.sql("ALTER TABLE db.t UNSET TBLPROPERTIES ('engine.hive.enabled')")
    assert "storage_handler" not in hive.parameters("db.t")


def test_no_property_breaks_the_entry(in_hive, hive):
    in_hive.sql(
        f"ALTER TABLE db.t SET TBLPROPERTIES ('long' = '{'x' * 40_000}', 'EXTERNAL' = 'false', "
        "'metadata_location' = 'nowhere')",
        f"ALTER TABLE db.t ALTER COLUMN id COMMENT '{'冰' * 300}'",
        APPEND,
    )
    assert hive.table("db.t")[12] == "EXTERNAL_TABLE"
    assert in_hive.sql(ROWS) == BOTH


def test_other_tables_are_refused_by_name(in_hive, hive):
    hive.create_plain_table("db.z")
    assert [row["tableName"] for row in in_hive.sql("SHOW TABLES IN db")] == ["t"]
    session = in_hive.with_settings(hive_settings("spark_catalog", hive.port))
    assert [row["tableName"] for row in session.sql("SHOW TABLES IN spark_catalog.db")] == [
        "t",
        "z",
    ]
    for name in ("db.z", "spark_catalog.db.z"):
        for answer in session.answers(
            f"SELECT * FROM {name}",
            f"INSERT INTO {name} VALUES (1)",
            f"DROP TABLE IF EXISTS {name}",
            f"ALTER TABLE {name} RENAME TO y",
            "DROP NAMESPACE spark_catalog.db CASCADE",
        ):
            assert "not Iceberg's in a Hive metastore, such as db.z" in answer.message
        replace = f"CREATE OR REPLACE TABLE {name} USING iceberg AS SELECT 1 AS id"
        assert session.answer(replace).error == "TABLE_OR_VIEW_ALREADY_EXISTS"
    assert hive.call("get_all_tables", "db") == ["t", "z"]


def test_a_managed_table_is_not_moved_from_under_its_metadata(in_hive, hive):
    table = hive.table("db.t")
    table[12] = "MANAGED_TABLE"
    del table[9]["EXTERNAL"]
    hive.alter(table)
    assert "would move" in in_hive.sql_fails("ALTER TABLE db.t RENAME TO db.u")
    in_hive.sql(APPEND, "DROP TABLE db.t")
    assert len(list(in_hive.warehouse.rglob("*.parquet"))) == 2


def test_a_name_that_hive_would_change_or_refuse(in_hive):
    answers = in_hive.answers(
        "DROP TABLE db.` t`",
        "CREATE TABLE db.`it's` USING iceberg AS SELECT 1",
        "CREATE NAMESPACE `@hive#db`",
        "ALTER TABLE db.t RENAME TO db.`a-b`",
        "DROP NAMESPACE default",
        "ALTER NAMESPACE db SET LOCATION '/elsewhere'",
    )
    assert [answer.error for answer in answers] == [
        "TABLE_OR_VIEW_NOT_FOUND",
        *["INVALID_SCHEMA_OR_RELATION_NAME"] * 3,
        "UNSUPPORTED_FEATURE.DROP_DATABASE",
        "CATALOG_REFUSED",
    ]


@pytest.mark.parametrize("key", ["spark.hadoop.hive.metastore.uris", "hive.metastore.uris"])
def test_the_session_catalog(calve, hive, key, tmp_path):
    settings = hive_settings("spark_catalog", hive.port)
    settings[key] = settings.pop(f"{SESSION}.uri")
    settings["spark.sql.warehouse.dir"] = str(tmp_path / "lake")
    job = tmp_path / "job.py"
    job.write_text(
        "from pyspark.sql import SparkSession\n"
        "spark = SparkSession.builder.enableHiveSupport().getOrCreate()\n"
        "spark.sql('CREATE DATABASE IF NOT EXISTS Shop')\n"
        "spark.range(3).writeTo('shop.Orders').using('iceberg').create()\n"
        "assert [table.name for table in spark.catalog.listTables('shop')] == ['orders']\n"
    )
    calve.with_settings(settings).run("run", job)
    assert hive.table("shop.orders")[7][2] == f"file:{tmp_path}/lake/shop.db/orders"
    assert hive.parameters("shop.orders")["numRows"] == "3"
    calve.with_settings(settings).sql("DROP DATABASE shop CASCADE")
    assert hive.call("get_all_databases") == ["default"]


@pytest.mark.parametrize("has_uri", [False, True])
def test_a_session_catalog_that_is_not_used_needs_no_metastore(calve, has_uri):
    links = []
    with tcp.serving(links.append) as port:
        settings = hive_settings("spark_catalog", port)
        settings |= {} if has_uri else {f"{SESSION}.uri": ""}
        settings |= {f"{KEY}.type": "hadoop", f"{KEY}.warehouse": str(calve.warehouse)}
        calve = calve.with_settings(settings)
        rows = calve.sql(
            "CREATE TEMPORARY VIEW v AS SELECT 1 AS id",
            "CREATE TABLE lake.db.t USING iceberg AS TABLE v",
            "TABLE lake.db.t",
        )
        assert (rows, links) == ([{"id": 1}], [])
        error = calve.sql_fails("SHOW TABLES")
        assert ("Cannot connect to the Hive" if has_uri else "an embedded metastore") in error


def test_a_metastores_address_alone_leaves_the_default_catalog(calve):
    uris = {"spark.hadoop.hive.metastore.uris": f"thrift://127.0.0.1:{free_port()}"}
    result = calve.with_settings(uris).run("sql", "-e", "CREATE TABLE t (id INT) USING iceberg")
    assert "type=hive makes it the Hive metastore" in result.stderr
    assert calve.sql("TABLE t") == []


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("spark.hadoop.hive.metastore.sasl.enabled", "true", "Kerberos or SASL"),
        (f"{KEY}.hadoop.metastore.sasl.enabled", "TRUE", "Kerberos or SASL"),
        ("spark.hive.metastore.use.SSL", "true", "with TLS"),
        ("metastore.catalog.default", "spark", "catalogs of its own"),
        ("hive.metastore.client.socket.timeout", "soon", "such as 600s"),
        (f"{KEY}.uri", "jdbc:mysql://me:hunter2@127.0.0.1/db", "thrift://HOST:PORT"),
        (f"{KEY}.uri", "thrift://127.0.0.1:99999", "thrift://HOST:PORT"),
    ],
)
def test_a_configuration_is_refused_before_connecting(calve, key, value, words):
    error = at(calve, free_port()).with_settings({key: value}).sql_fails("SHOW SCHEMAS IN lake")
    assert words in error and "hunter2" not in error


def reply_with(body):
    return bytes(thrift.Message("set_ugi", Struct({}), thrift.REPLY, 1))[:-1] + body


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (b"\4\0\0\0\x13Invalid status -128", "with Kerberos or SASL"),
        (b"\x15\3\3\0\2\2\x50", "with TLS"),
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "not in Thrift's binary protocol"),
        (bytes(thrift.Message("other", Struct({}), thrift.REPLY, 1)), "another call"),
        (reply_with(b"\x0b\0\0\x7f\xff\xff\xff"), "longer than 100 MiB"),
        (reply_with(b"\x0f\0\0\x0b\xff\xff\xff\xff"), "a size is negative"),
        (reply_with(b"\x0f\0\0\0\x7f\xff\xff\xff"), "there is no type 0"),
        (reply_with(b"\x0c\0\1" * 100), "nests too deeply"),
        (reply_with(b"\x0b\0\0\0\0\0\x09cut"), "closed the connection"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_server_that_is_no_plain_metastore(calve, reply, words):
    def talk(link):
        link.recv(1 << 16)
        link.sendall(reply)

    with tcp.serving(talk) as port:
        error = at(calve, port).sql_fails("SHOW SCHEMAS IN lake")
    assert words in error and f"127.0.0.1:{port}" in error


def test_the_metastores_stand_in_for_each_other(in_hive, hive):
    silences, is_down = [], []

    def stay_silent(link):
        silences.append(link)
        while link.recv(1 << 16):
            pass

    with (
        tcp.serving(stay_silent) as silent,
        hive.relayed(lambda request, forward: None if is_down else forward(request)) as failing,
    ):
        calve = at(in_hive, free_port(), failing, hive.port)
        with open_shell(calve) as shell:
            shell.run(ROWS)
            is_down.append(True)
            shell.run(APPEND)
        calve = at(in_hive, silent, hive.port)
        timeout = {"hive.metastore.client.socket.timeout": "2000ms"}
        assert calve.with_settings(timeout).sql(ROWS) == BOTH
    assert silences


@pytest.mark.parametrize(
    "unknown",
    [
        ("get_table", "get_table_objects_by_name"),
        ("get_table_req", "get_table_objects_by_name_req"),
    ],
    ids=["hive 4", "hive 2.1"],
)
def test_a_metastore_that_lacks_some_methods(in_hive, hive, unknown):
    def intercept(request, forward):
        if request.method in unknown:
            return request.reply({1: "Invalid method name", 2: 1}, thrift.EXCEPTION)
        return forward(request)

    with hive.relayed(intercept) as port:
        assert at(in_hive, port).sql(APPEND, ROWS) == BOTH
        assert at(in_hive, port).sql("SHOW TABLES IN db")[0]["tableName"] == "t"


def test_frames(in_hive, hive):
    def talk(client):
        with tcp.connect(hive.port) as server, server.makefile("rb") as replies:
            requests = client.makefile("rb")
            while size := requests.read(4):
                frame = requests.read(struct.unpack(">I", size)[0])
                server.sendall(bytes(thrift.read_message(BytesIO(frame))))
                reply = bytes(thrift.read_message(replies))
                client.sendall(struct.pack(">I", len(reply)) + reply)

    with tcp.serving(talk) as port:
        framed = {"hive.metastore.thrift.framed.transport.enabled": "true"}
        assert at(in_hive, port).with_settings(framed).sql(APPEND, ROWS) == BOTH


def test_the_metastore_is_told_the_user(in_hive, hive, monkeypatch):
    monkeypatch.setenv("HADOOP_USER_NAME", "loader")
    users = []

    def intercept(request, forward):
        users.extend([request.body[1]] if request.method == "set_ugi" else [])
        return forward(request)

    with hive.relayed(intercept) as port:
        at(in_hive, port).sql("CREATE TABLE db.u (id INT) USING iceberg")
    assert (users, hive.table("db.u")[3]) == (["loader"], "loader")


def test_check_does_not_object_to_a_hive_catalog(tmp_path):
    job = tmp_path / "job.py"
    job.write_text(
        "from pyspark.sql import SparkSession\n"
        f"SparkSession.builder.config('{KEY}.type', 'hive').getOrCreate()\n"
    )
    result = subprocess.run([BINARY, "check", job], capture_output=True, text=True, check=True)
    assert "hive" not in (result.stdout + result.stderr).replace(str(job), "")
