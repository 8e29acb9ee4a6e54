"""Finds Ray, and connects to a cluster or starts a local one."""

import contextlib
import importlib.util
import logging
import os
import secrets
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from calve.on_ray import loopback

CONNECT_SECONDS = 10
# Only tasks and their results pass through it, never rows.
OBJECT_STORE_BYTES = 256 << 20
# The paths of Ray's sockets add about 65 bytes to it, and must fit in 107.
LONGEST_TEMPORARY_FOLDER = 20


class RayError(Exception):
    """Its arguments are Calve's error class, message and hint."""


def require_ray() -> None:
    """If this Python lacks Ray, starts again under that of the `ray` command, if there is one."""
    if importlib.util.find_spec("ray") is not None:
        return
    command = shutil.which("ray")
    python = command and shutil.which("python3", path=Path(command).parent)
    if python and not os.environ.get("_CALVE_RAY_PYTHON_CHOSEN"):
        os.execve(python, [python, *sys.argv], {**os.environ, "_CALVE_RAY_PYTHON_CHOSEN": "1"})
    raise RayError(
        "RAY_NOT_INSTALLED",
        f"--ray needs Ray, which {sys.executable} does not have.",
        "Run `pip install 'calve[ray]'`, or set PYSPARK_PYTHON to a Python that has Ray.",
    )


@contextlib.contextmanager
def connected(address: str, local_cpus: int | None) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        try:
            if address == "local":
                _start_local(local_cpus, stack)
            else:
                _connect(address, stack)
        except Exception as error:
            what = "start a local Ray" if address == "local" else f"connect to Ray at {address}"
            raise RayError(
                "RAY_UNAVAILABLE",
                f"Cannot {what}: {str(error).strip().rstrip('.')}.",
                "docs/ray.md says what the driver and the nodes need.",
            ) from None
        yield


def _start_local(cpus: int | None, stack: contextlib.ExitStack) -> None:
    loopback.pin_addresses()
    # Or else any user of this machine could run code as this one.
    os.environ["RAY_AUTH_MODE"] = "token"
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
    import ray

    loopback.leave_out_services()
    parent = tempfile.gettempdir()
    fits = len(os.fsencode(parent)) <= LONGEST_TEMPORARY_FOLDER
    folder = tempfile.mkdtemp(prefix="calve-ray-", dir=parent if fits else "/tmp")
    stack.callback(shutil.rmtree, folder, ignore_errors=True)
    stack.callback(ray.shutdown, wait_for_processes=True)
    ray.init(
        "local",
        num_cpus=cpus,
        object_store_memory=OBJECT_STORE_BYTES,
        logging_level=logging.ERROR,
        log_to_driver=False,
        _temp_dir=folder,
        **loopback.NODE_OPTIONS,
    )


def _connect(address: str, stack: contextlib.ExitStack) -> None:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address != "auto":
        place = urlsplit(address if "://" in address else f"//{address}")
        if not place.hostname or not place.port:
            raise ValueError("the address needs a host and a port")
        if place.hostname in ("localhost", "127.0.0.1", "::1"):
            loopback.pin_addresses()
        # Ray itself would go on trying for minutes.
        socket.create_connection((place.hostname, place.port), CONNECT_SECONDS).close()
    import ray

    stack.callback(ray.shutdown)
    ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
