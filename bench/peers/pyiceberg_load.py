"""PyIceberg, with Arrow's parallel CSV reader."""

import itertools
import os

# First, so that the environment's libstdc++ is loaded before a wheel loads the system's older one.
import sqlite3  # noqa: F401

import pyarrow as pa
from pyarrow import compute, csv
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import StaticTable, Table
from pyiceberg.transforms import DayTransform

from bench.peers import Job, as_url
from bench.workloads import ColumnType

TYPES = {
    ColumnType.TEXT: pa.string(),
    ColumnType.INT: pa.int32(),
    ColumnType.LONG: pa.int64(),
    ColumnType.MONEY: pa.decimal128(15, 2),
    ColumnType.DATE: pa.date32(),
}
# PyIceberg writes each file on one thread, and measures this target on the rows in memory.
PROPERTIES = {
    "write.parquet.compression-level": "1",
    "write.target-file-size-bytes": str(128 << 20),
}
DAYS_AT_ONCE = 50


def read_table(location: object) -> Table:
    return StaticTable.from_metadata(str(location))


def export(table: object, path: object, threads: int) -> None:
    pa.set_cpu_count(threads)
    csv.write_csv(read_table(table).scan().to_arrow(), path)


def open_catalog(warehouse: str) -> SqlCatalog:
    """It has the namespace db. Only the tables' own files are kept."""
    # Without a region, it would ask AWS for the bucket's.
    keys = {"s3.endpoint": "AWS_ENDPOINT_URL", "s3.region": "AWS_REGION"}
    on_s3 = {key: os.environ[name] for key, name in keys.items() if warehouse.startswith("s3:")}
    catalog = SqlCatalog("default", uri="sqlite://", warehouse=as_url(warehouse), **on_s3)
    catalog.create_namespace("db")
    return catalog


def load(job: Job) -> None:
    pa.set_cpu_count(job.threads)
    catalog = open_catalog(job.output)
    types = {name: TYPES[kind] for name, kind in job.columns.items()}
    table = catalog.create_table("db.t", pa.schema(types), properties=PROPERTIES)
    options = csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True)
    with table.io.new_input(job.csv).open(seekable=False) as file:
        rows = csv.read_csv(file, convert_options=options)
    if job.day:
        table.update_spec().add_field(job.day, DayTransform()).commit()
        append_by_day(table, rows.sort_by(job.day), job.day)
    else:
        table.append(rows)


def append_by_day(table: Table, rows: pa.Table, day: str) -> None:
    """One commit, in slices, since PyIceberg filters all of a slice once for each partition."""
    ends = compute.run_end_encode(rows[day].combine_chunks()).run_ends.to_pylist()
    cuts = [0, *ends[DAYS_AT_ONCE - 1 : -1 : DAYS_AT_ONCE], len(rows)]
    with table.transaction() as transaction:
        for start, end in itertools.pairwise(cuts):
            transaction.append(rows[start:end])


if __name__ == "__main__":
    load(Job.from_arguments())
