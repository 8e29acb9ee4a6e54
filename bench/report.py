"""What a comparison found, as data and as Markdown."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from bench.measure import Usage

MEGABYTE = 1_000_000

TITLES = {
    "calve": "Calve",
    "calve-1": "Calve, one thread",
    "calve-10": "Calve, ten times the rows",
    "calve-delayed": "Calve, delayed",
    "calve-process": "Calve, whole process",
    "calve-job": "Calve, the Glue job",
    "calve-ray": "Calve on Ray",
    "floor": "The floor",
    "spark": "Spark",
    "java": "Java Iceberg",
    "sail": "Sail",
    "pyiceberg": "PyIceberg",
    "duckdb": "DuckDB",
    "polars": "Polars",
}


@dataclass(frozen=True)
class Run:
    usage: Usage
    output_bytes: int = 0
    output_files: int = 0
    server_cpu_seconds: float = 0
    # The wall time of each, if the work has several.
    steps: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Verdict:
    text: str
    met: bool
    target: str = ""


type Runs = Mapping[str, Sequence[Run]]


@dataclass
class Comparison:
    title: str
    runs: dict[str, list[Run]]
    # Why an engine has no runs.
    failures: dict[str, str] = field(default_factory=dict)
    verdicts: list[Verdict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def in_sequence(steps: Mapping[str, Run]) -> Run:
    """The run that these make up, one after another."""
    runs = steps.values()
    usage = Usage(
        sum(run.usage.wall_seconds for run in runs),
        sum(run.usage.cpu_seconds for run in runs),
        max(run.usage.peak_bytes for run in runs),
    )
    return Run(usage, steps={name: run.usage.wall_seconds for name, run in steps.items()})


def wall_seconds(runs: Sequence[Run]) -> float:
    return statistics.median(run.usage.wall_seconds for run in runs)


def peak_bytes(runs: Sequence[Run]) -> int:
    return max(run.usage.peak_bytes for run in runs)


def output_bytes(runs: Sequence[Run]) -> float:
    return statistics.median(run.output_bytes for run in runs)


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.2f} s" if seconds < 100 else f"{seconds:.0f} s"


def megabytes(size: float) -> str:
    if size < MEGABYTE:
        return f"{size / 1000:.0f} kB"
    return f"{size / MEGABYTE:,.{0 if size >= 10 * MEGABYTE else 1}f} MB"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], align: str = ":") -> str:
    """`align` follows the dashes of every column but the first."""
    rule = "|---|" + f"---{align}|" * (len(header) - 1)
    head, *body = (f"| {' | '.join(cells)} |" for cells in (header, *rows))
    return "\n".join([head, rule, *body])


def _cells(engine: str, runs: Sequence[Run]) -> dict[str, str]:
    walls = [run.usage.wall_seconds for run in runs]
    served = statistics.median(run.server_cpu_seconds for run in runs)
    files = max(run.output_files for run in runs)
    return {
        "Engine": TITLES.get(engine, engine),
        "Runs": str(len(runs)),
        "Wall time": duration(wall_seconds(runs)),
        "Range": f"{duration(min(walls))} to {duration(max(walls))}" if len(runs) > 1 else "",
        "CPU time": duration(statistics.median(run.usage.cpu_seconds for run in runs)),
        "Server's CPU time": duration(served) if served else "",
        "Peak memory": megabytes(peak_bytes(runs)) if peak_bytes(runs) else "",
        "Output": megabytes(output_bytes(runs)) if output_bytes(runs) else "",
        "Files": f"{files:,}" if files else "",
    }


def table(runs_by_engine: Runs) -> str:
    rows = [_cells(engine, runs) for engine, runs in runs_by_engine.items()]
    header = [name for name in rows[0] if any(row[name] for row in rows)]
    return markdown_table(header, ([row[name] for name in header] for row in rows))


def _steps_table(runs_by_engine: Runs) -> str:
    def median(step: str, runs: Sequence[Run]) -> str:
        return duration(statistics.median(run.steps[step] for run in runs))

    steps = next(iter(runs_by_engine.values()))[0].steps
    rows = [[step, *(median(step, runs) for runs in runs_by_engine.values())] for step in steps]
    header = ["Step", *(TITLES[engine] for engine in runs_by_engine)]
    return markdown_table(header, rows) if rows else ""


def section(comparison: Comparison) -> str:
    runs = comparison.runs
    points = [
        *(f"{TITLES[engine]} {why}." for engine, why in comparison.failures.items()),
        *comparison.notes,
        *(
            f"{'Met' if verdict.met else 'MISSED'}: {verdict.text} (target: {verdict.target})."
            for verdict in comparison.verdicts
        ),
    ]
    blocks = [
        f"### {comparison.title}",
        *([table(runs), _steps_table(runs)] if runs else []),
        "\n".join(f"- {point}" for point in points),
    ]
    return "\n\n".join(filter(None, blocks))
