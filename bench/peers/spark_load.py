"""Spark with Java Iceberg. It keeps Iceberg's write defaults, which set the size to match."""

import os
import sys
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql.functions import partitioning

from bench.peers import Job
from tests.harness.jars import JAVA_HOME, spark_jars
from tests.harness.settings import hadoop_catalog_settings

EXTENSIONS = "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"


def start_spark(output: Path, threads: int, warm: bool = False) -> SparkSession:
    """Its catalog `local` is in `output`. A warm one has the memory to join and sort in."""
    os.environ["JAVA_HOME"] = str(JAVA_HOME)
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = hadoop_catalog_settings("local", output) | {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraClassPath": os.pathsep.join(map(str, spark_jars())),
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": f"{max(2, threads) * (4 if warm else 2)}g",
        "spark.local.dir": str(output / "spark-local"),
        "spark.log.level": "OFF",
        "spark.sql.autoBroadcastJoinThreshold": "64m",
        "spark.sql.extensions": EXTENSIONS,
        "spark.sql.shuffle.partitions": str(16 * threads),
        # One even split for each thread.
        "spark.sql.files.maxPartitionBytes": "1t",
        "spark.sql.warehouse.dir": str(output / "spark-warehouse"),
        "spark.ui.enabled": "false",
    }
    spark = (
        SparkSession.builder.master(f"local[{threads}]").config(map=dict(settings)).getOrCreate()
    )
    # Hadoop would write a file of checksums beside each file.
    java: Any = spark._jvm
    hadoop = spark._jsc.hadoopConfiguration()
    java.org.apache.hadoop.fs.FileSystem.getLocal(hadoop).setWriteChecksum(False)
    return spark


def load(job: Job) -> None:
    spark = start_spark(Path(job.output), job.threads)
    writer = spark.read.csv(job.csv, job.schema, header=True, escape='"').writeTo("local.db.t")
    if job.day:
        # A sort is cheaper than thousands of open files.
        writer = writer.partitionedBy(partitioning.days(job.day)).option("fanout-enabled", "false")
    writer.create()
    spark.stop()


if __name__ == "__main__":
    load(Job.from_arguments())
