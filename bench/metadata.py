"""Times the planning of a filtered scan over 100,000 files, and the 1,000th append to a table."""

import itertools
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pyiceberg.table import StaticTable

from bench import targets
from bench.checksum import newest_metadata
from bench.inputs import input_file, prepared, scratch
from bench.measure import measure_apart
from bench.part import Options, Part, check_answer, main, take_turns
from bench.report import Comparison, Run
from bench.tables import LINEITEM, calve_on, copy_table, run_calve
from bench.warm import open_session, warm_peer, warmed

TARGET = targets.faster(1, "java", called="warm Java Iceberg")
ENGINES = ("calve", "calve-process", "java", "spark", "sail", "pyiceberg")
RUNS_PER_REPEAT = 3
# The JVM compiles code only once it has run for a while.
WARM_UPS = {"calve": 1, "java": 15, "spark": 5, "sail": 1}

FILES = 100_000
COMMITS = 50
ORDERS_PER_FILE = 3
ROWS_PER_ORDER = 4
MATCHING_FILES = 10

APPENDS = 1000
ROW = """(1, 2, 3, 4, 5.00, 6.00, 0.07, 0.08, 'N', 'O', DATE '1995-01-02', DATE '1995-01-03',
          DATE '1995-01-04', 'NONE', 'AIR', 'one more row')"""
INSERT = "INSERT INTO {t} VALUES " + " ".join(ROW.split())


def files_per_commit(options: Options) -> int:
    return options.scaled(FILES // COMMITS)


def many_files(options: Options) -> Path:
    """Each commit writes a file in every partition, so the filter rules out no manifest."""
    shards = files_per_commit(options)
    orders = shards * ORDERS_PER_FILE
    csv = input_file("lineitem", COMMITS * orders * ROWS_PER_ORDER)

    def make(folder: Path) -> None:
        run_calve(folder, options, "ingest", csv, "db.rows", "--schema", LINEITEM)
        create = f"CREATE TABLE db.t ({LINEITEM}, shard int) PARTITIONED BY (shard)"
        inserts = [
            f"""INSERT INTO db.t SELECT *, (l_orderkey - 1) DIV {ORDERS_PER_FILE} % {shards}
                FROM db.rows WHERE l_orderkey > {first} AND l_orderkey <= {first + orders}"""
            for first in range(0, COMMITS * orders, orders)
        ]
        run_calve(folder, options, "sql", "-e", ";".join([create, *inserts]))
        check_answer(sum(1 for _ in (folder / "db" / "t").rglob("*.parquet")), COMMITS * shards)

    return prepared(f"{csv.stem}-many-files", make)


def long_history(options: Options) -> Path:
    """Its table lacks the last two appends."""
    appends = max(1, options.scaled(APPENDS) - 2)

    def make(folder: Path) -> None:
        script = folder / "appends.sql"
        inserts = itertools.repeat(INSERT.format(t="db.t"), appends)
        script.write_text(";\n".join([f"CREATE TABLE db.t ({LINEITEM})", *inserts]))
        run_calve(folder, options, "sql", "-f", script)

    return prepared(f"appends-{appends}", make)


def calve_session(warehouse: Path, options: Options) -> list[str]:
    return calve_on(warehouse, options, "sql", "--format", "record", "--keep-going")


def compare_planning(options: Options) -> Comparison:
    warehouse, files = many_files(options), COMMITS * files_per_commit(options)
    low = files // 2 * ORDERS_PER_FILE + 1
    high = low + MATCHING_FILES * ORDERS_PER_FILE - 1
    query = f"SELECT count(*) FROM {{t}} WHERE l_orderkey >= {low} AND l_orderkey <= {high}"

    with open_session(calve_session(warehouse, options)) as calve:

        def run(engine: str) -> Run:
            if engine == "calve":
                usage, reply = calve.measure(f"{query.format(t='db.t')};")
                rows = reply["rows"][0][0]
            elif engine == "calve-process":
                flags = ("--format", "csv", "-e", query.format(t="db.t"))
                usage, printed = measure_apart(calve_on(warehouse, options, "sql", *flags))
                rows = printed.split()[1]
            elif engine in ("java", "pyiceberg"):
                request = ("plan", warehouse / "db" / "t", "l_orderkey", low, high)
                usage, rows = warm_peer(engine, options).measure(*request)
            else:
                peer = warm_peer(engine, options)
                usage, [[rows]] = peer.measure(
                    "sql", query.format(**peer.call("attach", warehouse))
                )
            check_answer(int(rows), MATCHING_FILES * ORDERS_PER_FILE * ROWS_PER_ORDER)
            return Run(usage)

        return _compare(f"Planning a filtered scan of {files:,} files", options, run)


def compare_appends(options: Options) -> Comparison:
    table = long_history(options) / "db" / "t"
    before = _totals(table)

    def append_twice(engine: str, warehouse: Path) -> Run:
        """The first leaves a warm engine as the appends before it would have."""
        insert = INSERT.format(t="db.t")
        if engine == "calve-process":
            command = calve_on(warehouse, options, "sql", "-e", insert)
            usages = [measure_apart(command)[0] for _ in range(2)]
        elif engine == "calve":
            with open_session(calve_session(warehouse, options)) as calve:
                usages = [calve.measure(f"{insert};")[0] for _ in range(2)]
        elif engine in ("java", "pyiceberg"):
            peer = warm_peer(engine, options)
            peer.call("open_for_appends", warehouse / "db" / "t")
            usages = [peer.measure("append")[0] for _ in range(2)]
        else:
            peer = warm_peer(engine, options)
            insert = INSERT.format(**peer.call("attach", warehouse))
            usages = [peer.measure("sql", insert)[0] for _ in range(2)]
        return Run(usages[-1])

    def run(engine: str) -> Run:
        with scratch() as warehouse:
            copy_table(table, warehouse / "db" / "t")
            done = append_twice(engine, warehouse)
            check_answer(_totals(warehouse / "db" / "t"), [count + 2 for count in before])
            return done

    return _compare(f"Append number {before[0] + 2:,} to a table", options, run)


def _totals(table: Path) -> list[int]:
    """Of its snapshots, and of the files that the last one's manifests hold."""
    loaded = StaticTable.from_metadata(str(newest_metadata(table / "metadata")))
    manifests = loaded.snapshots()[-1].manifests(loaded.io)
    files = sum(
        (each.added_files_count or 0) + (each.existing_files_count or 0) for each in manifests
    )
    return [len(loaded.snapshots()), files]


def _compare(title: str, options: Options, run: Callable[[str], Run]) -> Comparison:
    often = replace(options, repeats=options.repeats * RUNS_PER_REPEAT)
    return take_turns(title, often, ENGINES, warmed(run, run, WARM_UPS), [TARGET])


WORKLOADS = {
    "planning": (many_files, compare_planning),
    "append": (long_history, compare_appends),
}
PART = Part(
    "metadata",
    ("calve", "java", "spark", "sail", "pyiceberg"),
    tuple(WORKLOADS),
    lambda workload, options: WORKLOADS[workload][1](options),
    lambda workload, options: WORKLOADS[workload][0](options),
)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
