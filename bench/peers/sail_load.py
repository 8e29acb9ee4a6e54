"""Sail, with its server in the client's process."""

import os
from typing import TYPE_CHECKING, Any

from bench.peers import Job, as_url

if TYPE_CHECKING:
    from pyspark.sql.connect.session import SparkSession


def start_sail(threads: int) -> "SparkSession":
    # Sail reads its settings when it is imported.
    os.environ |= {
        "RUST_LOG": "off",
        "SAIL_EXECUTION__DEFAULT_PARALLELISM": str(threads),
        "SAIL_OPTIMIZER__ENABLE_JOIN_REORDER": "true",
        "SAIL_PARQUET__COMPRESSION": "zstd(1)",
        "SAIL_SPARK__SESSION_TIMEOUT_SECS": "86400",
        "TOKIO_WORKER_THREADS": str(threads),
        **{f"SAIL_TELEMETRY__EXPORT_{kind}": "false" for kind in ("TRACES", "METRICS", "LOGS")},
    }
    from pysail.spark import SparkConnectServer  # type: ignore[import-untyped]
    from pyspark.sql.connect.session import SparkSession

    server = SparkConnectServer("127.0.0.1", 0)
    server.start()
    assert server.listening_address is not None
    _SERVERS.append(server)
    return SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").create()


# A server stops when nothing refers to it.
_SERVERS: list[object] = []


def load(job: Job) -> None:
    sail = start_sail(job.threads)
    from pyspark.sql.connect.functions import partitioning

    rows: Any = sail.read.csv(job.csv, schema=job.schema, header=True)
    if job.day:
        # Otherwise each thread keeps a file open in every partition, in twice the memory.
        rows = rows.repartition(job.threads, job.day).sortWithinPartitions(job.day)
    writer = rows.writeTo("t").using("iceberg").option("path", as_url(f"{job.output}/t"))
    writer = writer.tableProperty("write.parquet.compression-level", "1")
    (writer.partitionedBy(partitioning.days(job.day)) if job.day else writer).create()


if __name__ == "__main__":
    load(Job.from_arguments())
