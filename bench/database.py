"""Loads a table of MySQL, and of PostgreSQL, with Calve and with Spark in turn."""

import contextlib
import sys
from dataclasses import replace
from pathlib import Path

from bench import targets
from bench.inputs import module, prepared, scratch
from bench.measure import cpu_seconds_of, measure_apart
from bench.part import Options, Part, main, take_turns
from bench.report import MEGABYTE, Comparison, Run
from bench.source import scaled_source
from bench.workloads import WORKLOADS, ColumnType
from tests.harness.databases import Database, run_mysql, run_postgres

WORKLOAD = "employee"
NAMES = {"mysql": "MySQL", "postgresql": "PostgreSQL"}
TARGETS = (targets.faster(5, "spark"), targets.memory_within(512 * MEGABYTE))
COLUMNS = WORKLOADS[WORKLOAD].columns
TYPES = {ColumnType.TEXT: "VARCHAR(100)", ColumnType.INT: "INT"}
DEFINITIONS = ", ".join(f"{name} {TYPES[kind]}" for name, kind in COLUMNS.items())
# The whole table stays in the server's memory. PostgreSQL leaves that to the page cache.
MYSQL_FLAGS = ("--innodb-buffer-pool-size=2G", "--innodb-redo-log-capacity=1G")


def serve(scheme: str, folder: Path) -> contextlib.AbstractContextManager[Database]:
    return run_mysql(folder, flags=MYSQL_FLAGS) if scheme == "mysql" else run_postgres(folder)


def fill_script(scheme: str, csv: Path) -> str:
    """The file's columns, after a primary key that counts from 1. An empty field is NULL.

    It leaves the server nothing to write out or recover during the runs.
    """
    path = str(csv).replace("'", "''")
    if scheme == "postgresql":
        return f"""
            CREATE TABLE {WORKLOAD} (id BIGSERIAL, {DEFINITIONS});
            \\copy {WORKLOAD} ({", ".join(COLUMNS)}) FROM '{path}' CSV HEADER
            ALTER TABLE {WORKLOAD} ADD PRIMARY KEY (id);
            VACUUM FREEZE ANALYZE;
            CHECKPOINT;"""
    variables = ", ".join(f"@{name}" for name in COLUMNS)
    assignments = ", ".join(f"`{name}` = NULLIF(@{name}, '')" for name in COLUMNS)
    return f"""
        CREATE TABLE {WORKLOAD} (id BIGINT AUTO_INCREMENT PRIMARY KEY, {DEFINITIONS});
        LOAD DATA LOCAL INFILE '{path.replace("\\", "\\\\")}' INTO TABLE {WORKLOAD}
        FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' IGNORE 1 LINES
        ({variables}) SET {assignments};
        ANALYZE TABLE {WORKLOAD};
        FLUSH TABLES {WORKLOAD} FOR EXPORT;
        UNLOCK TABLES;
        FLUSH LOGS;"""


def prepare(scheme: str, options: Options) -> Path:
    """The server's files."""
    csv = scaled_source(WORKLOAD, options).csv

    def fill(folder: Path) -> None:
        with serve(scheme, folder) as server:
            server.create("bench").sql(fill_script(scheme, csv))

    return prepared(f"{csv.stem}-{scheme}", fill)


def compare(scheme: str, options: Options) -> Comparison:
    source = scaled_source(WORKLOAD, options)

    def command(engine: str, database: Database, output: Path) -> list[str]:
        if engine == "calve":
            url = f"{database.url.removeprefix('jdbc:')}/{WORKLOAD}?user={database.user}"
            return options.calve_command("ingest", output, url, "db.t")
        table = (database.url, database.user, WORKLOAD, source.rows)
        return module("peers.spark_jdbc_load", *table, output, options.threads)

    with serve(scheme, prepare(scheme, options)) as server:
        database = replace(server, name="bench")
        # This brings every row into memory.
        database.sql(f"SELECT max(ADDRESSID) FROM {WORKLOAD}")
        passwords = dict.fromkeys(("MYSQL_PWD", "PGPASSWORD", "DATABASE_PASSWORD"), server.password)

        def run(engine: str) -> Run:
            with scratch() as output:
                before = cpu_seconds_of(server.server_pid)
                usage, _ = measure_apart(command(engine, database, output), environment=passwords)
                served = cpu_seconds_of(server.server_pid) - before
                return replace(source.checked(usage, output), server_cpu_seconds=served)

        title = f"{NAMES[scheme]} to Iceberg: {source.rows:,} rows"
        return take_turns(title, options, PART.engines, run, TARGETS)


PART = Part("database", ("calve", "spark"), tuple(NAMES), compare, prepare)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
