"""SQL, exports and jobs with `--ray`."""

import gzip
import io
import json
import textwrap
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.on_ray.twins import as_csv, count_tasks, make_orders, warnings_of

# Six files of all kinds of values.
SAMPLE = [
    "CREATE TABLE db.sample USING iceberg PARTITIONED BY (part) AS "
    "SELECT id, CAST(id % 6 AS INT) part, md5(CAST(id AS STRING)) text, id / 7 ratio, "
    "CAST(id / 8 AS DECIMAL(20, 3)) price, timestamp_seconds(id * 9999) at, "
    "named_struct('tags', array(id, NULL), 'by', map('k', unhex('00ff'))) nested FROM range(6000)"
]


def script(*statements):
    return ["-e", ";\n".join(statements)]


@pytest.fixture
def sample(twins):
    for calve in (twins.alone, twins.spread):
        calve.sql(*SAMPLE)


@pytest.mark.usefixtures("sample")
def test_inserts_and_ctas_agree_with_one_process(twins):
    _, spread = twins.run(
        "sql",
        *script(
            "SET spark.sql.session.timeZone=Asia/Tokyo",
            "CREATE TABLE db.a USING iceberg PARTITIONED BY (months(at), truncate(1, text)) AS "
            "SELECT *, hour(at) hour, transform(nested.tags, x -> x + part) moved, _pos place "
            "FROM db.sample WHERE part <> 2 AND text < '2' AND at > '1970-02-01' - INTERVAL 1 DAY",
            "CREATE TABLE db.b (id BIGINT, word STRING) USING iceberg",
            "INSERT INTO db.b SELECT id, explode(split(text, 'a')) FROM db.sample "
            "UNION ALL SELECT id, NULL FROM range(5000, -1, -3)",
            "CREATE TABLE db.c USING iceberg AS "
            "SELECT current_timestamp() now, input_file_name() file FROM db.sample",
            "CREATE TABLE db.none USING iceberg AS SELECT * FROM db.sample WHERE part = 9",
        ),
    )
    assert count_tasks(spread) >= 12 and warnings_of(spread) == []
    assert len(twins.same_rows("SELECT * FROM db.a")) > 500
    assert len(twins.same_rows("SELECT * FROM db.b")) > 6000
    assert twins.same_rows("SELECT partition, record_count FROM db.a.files")
    assert twins.same_rows("SELECT * FROM db.none") == []
    query = "SELECT count(DISTINCT now) times, count(DISTINCT file) files FROM db.c"
    assert twins.same_rows(query) == [{"times": 1, "files": 6}]


@pytest.mark.parametrize("version", [2, 3])
def test_row_changes_and_compaction_agree_with_one_process(twins, version):
    for calve in (twins.alone, twins.spread):
        calve.sql(
            "CREATE TABLE db.t (id BIGINT, part INT, text STRING) USING iceberg PARTITIONED BY "
            f"(part) TBLPROPERTIES ('format-version' = '{version}')",
            *(
                f"INSERT INTO db.t SELECT id, id % 2, md5(string(id)) FROM range({n}, {n + 900})"
                for n in (0, 900, 1800)
            ),
        )
    lineage = "SELECT id, _row_id FROM db.t WHERE id < 2700" if version == 3 else "SELECT 1"
    before = twins.spread.sql(lineage)
    _, spread = twins.run(
        "sql",
        *script(
            "DELETE FROM db.t WHERE id % 7 = 0",
            "UPDATE db.t SET text = upper(text) WHERE id % 5 = 0",
            "MERGE INTO db.t t USING (SELECT id FROM range(2000, 3000)) s ON t.id = s.id "
            "WHEN MATCHED THEN UPDATE SET text = 'met' "
            "WHEN NOT MATCHED THEN INSERT (id, part, text) VALUES (s.id, 1, 'new')",
            "ALTER TABLE db.t SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')",
            "DELETE FROM db.t WHERE id % 11 = 0",
            "CALL system.rewrite_data_files('db.t', options => map('rewrite-all', 'true'))",
            "CALL system.rewrite_data_files('db.t', 'sort', 'id DESC', map('rewrite-all', 'true'))",
        ),
    )
    assert count_tasks(spread) >= 10
    assert ["a join needs a shuffle" in warning for warning in warnings_of(spread)] == [True]
    assert len(twins.same_rows("SELECT * FROM db.t")) > 2000
    assert len(twins.same_rows("SELECT partition, record_count FROM db.t.data_files")) == 2
    assert twins.same_rows("SELECT operation FROM db.t.snapshots")
    kept = [row for row in twins.spread.sql(lineage) if row.get("id", 1) % 7]
    assert kept and {*map(repr, kept)} <= {*map(repr, before)}
    twins.spread.run("verify", "db.t")


@pytest.mark.usefixtures("sample")
def test_an_export_is_the_one_file_that_one_process_writes(twins, s3):
    def export(destination):
        result = twins.spread.run("export", *twins.flags(), "db.sample", destination)
        assert count_tasks(result) >= 3 and "6,000 rows" in result.stderr

    for name in ("csv", "parquet"):
        twins.spread.run("export", "db.sample", f"alone.{name}")
    export(s3.url("out/rows.csv.gz"))
    assert gzip.decompress(s3.get("out/rows.csv.gz")) == Path("alone.csv").read_bytes()
    assert s3.keys("out/") == ["out/rows.csv.gz"]

    export("local/rows.parquet")
    assert [path.name for path in Path("local").iterdir()] == ["rows.parquet"]
    joined = pq.read_table("local/rows.parquet", page_checksum_verification=True)
    assert joined.sort_by("id") == pq.read_table("alone.parquet").sort_by("id")
    query = "SELECT count(*) n FROM parquet.`local/rows.parquet` WHERE part = 4"
    assert twins.alone.sql(query) == [{"n": 1000}]


@pytest.mark.usefixtures("sample")
def test_explain_says_what_stays_on_the_driver_and_why(twins):
    insert = "INSERT INTO db.sample SELECT * FROM db.sample"
    create = "CREATE TABLE db.new AS SELECT"
    expected = {
        f"{insert} WHERE id > 3": "the write runs as tasks",
        f"{insert} ORDER BY id": "the write runs on the driver, because a sort needs a shuffle",
        f"{insert} LIMIT 3": "because a limit needs",
        f"{insert} WHERE id IN (SELECT id FROM range(9))": "because a subquery needs a shuffle",
        f"{create} part, count(*) n FROM db.sample GROUP BY 1": "because grouping needs a shuffle",
        f"{create} id FROM db.sample JOIN range(5) USING (id)": "because a join needs a shuffle",
        f"{create} rank() OVER (ORDER BY id) r FROM db.sample": "because a window needs a shuffle",
        f"{create} rand(1) r FROM db.sample": "a random function with a seed",
        f"{create} * FROM db.sample.files": "because only the driver can read",
        "INSERT INTO db.sorted SELECT id FROM db.sample": "because the table's sort order needs",
        "SELECT id FROM db.sample": "an export of it runs as tasks",
        "DELETE FROM db.sample WHERE id = 1": "rows runs as tasks\nRay: rewriting the files runs",
        "MERGE INTO db.sample t USING db.sorted s ON t.id = s.id WHEN MATCHED THEN DELETE": (
            "because a join needs a shuffle\nRay: rewriting the files runs as tasks"
        ),
    }
    twins.spread.sql(
        "CREATE TABLE db.sorted (id BIGINT)", "ALTER TABLE db.sorted WRITE ORDERED BY id"
    )
    statements = [f"EXPLAIN {statement}" for statement in expected]
    grouped = f"{create} part, count(*) n FROM db.sample GROUP BY 1"
    result = twins.spread.run("sql", *twins.flags(), "--format=json", *script(*statements, grouped))
    plans = [json.loads(line)["plan"] for line in result.stdout.splitlines()]
    for plan, words in zip(plans, expected.values(), strict=True):
        assert words in plan
    assert warnings_of(result) == [
        "warning: This runs on the driver and not on Ray, because grouping needs a shuffle."
    ]
    assert len(twins.spread.sql("SELECT * FROM db.new")) == 6


JOB = """
    import sys
    from awsglue.context import GlueContext
    from awsglue.job import Job
    from pyspark.context import SparkContext
    from pyspark.sql import functions as F

    root, out = sys.argv[1:3]
    glue = GlueContext(SparkContext())
    spark = glue.spark_session
    job = Job(glue)
    job.init("orders", {})

    orders = glue.create_dynamic_frame.from_options(
        "s3", {"paths": [f"{root}quoted/"]}, "csv", {"withHeader": True}, transformation_ctx="in"
    )
    mapped = orders.apply_mapping([("id", "string", "id", "long"), ("note", "string", "n", "int")])
    mapped.toDF().writeTo("db.mapped").create()
    glue.write_dynamic_frame.from_options(
        orders, "s3", {"path": f"{out}/glue", "partitionKeys": ["region"]}, "parquet"
    )

    lines = spark.read.csv(f"{root}lines", "id INT, day DATE", header=True, dateFormat="d/M/yyyy")
    lines = lines.withColumn("file", F.input_file_name())
    lines.writeTo("db.lines").create()
    lines.write.partitionBy("year").csv(f"{out}/csv", header=True, dateFormat="yyyy.MM.dd")
    spark.read.text(f"{root}lines").writeTo("db.text").create()
    spark.read.json(f"{root}json").writeTo("db.json").create()
    double = F.udf(lambda n: n * 2, "long")
    spark.range(9).select(double("id").alias("n")).writeTo("db.udf").create()
    job.commit()
"""


def test_a_glue_job_gives_the_same_tables_files_and_warnings(twins, s3):
    s3.put("quoted/orders.csv", as_csv(make_orders(5000)))
    rows = (f"{n},2/1/2024\n" if n % 3000 < 2999 else "\ufeffodd,\n" for n in range(9000))
    s3.put("lines/year=2024/a.csv", "id,day\n" + "".join(rows))
    s3.put("lines/year=2025/a.csv", "id,day\n1,3/4/2025")
    s3.put("json/a.json", "\n".join(map(json.dumps, make_orders(1500))))
    Path("job.py").write_text(textwrap.dedent(JOB))
    flags = ["--JOB_NAME", "orders", "--job-bookmark-option", "job-bookmark-enable"]
    alone, spread = twins.run("run", "job.py", s3.url(), s3.url("out/SIDE"), *flags)

    assert count_tasks(spread) >= 20
    *counted, last = warnings_of(spread)
    assert "because a Python function" in last
    assert len(counted) >= 3 and counted == warnings_of(alone)
    for table, count in {"mapped": 5000, "lines": 9001, "text": 9003, "json": 1500}.items():
        assert len(twins.same_rows(f"SELECT * FROM db.{table}")) == count
    assert len(twins.same_rows("SELECT * FROM db.udf")) == 9

    def contents(key):
        data = s3.get(key)
        return pq.read_table(io.BytesIO(data)).to_pylist() if "/glue/" in key else data

    one, many = (
        [(key.split("/")[2:-1], contents(key)) for key in s3.keys(f"out/{side}/")]
        for side in ("alone", "spread")
    )
    assert len(many) == 6 and many == one
    one, many = (
        json.loads(calve.run("runs", "--format=json").stdout)
        for calve in (twins.alone, twins.spread)
    )
    for figure in ("rows_read", "rows_written"):
        assert many[figure] == one[figure] > 0
