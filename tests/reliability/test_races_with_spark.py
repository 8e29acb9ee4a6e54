"""Spark is one of the 16 writers. Only `make soak` runs this."""

import random
import threading
import time

import pytest

from tests.reliability.race import ROLES, Race
from tests.reliability.sites import SAFE_FOR_SPARK

# Spark is far slower, and would lose every race if the others did not pause. The unit is the time
# of one of its appends. It doubles at each loss, since Spark slows as the small files pile up.
LONGEST_PAUSES = {"append": 6, "merge": 24, "compact": 24, "expire": 12}
GOALS = {"append": 4, "merge": 2}
MOST_TRIES = 12


@pytest.mark.parametrize("site_name", SAFE_FOR_SPARK)
def test_no_acknowledged_row_is_lost_or_doubled(site, site_name, spark_root):
    spark = site.open_spark(spark_root)
    race = Race(site.calve, site_name, snapshots_kept=20)
    for role in ("append", "merge", "append"):
        start = time.monotonic()
        assert (answer := race.attempt(spark, role, "alone, Spark's ")).error is None, answer
    unit, done = time.monotonic() - start, threading.Event()

    def goes_on(role, rounds):
        return not done.wait(random.uniform(0, LONGEST_PAUSES[role] * unit)) or rounds == 0

    with race.running(ROLES[1:], goes_on):
        try:
            for role, goal in GOALS.items():
                while race.tally[f"Spark's {role} done"] < goal:
                    assert race.tally[f"Spark's {role} lost"] < MOST_TRIES, race.tally
                    answer = race.attempt(spark, role, "Spark's ")
                    assert "StateUnknown" not in answer.message
                    if answer.error:
                        unit *= 2
        finally:
            done.set()
    race.check(site.calve)
    race.check(spark)
    print(f"\n{site_name}: {dict(sorted(race.tally.items()))}")
