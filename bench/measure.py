"""Times a command and every process that it starts. Linux only."""

import contextlib
import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TextIO

PR_SET_CHILD_SUBREAPER = 36
SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Usage:
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int


class RunFailed(SystemExit):
    """`summary` can follow an engine's name."""

    def __init__(self, summary: str, detail: str) -> None:
        super().__init__(f"The run {summary}: {detail}")
        self.summary = summary


def measure_apart(
    command: Sequence[str], cwd: Path | None = None, environment: Mapping[str, str] = {}
) -> tuple[Usage, str]:
    """For a caller that is large, or runs a server. Also returns the command's standard output."""
    # Otherwise this run would wait for the disk on an earlier one's behalf.
    os.sync()
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as output:
        helper = [sys.executable, "-P", __file__, output.name, *command]
        variables = {**os.environ, **environment}
        result = subprocess.run(helper, cwd=cwd, env=variables, capture_output=True, text=True)
        if result.returncode != 0:
            raise RunFailed("failed", result.stderr)
        return Usage(*json.loads(result.stdout)), output.read()


def measure_resident[Answer](pid: int, action: Callable[[], Answer]) -> tuple[Usage, Answer]:
    """For work that a running process and its descendants do when `action` asks."""
    os.sync()
    for member in _tree(pid):
        # This resets the process's peak memory to what it holds now.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            Path(f"/proc/{member}/clear_refs").write_text("5")
    cpu_before = cpu_seconds_of(pid)
    start = time.perf_counter()
    answer = action()
    wall_seconds = time.perf_counter() - start
    cpu_seconds = cpu_seconds_of(pid) - cpu_before
    peaks = re.findall(r"VmHWM:\s*(\d+)", "".join(_read_each(pid, "status")))
    return Usage(wall_seconds, cpu_seconds, 1024 * sum(map(int, peaks))), answer


def cpu_seconds_of(pid: int) -> float:
    """Of a running process and its descendants, with those that have ended."""
    times = [text.rpartition(")")[2].split()[11:15] for text in _read_each(pid, "stat")]
    return sum(int(ticks) for each in times for ticks in each) / os.sysconf("SC_CLK_TCK")


def _tree(pid: int) -> Iterator[int]:
    yield pid
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        # A process or a thread may end at any point.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for child in listing.read_text().split():
                yield from _tree(int(child))


def _read_each(pid: int, name: str) -> Iterator[str]:
    """That file of the process, and then of each descendant."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for member in _tree(pid):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                yield Path(f"/proc/{member}/{name}").read_text()


def measure(command: Sequence[str], output: TextIO | None = None) -> Usage:
    """Waits for the whole tree to exit. This process must have no other children.

    It must also be small, because Linux starts a child's peak memory at its parent's.
    """
    # Spark's JVM outlives the Python that starts it. Adopting it brings its CPU time here.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    cpu_seconds = 0.0
    with tempfile.TemporaryFile("w+", errors="replace") as log, _sample_memory() as peaks:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output or log, stderr=log
        )
        with contextlib.suppress(ChildProcessError):
            while True:
                pid, status, usage = os.wait4(-1, 0)
                cpu_seconds += usage.ru_utime + usage.ru_stime
                peaks.append(usage.ru_maxrss * 1024)
                if pid == process.pid:
                    process.returncode = os.waitstatus_to_exitcode(status)
        wall_seconds = time.perf_counter() - start
        if process.returncode != 0:
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} exited with {process.returncode}:\n{log.read()}")
    return Usage(wall_seconds, cpu_seconds, max(peaks))


@contextlib.contextmanager
def _sample_memory() -> Iterator[list[int]]:
    """Collects totals of the descendants' memory, since the kernel's peak is of one process."""
    totals: list[int] = []
    done = threading.Event()

    def sample() -> None:
        while not done.wait(SAMPLE_SECONDS):
            totals.append(_resident_bytes_below(os.getpid()))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield totals
    finally:
        done.set()
        sampler.join()


def _resident_bytes_below(parent: int) -> int:
    _, *descendants = _read_each(parent, "statm")
    return sum(int(text.split()[1]) for text in descendants) * os.sysconf("SC_PAGE_SIZE")


if __name__ == "__main__":
    with Path(sys.argv[1]).open("w") as standard_output:
        print(json.dumps(astuple(measure(sys.argv[2:], standard_output))))
