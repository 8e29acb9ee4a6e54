"""Polars' streaming engine: CSV to plain Parquet."""

import os

from bench.peers import Job
from bench.workloads import ColumnType


def load(job: Job) -> None:
    # Polars reads this when it is imported.
    os.environ["POLARS_MAX_THREADS"] = str(job.threads)
    import polars as pl

    types = {
        ColumnType.TEXT: pl.String(),
        ColumnType.INT: pl.Int32(),
        ColumnType.LONG: pl.Int64(),
        ColumnType.MONEY: pl.Decimal(15, 2),
        ColumnType.DATE: pl.Date(),
    }
    rows = pl.scan_csv(job.csv, schema={name: types[kind] for name, kind in job.columns.items()})
    output: str | pl.PartitionBy = f"{job.output}/t.parquet"
    if job.day:
        # Without the sort, it takes twice as long.
        rows = rows.sort(job.day)
        output = pl.PartitionBy(job.output, key=job.day, include_key=True)
    rows.sink_parquet(output, compression="zstd", compression_level=1, maintain_order=bool(job.day))


if __name__ == "__main__":
    load(Job.from_arguments())
