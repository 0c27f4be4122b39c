"""Each reward adds up to what the passenger table or the summary of the same run says."""

from math import fsum

import pytest

from controller import Run, load_config
from controller.learning import as_dispatcher
from tests.learning.episodes import BANKS, BUSY, FAULTS, make, play, soonest

FIRE = {"faults.fire": {"mean_time_between": 60, "mean_time_to_repair": 20}}


def cost(reward, keys):
    played = play(make(keys, reward=reward))
    assert max(played.rewards) <= 0
    return pytest.approx(-fsum(played.rewards), rel=1e-12, abs=1e-9)


def same_run(keys):
    run = Run(load_config("crites_barto", BUSY | keys), as_dispatcher(soonest))
    run.finish()
    return run


def test_each_reward_adds_up_to_its_column():
    keys = {"statistics.warm_up": 60}  # which the summary leaves out, and a reward does not
    run = same_run(keys)
    waits = [row["wait_to_board"] for row in run.passengers]
    assert cost("wait", keys) == fsum(waits)
    assert cost("squared_wait", keys) == fsum(wait**2 for wait in waits)
    assert cost("journey", keys) == fsum(row["left"] - row["time"] for row in run.passengers)
    assert cost("energy", keys) == run.summary.energy_kwh


def test_those_who_still_wait_at_the_end_are_paid_for():
    keys = {"drain": False}
    rows = same_run(keys).passengers
    assert any(row["boarded"] is None for row in rows)
    waits = [(row["boarded"] or 120) - row["time"] for row in rows]
    assert cost("wait", keys) == fsum(waits)
    assert cost("squared_wait", keys) == fsum(wait**2 for wait in waits)
    assert cost("journey", keys) == fsum((row["left"] or 120) - row["time"] for row in rows)


def test_changes_walks_and_faults_count():
    keys = BANKS | FAULTS | FIRE | {"traffic.mix": [0, 50, 50], "faults.crash": None}
    keys |= {"banks.low.dispatch.algorithm": "eta", "banks.high.elevators.count": 1}
    run, began, waits, reasons = same_run(keys), {}, [], set()
    for event in run.events:
        reasons.add(reason := getattr(event, "reason", None))
        if event.event == "person_queued" or reason == "put_out":
            began[event.person] = event.t
        elif event.event == "person_boarded":
            waits.append(event.t - began.pop(event.person))
    assert reasons >= {"transfer", "put_out", "evacuated"}
    assert cost("wait", keys) == run.totals.waited
    assert cost("squared_wait", keys) == fsum(wait**2 for wait in waits)
    assert cost("journey", keys) == fsum(row["left"] - row["time"] for row in run.passengers)
