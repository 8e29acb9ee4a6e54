"""The Hive catalog's locks, and its commits without them."""

import signal
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.hive import failure, hive_settings
from tests.harness.thrift import Struct

APPEND = "INSERT INTO db.t VALUES (2)"
ALTER = "alter_table_with_environment_context"
UNKNOWN = "COMMIT_STATE_UNKNOWN"
NO_LOCKS = {"spark.hadoop.iceberg.engine.hive.lock-enabled": "false"}
PATIENCE_SECONDS = 60


class Script:
    """A relay's behaviour: for each method, what to do with its first calls."""

    def __init__(self, **steps):
        self.calls = Counter()
        self.steps = {ALTER if name == "alter" else name: list(s) for name, s in steps.items()}

    def __call__(self, request, forward):
        self.calls[request.method] += 1
        steps = self.steps.get(request.method)
        return steps.pop(0)(request, forward) if steps else forward(request)


def lose_reply(request, forward):
    forward(request)


def lose_request(request, forward):
    return None


def fail(request, forward):
    return failure(request)


def fail_afterwards(request, forward):
    forward(request)
    return failure(request)


def after(action):
    def step(request, forward):
        action()
        return forward(request)

    return step


@pytest.fixture
def run(in_hive, hive):
    """Runs a statement through a script, all of which must come to pass."""

    def run(script, statement=APPEND, settings=None):
        with hive.relayed(script) as port:
            calve = in_hive.with_settings(hive_settings("lake", port) | (settings or {}))
            answer = calve.answer(statement)
        assert not any(script.steps.values()), answer
        return answer

    return run


def ids(calve, table="db.t"):
    return [row["id"] for row in calve.sql(f"SELECT id FROM {table} ORDER BY id")]


def data_files(calve):
    return len(list(calve.warehouse.rglob("*.parquet")))


def test_a_writer_waits_for_the_lock(run, in_hive, hive):
    rival = hive.lock("db.t")
    script = Script(check_lock=[after(lambda: None), after(lambda: hive.unlock(rival))])
    assert run(script).error is None
    assert (ids(in_hive), hive.locks(), script.calls["lock"]) == ([1, 2], [], 1)


@pytest.mark.parametrize("statement", [APPEND, "ALTER TABLE db.t RENAME TO db.u"])
def test_a_writer_gives_up_and_names_the_holder(in_hive, hive, statement):
    rival = hive.lock("db.t")
    error = in_hive.with_settings({"iceberg.hive.lock-timeout-ms": "100"}).sql_fails(statement)
    assert "[COMMIT_CONFLICT]" in error and f"Lock {rival} of rival on elsewhere" in error
    assert (ids(in_hive), data_files(in_hive), hive.locks()) == ([1], 1, [rival])


def test_an_overtaken_writer_leaves_the_queue(run, in_hive, hive):
    rival = hive.lock("db.t")
    script = Script(
        check_lock=[after(lambda: in_hive.with_settings(NO_LOCKS).sql("DELETE FROM db.t"))],
        unlock=[after(lambda: hive.unlock(rival))],
    )
    assert run(script).error is None
    assert (ids(in_hive), hive.locks(), script.calls[ALTER]) == ([2], [], 1)


def test_a_place_in_the_queue_that_is_lost_is_taken_again(run, in_hive, hive):
    hive.lock("db.t")
    script = Script(check_lock=[after(lambda: hive.unlock(*hive.locks()))])
    assert run(script).error is None
    assert (ids(in_hive), hive.locks(), script.calls["lock"]) == ([1, 2], [], 2)


@pytest.mark.parametrize("method", ["lock", "heartbeat", "alter", "unlock"])
@pytest.mark.parametrize("step", [lose_reply, lose_request, fail, fail_afterwards])
def test_one_fault_is_overcome(run, in_hive, hive, method, step):
    assert run(Script(**{method: [step]})).error is None
    assert (ids(in_hive), hive.locks()) == ([1, 2], [])


def test_a_lock_that_arrives_late_does_not_block_its_own_writer(run, in_hive, hive):
    delayed = []

    def arrive(request, forward):
        forward(delayed.pop())
        return forward(request)

    assert run(Script(lock=[lambda request, _: delayed.append(request), arrive])).error is None
    assert (ids(in_hive), hive.locks()) == ([1, 2], [])


def test_a_commit_that_arrives_late_undoes_no_other(run, in_hive, hive):
    delayed = []
    assert run(Script(alter=[lambda request, _: delayed.append(request)])).error is None
    in_hive.sql("INSERT INTO db.t VALUES (3)")
    with pytest.raises(AssertionError, match="The table has been modified"):
        hive.call(ALTER, *delayed[0].body.values())
    assert ids(in_hive) == [1, 2, 3]


def test_a_metastore_without_lock_tables_is_explained(run, in_hive):
    answer = run(Script(lock=[fail] * 4))
    assert (
        answer.error == "CATALOG_UNAVAILABLE" and "Internal error processing lock" in answer.message
    )
    assert (ids(in_hive), data_files(in_hive)) == ([1], 1)


def test_a_refusal_gives_the_lock_back_and_leaves_nothing(run, in_hive, hive):
    refusal = {1: Struct({1: "Not allowed.\n\tat org.apache.Somewhere"})}
    answer = run(Script(alter=[lambda request, _: request.reply(refusal)]))
    assert answer.error == "CATALOG_REFUSED" and answer.message.endswith("db.t: Not allowed.")
    assert (ids(in_hive), data_files(in_hive), hive.locks()) == ([1], 1, [])


def test_a_commit_that_is_never_answered_keeps_its_files(run, in_hive, hive):
    assert run(Script(alter=[lose_request] * 4)).error == UNKNOWN
    assert (ids(in_hive), data_files(in_hive), hive.locks()) == ([1], 2, [])


def test_a_slow_commit_keeps_its_lock_alive(run, in_hive):
    beats = threading.Semaphore(0)

    def await_beats():
        assert all(beats.acquire(timeout=PATIENCE_SECONDS) for _ in range(4))

    script = Script(alter=[after(await_beats)], heartbeat=[after(beats.release)] * 4)
    assert run(script, settings={"iceberg.hive.lock-heartbeat-interval-ms": "100"}).error is None
    assert ids(in_hive) == [1, 2]


def test_a_lock_that_runs_out_before_the_commit_is_taken_again(run, in_hive, hive):
    script = Script(heartbeat=[after(lambda: hive.unlock(*hive.locks()))])
    assert run(script).error is None
    assert (ids(in_hive), script.calls["lock"], script.calls[ALTER]) == ([1, 2], 2, 1)


def test_a_lock_that_runs_out_during_the_commit_leaves_it_in_doubt(run, in_hive, hive):
    assert run(Script(alter=[after(lambda: hive.unlock(*hive.locks()))])).error == UNKNOWN
    assert ids(in_hive) == [1, 2]


@pytest.mark.parametrize("method", ["lock", "check_lock", "heartbeat"])
def test_ctrl_c_gives_the_lock_back(in_hive, hive, method):
    rivals = [hive.lock("db.t")] if method == "check_lock" else []
    is_due, has_ended = threading.Event(), threading.Event()

    def fall_silent(request, forward):
        forward(request)
        is_due.set()
        has_ended.wait()

    with hive.relayed(script := Script(**{method: [fall_silent]})) as port:
        command = in_hive.with_settings(hive_settings("lake", port)).command_line(
            "sql", "-e", APPEND
        )
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert is_due.wait(PATIENCE_SECONDS)
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=PATIENCE_SECONDS)[1]
        has_ended.set()
    assert "[OPERATION_CANCELED]" in errors
    assert (ids(in_hive), data_files(in_hive)) == ([1], 1)
    # A busy machine's metastore can take longer than Calve waits after a signal.
    assert script.calls["unlock"] + script.calls["show_locks"] + script.calls["set_ugi"] > 1
    assert hive.locks() == rivals or "may stay until" in errors


@pytest.mark.parametrize("by_table", [False, True])
def test_without_locks_an_overtaken_commit_is_made_again(run, in_hive, by_table):
    if by_table:
        in_hive.sql("ALTER TABLE db.t SET TBLPROPERTIES ('engine.hive.lock-enabled' = false)")
    script = Script(alter=[after(lambda: in_hive.sql("INSERT INTO db.t VALUES (3)"))])
    assert run(script, settings={} if by_table else NO_LOCKS).error is None
    assert (ids(in_hive), script.calls["lock"], script.calls[ALTER]) == ([1, 2, 3], 0, 2)


def test_without_locks_a_lost_reply_and_a_rival_double_nothing(run, in_hive):
    def lose_and_overtake(request, forward):
        forward(request)
        in_hive.sql("INSERT INTO db.t VALUES (3)")

    assert run(Script(alter=[lose_and_overtake]), settings=NO_LOCKS).error is None
    assert ids(in_hive) == [1, 2, 3]


def test_without_locks_a_rename_undoes_no_commit(run, in_hive):
    script = Script(alter=[after(lambda: in_hive.sql(APPEND))])
    assert run(script, "ALTER TABLE db.t RENAME TO db.u", NO_LOCKS).error == "COMMIT_CONFLICT"
    assert ids(in_hive) == [1, 2]


def test_without_locks_no_racing_row_is_lost(in_hive):
    appends = [APPEND.replace("2", str(number)) for number in range(2, 10)]
    with ThreadPoolExecutor(len(appends)) as pool:
        list(pool.map(in_hive.with_settings(NO_LOCKS).sql, appends))
    assert ids(in_hive) == list(range(1, 10))


@pytest.mark.parametrize("step", [lose_reply, lose_request])
def test_a_definition_whose_call_is_lost_takes_effect_once(run, hive, step):
    for method, statement in [
        ("create_database", "CREATE NAMESPACE a"),
        ("create_table", "CREATE TABLE a.t USING iceberg AS SELECT 1 AS id"),
        ("alter", "ALTER TABLE a.t RENAME TO a.u"),
        ("drop_table", "DROP TABLE a.u PURGE"),
        ("drop_database", "DROP NAMESPACE a"),
    ]:
        assert run(Script(**{method: [step]}), statement).error is None, statement
    assert (hive.call("get_all_databases"), hive.locks()) == (["db", "default"], [])
