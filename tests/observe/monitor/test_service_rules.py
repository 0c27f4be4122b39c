"""The service bound, the clocks that run against it, and the counts of pointless moves."""

import pytest

from controller.building.site import Site
from controller.config.loading import config_from
from controller.observe.monitor.service import service_bound
from tests.observe.monitor.stories import boards, broken, closes, opens

# A stop is 2 s of flight, 5 of doors and 6 of transfers; 16 make a tour, and 3 reopenings add 15.
BOUND = 2 * (16 * 13 + 15) + 60
RIDING = boards(2, 4, 6)
PENDING = {
    "hall_button_lit 3 up": ("unanswered", None, None, "the up button on floor 3 was not answered"),
    "car_button_lit 2 6": ("unanswered", 2, None, "button 6 in car 2 was not answered"),
    "person_arrived 7 3 6": ("undelivered", None, 7, "person 7 was not delivered"),
    RIDING: ("undelivered", 2, 1, "person 1 was not delivered"),
}
OPENING, RUN = f"{opens(2, 4)}; {closes(2, 4)}", "car_departed 2 4 up; car_stopped 2 4"


def rules(story, **keys):
    return [(rule, t) for rule, t, *_ in broken(story, **keys)]


def times(count, story):
    return ";".join([story] * count)


def bound(**keys):
    doors = {"opening": 1.5, "dwell": 4, "closing": 2.5, "transfer": 1.25, "transfer_sd": 0.5}
    doors["closing_delay"] = 0.25
    cars = {"count": 2, "capacity": [3, 5], "start_delay": 0.75, "turn_time": 1.5} | keys
    floors = {"floors": 4, "floor_height": [3, 36, 5]}
    config = config_from({"building": floors, "elevators": cars, "doors": doors}, {}, "test")
    return service_bound(Site.of(config), Site.of(config).banks[0])


@pytest.mark.parametrize(
    ("motion", "flight"),
    [
        ({"floor_time": 3, "run_overhead": 5}, 8),
        ({"floor_time": 3}, 3),
        ({"speed": 8, "acceleration": 2.5, "jerk": 2}, 36 / 8 + 8 / 2.5 + 2.5 / 2),
        ({"speed": 8, "acceleration": 9, "jerk": 2}, 36 / 8 + 8 / 4 + 4 / 2),  # it reaches only 4
    ],
)
def test_the_bound_is_two_of_the_slowest_tours_and_a_minute(motion, flight):
    stop = 0.75 + 1.5 + flight + 8.25 + 10 * 1.75  # five leave and five board the larger car
    assert bound(**motion) == pytest.approx(2 * (8 * stop + 5 * 8.25) + 60)


@pytest.mark.parametrize("pending", PENDING)
@pytest.mark.parametrize("since", [0, 9])
def test_a_wait_may_last_the_bound_and_no_longer(pending, since):
    rule, car, person, what = PENDING[pending]
    late = since + BOUND + 0.01
    assert broken(f"@{since}; {pending}; @{since + BOUND}; run_ended quit") == []
    assert broken(f"@{since}; {pending}; @{late}; run_ended quit") == [
        (rule, late, car, person, f"{what} within 506 s")
    ]


@pytest.mark.parametrize("pending", PENDING)
def test_a_stall_is_a_violation_however_soon_it_comes(pending):
    rule, car, person, what = PENDING[pending]
    assert broken(f"{pending}; @1; run_ended stalled") == [
        (rule, 1, car, person, f"{what} before the run stalled")
    ]
    assert broken(f"{pending}; @1; run_ended finished") == []


@pytest.mark.parametrize("pending", PENDING)
@pytest.mark.parametrize(
    "upset", ["@50; command up 5", "fault_started stop 3 -; @50; fault_ended stop 3 -"]
)
def test_a_command_or_a_repair_restarts_every_clock(pending, upset):
    assert rules(f"{pending}; {upset}; @{50 + BOUND}; run_ended quit") == []
    assert len(rules(f"{pending}; {upset}; @{51 + BOUND}; run_ended quit")) == 1


@pytest.mark.parametrize(("riders", "excused"), [(1, False), (2, True), (3, True)])
def test_a_car_that_leaves_full_restarts_the_clocks_of_those_outside_only(riders, excused):
    pending = "hall_button_lit 3 up; car_button_lit 3 6; person_arrived 7 3 6"
    story = f"{boards(2, 4, *[6] * riders)}; {pending}; @50; car_departed 2 4 up"
    found = broken(f"{story}; @{50 + BOUND}; run_ended quit", elevators__bypass_load=0.6)
    inside, outside = [(3, None), (2, 1)], [(None, None), (None, 7)]
    assert {each[2:4] for each in found} == set(inside if excused else inside + outside)


@pytest.mark.parametrize(("left", "found"), [(1, 0), (2, 1)])
def test_a_car_is_full_by_those_who_are_still_aboard(left, found):
    out = ";".join(f"person_left {n} 2 4 delivered" for n in range(1, left + 1))
    story = f"{boards(2, 4, *[4] * left, *[6] * (3 - left))}; {opens(2, 4)}; {out}; {closes(2, 4)}"
    story += f"; hall_button_lit 3 up; @50; car_departed 2 4 up; @{BOUND + 1}; run_ended quit"
    assert [r for r, _ in rules(story, elevators__bypass_load=0.6)].count("unanswered") == found


@pytest.mark.parametrize("event", ["person_arrived {} 2 3", "car_departed {} 4 up"])
def test_waits_are_audited_eight_times_in_a_bound(event):
    # The audit at 500 s finds nothing, and the next is due 506 / 8 = 63.25 s later.
    first, second, third = (event.format(n) for n in (1, 2, 3))
    story = f"hall_button_lit 3 up; @500; {first}; @563.2; {second}; @563.25; {third}"
    assert rules(story) == [("unanswered", 563.25)]


def test_a_wait_is_reported_once_and_then_the_next_oldest():
    story = "hall_button_lit 3 up; hall_button_lit 5 up; @600; car_departed 1 4 up; @700; "
    story += "car_departed 2 4 up; hall_button_cleared 3 up; @800; car_departed 3 4 up"
    assert [(t, message[:24]) for _, t, _, _, message in broken(story)] == [
        (600, "the up button on floor 3"),
        (800, "the up button on floor 5"),
    ]


@pytest.mark.parametrize(
    "before",
    [
        "@0",
        f"{times(5, OPENING)}; {RUN}",
        f"{times(5, OPENING)}; command up 5",
        f"{times(5, OPENING)}; {RIDING}",
    ],
)
def test_the_twentieth_opening_since_a_run_a_command_or_a_boarding_is_cycling(before):
    assert broken(f"{before}; {times(19, OPENING)}; @5; {OPENING}; @6; {OPENING}") == [
        ("door_cycling", 5, 2, None, "car 2 opened 20 times at one floor with nobody boarding")
    ]


@pytest.mark.parametrize(
    "reason",
    ["person_arrived 1 2 3", "hall_button_cleared 3 up", "car_button_cleared 3 5", "command up 5"],
)
def test_the_thirtieth_run_since_a_reason_to_move_is_shuttling(reason):
    story = f"{times(5, RUN)}; {reason}; {times(29, RUN)}; car_departed 3 4 up"
    assert broken(f"{story}; @5; {RUN}; @6; {RUN}") == [
        ("shuttling", 5, 2, None, "car 2 made 30 runs while no call was answered")
    ]
