"""DuckDB: CSV to plain Parquet. Its Iceberg writer is an extension that it would download."""

from bench.peers import Job
from bench.peers.duckdb_shell import become_shell, literal


def load(job: Job) -> None:
    columns = ", ".join(f"{name}: '{kind}'" for name, kind in job.columns.items())
    layout = f"header = true, auto_detect = false, escape = '\"', columns = {{{columns}}}"
    rows = f"FROM read_csv({literal(job.csv)}, {layout})"
    output = f"{job.output}/t.parquet"
    options = "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1"
    if job.day:
        # Without the sort, it takes twice as long, even with every file kept open.
        rows += f" ORDER BY {job.day}"
        output = f"{job.output}/t"
        options += f", PARTITION_BY ({job.day}), WRITE_PARTITION_COLUMNS"
    become_shell(f"COPY ({rows}) TO {literal(output)} ({options})", job.threads)


if __name__ == "__main__":
    load(Job.from_arguments())
