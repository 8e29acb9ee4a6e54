"""Times a load on two one-core Ray workers and in one process, and a commit of many files."""

import contextlib
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unittest import mock

from bench import large, targets
from bench.inputs import read_through, scratch
from bench.measure import RunFailed, Usage
from bench.part import Options, Part, check_answer, main, take_turns
from bench.report import Comparison, Run, megabytes, wall_seconds
from bench.source import Source, with_output
from tests.harness.ray_cluster import run_ray

WORKERS = 2
TARGET = targets.time_within(1.3, "calve", "one process's time", of="calve-ray")
FILES = 100_000
TASKS = 100
# What Calve takes a row of a range to weigh.
RANGE_ROW_BYTES = 64
SAMPLE_SECONDS = 0.02


@contextlib.contextmanager
def cluster_flags() -> Iterator[list[str]]:
    with run_ray(WORKERS) as cluster, mock.patch.dict(os.environ, cluster.environment):
        yield ["--ray", cluster.address]


def compare_loads(source: Source, options: Options, on_ray: Sequence[str]) -> Comparison:
    options = replace(options, threads=WORKERS)

    def run(engine: str) -> Run:
        flags = on_ray if engine == "calve-ray" else []
        read_through(source.csv)
        return source.run(lambda output: [*source.load_command("calve", output, options), *flags])

    title = f"Two one-core Ray workers and one two-thread process: {source}"
    comparison = take_turns(title, options, ["calve", "calve-ray"], run, [TARGET])
    rate = source.csv.stat().st_size / wall_seconds(comparison.runs["calve-ray"]) / WORKERS
    comparison.notes += [
        f"Each worker loads {megabytes(rate)} of CSV a second.",
        "On Ray, the CPU time and the memory are the driver's, with its Python process.",
    ]
    return comparison


def watch_driver(command: Sequence[str], warehouse: Path) -> Run:
    """The figures are the engine's alone. Its commit begins when its first manifest appears."""
    metadata = warehouse / "db" / "t" / "metadata"
    start = time.monotonic()
    began = None
    peak_bytes, ticks = 0, 0
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as driver:
        process = Path(f"/proc/{driver.pid}")
        while driver.poll() is None:
            if found := re.search(r"VmHWM:\s+(\d+)", (process / "status").read_text()):
                peak_bytes = int(found[1]) * 1024
                ticks = sum(map(int, (process / "stat").read_text().split()[13:15]))
            if began is None and any(metadata.glob("*.avro")):
                began = time.monotonic()
            time.sleep(SAMPLE_SECONDS)
        end = time.monotonic()
        _, printed = driver.communicate()
    if driver.returncode != 0:
        raise RunFailed("failed", printed)
    usage = Usage(end - start, ticks / os.sysconf("SC_CLK_TCK"), peak_bytes)
    began = began or end
    steps = {"Tasks": began - start, "From the first manifest to the exit": end - began}
    return replace(with_output(usage, warehouse), steps=steps)


def compare_commit(options: Options, on_ray: Sequence[str]) -> Comparison:
    files = options.scaled(FILES)
    columns = ", ".join(f"id + {n} AS n{n}, md5(string(id + {n})) AS t{n}" for n in range(7))
    create = (
        "CREATE TABLE db.t USING iceberg PARTITIONED BY (id) AS "
        f"SELECT id, current_date() AS day, {columns} FROM range({files})"
    )
    flags = [*on_ray, "--conf", f"calve.ray.task-bytes={files * RANGE_ROW_BYTES // TASKS + 1}"]

    def run(_engine: str) -> Run:
        with scratch() as output:
            done = watch_driver(options.calve_command("sql", output, *flags, "-e", create), output)
        check_answer(done.output_files, files)
        return done

    title = f"A Ray driver's commit of {files:,} files"
    comparison = take_turns(title, options, ["calve-ray"], run, [])
    cpu = statistics.median(each.usage.cpu_seconds for each in comparison.runs["calve-ray"])
    comparison.notes.append(
        "Each file is a partition of one row and 16 columns. The CPU time and the memory are those "
        f"of the driver's engine: {cpu / files * 1e6:.0f} microseconds for each file."
    )
    return comparison


def prepare(workload: str, options: Options) -> Source | None:
    return large.prepare(workload, options) if workload == "lineitem" else None


def compare(workload: str, options: Options) -> Comparison:
    source = prepare(workload, options)
    with cluster_flags() as flags:
        return compare_loads(source, options, flags) if source else compare_commit(options, flags)


PART = Part("ray_load", ("calve",), ("lineitem", "commit"), compare, prepare)

if __name__ == "__main__":
    sys.exit(main(PART, __doc__))
