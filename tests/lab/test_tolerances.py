"""Each tolerance from both sides, with a controller that is played by hand."""

import pytest

from tests.lab.by_hand import by_hand


def trip(opens=0.0, closes=3.0, clears=0.0, more=""):
    """A cab call from floor 1 to 2, where the car stops at 7.5 s. The times count from then."""
    return (
        "0 show 1; 5 > car 1 2; 5 read cab 2; 5 lamp cab 2 on; 5 motor up; 7.3 show 2; "
        f"7.5 motor off; {7.5 + opens} door on; {7.5 + closes} door off; "
        f"{7.5 + clears} lamp cab 2 off{more}"
    )


def broken(script, rules="ttk4235", **keys):
    findings = by_hand(script, rules, **keys).findings
    return [each.objection.rule for each in findings if each.objection.fails]


OBSTRUCTED = "; 8 > obstruct 1 on; 12 > obstruct 1 off"


@pytest.mark.parametrize(
    ("within", "beyond", "rule"),
    [
        (trip(opens=-0.09), trip(opens=-0.11), "door_only_at_rest"),
        (trip(closes=2.81), trip(closes=2.79), "door_time"),
        (trip(closes=3.49), trip(closes=3.51), "door_time"),
        (trip(opens=0.49, closes=3.4), trip(opens=0.51, closes=3.4), "lamp_clears"),
        (trip(clears=3.49), trip(clears=3.51), "lamp_clears"),
        (trip(more="; 10.36 > obstruct 1 on"), trip(more="; 10.34 > obstruct 1 on"), "obstruction"),
        (trip(closes=7.31, more=OBSTRUCTED), trip(closes=7.29, more=OBSTRUCTED), "door_time"),
        (trip(closes=5, more="; 9 > up 2; 9 read up 2"), trip(closes=5), "door_time"),
    ],
)
def test_within_and_beyond(within, beyond, rule):
    assert (broken(within), broken(beyond)) == ([], [rule])


def test_by_ttk4145_the_door_may_close_as_soon_as_the_obstruction_clears():
    assert broken(trip(closes=4.51, more=OBSTRUCTED), "ttk4145") == []
    assert broken(trip(closes=8.01, more=OBSTRUCTED), "ttk4145") == ["door_time"]


def test_a_timer_in_whole_seconds_is_named():
    [finding] = by_hand(trip(closes=2.4), "ttk4235").findings
    assert (finding.t, "whole seconds" in finding.message) == (9.9, True)


def test_an_unanswered_call_is_a_warning_at_30_s_and_a_failure_at_60():
    findings = by_hand("0 show 1; 5 > up 3; 5 read up 3; 5 lamp up 3 on", "ttk4145", 99).findings
    assert [(each.t, each.objection.fails) for each in findings] == [(35, False), (65, True)]


def test_a_takeover_is_a_warning_at_10_s_and_a_failure_at_30():
    script = (
        "0 show 1; 0 #2 show 1; 5 > up 3; 5 read up 3; 5 lamp up 3 on; 5 #2 lamp up 3 on;"
        "6 > breakdown 1 on"
    )
    findings = by_hand(script, "ttk4145", 99, elevators__count=2).findings
    assert [(each.t, each.objection.rule) for each in findings] == [
        (16, "takeover"),
        (36, "takeover"),
    ]


@pytest.mark.parametrize(("late", "rules"), [(0.99, []), (1.01, ["lamps_agree"])])
def test_hall_lamps_may_disagree_for_a_second(late, rules):
    script = f"0 show 1; 5 > up 3; 5 read up 3; 5 lamp up 3 on; {5 + late} #2 lamp up 3 on"
    assert broken(script, "ttk4145", elevators__count=2) == rules


def test_two_presses_may_be_missed_but_not_three():
    script = "0 show 1; 5 > up 3; 5 read up 3; 6.2 read up 3; 7.4 read up 3"
    assert (broken(f"{script}; 7.5 lamp up 3 on"), broken(script)) == ([], ["lamp_lights"])


def test_passing_a_lit_call_in_its_own_direction_is_a_warning():
    script = "0 show 1; 5 > up 2; 5 read up 2; 5 lamp up 2 on; 5 motor up; 7.3 show 2"
    [finding] = by_hand(script, "ttk4145", 9).findings
    assert (finding.objection.fails, "went up past" in finding.message) == (False, True)


def test_a_lamp_that_flickers_has_not_gone_out():
    assert broken(trip(more="; 6 lamp cab 2 off; 6.001 lamp cab 2 on")) == []


def test_only_the_first_cause_is_told():
    assert broken(trip(opens=-1, closes=0.5, clears=9)) == ["door_only_at_rest"]


def test_a_lone_car_may_start_afresh():
    script = (
        "0 show 1; 5 > up 3; 5 read up 3; 5 lamp up 3 on; 6 disconnect; 7 connect; 7 lamp up 3 off"
    )
    assert broken(script, "ttk4145", end=99) == []


def test_to_clear_the_direction_against_its_cab_calls_is_a_warning():
    more = (
        "; 5 > car 1 4; 5 read cab 4; 5 lamp cab 4 on; 5 > down 2; 5 read down 2; 5 lamp down 2 on"
    )
    [finding] = by_hand(trip(more=f"{more}; 7.5 lamp down 2 off"), "ttk4145").findings
    assert (finding.objection.rule, finding.objection.fails) == ("one_direction", False)
