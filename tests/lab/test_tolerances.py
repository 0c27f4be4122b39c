"""Each tolerance from both sides, with a controller that is played by hand."""

import pytest

from tests.lab.stories import (
    BOTH,
    TWO,
    call,
    failed_rules,
    findings,
    out,
    restart,
    switch,
    to_floor_2,
)


def trip(opens=0.0, closes=3.0, clears=0.0, more=""):
    """A cab call from floor 1 to 2, where the car stops at 7.5 s. The times count from then."""
    stop = f"{7.5 + opens} door on; {7.5 + closes} door off;" + out(7.5 + clears, "cab", 2)
    return call(5, "cab", 2) + to_floor_2() + stop + more


OBSTRUCTED = switch("obstruct", 8, 12)


@pytest.mark.parametrize(
    ("within", "beyond", "rule"),
    [
        (trip(opens=-0.09), trip(opens=-0.11), "door_only_at_rest"),
        (trip(closes=2.81), trip(closes=2.79), "door_time"),
        (trip(closes=3.49), trip(closes=3.51), "door_time"),
        (trip(opens=0.49, closes=3.4), trip(opens=0.51, closes=3.4), "lamp_clears"),
        (trip(clears=3.49), trip(clears=3.51), "lamp_clears"),
        (trip(more="10.36 > obstruct 1 on"), trip(more="10.34 > obstruct 1 on"), "obstruction"),
        (trip(closes=7.31, more=OBSTRUCTED), trip(closes=7.29, more=OBSTRUCTED), "door_time"),
        (trip(closes=5, more="9 > up 2; 9 read up 2"), trip(closes=5), "door_time"),
    ],
)
def test_within_and_beyond(within, beyond, rule):
    assert (failed_rules(within, "ttk4235"), failed_rules(beyond, "ttk4235")) == ([], [rule])


def test_by_ttk4145_the_door_may_close_as_soon_as_the_obstruction_clears():
    assert failed_rules(trip(closes=4.51, more=OBSTRUCTED), "ttk4145") == []
    assert failed_rules(trip(closes=8.01, more=OBSTRUCTED), "ttk4145") == ["door_time"]


def test_a_timer_in_whole_seconds_is_named():
    [finding] = findings(trip(closes=2.4), "ttk4235")
    assert (finding.t, "whole seconds" in finding.message) == (9.9, True)


def test_an_unanswered_call_is_a_warning_at_30_s_and_a_failure_at_60():
    found = findings(call(5, "up", 3), "ttk4145", 99)
    assert [(each.t, each.breach.fails) for each in found] == [(35, False), (65, True)]


def test_a_takeover_is_a_warning_at_10_s_and_a_failure_at_30():
    script = call(5, "up", 3, BOTH) + switch("breakdown", 6)
    found = findings(script, "ttk4145", 99, **TWO)
    assert [(each.t, each.breach.rule) for each in found] == [
        (16, "takeover"),
        (36, "takeover"),
    ]


@pytest.mark.parametrize(("late", "rules"), [(0.99, []), (1.01, ["lamps_agree"])])
def test_hall_lamps_may_disagree_for_a_second(late, rules):
    script = call(5, "up", 3) + f"{5 + late} #2 lamp up 3 on"
    assert failed_rules(script, "ttk4145", **TWO) == rules


def test_two_presses_may_be_missed_but_not_three():
    script = "5 > up 3; 5 read up 3; 6.2 read up 3; 7.4 read up 3"
    assert failed_rules(f"{script}; 7.5 lamp up 3 on", "ttk4235") == []
    assert failed_rules(script, "ttk4235") == ["lamp_lights"]


def test_passing_a_lit_call_in_its_own_direction_is_a_warning():
    script = call(5, "up", 2) + "5 motor up; 7.3 show 2"
    [finding] = findings(script, "ttk4145", 9)
    assert (finding.breach.fails, "went up past" in finding.message) == (False, True)


def test_a_lamp_that_flickers_has_not_gone_out():
    assert failed_rules(trip(more="6 lamp cab 2 off; 6.001 lamp cab 2 on"), "ttk4235") == []


def test_the_watch_goes_on_after_a_failure_that_hides_nothing():
    script = trip(closes=2, more="9.6 show 4")
    assert failed_rules(script, "ttk4235") == ["door_time", "indicator"]


def test_after_any_other_only_that_first_cause_is_told():
    assert failed_rules(trip(opens=-1, closes=0.5, clears=9), "ttk4235") == ["door_only_at_rest"]


@pytest.mark.parametrize(
    ("script", "keys", "happened"),
    [
        (trip(closes=4.7), {}, "over 3.5 s with nothing to hold it; it took 4.7 s"),
        (call(5, "up", 3) + "7.5 #2 lamp up 3 on", TWO, "for over 1 s; it took 2.5 s"),
    ],
)
def test_a_finding_has_the_true_time(script, keys, happened):
    [finding] = findings(script, "ttk4145", **keys)
    assert finding.happened.endswith(happened)


def test_a_lamp_that_never_hears_of_its_service_is_told_from_a_lost_call():
    served = call(5, "up", 2, BOTH) + to_floor_2() + "7.5 door on; 10.5 door off;"
    found = findings(f"1 > loss 0.5;{served}{out(7.5, 'up', 2)}", "ttk4145", 99, **TWO)
    assert (found[-1].breach.rule, found[-1].breach.car, found[-1].t) == ("network", 2, 67.5)
    assert "after another car had served it, at 8 s" in found[-1].happened


def test_a_lone_car_may_start_afresh():
    script = call(5, "up", 3) + restart(6, 7) + out(7, "up", 3)
    assert failed_rules(script, "ttk4145", end=99) == []


def test_to_clear_the_direction_against_its_cab_calls_is_a_warning():
    more = call(5, "cab", 4) + call(5, "down", 2) + out(7.5, "down", 2)
    [finding] = findings(trip(more=more), "ttk4145")
    assert (finding.breach.rule, finding.breach.fails) == ("one_direction", False)
