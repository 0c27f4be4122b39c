"""The length of a queue, and the spread of times."""

import json
import pickle

from controller.observe.figures import figures, spread
from tests.bench import building
from tests.observe.monitor.stories import OPEN, audited

QUEUE = (
    f"person_arrived 1 1 3; @10; person_arrived 2 1 3; person_arrived 3 2 3; @30; {OPEN};"
    "person_arrived 4 1 3; person_boarded 4 1 1; person_boarded 1 1 1; person_boarded 2 1 1"
)


def queue(now, **keys):
    return audited(QUEUE, building(**keys)).summary(now).banks.main.queue


def test_a_queue_is_averaged_over_time_and_who_steps_straight_in_is_not_in_it():
    assert queue(50) == {"mean": (1 * 10 + 3 * 20 + 1 * 20) / 50, "max": 3}


def test_a_queue_is_measured_only_while_measured_people_come():
    assert queue(50, duration=20) == {"mean": (1 * 10 + 3 * 10) / 20, "max": 3}
    assert queue(50, duration=60, statistics={"warm_up": 35}) == {"mean": 1, "max": 1}
    assert queue(50, duration=60, statistics={"cool_down": 55}) == {"mean": 1, "max": 1}
    assert queue(50, duration=60, statistics={"warm_up": 55}) == {"mean": None, "max": None}


def test_a_spread_pools_the_people_of_all_runs():
    runs = [figures(times, with_spread=True) for times in ([0, 0.5, 2.5], [], [1.1 - 0.1 + 2e-16])]
    assert spread(pickle.loads(pickle.dumps(runs))) == [1 / 4, 3 / 4, 3 / 4, 1]
    assert spread(runs[1:2]) == []


def test_a_spread_ends_at_ten_minutes():
    assert spread([figures([1, 1e6], with_spread=True)]) == [0, *[0.5] * 600]


def test_a_summary_holds_the_spread_but_does_not_print_it():
    summary = audited(QUEUE, building()).summary(50)
    assert spread([summary.banks.main.wait])[::10] == [1 / 3, 1 / 3, 2 / 3, 1]
    assert "within" not in json.dumps(summary)
