"""Each peer's export as CSV: `python -m bench.peers.exports PEER TABLE_FOLDER OUTPUT THREADS`.

DuckDB and Polars are given the table's Parquet files.
"""

import os
import sys
from pathlib import Path

from bench.peers import as_url


def parquet_files(table: Path) -> list[str]:
    return [str(path) for path in table.rglob("*.parquet")]


def with_duckdb(table: Path, output: Path, threads: int) -> None:
    from bench.peers.duckdb_shell import become_shell, literal

    statement = f"COPY (FROM t) TO {literal(str(output / 't.csv'))}"
    become_shell(statement, threads, {"t": parquet_files(table)})


def with_polars(table: Path, output: Path, threads: int) -> None:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars as pl

    pl.scan_parquet(parquet_files(table)).sink_csv(output / "t.csv", maintain_order=False)


def with_pyiceberg(table: Path, output: Path, threads: int) -> None:
    from bench.peers.pyiceberg_load import export

    export(table, output / "t.csv", threads)


def with_sail(table: Path, output: Path, threads: int) -> None:
    from bench.peers.sail_load import start_sail

    rows = start_sail(threads).read.format("iceberg").load(as_url(table))
    rows.write.csv(str(output / "t"), header=True)


def with_spark(table: Path, output: Path, threads: int) -> None:
    from bench.peers.spark_load import start_spark

    spark = start_spark(output, threads)
    spark.read.format("iceberg").load(str(table)).write.csv(str(output / "t"), header=True)
    spark.stop()


EXPORTS = {
    "duckdb": with_duckdb,
    "polars": with_polars,
    "pyiceberg": with_pyiceberg,
    "sail": with_sail,
    "spark": with_spark,
}

if __name__ == "__main__":
    peer, table, output, threads = sys.argv[1:]
    EXPORTS[peer](Path(table), Path(output), int(threads))
