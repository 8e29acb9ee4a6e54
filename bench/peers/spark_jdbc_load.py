"""Spark's partitioned read of a database's table: `URL USER TABLE ROWS OUTPUT_FOLDER THREADS`."""

import os
import sys
from pathlib import Path

from bench.peers.spark_load import start_spark

# As many as Calve makes. The driver holds a whole partition in memory.
PARTITIONS_PER_THREAD = 16


def load(url: str, user: str, table: str, rows: int, output: Path, threads: int) -> None:
    spark = start_spark(output, threads)
    frame = spark.read.jdbc(
        url,
        table,
        column="id",
        lowerBound=1,
        upperBound=rows,
        numPartitions=PARTITIONS_PER_THREAD * threads,
        properties={"user": user, "password": os.environ["DATABASE_PASSWORD"]},
    )
    frame.writeTo("local.db.t").create()
    spark.stop()


if __name__ == "__main__":
    url, user, table, rows, output, threads = sys.argv[1:]
    load(url, user, table, int(rows), Path(output), int(threads))
