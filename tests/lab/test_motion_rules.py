"""stays_in_shaft, finds_floor, door_only_at_rest and indicator."""

import pytest

from tests.lab.stories import call, failures, findings, switch, to_floor_2, warnings


def test_a_car_that_leaves_the_shaft_is_told_where_and_is_judged_again_when_it_is_back():
    script = "1 motor down; 30 > reset 1; 45 lamp cab 3 on;"
    left, lit = findings(script, "ttk4145")
    assert (left.breach.rule, "past floor 1" in left.message) == ("stays_in_shaft", True)
    assert (lit.breach.rule, lit.t) == ("lamp_lights", 45)


@pytest.mark.parametrize(
    ("script", "floors", "broken"),
    [
        ("", 4, [("finds_floor", 16)]),
        ("", 6, [("finds_floor", 24)]),
        (switch("breakdown", 1), 4, []),
        (switch("breakdown", 1, 10), 4, [("finds_floor", 26)]),
        (switch("stop", 1, 2), 4, []),  # it may rest until it is called
    ],
)
def test_it_has_four_seconds_a_floor_to_find_one(script, floors, broken):
    assert failures(script, "ttk4145", 99, lab__start="between", building__floors=floors) == broken


def test_until_it_has_rested_its_door_is_not_judged():
    assert failures("0.1 door on; 0.1 motor up;", "ttk4145", 2) == []
    assert failures("0.6 door on; 0.6 motor up;", "ttk4145", 2) == [("door_only_at_rest", 0.7)]


def test_a_door_may_not_open_between_floors():
    [finding] = findings(call(4, "cab", 2) + "5 motor up; 6 motor off; 6.5 door on;", "ttk4145")
    assert (finding.t, "between floors" in finding.message) == (6.6, True)


@pytest.mark.parametrize(("shown", "late"), [(8.2, []), (8.3, [("indicator", 8.25)])])
def test_the_indicator_may_lag_by_a_second(shown, late):
    script = call(4, "cab", 2) + to_floor_2().replace("7.3", str(shown)) + "7.5 door on;"
    assert (failures(script, "ttk4235"), warnings(script, "ttk4145")) == (late, late)


def test_it_is_not_judged_before_the_controller_has_seen_a_press():
    assert findings("1 show 3;", "ttk4235", 9) == []
    [finding] = findings("1 show 3;" + call(4, "cab", 2), "ttk4235", 9)
    assert (finding.t, "showed floor 3" in finding.message) == (5, True)
