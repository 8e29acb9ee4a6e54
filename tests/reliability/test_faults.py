"""Each call of each kind of commit fails, in each way."""

from collections import Counter

import pytest

from tests.reliability.catalog_relays import is_relayed
from tests.reliability.commits import COMMITS
from tests.reliability.faults import PASSING, Fault, places_in, ways_for
from tests.reliability.scale import IS_FULL, commits_at, dice
from tests.reliability.shell import ENDED
from tests.reliability.switchboard import Way
from tests.reliability.trial import UNKNOWN, Checkpoint

SAMPLE = 5


def faults_in(calls, seed):
    # Where there are such calls, the rest go to the disk, which has sites of its own.
    calls = list(filter(is_relayed, calls)) or calls
    faults = [(place, way) for place in places_in(calls) for way in ways_for(place.call)]
    return faults if IS_FULL else dice(seed).sample(faults, SAMPLE)


def inject(trial, place, way):
    fault = Fault(place, way)
    answer = trial.run(fault)
    # A file may appear although its call fails, and Calve cannot know that it is its own.
    must_clean_up = way != Way.AFTER and place.call.action not in ("delete", "DELETE")
    try:
        outcome = trial.judge(answer, must_clean_up=must_clean_up)
        assert fault.reached, "the call did not come"
        assert answer.error != ENDED
        assert way not in PASSING or answer.error is None, "it gave up"
    except AssertionError as error:
        raise AssertionError(f"{error}\n{answer}") from None
    return "succeeded" if answer.error is None else f"failed and is {outcome}"


def inject_all(trial):
    """Counts the outcomes. Goes on after a wrong one, so that a long run shows them all."""
    faults = faults_in(trial.calls, trial.commit.name)
    tally = Counter(commits=1, calls=len({place for place, _ in faults}), faults=len(faults))
    for place, way in faults:
        try:
            tally[inject(trial, place, way)] += 1
        except AssertionError as error:
            print(f"\n{trial.commit.name}: {way} at {place}: {error}", flush=True)
            tally["wrong"] += 1
            trial.start.restore()
    return tally


def test_a_fault_leaves_the_table_old_or_new(bench, site_name):
    total = Counter()
    for commit in commits_at(site_name, most=2):
        with bench.trial(commit) as trial:
            tally = inject_all(trial)
        print(f"\n{site_name} {commit.name}: {dict(tally)}", end="", flush=True)
        total += tally
    print(f"\n{site_name}: {dict(total)}")
    assert total["faults"] and not total["wrong"]


@pytest.mark.parametrize(
    ("site_name", "kind", "action", "target", "way"),
    [
        ("sqlite_disk", "register", "delete", "-journal", Way.AFTER),
        ("sqlite_disk", "drop", "delete", "-journal", Way.AFTER),
        ("hadoop_disk", "register", "read", ".metadata.json", Way.BEFORE),
        ("hadoop_disk", "drop", "delete", ".metadata.json", Way.AFTER),
        ("hadoop_disk", "expire", "read", ".avro", Way.BEFORE),
        ("hadoop_disk", "bookmarked_load", "link", "/bookmarks/", Way.BEFORE),
        ("glue_s3", "drop", "DeleteTable", "", Way.AFTER),
    ],
)
def test_a_late_fault_is_no_plain_failure(bench, kind, action, target, way):
    with bench.trial(next(commit for commit in COMMITS if commit.name == kind)) as trial:
        *_, last = (
            place
            for place in places_in(trial.calls)
            if place.call.action == action and target in place.call.target
        )
        inject(trial, last, way)


def runs_with_faults(bench, statement):
    """For statements that commit to no table. Gives each run's error or None, then undoes it."""
    start, calls = Checkpoint(bench.site, bench.shell), []
    with bench.site.switchboard.operated_by(calls.append):
        bench.watched.run(statement)
    faults = faults_in(calls, statement)
    for place, way in faults:
        start.restore()
        with bench.site.switchboard.operated_by(fault := Fault(place, way)):
            answer = bench.watched.answer(statement)
        assert fault.reached and answer.error not in (ENDED, "INTERNAL_ERROR"), (place, way, answer)
        assert way not in PASSING or answer.error is None, (place, way, answer)
        yield answer.error
    print(f"\n{statement}: {len(faults)} faults")


@pytest.mark.parametrize(
    "site_name", ["sqlite_disk", "glue_s3", "rest_s3", "postgres_disk", "hive_disk"]
)
def test_a_renamed_table_keeps_a_name(bench, site_name):
    in_doubt = [{"t"}, {"u"}] + ([{"t", "u"}] if site_name == "glue_s3" else [])
    for error in runs_with_faults(bench, "ALTER TABLE db.t RENAME TO db.u"):
        names = {row[1] for row in bench.shell.run("SHOW TABLES IN db").rows}
        assert names in {None: [{"u"}], UNKNOWN: in_doubt}.get(error, [{"t"}]), error


@pytest.mark.parametrize("site_name", ["sqlite_disk"])
def test_a_view_is_old_or_new(bench):
    bench.shell.run("CREATE VIEW db.v AS SELECT 'old' AS age")
    for error in runs_with_faults(bench, "CREATE OR REPLACE VIEW db.v AS SELECT 'new' AS age"):
        ((age,),) = bench.shell.run("SELECT age FROM db.v").rows
        assert age in {None: ["new"], UNKNOWN: ["old", "new"]}.get(error, ["old"]), error


@pytest.mark.parametrize("site_name", ["hadoop_disk"])
def test_a_fault_does_not_make_a_needed_file_an_orphan(bench):
    needed, orphan = bench.site.tags(), bench.site.folder / "lake/db/t/data/orphan.parquet"
    orphan.write_text("left by a killed writer")
    bench.watched.run("SET spark.testing = true")
    statement = "CALL system.remove_orphan_files('db.t', TIMESTAMP '2999-01-01 00:00:00')"
    for error in runs_with_faults(bench, statement):
        assert needed.items() <= bench.site.tags().items()
        assert error or not orphan.exists()


@pytest.mark.parametrize("site_name", ["hadoop_disk"])
def test_a_failed_read_does_not_let_a_drop_delete_shared_files(bench):
    bench.shell.run("ALTER TABLE db.t SET TBLPROPERTIES ('gc.enabled' = false)")
    before, calls = bench.site.tags(), []
    with bench.site.switchboard.operated_by(calls.append):
        assert bench.watched.answer("DROP TABLE db.t").error == "CANNOT_PURGE_TABLE"
    for place in places_in(calls):
        with bench.site.switchboard.operated_by(Fault(place, Way.BEFORE)):
            assert bench.watched.answer("DROP TABLE db.t").error, place
        assert bench.site.tags() == before, place
