"""lamp_clears, one_direction and clears_all, and the calls that a fault loses."""

import pytest

from tests.lab.stories import (
    BOTH,
    TWO,
    call,
    door,
    failed_rules,
    failures,
    findings,
    out,
    press,
    restart,
    switch,
    to_floor_2,
    warnings,
)

BOTH_WAYS = call(4, "up", 2) + call(4, "down", 2) + to_floor_2()


@pytest.mark.parametrize(
    ("trouble", "broken"),
    [
        ("", [("lamp_clears", 6.5)]),
        (switch("obstruct", 5.5, car=2), [("lamp_clears", 16)]),
        ("5.5 > loss 0.3;", [("network", 16)]),
        (switch("unplug", 5.5, car=2), []),  # car 2 may still have it
        ("5.5 #2 disconnect;", []),
    ],
)
def test_a_hall_call_that_goes_out_unserved_has_ten_seconds_to_return_in_trouble(trouble, broken):
    script = call(5, "up", 3, BOTH) + trouble + out(6, "up", 3, BOTH)
    assert failures(script, "ttk4145", 20, **TWO) == broken


def test_a_cab_call_has_no_such_grace():
    script = call(5, "cab", 3) + switch("unplug", 5.5) + out(6, "cab", 3)
    assert failures(script, "ttk4145", **TWO) == [("lamp_clears", 6.5)]


@pytest.mark.parametrize(
    ("then", "broken"), [("17.9 lamp cab 3 on;", []), ("", [("recovery", 18)])]
)
def test_a_cab_lamp_may_be_dark_for_ten_seconds_after_a_restart(then, broken):
    script = call(5, "cab", 3) + restart(6, 8) + out(8, "cab", 3) + then
    assert failures(script, "ttk4145", 20, **TWO) == broken


@pytest.mark.parametrize(("t", "broken"), [(11, []), (11.1, [("lamp_clears", 11.6)])])
def test_a_door_serves_a_call_until_half_a_second_after_it_has_closed(t, broken):
    script = door(7.5) + call(10.6, "cab", 1) + out(t, "cab", 1)
    assert failures(script, "ttk4145") == broken


def test_a_door_lamp_that_was_never_lit_is_named():
    [never] = findings(call(5, "cab", 3) + out(6, "cab", 3), "ttk4145")
    [once] = findings(door(1) + call(5, "cab", 3) + out(6, "cab", 3), "ttk4145")
    assert ["never been lit" in each.message for each in (never, once)] == [True, False]


@pytest.mark.parametrize(("t", "broken"), [(11.9, []), (12.1, [("lamps_agree", 12)])])
def test_news_of_a_served_call_may_take_a_second_longer_to_reach_another_panel(t, broken):
    script = call(4, "up", 2, BOTH) + to_floor_2() + door(7.5)
    script += out(11, "up", 2) + out(t, "up", 2, [2])
    assert failures(script, "ttk4145", **TWO) == broken


@pytest.mark.parametrize(
    ("gap", "broken"),
    [(0.9, ["one_direction"]), (1.1, ["door_time"]), (2.79, ["door_time"]), (2.81, [])],
)
def test_to_turn_it_clears_the_other_direction_three_seconds_later(gap, broken):
    script = BOTH_WAYS + door(7.5, gap + 3) + out(7.5, "up", 2) + out(7.5 + gap, "down", 2)
    found = findings(script, "ttk4145")
    assert [each.breach.rule for each in found] == broken
    assert all(f"within {gap:.2f} s" in each.message for each in found)


def test_a_call_that_is_made_at_the_open_door_may_be_cleared_at_once():
    script = call(4, "up", 2) + to_floor_2() + door(7.5) + out(7.5, "up", 2)
    assert findings(script + call(7.6, "down", 2) + out(7.7, "down", 2), "ttk4145") == []


@pytest.mark.parametrize(
    ("other", "broken"),
    [
        ("", ["one_direction"]),
        (to_floor_2(car=2) + door(7.5, car=2), []),
        (switch("obstruct", 4.5, car=2), []),
    ],
)
def test_both_directions_may_go_out_together_for_two_cars_or_in_trouble(other, broken):
    script = call(4, "up", 2, BOTH) + call(4, "down", 2, BOTH) + to_floor_2() + door(7.5) + other
    script += out(7.5, "up", 2, BOTH) + out(7.5, "down", 2, BOTH)
    assert failed_rules(script, "ttk4145", **TWO) == broken


@pytest.mark.parametrize(
    ("further", "cleared", "warned"),
    [
        (call(4, "cab", 3), "down", [("one_direction", 7.5)]),
        (call(4, "cab", 3), "up", []),
        (call(4, "up", 3), "down", []),
        (call(6, "cab", 1), "down", []),
        (call(4, "cab", 2) + out(8, "cab", 2), "down", []),
        (call(6.7, "cab", 3), "down", [("one_direction", 7.5)]),
        (call(6.8, "cab", 3), "down", []),
    ],
)
def test_it_should_clear_the_direction_of_the_cab_calls_it_knew_of(further, cleared, warned):
    script = BOTH_WAYS + further + door(7.5) + out(7.5, cleared, 2)
    assert warnings(script, "ttk4145") == warned


@pytest.mark.parametrize(("t", "warned"), [(12, []), (12.1, [("one_direction", 12.1)])])
def test_unless_another_car_s_door_was_open_there_in_the_last_second_and_a_half(t, warned):
    other = call(4, "cab", 2, [2]) + to_floor_2(car=2) + door(7.5, car=2) + out(7.5, "cab", 2, [2])
    comes = call(9, "cab", 3) + "9.5 motor up; 11.8 show 2; 12 motor off;"
    script = other + comes + call(11, "down", 2, BOTH) + door(12) + out(t, "down", 2, BOTH)
    assert warnings(script, "ttk4145", **TWO) == warned


@pytest.mark.parametrize(
    ("rules", "cleared", "broken"),
    [
        ("ttk4235", ["up", "down"], []),
        ("ttk4235", ["up"], [("clears_all", 11)]),
        ("ttk4235", [], [("lamp_clears", 11)]),
        ("ttk4145", ["up"], []),
        ("ttk4145", [], [("lamp_clears", 11)]),
    ],
)
def test_which_hall_lamps_may_be_lit_when_the_door_has_closed(rules, cleared, broken):
    script = BOTH_WAYS + door(7.5) + "".join(out(7.5, way, 2) for way in cleared)
    assert failures(script, rules) == broken


@pytest.mark.parametrize("reason", [press(7, "cab", 2), switch("obstruct", 8, 9)])
def test_a_hall_lamp_may_stay_if_the_door_was_open_for_something_else(reason):
    script = call(4, "down", 2) + to_floor_2() + reason + door(7.5)
    assert failures(script, "ttk4145") == []


def test_a_cab_lamp_may_never_stay():
    script = BOTH_WAYS + call(4, "cab", 2) + door(7.5) + out(7.5, "up", 2)
    assert failures(script, "ttk4145") == [("lamp_clears", 11)]


@pytest.mark.parametrize(("t", "broken"), [(9.9, [("lamp_clears", 11)]), (10.1, [])])
def test_a_call_in_the_last_half_second_may_be_left_for_later(t, broken):
    script = call(4, "up", 2) + to_floor_2() + door(7.5) + out(7.5, "up", 2) + call(t, "cab", 2)
    assert failures(script, "ttk4145") == broken


def test_a_lamp_that_stays_is_not_held_against_a_stop_that_a_restart_came_after():
    script = call(4, "cab", 2) + to_floor_2() + door(7.5) + restart(10.6, 10.7)
    assert failures(script + "10.7 show 2; 10.7 lamp cab 2 on", "ttk4145") == []


@pytest.mark.parametrize(
    ("rules", "button", "symptom"),
    [("ttk4145", "up", "no_needless_stop"), ("ttk4145", "cab", None), ("ttk4235", "up", None)],
)
def test_only_a_hall_lamp_that_may_stay_can_be_the_sign_of_a_needless_stop(rules, button, symptom):
    (found,) = findings(call(4, button, 2) + to_floor_2() + door(7.5), rules)
    assert (found.breach.rule, found.breach.symptom) == ("lamp_clears", symptom)
