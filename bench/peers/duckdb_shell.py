"""DuckDB's shell: the native program, without the Python script that its package puts before it."""

import os
import sysconfig
from collections.abc import Mapping, Sequence

SHELL = (f"{sysconfig.get_path('platlib')}/duckdb_cli/duckdb", "-init", os.devnull, "-csv")


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def shell_command(
    statement: str, threads: int, views: Mapping[str, Sequence[str]] = {}
) -> list[str]:
    """`views` gives the Parquet files of each table that the statement reads."""
    statements = [
        f"SET threads = {threads}",
        "SET autoinstall_known_extensions = false",
        "SET parquet_metadata_cache = true",
        "SET preserve_insertion_order = false",
    ]
    for table, files in views.items():
        paths = ", ".join(map(literal, files))
        statements.append(f"CREATE VIEW {table} AS FROM read_parquet([{paths}])")
    return [*SHELL, "-nullvalue", "", "-c", ";\n".join([*statements, statement])]


def become_shell(statement: str, threads: int, views: Mapping[str, Sequence[str]] = {}) -> None:
    os.execv(SHELL[0], shell_command(statement, threads, views))
