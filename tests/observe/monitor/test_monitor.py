"""Every rule fires on a trace that breaks it, and on nothing less."""

from pathlib import Path

import pytest

import controller
from controller.building.site import Site
from controller.observe.monitor.service import service_bound
from tests.observe.monitor.stories import (
    ALL_CLEAR,
    CLOSE,
    CONFIG,
    FIRE,
    OPEN,
    OUTAGE,
    RIDER,
    violations,
)

BOUND = service_bound(Site.of(CONFIG), Site.of(CONFIG).banks[0])
LATER = f"@{BOUND + 1}"
AWAY = "car_departed 1 1 up; car_stopped 1 3"
CALLED = "hall_button_lit 3 down; call_assigned 3 3 down 1"
REOPEN = "door_closing 1 1; door_opening 1 1"


@pytest.mark.parametrize(
    ("rule", "story"),
    [
        ("motion_with_open_door", "door_opening 1 1; car_departed 1 1 up"),
        ("motion_with_open_door", f"{OPEN}; door_closing 1 1; door_closed 1 1; car_moved 1 2"),
        ("motion_with_fault", "fault_started stop 1 -; car_departed 1 1 up"),
        ("closed_while_blocked", f"{OPEN}; fault_started obstruct 1 -; {CLOSE}"),
        ("door_away_from_landing", "car_departed 1 1 up; door_opening 1 1"),
        ("door_away_from_landing", "door_opening 1 2"),
        ("unsafe_command", "unsafe_command 1 start unsafe"),
        ("doors_apart", "landing_door_opened 1 1"),
        ("doors_apart", "door_opening 1 1; door_opened 1 1; @1; landing_door_opened 1 1"),
        ("doors_apart", "door_opening 1 1; door_opened 1 1; run_ended quit"),
        (
            "capacity",
            ";".join([OPEN, *(f"person_arrived {n} 1 3; person_boarded {n} 1 1" for n in "123")]),
        ),
        ("one_place", f"person_arrived 1 2 3; {OPEN}; person_boarded 1 1 1"),
        ("one_place", f"{RIDER}; {OPEN}; person_boarded 1 1 1"),
        ("one_place", f"{OPEN}; person_left 1 1 1 delivered"),
        ("one_place", f"{RIDER}; {OPEN}; person_left 1 1 1 delivered"),
        ("one_place", "person_arrived 1 1 3; person_arrived 1 2 3"),
        ("one_place", "person_arrived 1 1 3; person_boarded 1 1 1"),
        ("one_place", "person_arrived 1 1 3; door_opening 1 1; person_boarded 1 1 1"),
        ("one_place", f"{RIDER}; {AWAY}; person_left 1 1 3 delivered"),
        ("motion_with_fault", "fault_started breakdown 1 -; car_departed 1 1 up"),
        ("motion_with_fault", "fault_started overload 1 -; car_departed 1 1 up"),
        # An excuse holds for one run.
        (
            "past_floor",
            f"{RIDER}; car_departed 1 1 up; car_halted 1 1; car_departed 1 1 up; car_stopped 1 2; "
            "car_departed 1 2 up; car_stopped 1 4",
        ),
        (
            "past_floor",
            f"{RIDER}; mode_changed 1 fire_recall; car_departed 1 1 up; car_stopped 1 4",
        ),
        # A run need not end for a wait to be too long.
        ("undelivered", f"person_arrived 1 2 3; {LATER}; person_arrived 2 2 3"),
        ("unanswered", f"hall_button_lit 2 up; {LATER}; car_departed 1 1 up"),
        ("unanswered", f"car_button_lit 1 2; {LATER}; car_departed 1 1 up"),
        ("call_in_fire", f"{FIRE}; hall_button_lit 2 up; @1; hall_button_cleared 2 up"),
        ("call_in_fire", f"car_button_lit 1 2; {FIRE}; @1; {ALL_CLEAR}"),
        ("call_in_fire", f"person_arrived 1 1 3; {OPEN}; {FIRE}; @1; person_boarded 1 1 1"),
        ("fire_recall", f"{FIRE}; @1; {AWAY}"),
        (
            "fire_recall",
            f"{AWAY}; command fire on 1; {FIRE}; @1; car_departed 1 3 down; car_stopped 1 1",
        ),
        ("fire_recall", f"{FIRE}; door_opening 2 1; run_ended finished"),
        (
            "fire_recall",
            f"{AWAY}; {FIRE}; door_opening 1 3; door_opening 2 1; {LATER}; {ALL_CLEAR}",
        ),
        ("generator", f"{OUTAGE}; car_departed 1 1 up; car_departed 2 1 up; @1; car_stopped 2 2"),
        ("generator", f"car_departed 1 1 up; car_departed 2 1 up; {OUTAGE}; @1; run_ended quit"),
        ("stayed_shut", f"{CALLED}; {AWAY}; car_departed 1 3 up"),
        (
            "stayed_shut",
            f"{RIDER}; call_assigned 2 2 up 1; car_departed 1 1 up; car_stopped 1 2; "
            "car_departed 1 2 up",
        ),
        ("stayed_shut", f"{CALLED}; fault_started withdraw 2 -; {AWAY}; car_departed 1 3 up"),
        ("door_held", f"{OPEN}; @4; {REOPEN}; @14; {REOPEN}; @24.1; {REOPEN}"),
        ("wrong_way", f"{RIDER}; car_departed 1 1 up; car_stopped 1 2; car_departed 1 2 down"),
        ("past_floor", f"{RIDER}; car_departed 1 1 up; car_stopped 1 4"),
        ("unanswered", f"hall_button_lit 2 up; {LATER}; run_ended quit"),
        ("unanswered", "car_button_lit 1 2; run_ended stalled"),
        ("undelivered", f"person_arrived 1 2 3; {LATER}; run_ended quit"),
        ("undelivered", f"{RIDER}; {LATER}; run_ended quit"),
        ("door_cycling", ";".join([OPEN, CLOSE] * 20)),
        ("shuttling", ";".join(["car_departed 1 1 up; car_stopped 1 2"] * 30)),
    ],
)
def test_the_rule_fires(rule, story):
    assert [violation.rule for violation in violations(story)] == [rule]


@pytest.mark.parametrize(
    "story",
    [
        f"{RIDER}; car_departed 1 1 up; car_stopped 1 3",
        f"{RIDER}; car_departed 1 1 up; {FIRE}; car_stopped 1 4",
        f"hall_button_lit 2 up; @{BOUND - 1}; run_ended quit",
        f"hall_button_lit 2 up; @9; command open 1; {LATER}; run_ended quit",
        "car_departed 1 1 up; car_halted 1 1; fault_started overload 1 -; car_departed 1 1 up",
        f"hall_button_lit 2 up; @1; {FIRE}; hall_button_cleared 2 up; @2; {ALL_CLEAR}",
        f"car_departed 1 1 up; @1; {FIRE}; @2; car_stopped 1 2; car_departed 1 2 down; "
        "car_stopped 1 1; door_opening 1 1; door_opening 2 1; run_ended finished",
        f"command fire on 1; {FIRE}; @1; car_departed 1 1 up; car_stopped 1 2",
        f"command fire on 1; {FIRE}; {ALL_CLEAR}; {AWAY}; {FIRE}; @1; car_departed 1 3 down; "
        "car_stopped 1 1",
        f"fault_started stop 1 -; {FIRE}; {LATER}; run_ended stalled",
        f"{OUTAGE}; car_departed 2 1 up; @1; car_departed 1 1 up; car_stopped 2 2; @2; "
        "car_stopped 1 2",
        f"{OUTAGE}; fault_ended outage - -; car_departed 1 1 up; car_departed 2 1 up; @1; "
        "car_stopped 2 2",
        f"{CALLED}; call_assigned 3 3 down 2; {AWAY}; car_departed 1 3 up",
        f"{CALLED}; hall_button_cleared 3 down; {AWAY}; car_departed 1 3 up",
        f"{RIDER}; call_assigned 2 2 down 1; car_departed 1 1 up; car_stopped 1 2; "
        "car_departed 1 2 up",
        f"{CALLED}; fault_started unplug 1 -; {AWAY}; car_departed 1 3 up",
        f"fault_started crash - -; {CALLED}; {AWAY}; car_departed 1 3 up",
        f"{CALLED}; command open 1; {AWAY}; car_departed 1 3 up",
        f"fault_started obstruct 1 -; {OPEN}; {REOPEN}; @30; {REOPEN}",
        f"{OPEN}; @4; {REOPEN}; @24; {REOPEN}",
        f"{OPEN}; @4; {REOPEN}; @30; command open 1; {REOPEN}; @40; {REOPEN}",
        f"person_arrived 1 1 3; {OPEN}; {REOPEN}; door_opened 1 1; landing_door_opened 1 1; "
        f"person_boarded 1 1 1; @30; {REOPEN}",
        f"hall_button_lit 2 up; fault_started breakdown 1 -; {LATER}; run_ended stalled",
        f"hall_button_lit 2 up; fault_started crash - -; {LATER}; fault_ended crash - -; "
        "run_ended quit",
    ],
)
def test_no_rule_fires(story):
    assert violations(story) == []


def test_a_violation_names_the_time_the_car_the_person_and_what_led_to_it():
    [violation] = violations(f"{RIDER}; car_departed 1 1 up; @9; car_stopped 1 4")
    assert (violation.t, violation.car, violation.person) == (9, 1, 1)
    names = [event["event"] for event in violation.events]
    assert (names[0], names[-1]) == ("person_arrived", "car_stopped")


def test_no_rule_goes_by_the_timing_that_the_cars_run_on():
    """A `CarSpec` holds it, so an import contract cannot tell."""
    root = Path(controller.__file__).parent
    for folder in ("observe/monitor", "lab/rules"):
        sources = {file.name: file.read_text("utf-8") for file in (root / folder).glob("*.py")}
        assert sources
        assert [name for name, text in sources.items() if ".timing" in text] == []
