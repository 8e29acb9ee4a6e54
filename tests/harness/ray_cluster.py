"""A real Ray cluster on loopback: a head that runs no task, and worker nodes of one CPU each."""

import contextlib
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tests.harness.calve import ROOT


def descendants(parent: int) -> list[int]:
    found = []
    for listing in Path(f"/proc/{parent}/task").glob("*/children"):
        # A thread may exit at any point.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for child in map(int, listing.read_text().split()):
                found += [child, *descendants(child)]
    return found


@dataclass(frozen=True)
class Node:
    process: subprocess.Popen[str]

    def engines(self) -> list[int]:
        """The processes that are running tasks."""
        found = []
        for process in descendants(self.process.pid):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if Path(f"/proc/{process}/cmdline").read_bytes().endswith(b"calve\0task\0"):
                    found.append(process)
        return found

    def kill(self) -> None:
        """As a power cut would: no process gets to clean up."""
        if self.process.poll() is None:
            for process in reversed([self.process.pid, *descendants(self.process.pid)]):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            assert pipe is not None
            pipe.close()


@dataclass
class Cluster:
    folder: str
    address: str = ""
    token: str = field(default_factory=lambda: secrets.token_hex(32))
    nodes: list[Node] = field(default_factory=list)

    @property
    def environment(self) -> dict[str, str]:
        """What a driver needs to connect."""
        return {
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": self.token,
            "PYSPARK_PYTHON": sys.executable,
        }

    def add_node(self, cpus: int = 1) -> Node:
        """The first is the head. A node has no AWS variables but one, which keeps it from EC2."""
        command = [sys.executable, "-m", "tests.harness.ray_node", self.folder, str(cpus)]
        variables = {key: value for key, value in os.environ.items() if not key.startswith("AWS_")}
        log = Path(self.folder, f"node-{len(self.nodes)}.log")
        with log.open("w") as errors:
            process = subprocess.Popen(
                [*command, self.address] if self.address else command,
                cwd=ROOT,
                env=variables | self.environment | {"AWS_EC2_METADATA_DISABLED": "true"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        self.nodes.append(Node(process))
        assert process.stdout is not None
        self.address = process.stdout.readline().strip()
        assert self.address.startswith("127.0.0.1:"), f"Ray did not start:\n{log.read_text()}"
        return self.nodes[-1]


@contextlib.contextmanager
def run_ray(workers: int) -> Iterator[Cluster]:
    # The paths of its sockets must be short.
    with tempfile.TemporaryDirectory(prefix="ray-", dir="/tmp") as folder:
        cluster = Cluster(folder)
        try:
            for cpus in [0] + [1] * workers:
                cluster.add_node(cpus)
            yield cluster
        finally:
            for node in reversed(cluster.nodes):
                node.kill()
