"""Prints the row count and a checksum of every value: `python -m bench.checksum WORKLOAD PATH`.

PATH is a CSV or Parquet file, or a folder that holds such files or one Iceberg table. With
`--as-glue` after it, a null in a text column counts as the empty string that Glue reads from an
empty field.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import duckdb
from pyiceberg.table import FileScanTask, StaticTable

from bench.workloads import WORKLOADS, ColumnType

DUCKDB = duckdb.connect(config={"autoinstall_known_extensions": False})
DUCKDB.execute("SET enable_progress_bar = false")


def newest_metadata(folder: Path) -> Path | None:
    def version(path: Path) -> tuple[int, int]:
        return int(re.findall(r"\d+", path.name)[0]), path.stat().st_mtime_ns

    return max(folder.rglob("*.metadata.json"), key=version, default=None)


def _tasks(metadata: Path) -> list[FileScanTask]:
    return list(StaticTable.from_metadata(str(metadata)).scan().plan_files())


def _local(locations: Iterable[str]) -> list[str]:
    return sorted({re.sub("^file:/*", "/", location) for location in locations})


def committed_files(folder: Path) -> list[str]:
    metadata = newest_metadata(folder)
    assert metadata is not None, f"{folder} holds no table"
    return _local(task.file.file_path for task in _tasks(metadata))


def read_parquet(files: Sequence[str]) -> duckdb.DuckDBPyRelation:
    return DUCKDB.read_parquet(files, hive_partitioning=False)


def _read_table(metadata: Path) -> duckdb.DuckDBPyRelation:
    tasks = _tasks(metadata)
    files = _local(task.file.file_path for task in tasks)
    deletes = _local(delete.file_path for task in tasks for delete in task.delete_files)
    if not deletes:
        return read_parquet(files)
    rows = DUCKDB.read_parquet(files, hive_partitioning=False, filename=True, file_row_number=True)
    gone = read_parquet(deletes).select("regexp_replace(file_path, '^file:/*', '/') AS path, pos")
    return rows.join(gone, "filename = path AND file_row_number = pos", how="anti")


def read(path: Path) -> duckdb.DuckDBPyRelation:
    if path.is_dir() and (metadata := newest_metadata(path)):
        return _read_table(metadata)
    files = [str(file) for file in data_files(path)]
    if files[0].endswith(".csv"):
        # Its stubs do not know that it takes a list.
        paths: Any = files
        return DUCKDB.read_csv(paths, header=True, all_varchar=True, quotechar='"', escapechar='"')
    return read_parquet(files)


def data_files(path: Path) -> list[Path]:
    return [*path.rglob("*.parquet"), *path.rglob("*.csv")] if path.is_dir() else [path]


def checksum_of(workload: str, rows: duckdb.DuckDBPyRelation, *, as_glue: bool = False) -> str:
    """A sum of each row's hash, so row order does not count, and nor does an integer's width."""
    values = ", ".join(
        f"coalesce(\"{name}\", '')" if as_glue and kind == ColumnType.TEXT else f'"{name}"::{kind}'
        for name, kind in WORKLOADS[workload].columns.items()
    )
    [(count, total)] = rows.aggregate(f"count(*), sum(hash({values}))").fetchall()
    return f"{count} rows, checksum {total}"


def checksum(workload: str, path: Path, *, as_glue: bool = False) -> str:
    if not data_files(path):
        return "no files"
    return checksum_of(workload, read(path), as_glue=as_glue)


if __name__ == "__main__":
    print(checksum(sys.argv[1], Path(sys.argv[2]), as_glue="--as-glue" in sys.argv[3:]))
