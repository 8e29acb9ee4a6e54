"""What Ray runs on a node. It travels by value, so it imports nothing of Calve's."""

import contextlib
import importlib.util
import os
import select
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import IO

# Ray cancels a task with an exception that no system call notices.
POLL_SECONDS = 0.05


def find_program(drivers: str) -> str:
    """The program at the driver's path, or else that of the node's own installation."""
    package = importlib.util.find_spec("calve")
    installed = package and package.origin and f"{Path(package.origin).parent}/_native/bin/calve"
    for candidate in (drivers, installed, "calve"):
        if candidate and (found := shutil.which(candidate)):
            return found
    raise ChildProcessError("Calve is not installed on the node. Run `pip install calve` there.")


def run_task(program: str, task: bytes) -> tuple[bytes, bytes, str]:
    """Returns the result, what the engine printed, and the node's id. See src/cli/task.h.

    If it raises, the attempt has no result, and Ray makes another.
    """
    import ray

    with tempfile.TemporaryFile() as log:
        # Leaving the block closes the engine's input, and waits until it has cleaned up.
        with subprocess.Popen(
            [find_program(program), "task"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            bufsize=0,
        ) as engine:
            assert engine.stdin is not None and engine.stdout is not None
            try:
                _send(engine.stdin, struct.pack("<Q", len(task)) + task)
                result = _read_all(engine.stdout)
                _send(engine.stdin, b"\n")
            except KeyboardInterrupt:
                engine.stdin.close()
                _read_all(engine.stdout)
                engine.wait()
                raise
        log.seek(0)
        printed = log.read()
    if engine.returncode < 0:
        raise ChildProcessError(
            f"Calve's engine was ended by signal {-engine.returncode}. "
            "Signal 9 most often means too little memory."
        )
    if engine.returncode > 0:
        raise ChildProcessError(printed.decode(errors="replace").removeprefix("error: "))
    return result, printed, ray.get_runtime_context().get_node_id()


def _send(pipe: IO[bytes], message: bytes) -> None:
    rest = memoryview(message)
    # An engine that has ended has said why.
    with contextlib.suppress(BrokenPipeError):
        while rest:
            rest = rest[pipe.write(rest) :]


def _read_all(pipe: IO[bytes]) -> bytes:
    watch = select.poll()
    watch.register(pipe, select.POLLIN)
    parts: list[bytes] = []
    while not parts or parts[-1]:
        if watch.poll(POLL_SECONDS * 1000):
            parts.append(os.read(pipe.fileno(), 1 << 20))
    return b"".join(parts)
