"""Times TPC-H's 22 queries on Iceberg tables at scale 10. DuckDB reads the same Parquet files."""

import csv
import functools
import io
import json
import math
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from bench import targets
from bench.checksum import committed_files
from bench.inputs import prepared, read_through, remembered
from bench.measure import Usage, measure_apart
from bench.part import Options, Part, check_answer, main, take_turns
from bench.peers.duckdb_shell import shell_command
from bench.report import Comparison, Run
from bench.tables import calve_on, run_calve
from bench.warm import warm_peer, warmed

FULL_SCALE = 10
WARM_UP_SHARE = 0.02
WARM_UPS = {"spark": 1, "sail": 1}
TABLES = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")
TARGETS = (
    targets.faster(5, "spark", called="a warm Spark"),
    targets.faster(1, "sail"),
    targets.time_within(1.15, "duckdb", "DuckDB's time"),
)
# Spark's decimal quotients have six places, where DuckDB's are doubles.
TOLERANCE = 1e-6

type Rows = list[list[str]]


def warehouse_at(scale: float, options: Options) -> Path:
    def make(folder: Path) -> None:
        generator = Path(sys.executable).with_name("tpchgen-cli")
        flags = ["--scale-factor", f"{scale:g}", "--output-dir", str(folder / "generated")]
        subprocess.run([generator, "parquet", *flags], check=True)
        for table in TABLES:
            source = folder / "generated" / f"{table}.parquet"
            run_calve(folder, options, "ingest", source, f"db.{table}")
        shutil.rmtree(folder / "generated")

    return prepared(f"tpch-{scale:g}", make)


def prepare(_workload: str, options: Options) -> tuple[Path, Path]:
    """The tables to warm up with, and those to time."""
    scale = FULL_SCALE * options.scale
    warehouse = warehouse_at(scale, options)
    answers(warehouse, options)
    return warehouse_at(max(0.01, scale * WARM_UP_SHARE), options), warehouse


def queries(options: Options) -> dict[str, str]:
    """The build unpacks them from DuckDB's source package."""
    folder = options.calve.parents[1] / "tpch-queries"
    texts = {number: (folder / f"q{number:02}.sql").read_text() for number in range(1, 23)}
    return {f"Q{number}": text.strip().removesuffix(";") for number, text in texts.items()}


@functools.cache
def files_of(warehouse: Path) -> dict[str, list[str]]:
    return {table: committed_files(warehouse / "db" / table) for table in TABLES}


def ask(engine: str, query: str, warehouse: Path, options: Options) -> tuple[Usage, Rows]:
    if engine == "calve":
        flags = ("--database", "db", "--format", "csv", "-e", query)
        command = calve_on(warehouse, options, "sql", *flags)
    elif engine == "duckdb":
        used = {table: files for table, files in files_of(warehouse).items() if table in query}
        command = shell_command(query, options.threads, used)
    else:
        peer = warm_peer(engine, options)
        peer.call("attach", warehouse)
        return peer.measure("sql", query)
    usage, printed = measure_apart(command)
    return usage, [row or [""] for row in csv.reader(io.StringIO(printed))][1:]


def answers(warehouse: Path, options: Options) -> dict[str, Rows]:
    """DuckDB's."""

    def compute() -> str:
        texts = queries(options).items()
        return json.dumps(
            {name: ask("duckdb", text, warehouse, options)[1] for name, text in texts}
        )

    return dict(json.loads(remembered(f"{warehouse.name}/answers", compute)))


def is_same(found: str, expected: str) -> bool:
    try:
        return math.isclose(float(found), float(expected), rel_tol=1e-12, abs_tol=TOLERANCE)
    except ValueError:
        return found == expected


def check_rows(found: Rows, expected: Rows) -> None:
    """In any order, since some queries sort by values that can tie."""
    check_answer(len(found), len(expected))
    for row, wanted in zip(sorted(found), sorted(expected), strict=True):
        if len(row) != len(wanted) or not all(map(is_same, row, wanted)):
            check_answer(row, wanted)


def compare(workload: str, options: Options) -> Comparison:
    small, warehouse = prepare(workload, options)
    expected = answers(warehouse, options)
    read_through(*(Path(file) for files in files_of(warehouse).values() for file in files))

    def step(name: str, query: str) -> Callable[[str], Run]:
        def run(engine: str) -> Run:
            usage, rows = ask(engine, query, warehouse, options)
            check_rows(rows, expected[name])
            return Run(usage)

        return warmed(run, lambda engine: ask(engine, query, small, options), WARM_UPS)

    steps = {name: step(name, query) for name, query in queries(options).items()}
    title = f"TPC-H at scale {FULL_SCALE * options.scale:g}"
    return take_turns(title, options, PART.engines, steps, TARGETS)


PART = Part("tpch", ("calve", "duckdb", "sail", "spark"), ("tpch",), compare, prepare)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
