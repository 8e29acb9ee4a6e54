"""What every part of the benchmark shares: its flags, and the turns that its engines take."""

import argparse
import contextlib
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import report, results
from bench.measure import RunFailed
from bench.report import Comparison, Run
from bench.targets import Target
from tests.harness.calve import BINARY
from tests.harness.jars import spark_jars


@dataclass(frozen=True)
class Options:
    engines: Sequence[str]
    scale: float
    repeats: int
    patience: float
    threads: int
    calve: Path
    prepare: bool

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def chosen(self, engines: Sequence[str]) -> list[str]:
        """`calve-1` and the like are ways to run `calve`."""
        return [engine for engine in engines if engine.partition("-")[0] in self.engines]

    def calve_command(self, name: str, warehouse: object, *arguments: object) -> list[str]:
        flags = ["--warehouse", warehouse, "--threads", self.threads]
        return [str(word) for word in (self.calve, name, *flags, *arguments)]


@dataclass(frozen=True)
class Part:
    """Both functions take one of the workloads. What `prepare` makes is kept, and never timed."""

    name: str
    engines: Sequence[str]
    workloads: Sequence[str]
    compare: Callable[[str, Options], Comparison]
    prepare: Callable[[str, Options], object] = lambda _workload, _options: None


def take_turns(
    title: str,
    options: Options,
    engines: Sequence[str],
    run: Callable[[str], Run] | Mapping[str, Callable[[str], Run]],
    targets: Sequence[Target],
) -> Comparison:
    """Calls `run` with each chosen engine in turn. With several steps, turns are taken at each.

    A peer is out once it fails or has used up the patience. Calve's failure ends the benchmark.
    """
    steps = run if isinstance(run, Mapping) else {"": run}
    runs: dict[str, list[Run]] = {engine: [] for engine in options.chosen(engines)}
    failures: dict[str, str] = {}
    for _ in range(options.repeats):
        done: dict[str, dict[str, Run]] = {
            engine: {} for engine in runs if _has_time(engine, runs[engine], options)
        }
        for step, run_step in steps.items():
            for engine in list(done):
                try:
                    done[engine][step] = run_step(engine)
                except RunFailed as failure:
                    if engine.startswith("calve"):
                        raise
                    print(f"{title}, {engine}: {failure}", file=sys.stderr)
                    failures[engine] = failure.summary
                    del done[engine], runs[engine]
        for engine, parts in done.items():
            runs[engine].append(parts.get("") or report.in_sequence(parts))
            seconds = runs[engine][-1].usage.wall_seconds
            print(f"{title}, {engine}: {report.duration(seconds)}", file=sys.stderr)
    comparison = Comparison(title, runs, failures)
    comparison.verdicts = [verdict for target in targets for verdict in target(comparison)]
    return comparison


def _has_time(engine: str, runs: Sequence[Run], options: Options) -> bool:
    return engine == "calve" or sum(run.usage.wall_seconds for run in runs) < options.patience


def check_answer(found: object, expected: object) -> None:
    if found != expected:
        raise RunFailed("gave a wrong answer", f"{found}, not {expected}")


def parser_for(program: str, about: str | None, parts: Sequence[Part]) -> argparse.ArgumentParser:
    engines = list(dict.fromkeys(engine for part in parts for engine in part.engines))
    workloads = list(dict.fromkeys(workload for part in parts for workload in part.workloads))
    parser = argparse.ArgumentParser(prog=f"python -m {program}", description=about)
    add = parser.add_argument
    add("--engines", nargs="+", choices=engines, default=engines)
    add("--workloads", nargs="+", choices=workloads, default=workloads)
    add("--scale", type=float, default=1.0, help="times the full size")
    add("--repeats", type=int, default=3)
    add("--patience", type=float, default=60, help="seconds after which a peer is not repeated")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--calve", type=Path, default=BINARY)
    add("--prepare", action="store_true", help="only make the inputs")
    return parser


def options_from(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> Options:
    if min(arguments.scale, arguments.repeats, arguments.patience, arguments.threads) <= 0:
        parser.error("--scale, --repeats, --patience and --threads must be above 0")
    if "calve" in arguments.engines and not arguments.calve.is_file():
        parser.error(f"{arguments.calve} does not exist: run `make` first")
    values = {name: getattr(arguments, name) for name in Options.__dataclass_fields__}
    return Options(**values | {"calve": arguments.calve.resolve()})


def run_part(part: Part, workloads: Sequence[str], options: Options) -> bool:
    """Prints and saves each comparison, and returns whether every target is met."""
    if {"spark", "java"} & set(options.chosen(part.engines)):
        spark_jars()
    met = True
    for workload in workloads:
        part.prepare(workload, options)
        if options.prepare:
            continue
        conditions = results.Conditions.now(options.scale, options.threads)
        comparison = part.compare(workload, options)
        results.save(f"{part.name}.{workload}", results.Result(conditions, comparison))
        print(f"\n{report.section(comparison)}\n", flush=True)
        met &= all(verdict.met for verdict in comparison.verdicts)
    return met


# What several comparisons share, such as a warm Spark, ends with this.
SHARED = contextlib.ExitStack()


def main(part: Part, about: str | None) -> int:
    """The exit status is 1 if a target is missed."""
    parser = parser_for(f"bench.{part.name}", about, [part])
    arguments = parser.parse_args()
    with SHARED:
        return 0 if run_part(part, arguments.workloads, options_from(parser, arguments)) else 1
