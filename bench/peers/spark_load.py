"""Spark with Java Iceberg. It keeps Iceberg's write defaults, which set the size to match."""

import os
import sys
from pathlib import Path

from pyspark.sql import SparkSession

from bench.peers import Job
from tests.harness.jars import JAVA_HOME, spark_jars
from tests.harness.settings import hadoop_catalog_settings


def start_spark(output: Path, threads: int) -> SparkSession:
    """Its catalog `local` is in `output`."""
    os.environ["JAVA_HOME"] = str(JAVA_HOME)
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = hadoop_catalog_settings("local", output) | {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraClassPath": os.pathsep.join(map(str, spark_jars())),
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": f"{max(2, threads)}g",
        # One even split for each thread.
        "spark.sql.files.maxPartitionBytes": "1t",
        "spark.sql.warehouse.dir": str(output / "spark-warehouse"),
        "spark.ui.enabled": "false",
    }
    return SparkSession.builder.master(f"local[{threads}]").config(map=dict(settings)).getOrCreate()


def load(job: Job) -> None:
    spark = start_spark(job.output, job.threads)
    schema = ", ".join(f"{name} {kind}" for name, kind in job.columns.items())
    rows = spark.read.csv(str(job.csv), schema=schema, header=True, escape='"')
    rows.writeTo("local.db.t").create()
    spark.stop()


if __name__ == "__main__":
    load(Job.from_arguments())
