"""SIGKILL at random moments of each kind of commit."""

import itertools
import math
import threading
from collections import Counter

import pytest

from tests.reliability.faults import Watch, places_in
from tests.reliability.scale import IS_FULL, SITE_NAMES, commits_at, dice
from tests.reliability.shell import ENDED

KILLS = 1000 if IS_FULL else 32


def kill_near(trial, place, delay):
    """Most of a short process's life is its start, so the moment is taken from one of its calls."""
    watch, processes = Watch(place), []
    timer = threading.Timer(delay, lambda: processes[0].kill())
    answer = trial.run(lambda call: timer.start() if watch.is_at(call) else None, processes.append)
    timer.cancel()
    try:
        assert answer.error in (None, ENDED)
        outcome = trial.judge(answer)
    except AssertionError as error:
        pytest.fail(f"{trial.commit.name}: {delay} s after {place}: {error}\n{answer}")
    return outcome if answer.error else "finished first"


def test_a_kill_leaves_the_table_old_or_new(bench, site_name):
    commits = commits_at(site_name, most=2)
    kills = math.ceil(KILLS / len(SITE_NAMES))
    shares = Counter(itertools.islice(itertools.cycle(commits), kills))
    random, tally = dice(site_name), Counter()
    for commit, share in shares.items():
        with bench.trial(commit) as trial:
            places = list(places_in(trial.calls))
            # Nothing can go wrong before the first change, so half of the kills come after it.
            first_change = next(i for i, place in enumerate(places) if place.call.is_change)
            goal = tally["old"] + tally["new"] + share
            while tally["old"] + tally["new"] < goal:
                place = random.choice(places[random.choice([0, first_change]) :])
                tally[kill_near(trial, place, random.uniform(0, 0.002))] += 1
    print(f"\n{site_name}: {dict(tally)}")
