"""Loads each CSV file with each engine in turn, checks the answers, and prints the figures."""

import functools
import os
import subprocess
import sys
from dataclasses import replace

from bench import targets
from bench.checksum import data_files
from bench.floor import measure_floor, pages_of
from bench.inputs import read_through, scratch
from bench.part import Options, Part, main, take_turns
from bench.report import MEGABYTE, Comparison, Run, wall_seconds
from bench.source import scaled_source
from bench.workloads import WORKLOADS

PEERS = ("spark", *targets.NATIVE_PEERS)
TARGETS = (
    targets.faster(2, *targets.NATIVE_PEERS, called="the fastest native peer"),
    targets.faster(10, "spark"),
    targets.memory_within(512 * MEGABYTE),
    targets.size_within(1.1, "spark"),
)


def compare(workload: str, options: Options) -> Comparison:
    source = scaled_source(workload, options)
    read_through(source.csv)

    @functools.cache
    def pages() -> list[bytes]:
        with scratch() as output:
            command = source.load_command("calve", output, options)
            subprocess.run(command, check=True, capture_output=True)
            return [page for path in data_files(output) for page in pages_of(path)]

    def run(engine: str) -> Run:
        if engine == "floor":
            return measure_floor(source.csv, pages(), options.threads)
        if engine == "calve-1":
            pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
            alone = replace(options, threads=1)
            return source.run(lambda output: pinned + source.load_command("calve", output, alone))
        return source.run(lambda output: source.load_command(engine, output, options))

    engines = ["floor", "calve", *(["calve-1"] if options.threads > 1 else []), *PEERS]
    comparison = take_turns(f"CSV to Iceberg: {source}", options, engines, run, TARGETS)
    walls = {engine: wall_seconds(runs) for engine, runs in comparison.runs.items()}
    if {"calve", "floor"} <= walls.keys():
        comparison.notes.append(
            f"Calve takes {walls['calve'] / walls['floor']:.2f} times the floor."
        )
    if "calve-1" in walls:
        ratio = walls["calve-1"] / walls["calve"]
        comparison.notes.append(f"{options.threads} threads are {ratio:.2f} times as fast as one.")
    return comparison


PART = Part("loads", ("calve", "floor", *PEERS), tuple(WORKLOADS), compare, scaled_source)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
