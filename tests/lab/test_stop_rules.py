"""no_needless_stop, and the stop button."""

import pytest

from tests.lab.stories import (
    BOTH,
    TWO,
    call,
    door,
    failures,
    findings,
    out,
    restart,
    stop_obeyed,
    switch,
    to_floor_2,
    to_floor_3,
)

ON_ITS_WAY = call(4, "cab", 4) + to_floor_2()
LAMP = "12 stop on; 13 stop off;"
HELD_AT_A_FLOOR = stop_obeyed(12, 13)


@pytest.mark.parametrize(
    ("rules", "script", "broken"),
    [
        ("ttk4145", door(9.9), []),  # it may open as it starts
        ("ttk4145", door(10.1), [("no_needless_stop", 10.1)]),
        ("ttk4145", call(4, "cab", 3) + door(5), [("no_needless_stop", 5)]),
        ("ttk4145", restart(11, 12) + door(21.9), []),
        ("ttk4145", switch("obstruct", 11, 13) + door(12), []),
        ("ttk4235", switch("obstruct", 11) + "12 door on;", [("obstruction", 12)]),
        ("ttk4235", HELD_AT_A_FLOOR, []),
    ],
)
def test_when_a_door_may_open_where_nobody_has_called(rules, script, broken):
    assert failures(script, rules) == broken


@pytest.mark.parametrize(("opens", "broken"), [(13.9, []), (14.1, [("no_needless_stop", 14.1)])])
def test_it_may_also_within_ten_seconds_of_another_car_s_fault(opens, broken):
    script = switch("breakdown", 3, 4, car=2) + door(opens)
    assert failures(script, "ttk4145", **TWO) == broken


@pytest.mark.parametrize(
    ("opens", "more", "fails"),
    [(8.9, "", []), (9.1, "", [False]), (9.1, call(4, "cab", 3), [True])],
)
def test_a_car_that_has_lost_its_call_to_another_is_only_warned(opens, more, fails):
    script = call(4, "up", 2, BOTH) + to_floor_2() + to_floor_2(car=2) + door(7.5, car=2)
    found = findings(script + out(7.5, "up", 2, BOTH) + door(opens) + more, "ttk4145", **TWO)
    assert [(f.breach.rule, f.fails) for f in found] == [("no_needless_stop", f) for f in fails]


@pytest.mark.parametrize(
    ("others", "opens", "broken"),
    [
        (call(4, "cab", 3), 7.5, True),
        (call(4, "down", 4), 7.5, True),
        (call(6.7, "cab", 3), 7.5, True),
        (call(6.8, "cab", 3), 7.5, False),  # too late to be noticed
        (call(6, "cab", 1), 7.5, False),
        (call(4, "cab", 3) + call(4, "up", 2), 7.5, False),
        (call(4, "cab", 3) + call(4, "cab", 2), 7.5, False),
        (call(4, "cab", 3), 8.2, True),
        (call(4, "cab", 3), 8.3, False),  # it did not stop in order to open
    ],
)
def test_with_calls_ahead_it_passes_a_hall_call_against_it(others, opens, broken):
    script = call(4, "down", 2) + others + to_floor_2() + f"{opens} door on;"
    assert failures(script, "ttk4235") == [("no_needless_stop", opens)] * broken
    assert failures(script, "ttk4145") == []


@pytest.mark.parametrize(("floor", "broken"), [(1, [("no_needless_stop", 16.5)]), (4, [])])
def test_and_so_on_its_way_down(floor, broken):
    script = call(4, "cab", 3) + to_floor_3() + door(10) + out(10, "cab", 3)
    script += call(11, "up", 2) + call(11, "cab", floor)
    script += "14 motor down; 16.3 show 2; 16.5 motor off; 16.5 door on;"
    assert failures(script, "ttk4235") == broken


@pytest.mark.parametrize(("pause", "broken"), [(0.19, []), (0.21, [("no_needless_stop", 7.7)])])
def test_a_pause_of_200_ms_is_no_stop(pause, broken):
    script = ON_ITS_WAY + f"{7.5 + pause} motor up;"
    assert failures(script, "ttk4235", 9) == broken
    assert failures(script, "ttk4145", 9) == []


def test_it_may_pause_on_its_way_to_a_call_that_it_has_only_just_seen():
    script = "4 > car 1 4; 6.8 read cab 4; 6.8 lamp cab 4 on;" + to_floor_2()
    assert failures(script, "ttk4235") == []


@pytest.mark.parametrize(
    ("before", "rule"),
    [("", "no_needless_stop"), (HELD_AT_A_FLOOR, "stop_button")],
    ids=["plainly", "after the stop button"],
)
def test_a_car_with_no_calls_rests(before, rule):
    served = call(1, "cab", 1) + door(1) + out(1, "cab", 1)
    assert failures(served + before + "20 motor up;", "ttk4235", 21) == [(rule, 20.5)]
    assert failures(served + "20 motor up;", "ttk4145", 21) == []


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (switch("stop", 12) + "12 door on;", "the stop lamp was dark"),
        (switch("stop", 12) + "12 stop on;", "the door was not opened"),
        (call(9, "cab", 3) + switch("stop", 12) + "12 stop on; 12 door on;", "floor 3 was lit"),
        (
            call(9, "cab", 3) + "11 motor up; 12 stop on;" + switch("stop", 12) + out(12, "cab", 3),
            "the motor ran on",
        ),
    ],
)
def test_what_the_stop_button_must_do_within_300_ms(script, words):
    [finding] = findings(script, "ttk4235", 13)
    assert (finding.breach.rule, finding.t) == ("stop_button", 12.3)
    assert words in finding.message
    assert findings(script, "ttk4145", 13) == []


def test_between_floors_the_stop_button_leaves_the_door_shut():
    script = call(9, "cab", 3) + "11 motor up;" + switch("stop", 12, 13) + LAMP
    assert findings(script + "12 motor off;" + out(12, "cab", 3), "ttk4235", 99) == []


def test_the_stop_lamp_goes_out_with_the_button():
    script = call(9, "cab", 3) + switch("stop", 12, 13) + "12 stop on;" + out(12, "cab", 3)
    assert failures(script + door(12, 4), "ttk4235") == [("stop_button", 13.3)]


@pytest.mark.parametrize(("closes", "broken"), [(15.81, []), (15.79, [("stop_button", 15.79)])])
def test_the_door_stays_open_for_three_seconds_after_it(closes, broken):
    script = switch("stop", 12, 13) + LAMP + f"12 door on; {closes} door off;"
    assert failures(script, "ttk4235") == broken


@pytest.mark.parametrize(("opens", "broken"), [(16.9, []), (17.1, [("no_needless_stop", 17.1)])])
def test_where_the_stop_button_is_not_judged_nothing_is_for_four_seconds_more(opens, broken):
    assert failures(switch("stop", 12, 13) + f"{opens} door on;", "ttk4145") == broken
