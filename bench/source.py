"""A generated CSV file, and the check that an engine's output holds its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from bench.checksum import checksum, data_files
from bench.inputs import input_file, module, remembered, scratch
from bench.measure import Usage, measure_apart
from bench.part import Options, check_answer
from bench.report import Run, megabytes
from bench.workloads import WORKLOADS


@dataclass(frozen=True)
class Source:
    workload: str
    rows: int
    csv: Path
    checksum: str

    @staticmethod
    def of(workload: str, rows: int, *, as_glue: bool = False) -> "Source":
        csv = input_file(workload, rows)
        name = f"{csv.stem}-{'glue-' if as_glue else ''}checksum-{duckdb.__version__}"
        expected = remembered(name, lambda: checksum(workload, csv, as_glue=as_glue))
        return Source(workload, rows, csv, expected)

    def __str__(self) -> str:
        return f"{self.workload}, {megabytes(self.csv.stat().st_size)}"

    def load_command(self, engine: str, output: Path, options: Options, day: str = "") -> list[str]:
        """`day` is a column to partition by."""
        if engine == "calve":
            partitioning = ["--partition-by", f"days({day})"] if day else []
            return options.calve_command("ingest", output, self.csv, "db.t", *partitioning)
        return module(f"peers.{engine}_load", self.workload, self.csv, output, options.threads, day)

    def run(self, command: Callable[[Path], Sequence[str]]) -> Run:
        """Times a command that puts the rows in the empty folder that it is given."""
        with scratch() as output:
            usage, _ = measure_apart(command(output))
            return self.checked(usage, output)

    def checked(self, usage: Usage, output: Path) -> Run:
        check_answer(checksum(self.workload, output), self.checksum)
        return with_output(usage, output)


def scaled_source(workload: str, options: Options) -> Source:
    return Source.of(workload, options.scaled(WORKLOADS[workload].full_rows))


def with_output(usage: Usage, output: Path) -> Run:
    files = data_files(output)
    return Run(usage, sum(path.stat().st_size for path in files), len(files))
