"""A peer that stays running: `python -m bench.peers.warm PEER SCRATCH_FOLDER THREADS`.

Each line of its input is a JSON array: the name of a method below, and its arguments. Each line of
its output has the answer and the seconds that the method took, or an error.
"""

import functools
import json
import os
import sys
import time
import traceback
import uuid
from pathlib import Path
from typing import Any

from bench.peers import as_url


def tables_in(warehouse: str) -> list[Path]:
    return sorted((Path(warehouse) / "db").iterdir())


class SqlPeer:
    session: Any

    def sql(self, statement: str) -> list[list[str]]:
        rows = self.session.sql(statement).collect()
        return [["" if value is None else str(value) for value in row] for row in rows]


class Sail(SqlPeer):
    def __init__(self, _folder: Path, threads: int) -> None:
        from bench.peers.sail_load import start_sail

        self.session = start_sail(threads)

    def attach(self, warehouse: str) -> dict[str, str]:
        """Makes db the current database, and returns the full names of its tables."""
        names = self._create_database(warehouse)
        self.session.catalog.setCurrentDatabase(names["database"])
        return names

    @functools.cache  # noqa: B019
    def _create_database(self, warehouse: str) -> dict[str, str]:
        database = f"db_{uuid.uuid4().hex}"
        self.sql(f"CREATE DATABASE {database}")
        names = {table.name: f"{database}.{table.name}" for table in tables_in(warehouse)}
        for table in tables_in(warehouse):
            location = as_url(table).replace("\\", "\\\\").replace("'", "\\'")
            self.sql(f"CREATE TABLE {names[table.name]} USING iceberg LOCATION '{location}'")
        return names | {"database": database}


class Spark(SqlPeer):
    """Also Java Iceberg's own API, in the same JVM."""

    def __init__(self, folder: Path, threads: int) -> None:
        from bench.peers.spark_load import start_spark

        self.session = start_spark(folder, threads, warm=True)
        self._jvm = self.session._jvm
        self._iceberg = self._jvm.org.apache.iceberg
        self._tables = self._iceberg.hadoop.HadoopTables(self.session._jsc.hadoopConfiguration())

    @functools.cache  # noqa: B019
    def _catalog(self, warehouse: str) -> str:
        from tests.harness.settings import hadoop_catalog_settings

        name = f"catalog_{uuid.uuid4().hex}"
        for key, value in hadoop_catalog_settings(name, warehouse).items():
            if not key.endswith("cache-enabled"):
                self.session.conf.set(key, value)
        return name

    def attach(self, warehouse: str) -> dict[str, str]:
        """Makes db the current database, and returns the full names of its tables and catalog."""
        catalog = self._catalog(warehouse)
        self.sql(f"USE {catalog}.db")
        names = {table.name: f"{catalog}.db.{table.name}" for table in tables_in(warehouse)}
        return names | {"catalog": catalog}

    def write_small_files(
        self, csv: str, schema: str, warehouse: str, files: int, partitions: int
    ) -> None:
        table = f"{self._catalog(warehouse)}.db.t"
        layout = f"PARTITIONED BY (bucket({partitions}, l_partkey))" if partitions > 1 else ""
        self.sql(f"CREATE TABLE {table} ({schema}) USING iceberg {layout}")
        # Each task writes a file in each partition.
        rows = self.session.read.csv(csv, schema, header=True).repartition(files // partitions)
        options = {"distribution-mode": "none", "fanout-enabled": "true"}
        rows.writeTo(table).options(**options).append()

    @functools.cache  # noqa: B019
    def _table(self, location: str) -> Any:
        return self._tables.load(location)

    def plan(self, location: str, column: str, low: int, high: int) -> int:
        """Returns the number of rows in the files that may hold values in that range."""
        make = self._iceberg.expressions.Expressions
        scan = self._table(location).newScan()
        scan = scan.filter(make.greaterThanOrEqual(column, low))
        tasks = scan.filter(make.lessThanOrEqual(column, high)).planFiles()
        return sum(task.file().recordCount() for task in tasks.iterator())

    def open_for_appends(self, location: str) -> None:
        table = self._appended = self._tables.load(location)
        model = next(table.currentSnapshot().addedDataFiles(table.io()).iterator())
        builder = self._iceberg.DataFiles.builder(table.spec()).copy(model)
        self._ready_files = [builder.withPath(f"{location}/{n}.parquet").build() for n in range(2)]

    def append(self) -> None:
        """Commits the entry of a file, with its metrics. No rows are written."""
        self._appended.newAppend().appendFile(self._ready_files.pop()).commit()


class PyIceberg:
    def __init__(self, _folder: Path, _threads: int) -> None:
        from bench.peers import pyiceberg_load

        self._library = pyiceberg_load

    def plan(self, location: str, column: str, low: int, high: int) -> int:
        table = self._library.read_table(location)
        tasks = table.scan(f"{column} >= {low} AND {column} <= {high}").plan_files()
        return sum(task.file.record_count for task in tasks)

    def open_for_appends(self, location: str) -> None:
        catalog = self._library.open_catalog(location)
        self._appended = catalog.register_table("db.t", f"{location}/metadata/v1.metadata.json")
        snapshot = self._appended.snapshots()[0].snapshot_id
        self._row = self._appended.scan(snapshot_id=snapshot).to_arrow()

    def append(self) -> None:
        self._appended.append(self._row)


def serve(peer: object, replies: Any) -> None:
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        start = time.perf_counter()
        try:
            answer = getattr(peer, method)(*arguments)
            reply = {"answer": answer, "seconds": time.perf_counter() - start}
        except Exception:
            reply = {"error": traceback.format_exc(limit=1)[:2000]}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    name, folder, threads = sys.argv[1:]
    # An engine's own printing must not mix with the replies.
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as output:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        kind = {"spark": Spark, "sail": Sail, "pyiceberg": PyIceberg}[name]
        serve(kind(Path(folder), int(threads)), output)
