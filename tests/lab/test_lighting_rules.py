"""lamp_lights and lamps_agree: when a press must light a lamp, and when a lamp needs no press."""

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
    stop_obeyed,
    switch,
    to_floor_2,
)


def unanswered(start, button="up", floor=3, times=3):
    """Each press is read at once, so the finger is off after 0.2 s and back 1 s later."""
    again = "".join(f"{start + 1.2 * n} read {button} {floor};" for n in range(1, times))
    return press(start, button, floor) + again


@pytest.mark.parametrize(
    ("rules", "script", "broken"),
    [
        ("ttk4145", "2.9 lamp cab 3 on;", []),
        ("ttk4145", "3.1 lamp cab 3 on;", [("lamp_lights", 3.1)]),
        ("ttk4145", restart(4, 5) + "14.9 lamp cab 3 on;", []),
        ("ttk4145", restart(4, 5) + "15.1 lamp cab 3 on;", [("lamp_lights", 15.1)]),
        ("ttk4235", "0.4 lamp cab 3 on;", []),
        ("ttk4235", "0.6 lamp cab 3 on;", [("lamp_lights", 0.6)]),
    ],
)
def test_a_lamp_may_come_from_the_controller_s_store_as_it_starts(rules, script, broken):
    assert failures(script, rules) == broken


@pytest.mark.parametrize(
    ("script", "rule"),
    [
        (call(5, "cab", 3) + "5 #2 lamp cab 3 on;", "lamps_agree"),
        (call(5, "cab", 4) + "5 #2 lamp cab 3 on;", "lamp_lights"),
        (call(5, "cab", 3) + "5 #2 lamp up 3 on;", "lamp_lights"),
    ],
)
def test_a_shared_cab_lamp_is_told_from_one_that_nobody_pressed(script, rule):
    [finding] = findings(script, "ttk4145", 5.9, **TWO)
    assert (finding.breach.rule, finding.breach.car) == (rule, 2)


@pytest.mark.parametrize(("t", "broken"), [(9.4, []), (9.6, [("lamp_lights", 9.6)])])
def test_a_lamp_may_flash_up_for_two_seconds_after_its_call_was_served(t, broken):
    served = call(5, "cab", 2) + to_floor_2() + "7.5 door on;" + out(7.5, "cab", 2)
    assert failures(f"{served}{t} lamp cab 2 on;", "ttk4235", 10) == broken


def test_a_lamp_that_goes_out_half_a_second_after_the_door_has_closed_ends_its_call():
    served = call(5, "cab", 2) + to_floor_2() + door(7.5) + out(11, "cab", 2)
    assert failures(f"{served}14 lamp cab 2 on;", "ttk4235") == [("lamp_lights", 14)]


def test_a_press_that_an_open_door_served_is_no_reason_for_a_lamp_later():
    script = press(5, "up", 1) + door(5.1) + "11 lamp up 1 on;"
    assert failures(script, "ttk4235") == [("lamp_lights", 11)]


def test_a_dark_lamp_fails_a_second_after_the_third_press():
    assert failures(unanswered(5), "ttk4145") == [("lamp_lights", 8.6)]


def test_an_open_door_will_do_for_the_lamp():
    assert failures(unanswered(5, floor=1) + door(8), "ttk4145") == []
    [finding] = findings(unanswered(5, floor=1), "ttk4145")
    assert "or opens the door" in finding.message


def test_a_button_that_is_never_read_fails_when_the_finger_gives_up():
    [finding] = findings("5 > up 3;", "ttk4145", 30)
    assert (finding.t, "held for 20 s" in finding.message) == (25, True)
    assert findings("5 > up 3;" + switch("obstruct", 6, 7), "ttk4145", 26) == []


@pytest.mark.parametrize(
    ("before", "start", "button", "broken"),
    [
        ("", 2.9, "up", []),  # the cars have not met yet
        ("", 3.1, "up", ["lamp_lights"]),
        ("", 1, "cab", ["lamp_lights"]),
        (switch("breakdown", 1), 5, "up", []),
        (switch("breakdown", 1), 5, "cab", ["lamp_lights"]),
        (switch("breakdown", 1, car=2), 5, "up", ["lamp_lights"]),
        (switch("unplug", 1), 5, "up", []),
        (switch("unplug", 1), 5, "cab", ["network"]),
        (switch("stop", 1), 5, "cab", []),
        (restart(1, 2), 11.9, "cab", []),
        (restart(1, 2), 12.1, "cab", ["lamp_lights"]),
    ],
)
def test_which_presses_one_of_several_cars_must_take(before, start, button, broken):
    assert failed_rules(before + unanswered(start, button), "ttk4145", **TWO) == broken


@pytest.mark.parametrize(
    ("loss", "rounds", "broken"), [(0.6, 3, []), (0.6, 4, ["network"]), (0.61, 4, [])]
)
def test_with_lost_packets_a_hall_press_has_twelve_tries(loss, rounds, broken):
    script = f"1 > loss {loss};" + "".join(unanswered(5 + 5 * n) for n in range(rounds))
    assert failed_rules(script, "ttk4145", **TWO) == broken


@pytest.mark.parametrize(
    ("trouble", "broken"),
    [
        ("", [("lamps_agree", 6)]),
        (switch("obstruct", 4, car=2), []),
        (switch("obstruct", 3, 4, car=2), [("lamps_agree", 15)]),
        ("4 #2 disconnect;", []),
        (restart(3, 4, car=2), [("lamps_agree", 15)]),
        ("4 > loss 0.2;", []),
        ("3 > loss 0.2; 4 > loss 0;", [("lamps_agree", 15)]),
    ],
)
def test_hall_lamps_need_not_agree_in_trouble_or_for_ten_seconds_after(trouble, broken):
    assert failures(trouble + call(5, "up", 3), "ttk4145", 20, **TWO) == broken


@pytest.mark.parametrize(("delay", "broken"), [(0.2, [("lamps_agree", 6)]), (0.3, [])])
def test_nor_on_slow_wires(delay, broken):
    assert failures(call(5, "up", 3), "ttk4145", network__delay=[0, delay], **TWO) == broken


def test_a_hall_lamp_may_be_lit_for_a_press_on_another_panel():
    assert findings(call(5, "up", 3, BOTH), "ttk4145", **TWO) == []


@pytest.mark.parametrize(("rules", "broken"), [("ttk4235", ["finds_floor"]), ("ttk4145", [])])
def test_a_press_before_the_first_floor_is_found(rules, broken):
    assert failed_rules(call(0.1, "cab", 3), rules, lab__start="between") == broken


@pytest.mark.parametrize(
    ("rules", "broken"), [("ttk4235", [("stop_button", 6.5)]), ("ttk4145", [])]
)
def test_a_press_under_the_stop_button_is_not_kept_for_later(rules, broken):
    script = stop_obeyed(5, 6) + press(5.5, "cab", 3) + "6.5 lamp cab 3 on;"
    assert failures(script, rules) == broken
