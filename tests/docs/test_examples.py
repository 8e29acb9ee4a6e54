"""The manual's commands, statements and scripts run as they are printed."""

import json
import sys

from tests.connect.server import serve
from tests.docs.manual import ORDERS
from tests.harness.calve import ROOT, Calve


def test_commands(manual):
    manual.put("orders/1.csv.gz", ORDERS)
    manual.put("nightly.sql", "DELETE FROM orders WHERE id = 1")
    manual.shell(manual.example("commands", "calve ingest"))
    assert "north,121" in manual.shell(manual.example("commands", "calve export"))
    manual.shell(manual.example("commands", "--database shop"))
    assert manual.count("shop.orders") == 1


def test_ingest_and_export(manual):
    manual.put("exports/2024-05.csv.gz", ORDERS)
    manual.stand_ins["psql -c '.*?'"] = "cat orders.csv"
    manual.shell(manual.example("ingest", "--mode overwrite"))
    assert manual.shell(manual.example("export", "| head")).count("\n") == 3
    manual.shell("mv orders.parquet exports")
    manual.shell(manual.example("reading", "calve ingest"))
    assert manual.count("db.orders") == 2


def test_a_dry_run_prints_what_is_shown(manual):
    rows = "Nr;Preis;Tag\n1;1.234,50;14.03.2024\n2;0,99;03.04.2024\n"
    manual.put("orders.csv", f"Bestellungen\n\n{rows}")
    command, _, output = manual.example("ingest", "--dry-run").partition("\n")
    assert manual.shell(command.removeprefix("$ ")) == output


def test_rejects_are_as_shown(manual):
    good = "".join(f"{number},1.25\n" for number in range(1, 48210))
    manual.put("orders.csv", f"id,price\n{good}48210,12.999\n")
    manual.sql("CREATE TABLE sales.orders (id BIGINT, price DECIMAL(9,2))")
    load, show, output = manual.example("ingest", "--rejects bad.csv").split("\n", 2)
    assert manual.shell(f"{load[2:]}\n{show[2:]}") == output


def test_changing_rows(manual):
    manual.sql("""
        CREATE TABLE sales.orders (id INT, region STRING, day DATE, status STRING,
                                   address STRUCT<zip: STRING>);
        INSERT INTO sales.orders (id, day) VALUES (1, DATE '2019-01-01'), (2, DATE '2024-01-01');
        CREATE TABLE overdue AS SELECT 2 AS id;
        CREATE TABLE changes AS SELECT 3 AS id, region, day, 'new' AS status, address, 'I' AS op
        FROM sales.orders LIMIT 1""")
    manual.sql(manual.example("changing-rows", "MERGE INTO"))
    manual.put("changes.csv", "region,id,status\n,3,paid\n")
    manual.shell(manual.example("changing-rows", "--mode upsert"))
    rows = manual.sql("SELECT id, status FROM sales.orders ORDER BY id")
    assert rows == "id,status\n2,late\n3,paid\n"


def test_maintenance_and_views(manual):
    manual.shell("calve ingest orders.csv shop.orders")
    manual.shell(manual.example("maintenance", "expire_snapshots"))
    for mark in ("rewrite-all", "sort_order", "VACUUM"):
        manual.sql(manual.example("maintenance", mark))
    manual.sql(manual.example("views", "CREATE VIEW"))
    assert manual.count("shop.large") == 1


def test_history(on_s3, glue):
    flags = "--conf spark.sql.catalog.glue.type=glue"
    on_s3.sql("CREATE TABLE db.t AS SELECT 0 AS id, 'z' AS note; INSERT INTO db.t VALUES (1, 'y')")
    first = on_s3.sql("SELECT snapshot_id FROM db.t.snapshots WHERE parent_id IS NULL").split()[1]
    on_s3.stand_ins[r"\d{19}|last_seen"] = first
    assert (
        on_s3.job(f"print({on_s3.example('history', 'start-snapshot').strip()}.count())") == "1\n"
    )
    on_s3.sql(on_s3.example("history", "CREATE TAG"))
    on_s3.shell(f"calve export db.t {glue.bucket.url('bucket/orders/1.parquet')}")
    table = f"CREATE TABLE glue.db.t (id INT, note STRING) LOCATION '{glue.bucket.url('t')}'"
    on_s3.sql(f"CREATE NAMESPACE glue.db; {table}; {on_s3.example('history', 'add_files')}", flags)
    assert (on_s3.count("db.t"), on_s3.count("glue.db.t", flags)) == (1, 2)


def test_values_and_defaults(manual):
    manual.sql("CREATE TABLE db.orders (id INT, note STRING)")
    manual.sql(manual.example("reading", "DEFAULT"))
    assert manual.count("db.orders") == 2
    manual.sql("""CREATE TABLE events AS
        SELECT '{"id": 1, "customer": {"name": "Ann"}}' AS payload, '1;14.03.2024' AS line""")
    assert manual.sql(manual.example("semi-structured", "from_json")).endswith(",Ann\n")


def test_files_and_plain_tables(manual):
    manual.put("landing/orders/day=2024-05-02/1.csv", "id,note\n1,a\n")
    manual.put("events/1.json.gz", '{"id": 7}\n')
    manual.job(manual.example("files", "spark.read.csv"))
    assert manual.count("parquet.`out/orders`") == 1
    assert manual.sql(manual.example("files", "TEMPORARY VIEW")) == "id\n7\n"
    manual.sql(manual.example("plain-tables", "MSCK"))
    assert manual.count("landing") == 1


def test_python(manual):
    assert (
        manual.job(
            manual.example("pyspark", "reduce").replace("\nfunctools", "\nn = functools"),
            "print(n)",
        )
        == "6\n"
    )
    manual.sql("""CREATE TABLE crm.people AS SELECT 'ann@example.com' AS email;
                  CREATE TABLE crm.domains (name STRING)""")
    manual.job(manual.example("python-functions", "@F.udf"))
    assert manual.sql("TABLE crm.domains") == "name\nexample.com\n"
    manual.put(
        "notebook.py", manual.example("pyspark", "calve.session") + "print(spark.range(3).count())"
    )
    assert manual.shell(f"PYTHONPATH='{ROOT / 'python'}' python notebook.py") == "3\n"


def test_s3_and_bookmarks(on_s3, s3):
    on_s3.put("1.csv.gz", ORDERS)
    s3.put("raw/orders/2024-05/1.csv.gz", (on_s3.folder / "1.csv.gz").read_bytes())
    on_s3.shell(on_s3.example("s3", "calve ingest"))
    assert s3.keys("out/") == ["out/orders.parquet"]
    s3.put("landing/orders/1.csv", ORDERS)
    on_s3.put("load.py", "")
    on_s3.shell(2 * on_s3.example("bookmarks", "--JOB_NAME"))
    assert on_s3.count("shop.orders") == 2


def test_glue_s_catalog_and_athena(on_s3, glue):
    flags = "--catalog glue"
    on_s3.sql("CREATE NAMESPACE erp", flags)
    on_s3.shell(on_s3.example("athena", "calve sql"))
    on_s3.sql("INSERT INTO erp.staff VALUES ('a', TIMESTAMP_NTZ '2024-06-01 00:00:00')", flags)
    on_s3.stand_ins["2025-01-31"] = "2999-01-31"
    assert "a,2024-06-01" in on_s3.sql(
        on_s3.example("athena", "is_external"), f"{flags} --dialect athena"
    )


def test_databases(manual, mysql, postgres):
    for server in (mysql, postgres):
        server.sql("CREATE TABLE orders (id INT PRIMARY KEY, at DATE)")
        server.sql("INSERT INTO orders VALUES (1, '2024-05-02')")
        address = server.url.removeprefix(f"jdbc:{server.scheme}://")
        manual.stand_ins[rf"(?<={server.scheme}://)\w+@db[\w.]*/shop"] = f"{server.user}@{address}"
        manual.stand_ins[rf"(?<={server.scheme}://)db.internal/shop"] = address
    manual.stand_ins |= {
        r"\.\.\.": mysql.password,
        '"etl"': repr(mysql.user),
        "'etl'": repr(postgres.user),
    }
    manual.shell(manual.example("databases", "MYSQL_PWD"))
    manual.shell(f"MYSQL_PWD={mysql.password} {manual.example('bookmarks', 'jobBookmarkKeys')}")
    assert manual.count("shop.orders") == 2
    login = {"user": postgres.user, "password": postgres.password}
    manual.job(
        f"secret, login = {mysql.password!r}, {login!r}",
        manual.example("databases", "read.jdbc"),
        "totals = orders",
        manual.example("databases", "write.jdbc"),
    )
    assert postgres.sql("SELECT id FROM totals") == [["1"]]
    assert (
        manual.sql(manual.example("databases", "USING jdbc") + "SELECT id FROM orders") == "id\n1\n"
    )


def test_glue_s_job_and_plain_table(on_s3, glue):
    gauges = ROOT / "examples" / "gauges"
    table = json.loads((gauges / "table.json").read_text())
    table["StorageDescriptor"]["Location"] = glue.bucket.url("my-bucket/gauges")
    glue.create_database("water")
    glue.client.create_table(
        DatabaseName="water",
        TableInput=table,
        OpenTableFormatInput={"IcebergInput": {"MetadataOperation": "CREATE"}},
    )
    glue.bucket.put("my-bucket/landing/gauges.csv", (gauges / "gauges.csv").read_text())
    on_s3.put("load.py", (gauges / "load.py").read_text())
    on_s3.stand_ins["--BUCKET "] = f"--BUCKET {glue.bucket.name}/"
    on_s3.shell(on_s3.example("glue", "--glue-version"))
    assert on_s3.count("water.gauges", "--catalog glue") > 0

    glue.create_database("raw")
    glue.bucket.put("raw/1.csv", "1,2024\n2,2023\n")
    columns = {"id": "int", "year": "int"}
    glue.create_plain_table("raw.orders_csv", "csv", columns, glue.bucket.url("raw"))
    glue.create_database("lake")
    glue.create_iceberg_table("lake.orders", columns, glue.bucket.url("orders"))
    on_s3.shell(on_s3.example("plain-tables", "--catalog glue"))
    assert on_s3.count("lake.orders", "--catalog glue") == 1


def test_a_job_s_definition_and_its_check(manual, plain_moto):
    """boto3 stands in for AWS's command line, which prints the same reply."""
    command = {"Name": "glueetl", "ScriptLocation": plain_moto.bucket.put("job.py", "print('S3')")}
    plain_moto.client.create_job(Name="nightly", Role="etl", Command=command, GlueVersion="5.0")
    manual.put("reply.json", json.dumps(plain_moto.client.get_job(JobName="nightly"), default=str))
    manual.stand_ins["aws glue get-job --job-name nightly"] = "cat reply.json"
    for name in ("local_copy.py", "JOB.py", "jobs/a.py", "lib/b.py"):
        manual.put(name, "print('local')")
    assert manual.shell(manual.example("jobs", "get-job")) == "S3\nlocal\n"
    assert manual.shell(manual.example("moving", "get-job")).count("SUCCEEDED") == 3
    manual.shell(manual.example("check", "JOB.py"))


def test_a_client_of_the_server(manual):
    manual.shell("calve ingest orders.csv shop.orders")
    manual.put("cleaning.py", "")
    manual.put("rates.csv", "")
    manual.shell("python -m zipfile --create vendored.zip cleaning.py")
    with serve(Calve(manual.folder / "warehouse"), "--python", sys.executable) as server:
        manual.stand_ins["sc://localhost:15002"] = server.url
        script = manual.example("serve", "builder.remote") + manual.example("serve", "addArtifacts")
        manual.put("client.py", script)
        assert "north" in manual.shell("python client.py")
