"""What a power cut could take is synced before the commit that names it, judged from the calls."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.reliability.commits import COMMITS
from tests.reliability.faults import Fault, places_in
from tests.reliability.scale import IS_FULL
from tests.reliability.switchboard import Call, Way
from tests.reliability.trial import UNKNOWN

SAMPLE = ("create_as", "append", "delete_by_vector", "bookmarked_load", "compact")
HADOOP_VERSION = re.compile(r"/v\d+\.metadata\.json$")


def unsynced(calls):
    """The files whose contents, and the names whose folders, have changed since their last sync."""
    contents, names = set(), set()
    for call in calls:
        if call.action == "write":
            contents.add(call.target)
        elif call.action == "sync":
            contents.discard(call.target)
            names = {name for name in names if str(Path(name).parent) != call.target}
        elif call.action in ("create", "mkdir", "link", "rename"):
            assert call.source not in contents, f"{call.target} may be left empty"
            names.add(call.target)
        elif call.action == "delete" and call.target.endswith("-journal"):
            # If it came back, SQLite would undo the commit.
            names.add(call.target)
    return contents | names


def is_commit(call):
    is_swap = call.action == "write" and call.target.endswith("catalog.db")
    return is_swap or (call.action == "link" and HADOOP_VERSION.search(call.target))


def trace(site, *arguments):
    calls = []
    with site.switchboard.operated_by(calls.append):
        environment = os.environ | site.switchboard.environment
        subprocess.run(site.calve.command_line(*arguments), env=environment, check=True)
    return calls


def lasting(paths):
    return {path for path in paths if Path(path).exists() or path.endswith("-journal")}


def test_the_judge_sees_a_missing_sync():
    calls = [
        Call("create", "/a/b"),
        Call("write", "/a/b"),
        Call("sync", "/a/b"),
        Call("sync", "/a"),
    ]
    assert unsynced(calls) == set()
    assert unsynced(calls[:3]) == unsynced(calls[:2] + calls[3:]) == {"/a/b"}


@pytest.mark.parametrize("site_name", ["sqlite_disk", "hadoop_disk"])
def test_files_are_synced_before_the_commit_and_the_commit_before_the_answer(bench):
    for commit in COMMITS:
        if commit.name == "drop" or not (IS_FULL or commit.name in SAMPLE):
            continue
        with bench.trial(commit) as trial:
            calls = trial.calls
            # A file that came by a call which the shim does not see would escape the check.
            assert trial.created <= {call.target for call in calls if call.is_change}
            at = next(index for index, call in enumerate(calls) if is_commit(call))
            assert not unsynced(calls[:at]) & trial.created, commit.name
            assert not {path for path in unsynced(calls) if not path.endswith(".tmp")}, commit.name


@pytest.mark.parametrize("site_name", ["sqlite_disk", "hadoop_disk"])
def test_a_commit_whose_folder_is_not_synced_is_not_acknowledged(bench):
    with bench.trial(next(commit for commit in COMMITS if commit.name == "append")) as trial:
        places = list(places_in(trial.calls))
        at = next(index for index, place in enumerate(places) if is_commit(place.call))
        folder_sync = Call("sync", str(Path(places[at].call.target).parent))
        place = next(place for place in places[at:] if place.call == folder_sync)
        answer = trial.run(Fault(place, Way.BEFORE))
        assert answer.error == UNKNOWN
        assert trial.judge(answer) == "new"


@pytest.mark.parametrize("site_name", ["sqlite_disk"])
@pytest.mark.parametrize(
    "statement", ["CREATE NAMESPACE db", "CREATE TABLE t USING iceberg AS SELECT 1 id"]
)
def test_a_new_warehouse_is_synced(watched_site, statement):
    calls = trace(watched_site, "sql", "-e", statement)
    assert Call("mkdir", str(watched_site.calve.warehouse)) in calls
    assert not lasting(unsynced(calls))


@pytest.mark.parametrize("site_name", ["sqlite_disk"])
def test_exports_and_plain_files_are_synced(watched_site, tmp_path):
    folder, job = watched_site.folder, tmp_path / "job.py"
    job.write_text(
        "from pyspark.sql import SparkSession\n"
        "rows = SparkSession.builder.getOrCreate().range(3)\n"
        "for mode in ('error', 'append'):\n"
        f"    rows.write.mode(mode).parquet('{folder}/plain/rows')\n"
    )
    for arguments in (("export", "--query", "SELECT 1", folder / "out/rows.csv"), ("run", job)):
        calls = trace(watched_site, *arguments)
        assert any(call.action == "rename" for call in calls)
        assert not lasting(unsynced(calls))
