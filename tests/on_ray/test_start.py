"""Finding Ray, starting a local one, and what a node refuses."""

import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.harness.calve import BINARY
from tests.harness.servers import free_port
from tests.on_ray.twins import count_tasks

CREATE = "CREATE TABLE db.t AS SELECT id FROM range(1000)"


@pytest.fixture(autouse=True)
def python_with_ray(monkeypatch):
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)


def test_a_local_cluster_runs_the_tasks_and_ends_with_the_command(calve, monkeypatch):
    monkeypatch.delenv("PYSPARK_PYTHON")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        monkeypatch.setenv("TMPDIR", folder)
        result = calve.run("sql", "--ray", "local", "--threads", "1", "-e", CREATE)
        assert count_tasks(result) == 1
        assert not [*Path(folder).iterdir()]
        assert calve.sql("SELECT sum(id) total FROM db.t") == [{"total": 499_500}]


def test_a_python_without_ray_is_named_before_anything_is_done(calve, monkeypatch, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    monkeypatch.setenv("PYSPARK_PYTHON", str(tmp_path / "bare/bin/python"))
    monkeypatch.setenv("PATH", str(tmp_path / "bare/bin"))
    assert shutil.which("ray") is None
    printed = calve.fails("sql", "--ray", "local", "-e", "CREATE TABLE db.t (id INT)")
    assert re.search(r"RAY_NOT_INSTALLED.*bare/bin/python.*\nhint: .*calve\[ray\]", printed)
    assert not [*calve.warehouse.iterdir()]


def test_an_address_where_nothing_listens_fails_at_once(calve):
    address = f"127.0.0.1:{free_port()}"
    printed = calve.fails("sql", "--ray", address, "-e", CREATE)
    assert f"[RAY_UNAVAILABLE] Cannot connect to Ray at {address}" in printed
    assert "TABLE_OR_VIEW_NOT_FOUND" in calve.sql_fails("SELECT * FROM db.t")


@pytest.mark.parametrize("address", ["", "head", "ray://user:hunter2@127.0.0.1:1"])
def test_what_is_no_address_is_wrong_usage(calve, address):
    printed = calve.fails("sql", "--ray", address, "-e", CREATE, status=2)
    assert "--ray takes" in printed and "hunter2" not in printed


@pytest.mark.parametrize(
    ("task", "words"),
    [
        (b"calve-task" + struct.pack("<II", 99, 5) + b"9.9.9", "9.9.9, with task format 99"),
        (b"calve-task\x01", "INVALID_TASK"),
        (b"", "INVALID_TASK"),
    ],
)
def test_a_node_refuses_a_task_of_another_version_or_a_damaged_one(task, words):
    message = struct.pack("<Q", len(task)) + task
    result = subprocess.run([BINARY, "task"], input=message, capture_output=True, check=False)
    assert (result.returncode, result.stdout) == (1, b"")
    assert words in result.stderr.decode()
