"""Engines that stay running from one measurement to the next."""

import contextlib
import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bench.inputs import module, scratch
from bench.measure import RunFailed, Usage, measure_resident
from bench.part import SHARED, Options
from bench.report import Run


class Session:
    """A process that answers each line with a line."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def ask(self, line: str) -> Any:
        assert self.process.stdin and self.process.stdout
        print(line, file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline() or '{"error": "its process ended"}')
        if "error" in reply:
            raise RunFailed("failed", f"{line}: {reply}")
        return reply

    def measure(self, line: str) -> tuple[Usage, Any]:
        return measure_resident(self.process.pid, lambda: self.ask(line))


@contextlib.contextmanager
def open_session(command: Sequence[str]) -> Iterator[Session]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        yield Session(process)


class Peer:
    """Calls the methods of a class in bench/peers/warm.py."""

    def __init__(self, session: Session) -> None:
        self.session = session

    def call(self, *request: object) -> Any:
        return self.session.ask(json.dumps(request, default=str))["answer"]

    def measure(self, *request: object) -> tuple[Usage, Any]:
        """The wall time is the peer's own reading, without the trip through the pipes."""
        usage, reply = self.session.measure(json.dumps(request, default=str))
        return replace(usage, wall_seconds=reply["seconds"]), reply["answer"]


_peers: dict[str, Peer] = {}


def warm_peer(engine: str, options: Options) -> Peer:
    """It starts when it is first wanted. Java Iceberg is called within Spark's JVM."""
    name = "spark" if engine == "java" else engine
    if name not in _peers or _peers[name].session.process.poll() is not None:
        print(f"Starting {name}", file=sys.stderr)
        folder = SHARED.enter_context(scratch())
        command = module("peers.warm", name, folder, options.threads)
        _peers[name] = Peer(SHARED.enter_context(open_session(command)))
        SHARED.callback(_peers.pop, name, None)
    return _peers[name]


def warmed(
    run: Callable[[str], Run], warm_up: Callable[[str], object], times: Mapping[str, int]
) -> Callable[[str], Run]:
    """Before an engine's first run, calls `warm_up` as many times as it has in `times`."""
    left = dict(times)

    def run_warm(engine: str) -> Run:
        for _ in range(left.pop(engine, 0)):
            warm_up(engine)
        return run(engine)

    return run_warm
