"""Runs each task on one input and on ten times as much, and compares the time and the memory."""

import argparse
import contextlib
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

from bench.inputs import ROOT, input_file
from bench.measure import Usage, measure

FACTOR = 10
MOST_TIME_RATIO = 15
MOST_MEMORY_RATIO = 1.5


@dataclass(frozen=True)
class Size:
    rows: int
    memory_limit: str


LOAD_SIZE = Size(300_000, "128m")
# Enough to spill, since an input that fits in memory is another task than one that does not. Ten
# times as much is too much for a join under 128m: see docs/limits.md.
SPILLED_SIZE = Size(1_000_000, "256m")
# For a join that has one narrow side, which would fit in 256m.
NARROW_JOIN_SIZE = Size(1_000_000, "128m")


@dataclass(frozen=True)
class Case:
    """A warehouse in which db.source holds the rows of the CSV file."""

    binary: Path
    folder: Path
    csv: Path
    rows: int
    limit: str

    @property
    def spill(self) -> Path:
        return self.folder / "_spill"

    def command(self, name: str, *arguments: object) -> list[str]:
        flags = ["--warehouse", self.folder, "--memory-limit", self.limit, "--threads", 2]
        program = ["env", f"TMPDIR={self.spill}", self.binary]
        return [str(part) for part in (*program, name, *flags, *arguments)]

    def run(self, name: str, *arguments: object) -> str:
        command = self.command(name, *arguments)
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def exported(self, name: str) -> Path:
        if not (path := self.folder / name).exists():
            self.run("export", "db.source", path)
        return path

    def with_bad_rows(self) -> Path:
        """The CSV file, with one more row after each hundred, which has a word for its key."""
        path = self.folder / "dirty.csv"
        with self.csv.open("rb") as clean, path.open("wb") as dirty:
            for number, line in enumerate(clean, start=1):
                dirty.write(line if number % 100 else line + b"x" + line)
        return path

    def create(self, query: str) -> list[str]:
        return self.command("sql", "-e", f"CREATE TABLE db.t AS {query}")


def merge(case: Case, assignments: str = "*", version: int = 2) -> list[str]:
    properties = f"TBLPROPERTIES ('format-version' = {version})"
    case.run("sql", "-e", f"CREATE TABLE db.t {properties} AS TABLE db.source")
    statement = f"""MERGE INTO db.t t USING db.source s
        ON t.l_orderkey = s.l_orderkey AND t.l_linenumber = s.l_linenumber
        WHEN MATCHED THEN UPDATE SET {assignments}"""
    return case.command("sql", "-e", statement)


def rejecting(source: Path, case: Case) -> list[str]:
    flags = ["--map", "l_orderkey:l_orderkey:bigint", "--rejects", case.folder / "bad.csv"]
    return case.command("ingest", source, "db.t", *flags)


# Both sides are wide, since a join holds only the narrower one.
JOIN = """SELECT a.*, struct(b.*) AS other FROM db.source a JOIN db.source b
    ON a.l_orderkey = b.l_orderkey AND a.l_linenumber = b.l_linenumber"""

# Each prepares its input, and gives a command that leaves db.t with the case's number of rows.
type Task = Callable[[Case], list[str]]
LOADS: dict[str, Task] = {
    "CSV": lambda case: case.command("ingest", case.csv, "db.t"),
    "CSV, `--rejects`, no bad row": lambda case: rejecting(case.csv, case),
    "CSV, `--rejects`, 1% bad": lambda case: rejecting(case.with_bad_rows(), case),
    "CSV, zstd": lambda case: case.command("ingest", case.exported("in.csv.zst"), "db.t"),
    "JSON": lambda case: case.command("ingest", case.exported("in.json"), "db.t"),
    "Parquet": lambda case: case.command("ingest", case.exported("in.parquet"), "db.t"),
}
SPILLING: dict[str, Task] = {
    "Sort": lambda case: case.create("SELECT * FROM db.source ORDER BY l_comment"),
    "Join": lambda case: case.create(JOIN),
    "MERGE": merge,
}
NARROW_JOINS: dict[str, Task] = {
    "MERGE, one column": lambda case: merge(case, "l_comment = s.l_comment"),
    "MERGE, format v3": lambda case: merge(case, version=3),
}
TASKS = LOADS | SPILLING | NARROW_JOINS
GROUPS = ((LOADS, LOAD_SIZE), (SPILLING, SPILLED_SIZE), (NARROW_JOINS, NARROW_JOIN_SIZE))


def run_task(task: str, case: Case) -> Usage:
    command = TASKS[task](case)
    untouched = case.spill.stat().st_mtime_ns
    usage = measure(command)
    if task not in LOADS and case.spill.stat().st_mtime_ns == untouched:
        raise SystemExit(f"{task} of {case.rows:,} rows did not spill: use a larger --scale")
    check = "SELECT count(*) FROM db.t; DROP TABLE db.t PURGE"
    if (rows := int(case.run("sql", "--format=csv", "-e", check).split()[1])) != case.rows:
        raise SystemExit(f"{task} left {rows} rows, not {case.rows}")
    return usage


def median_of(runs: Iterable[Usage]) -> Usage:
    return Usage(*map(statistics.median_low, zip(*map(astuple, runs), strict=True)))


@contextlib.contextmanager
def loaded_case(binary: Path, rows: int, limit: str) -> Iterator[Case]:
    csv = input_file("lineitem", rows)
    # Beside the input, because the system's temporary folder may be in memory.
    with tempfile.TemporaryDirectory(dir=csv.parent) as folder:
        case = Case(binary, Path(folder), csv, rows, limit)
        case.spill.mkdir()
        case.run("ingest", csv, "db.source")
        yield case


def compare(smaller: Case, larger: Case, tasks: list[str], runs: int) -> list[str]:
    """Prints a line for each task, and returns those that miss the target."""
    sizes = f"{smaller.rows:,} and {larger.rows:,} rows"
    print(f"\n### Scaling: {sizes}, --memory-limit {smaller.limit}\n")
    print("| Task | CPU time | Ratio | Peak memory | Ratio |\n|---|---:|---:|---:|---:|")
    missed = []
    for task in tasks:
        # The sizes take turns, so that a change in the machine's speed meets both.
        pairs = [(run_task(task, smaller), run_task(task, larger)) for _ in range(runs)]
        small, large = map(median_of, zip(*pairs, strict=True))
        time, memory = large.cpu_seconds / small.cpu_seconds, large.peak_bytes / small.peak_bytes
        seconds = f"{small.cpu_seconds:.2f} s, {large.cpu_seconds:.2f} s"
        megabytes = f"{small.peak_bytes / 1e6:.0f} MB, {large.peak_bytes / 1e6:.0f} MB"
        print(f"| {task} | {seconds} | {time:.1f} | {megabytes} | {memory:.2f} |")
        if time > MOST_TIME_RATIO or memory > MOST_MEMORY_RATIO:
            missed.append(task)
    return missed


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.scaling", description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="times the full number of rows")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--runs", type=int, default=3, help="each figure is the median of these")
    parser.add_argument("--calve", type=Path, default=ROOT / "build" / "bin" / "calve")
    arguments = parser.parse_args()
    missed = []
    for group, size in GROUPS:
        if tasks := [task for task in arguments.tasks if task in group]:
            rows = max(1, round(size.rows * arguments.scale))
            with (
                loaded_case(arguments.calve, rows, size.memory_limit) as smaller,
                loaded_case(arguments.calve, FACTOR * rows, size.memory_limit) as larger,
            ):
                missed += compare(smaller, larger, tasks, arguments.runs)
    target = f"at most {MOST_TIME_RATIO} times the time and {MOST_MEMORY_RATIO} times the memory"
    print(f"\n- MISSED: {target}: {'; '.join(missed)}." if missed else f"\n- Met: {target}.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
