"""Which events a violation shows, and how many violations are kept."""

import pytest

from controller.events.types import CarAtFloor
from controller.observe.monitor.violations import LOOK_BACK
from tests.bench import building
from tests.observe.monitor.stories import MIDWAY, audited, events_of, violations

CONFIG = building(**MIDWAY)
ASTRAY = "door_opening 2 7"  # the car is on floor 4


def shown(story):
    [violation] = violations(story, CONFIG)
    return [(event["t"], event["event"]) for event in violation.events]


def test_it_shows_its_own_car_the_commands_and_the_faults_up_to_the_event_at_fault():
    others = "light_on 1 4; light_on 3 4; person_arrived 2 2 3"
    faults = "fault_started crash - -; fault_ended crash - -"
    story = f"light_on 2 4; {others}; command up 3; {faults}; {ASTRAY}; light_off 2 4; command up 5"
    assert [name for _, name in shown(story)] == [
        "light_on",
        "command",
        "fault_started",
        "fault_ended",
        "door_opening",
    ]


def test_it_shows_no_event_that_has_no_car_for_car_1_either():
    assert shown("hall_button_lit 1 up; door_opening 1 7") == [(0, "door_opening")]


def test_it_ends_at_the_very_event_though_an_equal_one_came_before():
    story = "person_arrived 1 2 3; person_arrived 1 2 3"
    assert shown(story) == [(0, "person_arrived"), (0, "person_queued"), (0, "person_arrived")]


def test_it_ends_at_its_event_wherever_that_is_in_the_batch():
    for count in range(4):
        story = ";".join([*["light_on 2 4"] * count, ASTRAY, *["light_off 2 4"] * 4])
        assert shown(story) == [(0, "light_on")] * count + [(0, "door_opening")]


def test_it_shows_the_last_twelve():
    story = ";".join(f"@{t}; light_on 2 4" for t in range(20))
    assert [t for t, _ in shown(f"{story}; @20; {ASTRAY}")] == list(range(9, 21))


def test_the_cause_is_shown_once_and_first_however_old():
    def story(count):
        passing = [f"@{t}; light_on 2 3; light_on 2 5" for t in range(1, count + 1)]
        return ";".join(["hall_button_lit 3 up", *passing, "run_ended stalled"])

    assert shown(story(1)) == [(0, "hall_button_lit"), (1, "light_on")]
    assert [t for t, _ in shown(story(20))] == [0, *range(9, 21)]


def test_the_first_twenty_are_kept():
    story = ";".join(f"@{t}; command up 3; {ASTRAY}" for t in range(25))
    assert [each.t for each in violations(story, CONFIG)] == list(range(20))


@pytest.mark.parametrize("size", [1, 7, 256, 10_000])
def test_it_looks_back_equally_far_however_the_events_are_batched(size):
    """Of its car's two earlier events, only the second is near enough."""
    others = [CarAtFloor(3, "light_on", 1, 4)] * (LOOK_BACK - 2)
    own = [CarAtFloor(t, "light_on", 2, 4) for t in (1, 2)]
    events = [*others, *own, *others, *events_of(f"@4; {ASTRAY}"), *others]
    audit = audited("light_on 1 4", CONFIG)
    for start in range(0, len(events), size):
        audit.feed(events[start : start + size])
    assert [event["t"] for event in audit.summary(4).violations[0].events] == [2, 4]
