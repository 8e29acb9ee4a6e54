"""Ctrl-C and SIGTERM stop each command soon, whatever it is doing, and it cleans up.

The limit here only shows that no wait ran its course. `make signal-times` sets it to a second.
"""

import contextlib
import fcntl
import os
import signal
import sqlite3
import struct
import subprocess
import termios
import threading
import time
import uuid

import grpc
import pytest
from pyspark.sql.connect import proto

from tests.connect.server import ENDLESS_QUERY
from tests.databases.reading import source
from tests.databases.relay import relayed
from tests.reliability.commits import APPEND, COMMITS, SET_UP
from tests.reliability.faults import Watch, places_in
from tests.reliability.scale import IS_FULL, commits_at, dice
from tests.reliability.switchboard import Way
from tests.reliability.trial import FILES_REMAIN, UNKNOWN

LIMIT_SECONDS = float(os.environ.get("CALVE_SIGNAL_SECONDS", 8))
SIGNALS = [signal.SIGINT, signal.SIGTERM]
ENDLESS_ROWS = "SELECT CAST(id % 1000 AS INT) id, 'a' part, hash(id) n FROM range(1000000000000)"
ENDLESS_APPEND = f"INSERT INTO db.t {ENDLESS_ROWS}"
WORK = {commit.name: commit.work for commit in COMMITS}


@pytest.fixture(autouse=True)
def heeded_interrupts():
    """A shell's background job ignores SIGINT, and Calve would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def at(*site_names):
    return pytest.mark.parametrize("site_name", site_names)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Stopper:
    """Starts a command, and signals it once `ready` is set. The site must then be as it was."""

    def __init__(self, bench, number, name):
        self.bench, self.number, self.name = bench, number, name
        self.ready = threading.Event()
        self.ended = threading.Event()

    def ready_at(self, action, target, way=None):
        def operator(call):
            if call.action == action and target in call.target:
                self.ready.set()
                return way
            return None

        return operator

    def amid_files(self):
        """Ready once the write has a finished file to clean up, as well as an open one."""
        self.bench.shell.run(
            "ALTER TABLE db.t SET TBLPROPERTIES "
            "('write.target-file-size-bytes' = 100000, 'write.parquet.row-group-limit' = 5000)"
        )
        files = set()

        def operator(call):
            if call.action == "write" and call.target.endswith(".parquet"):
                files.add(call.target)
                if len(files) > 1:
                    self.ready.set()

        return operator

    def silent_at(self, action, target, *, for_good=False):
        def operator(call):
            is_due = call.action == action and target in call.target and not self.ready.is_set()
            if is_due or (for_good and self.ready.is_set() and call.is_remote):
                self.ready.set()
                self.ended.wait()
                return Way.BEFORE
            return None

        return operator

    def stop(self, arguments, operator=lambda _: None, *, reach=None, cleans_up=True, status=1):
        """`reach` is given the process, and returns when it is ready. Returns the errors."""
        site, before = self.bench.site, self._contents()
        with (
            site.switchboard.operated_by(operator),
            subprocess.Popen(
                site.watched.command_line(*arguments),
                env=os.environ | site.switchboard.environment | {"AWS_MAX_ATTEMPTS": "30"},
                **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
                text=True,
            ) as process,
        ):
            try:
                if reach:
                    reach(process)
                else:
                    wait_until(lambda: self.ready.is_set() or process.poll() is not None)
                seconds = self._time_to_end(process)
            finally:
                process.kill()
                self.ended.set()
            errors = process.stderr.read()
        print(f"\n{self.name}: {seconds:.2f} s")
        assert process.returncode == status, errors
        assert seconds < LIMIT_SECONDS
        assert status != 1 or "[OPERATION_CANCELED]" in errors or not cleans_up, errors
        assert not cleans_up or self._contents() == before, errors
        return errors

    def _time_to_end(self, process):
        start = time.monotonic()
        process.send_signal(self.number)
        # Popen.wait with a timeout would sleep for longer and longer.
        watchdog = threading.Timer(30, process.kill)
        watchdog.start()
        process.wait()
        watchdog.cancel()
        return time.monotonic() - start

    def _contents(self):
        """Folders may stay, and a job leaves its record."""
        tags = self.bench.site.tags()
        return {name: tag for name, tag in tags.items() if tag and "/_calve/" not in name}


@pytest.fixture(params=SIGNALS if IS_FULL else [None], ids=lambda number: number and number.name)
def stopper(bench, request):
    name = request.node.name
    return Stopper(bench, request.param or dice(name).choice(SIGNALS), name)


@pytest.fixture
def job(tmp_path):
    def write(statement):
        path = tmp_path / "job.py"
        session = "from pyspark.sql import SparkSession\nspark = SparkSession.builder.getOrCreate()"
        path.write_text(f"{session}\nspark.sql({statement!r})\n")
        return path

    return write


@at("sqlite_disk")
def test_query(stopper):
    query = f"SELECT * FROM db.t, ({ENDLESS_QUERY})"
    stopper.stop(["sql", "-e", query], stopper.ready_at("read", ".json"), reach=busy(stopper))


def busy(stopper):
    def reach(_):
        wait_until(stopper.ready.is_set)
        time.sleep(0.2)

    return reach


@at("sqlite_disk")
def test_write(stopper):
    stopper.stop(["sql", "-e", ENDLESS_APPEND], stopper.amid_files())


@at("sqlite_disk")
def test_export(stopper, bench):
    arguments = ["export", "--query", ENDLESS_ROWS, bench.site.folder / "rows.csv"]
    stopper.stop(arguments, stopper.ready_at("write", ".tmp"))


@at("sqlite_disk")
@pytest.mark.parametrize("style", ["table", "csv"])
def test_output_that_nobody_reads(stopper, style):
    def fill_pipe(process):
        def unread():
            return struct.unpack("i", fcntl.ioctl(process.stdout, termios.FIONREAD, b"1234"))[0]

        wait_until(lambda: unread() > fcntl.fcntl(process.stdout, fcntl.F_GETPIPE_SZ) // 2)
        time.sleep(0.2)

    stopper.stop(["sql", "--format", style, "-e", ENDLESS_ROWS], reach=fill_pipe)


@at("sqlite_disk")
def test_input_that_does_not_end(stopper):
    # More than a pipe holds, so Calve has begun to read when this returns.
    rows = "id,part,n\n" + "1,a,1\n" * 100_000
    stopper.stop(
        ["ingest", "-", "db.t"], reach=lambda process: print(rows, file=process.stdin, flush=True)
    )


@at("hadoop_disk")
def test_wait_between_attempts(stopper, bench):
    bench.shell.run("ALTER TABLE db.t SET TBLPROPERTIES ('commit.retry.min-wait-ms' = 60000)")

    def overtake(call):
        if call.action == "create" and "/snap-" in call.target:
            bench.shell.run("ALTER TABLE db.t CREATE TAG rival")
            stopper.ready.set()

    before = bench.site.tags().keys()
    errors = stopper.stop(["sql", "-e", APPEND], overtake, reach=busy(stopper), cleans_up=False)
    assert "[OPERATION_CANCELED]" in errors
    left = {name for name, tag in bench.site.tags().items() if tag} - before
    assert [name.endswith(".metadata.json") for name in left] == [True]


@at("sqlite_disk")
def test_wait_for_the_catalogs_lock(stopper, bench):
    with contextlib.closing(sqlite3.connect(bench.site.calve.warehouse / "catalog.db")) as rival:

        def lock(process):
            wait_until(stopper.ready.is_set)
            # Only now, since reading the site's files in this process would release the lock.
            rival.execute("BEGIN IMMEDIATE")
            locked.set()
            time.sleep(0.3)

        def hold_back(call):
            if call.action == "create" and call.target.endswith(".metadata.json"):
                stopper.ready.set()
                locked.wait()

        locked = threading.Event()
        stopper.stop(["sql", "-e", APPEND], hold_back, reach=lock)


@at("hadoop_s3")
@pytest.mark.parametrize(
    ("work", "action", "target"),
    [("append", "PUT", "/snap-"), ("compact", "GET", ".parquet"), ("expire", "GET", ".json")],
)
def test_request_that_gets_no_answer(stopper, work, action, target):
    stopper.stop(["sql", "-e", WORK[work]], stopper.silent_at(action, target))


@at("hadoop_s3")
def test_verify(stopper):
    stopper.stop(["verify", "db.t"], stopper.silent_at("GET", ".avro"))


@at("hadoop_s3")
def test_store_that_has_gone_silent(stopper):
    operator = stopper.silent_at("PUT", "/snap-", for_good=True)
    errors = stopper.stop(["sql", "-e", APPEND], operator, cleans_up=False)
    assert "[OPERATION_CANCELED]" in errors and "stay behind" in errors


@at("hadoop_s3")
def test_back_off(stopper):
    stopper.stop(["sql", "-e", APPEND], stopper.ready_at("PUT", "/snap-", Way.THROTTLED))


@at("glue_s3")
def test_commit_that_gets_no_answer_keeps_its_files(stopper, bench):
    before = len(bench.site.tags())
    operator = stopper.silent_at("UpdateTable", "")
    assert "[COMMIT_STATE_UNKNOWN]" in stopper.stop(
        ["sql", "-e", APPEND], operator, cleans_up=False
    )
    # Two data files, a manifest, its list and the metadata.
    assert len(bench.site.tags()) == before + 5


@at("sqlite_disk")
def test_database_that_gives_no_answer(stopper, postgres):
    with relayed(postgres, 0, "stall") as (silent, traffic):
        stopper.stop(
            ["ingest", source(silent, "t"), "db.t"], reach=lambda _: traffic.failed.wait(120)
        )


@at("sqlite_disk")
def test_job_that_writes(stopper, job):
    stopper.stop(["run", job(ENDLESS_APPEND)], stopper.amid_files(), status=-stopper.number)


@at("hadoop_s3")
def test_job_whose_request_gets_no_answer(stopper, job):
    operator = stopper.silent_at("PUT", ".parquet")
    stopper.stop(["run", job(SET_UP[-1])], operator, status=-stopper.number)


@at("sqlite_disk")
def test_server_with_a_write_under_way(stopper):
    request = proto.ExecutePlanRequest(session_id=str(uuid.uuid4()))
    request.plan.command.sql_command.input.sql.query = ENDLESS_APPEND

    def write(process):
        address = process.stdout.readline().strip().removeprefix("sc://")
        channel = calls.enter_context(grpc.insecure_channel(address))
        call = proto.base_pb2_grpc.SparkConnectServiceStub(channel).ExecutePlan(request)
        calls.callback(call.cancel)
        wait_until(lambda: stopper.ready.is_set() or call.done())
        assert stopper.ready.is_set(), call.details()

    with contextlib.ExitStack() as calls:
        stopper.stop(["serve", "--port", "0"], stopper.amid_files(), reach=write, status=0)


def signal_at(trial, place, number, *, must_clean_up):
    """Returns whether it committed, or else left nothing."""
    watch, processes = Watch(place), []

    def operator(call):
        if watch.is_at(call):
            processes[0].send_signal(number)

    answer = trial.run(operator, processes.append)
    try:
        assert watch.reached
        assert answer.error in (None, "OPERATION_CANCELED", UNKNOWN, FILES_REMAIN)
        left = trial.leftovers()
        is_settled = trial.judge(answer) == "new" or not left
        is_settled = is_settled and answer.error != UNKNOWN
        assert is_settled or not must_clean_up, f"it left {left}"
    except AssertionError as error:
        pytest.fail(f"{trial.commit.name}: {number.name} at {place}: {error}\n{answer}")
    return is_settled


@at("sqlite_disk")
def test_a_procedure_that_has_committed_is_not_called_canceled(bench):
    with bench.trial(next(commit for commit in COMMITS if commit.name == "rollback")) as trial:
        *_, last = (place for place in places_in(trial.calls) if place.call.is_change)
        signal_at(trial, last, signal.SIGINT, must_clean_up=True)


def test_a_signal_at_any_call_commits_all_or_leaves_nothing(bench, site_name):
    random, count = dice(site_name), 0
    # After a signal Calve waits 0.2 s for a request, which a busy machine's server can exceed.
    tries = 4 if bench.site.bucket or bench.site.switchboard.settings else 1
    for commit in commits_at(site_name, most=1):
        with bench.trial(commit) as trial:
            for place in random.sample(list(places_in(trial.calls)), 3):
                number = random.choice(SIGNALS)
                for remaining in reversed(range(tries)):
                    count += 1
                    if signal_at(trial, place, number, must_clean_up=remaining == 0):
                        break
    print(f"\n{site_name}: {count} signals")
