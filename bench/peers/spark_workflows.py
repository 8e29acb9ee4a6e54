"""Plain PySpark for each Glue job under examples/: `spark-submit ... JOB LANDING_FILE`.

The tables are in Glue and on S3. The CSV files are local, since PySpark comes with no S3 client.
"""

import sys
from typing import Any

from pyspark.sql import SparkSession

TREES = "glue_catalog.parks.street_trees"
GAUGES = "glue_catalog.water.gauges"
CSV: dict[str, Any] = {"header": True, "escape": '"'}


def trees_load(spark: SparkSession, landing: str) -> None:
    # Glue reads an empty field as the empty string.
    spark.read.csv(landing, **CSV).fillna("").writeTo(TREES).append()
    spark.table(TREES).write.csv("inventory.csv", **CSV)


def trees_export(spark: SparkSession, _landing: str) -> None:
    spark.sql(f"SELECT * FROM {TREES}").write.csv("export", **CSV)


def gauges_load(spark: SparkSession, landing: str) -> None:
    schema = "code string, river string, town string, level_cm int"
    spark.read.csv(landing, schema, **CSV).writeTo(GAUGES).append()


def gauges_evolve(spark: SparkSession, _landing: str) -> None:
    spark.sql(f"ALTER TABLE {GAUGES} ADD COLUMNS (sea string)")
    spark.sql(f"ALTER TABLE {GAUGES} ADD PARTITION FIELD sea")


def gauges_overwrite(spark: SparkSession, _landing: str) -> None:
    spark.sql(f"""
        INSERT OVERWRITE {GAUGES}
        SELECT code, river, town, level_cm,
               decode(river, 'Rhine', 'North Sea', 'Danube', 'Black Sea', 'Rhone', 'Mediterranean')
        FROM {GAUGES}
    """)


JOBS = (trees_load, trees_export, gauges_load, gauges_evolve, gauges_overwrite)

if __name__ == "__main__":
    name, landing = sys.argv[1:]
    extensions = "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"
    session = SparkSession.builder.config("spark.sql.extensions", extensions).getOrCreate()
    next(job for job in JOBS if job.__name__ == name)(session, landing)
    session.stop()
