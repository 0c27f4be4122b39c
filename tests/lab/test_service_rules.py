"""Who is to blame for a call that is not served, and after how long."""

import pytest

from tests.lab.by_hand import by_hand
from tests.lab.stories import (
    BOTH,
    TWO,
    call,
    door,
    failures,
    findings,
    out,
    press,
    restart,
    stop_obeyed,
    switch,
    to_floor_2,
    to_floor_3,
    warnings,
)

WAITING = call(5, "cab", 3)


@pytest.mark.parametrize(("floors", "limit"), [(3, 60), (4, 60), (6, 90)])
def test_above_four_floors_the_times_grow_in_proportion(floors, limit):
    found = findings(WAITING, "ttk4145", 200, building__floors=floors)
    assert [each.t - 5 for each in found] == [limit / 2, limit]


def test_and_so_do_those_of_a_takeover():
    script = call(5, "up", 3, BOTH) + switch("breakdown", 6, car=2)
    found = findings(script, "ttk4145", 200, building__floors=8, **TWO)
    assert [(each.t - 6, each.breach.car) for each in found] == [(20, 1), (60, 1)]


@pytest.mark.parametrize(
    ("rules", "keys", "fault", "rule"),
    [
        ("ttk4145", {}, switch("breakdown", 6, 10), "recovery"),
        ("ttk4235", {}, switch("breakdown", 6, 10), "service"),
        ("ttk4145", {}, switch("obstruct", 6, 10), "service"),
        ("ttk4145", TWO, switch("breakdown", 6, 10, car=2), "service"),
        ("ttk4145", TWO, switch("breakdown", 10, car=2), "service"),  # a cab call is its own
        ("ttk4145", TWO, restart(6, 10), "recovery"),
        ("ttk4145", {}, restart(6, 10), "service"),
        ("ttk4145", TWO, switch("unplug", 10), "network"),
        ("ttk4145", TWO, "10 > loss 0.2;", "network"),
        ("ttk4145", {}, "10 > loss 0.2;", "service"),
    ],
)
def test_the_minute_starts_again_at_a_fault_which_may_take_the_blame(rules, keys, fault, rule):
    assert failures(WAITING + fault, rules, 99, **keys) == [(rule, 70)]


def test_a_fault_takes_no_blame_once_the_car_has_served_a_call():
    served = call(4, "cab", 2) + to_floor_2() + door(7.5) + out(7.5, "cab", 2)
    script = switch("breakdown", 1, 2) + served + call(20, "cab", 4)
    assert failures(script, "ttk4145", 99) == [("service", 80)]


def test_after_the_stop_button_it_must_serve_a_new_call():
    assert failures(stop_obeyed(1, 2) + call(9, "cab", 3), "ttk4235", 99) == [("stop_button", 69)]


@pytest.mark.parametrize("kind", ["breakdown", "obstruct", "stop"])
def test_a_car_that_is_stuck_owes_no_service(kind):
    assert findings(WAITING + switch(kind, 6), "ttk4145", 200) == []


def test_by_ttk4235_an_obstruction_does_not_hold_a_car_whose_door_is_shut():
    assert failures(WAITING + switch("obstruct", 6), "ttk4235") == [("obstruction", 6.5)]


def test_the_minute_starts_again_at_a_press_that_holds_a_door():
    script = WAITING + press(20, "up", 1) + door(20.1) + press(21, "cab", 1)
    assert failures(script, "ttk4145", 99) == [("service", 81)]


def test_a_takeover_is_counted_from_the_healthy_car_s_last_stop():
    script = call(4, "up", 3, BOTH) + switch("breakdown", 4.5, car=2)
    script += call(4, "cab", 2) + to_floor_2() + door(7.5) + out(7.5, "cab", 2)
    assert failures(script, "ttk4145", 99, **TWO) == [("takeover", 37.5)]


@pytest.mark.parametrize(
    ("lit", "keys", "fails"),
    [
        (call(6.7, "up", 2), {}, [False]),
        (call(6.8, "up", 2), {}, []),  # too late to be noticed
        (call(6.7, "cab", 2), {}, [True]),
        (call(6.8, "cab", 2), {}, []),
        (call(4, "cab", 2), TWO, [True]),
        (call(4, "down", 2), {}, []),
        (call(4, "up", 2, BOTH), TWO, []),  # it may be the other car's
    ],
)
def test_to_pass_a_cab_call_fails_and_a_hall_call_is_a_warning(lit, keys, fails):
    found = findings(call(4, "cab", 3) + lit + to_floor_3(), "ttk4145", **keys)
    assert [(each.breach.rule, each.fails) for each in found] == [("service", f) for f in fails]


@pytest.mark.parametrize(
    ("script", "keys", "broken"),
    [
        (WAITING + "6 disconnect;", {}, [("service", 16)]),
        (press(5, "cab", 3) + "6 disconnect;", {}, [("service", 16)]),
        (WAITING + restart(6, 15.9), {}, []),
        (WAITING + "6 > kill 1; 6 disconnect;", {}, []),
        (WAITING + "6 disconnect;", TWO, []),
        (press(5, "up", 1) + door(5.1) + "9 disconnect;", {}, []),
        ("1 disconnect; 2 > up 3;", {}, []),  # it never saw a press, so it may not be running yet
    ],
)
def test_a_lone_controller_that_leaves_calls_behind_has_crashed(script, keys, broken):
    assert failures(script, "ttk4145", 30, **keys) == broken


def test_a_finding_shows_the_last_twelve_events_of_its_own_car():
    busy = "".join(f"{t} show {t % 2 + 1}; {t} #2 show {t % 2 + 1};" for t in range(1, 31))
    [finding] = findings(busy + "31 #2 lamp cab 3 on;", "ttk4145", **TWO)
    assert len(finding.events) == 12
    assert {event.car for event in finding.events} == {2}
    assert finding.events[-1].t == 31


def test_a_car_that_has_stopped_for_a_call_has_not_passed_it():
    script = call(4, "cab", 2) + to_floor_2() + door(7.5) + "10.6 motor up; 11.2 motor off"
    assert warnings(script, "ttk4145") == []


@pytest.mark.parametrize("step", ["show 1", "motor up", "door on", "lamp cab 2 on"])
def test_a_scenario_waits_for_the_motor_the_door_and_the_lamps_each(step):
    assert by_hand(f"1 {step}", "ttk4145").facts.is_calm == (step == "show 1")
