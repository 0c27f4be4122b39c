"""The columns are found by their names in the manual, so that it cannot drift from them."""

import re

import pytest

from tests.learning.episodes import BANKS, FAULTS, make, plain, play
from tests.test_docs import page

NAMES = re.findall(r"^\| \d+ \| `(\w+)` \|", page("learning.md"), re.MULTILINE)


def described(rows):
    """For each car, the columns that are not 0."""
    named = [dict(zip(NAMES, row.tolist(), strict=True)) for row in rows]
    return [{name: pytest.approx(x) for name, x in row.items() if x} for row in named]


def test_calls_that_come_together_know_of_each_other(tmp_path):
    env = plain(tmp_path, [(0, 4, 1), (0, 5, 1)])
    idle = {"allowed": 1, "idle": 1, "call_floor": 0.3}
    assert described(env.reset()[0]) == [
        idle | {"eta": 6 / 120, "distance": 0.3},
        idle | {"eta": 10 / 120, "distance": 0.5},
    ]
    assert described(env.step(1)[0])[1] == {
        "allowed": 1,
        "eta": 8 / 120,
        "distance": 0.4,
        "call_floor": 0.4,
        "hall_calls": 1 / 8,
        "calls_delayed": 1 / 8,
        "call_next_door": 1,
    }


@pytest.mark.parametrize(
    ("trip", "expected"),
    [
        ((3, 1), {"on_its_way": 1, "eta": 13, "distance": 0.4, "call_floor": 0.2}),
        ((8, 1), {"past": 1, "eta": 35, "distance": 0.1, "call_floor": 0.7}),
        ((5, 9), {"opposed": 1, "eta": 29, "distance": 0.2, "call_floor": 0.4, "call_up": 1}),
    ],
)
def test_a_moving_car(tmp_path, trip, expected):
    """Car 2 sets off from 9 at 0 s. It stops at 5 from 8 to 12 s, and in the lobby 20 to 24 s."""
    env = plain(tmp_path, [(0, 5, 1), (3, *trip)])
    env.reset()
    common = {"allowed": 1, "hall_calls": 1 / 8, "eta": expected["eta"] / 120}
    assert described(env.step(1)[0])[1] == expected | common


def test_a_loading_car_and_a_keypad(tmp_path):
    """Car 1 has taken two people for floor 6, and will be there at 14 s."""
    people = [(0, 1, 6), (0, 1, 6), (2, 6, 7), (2.5, 3, 6)]
    env = plain(tmp_path, people, overrides={"dispatch.algorithm": "destination"})
    env.reset()
    loading = {"allowed": 1, "on_its_way": 1, "car_calls": 1 / 8, "load": 0.5, "door_open": 1}
    assert described(env.step(0)[0])[0] == loading | {
        "eta": 12 / 120,
        "distance": 0.5,
        "stops_there": 1,
        "call_floor": 0.5,
        "call_up": 1,
    }
    assert described(env.step(1)[0])[0] == loading | {
        "eta": 5.5 / 120,
        "distance": 0.2,
        "goes_there": 1,
        "call_floor": 0.2,
        "call_up": 1,
    }


def test_a_long_time_is_cut_off(tmp_path):
    rows, _ = plain(tmp_path, [(0, 10, 1)], overrides={"elevators.floor_time": 30}).reset()
    assert [row["eta"] for row in described(rows)] == [1, 30 / 120]


def test_a_count_of_more_than_eight_calls_is_cut_off(tmp_path):
    people = [*((0, 1, floor) for floor in range(2, 12)), (2, 5, 1)]
    env = plain(tmp_path, people, overrides={"elevators.capacity": 16})
    env.reset()
    assert described(env.step(0)[0])[0]["car_calls"] == 1  # of ten


def test_the_true_queues_count_those_behind_a_button(tmp_path):
    people = [(0, 5, 1), (0, 5, 2), (0, 5, 1), (0, 5, 9)]
    assert "queues" not in plain(tmp_path, people).reset()[1]
    queues = plain(tmp_path, people, true_queues=True).reset()[1]["queues"]
    assert queues.tolist() == [[0, 0]] * 4 + [[3, 1]] + [[0, 0]] * 6


def test_the_true_queues_are_of_the_bank_s_own_floors(tmp_path):
    keys = {"banks.low.serves": ["1..6"], "banks.high.serves": ["1", "7..11"]}
    keys["elevators.start_floor"] = 6
    keys["banks.high.elevators.start_floor"] = 11
    people = [(0, 8, 1), (0, 4, 1), (0, 1, 4)]  # only the first is for the high bank
    env = plain(tmp_path, people, overrides=keys, bank="high", true_queues=True)
    assert env.reset()[1]["queues"].tolist() == [[0, 0], [0, 0], [1, 0], [0, 0], [0, 0], [0, 0]]


def test_the_true_queues_take_in_those_who_are_put_out(tmp_path):
    """Car 1 breaks down for good, while it stands open with somebody aboard for floor 6."""
    keys = {"faults.breakdown": {"mean_time_between": 30, "mean_time_to_repair": 10_000}}
    keys |= {"doors.dwell": 300, "duration": 200, "drain": False}
    played = play(plain(tmp_path, [(0, 1, 6)], overrides=keys, true_queues=True))
    assert played.summary.cars[0].people == 1
    assert played.infos[-1]["queues"].tolist() == [[0, 1]] + [[0, 0]] * 10


def test_the_true_queues_end_empty():
    played = play(make(BANKS | FAULTS, bank="high", true_queues=True))
    assert played.infos[0]["queues"].any() and not played.infos[-1]["queues"].any()
