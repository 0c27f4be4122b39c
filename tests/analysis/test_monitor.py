"""Every rule fires on a trace that breaks it, and on nothing less."""

import pytest

from controller.analysis.audit import Audit
from controller.analysis.service import service_bound
from controller.config.site import Site
from controller.trace.events import EVENTS
from tests.bench import building

CONFIG = building(elevators__capacity=2)
BOUND = service_bound(CONFIG, Site.of(CONFIG))
OPEN = "door_opening 1 1; door_opened 1 1; landing_door_opened 1 1"
CLOSE = "door_closing 1 1; door_closed 1 1; landing_door_closed 1 1"
RIDER = f"person_arrived 1 1 3; {OPEN}; person_boarded 1 1 1; {CLOSE}"
LATER = f"@{BOUND + 1}"


def violations(story):
    t, events = 0.0, []
    for name, *words in (part.split() for part in story.split(";")):
        if name.startswith("@"):
            t = float(name[1:])
        else:
            values = [
                int(word) if word.isdigit() else None if word == "-" else word for word in words
            ]
            events.append(EVENTS[name](t, name, *values))
    audit = Audit(CONFIG, Site.of(CONFIG))
    audit.feed(events)
    return audit.summary(t).violations


@pytest.mark.parametrize(
    ("rule", "story"),
    [
        ("motion_with_open_door", "door_opening 1 1; car_departed 1 1 up"),
        ("motion_with_open_door", f"{OPEN}; door_closing 1 1; door_closed 1 1; car_moved 1 2"),
        ("motion_with_fault", "fault_started stop 1 -; car_departed 1 1 up"),
        ("closed_while_blocked", f"{OPEN}; fault_started obstruct 1 -; {CLOSE}"),
        ("door_away_from_landing", "car_departed 1 1 up; door_opening 1 1"),
        ("door_away_from_landing", "door_opening 1 2"),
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
        f"{RIDER}; car_departed 1 1 up; mode_changed 1 fire_recall; car_stopped 1 4",
        f"hall_button_lit 2 up; @{BOUND - 1}; run_ended quit",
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
