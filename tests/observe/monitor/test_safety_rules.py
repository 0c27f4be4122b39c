"""What each safety rule names, and where its line runs."""

import pytest

from controller import load_config
from tests.observe.monitor.stories import (
    ALL_CLEAR,
    FIRE,
    OUTAGE,
    boards,
    broken,
    closes,
    opens,
    violations,
)

UP, DOWN = "car_departed 2 4 up", "car_departed 2 4 down"
APART = "the door of car 2 and its landing door did not move together"


@pytest.mark.parametrize(
    ("destinations", "run", "rule", "person", "how"),
    [
        ((6, 3, 7), UP, "wrong_way", 2, "away from floor 3"),
        ((6, 4, 4), UP, "wrong_way", 2, "away from floor 4"),
        ((2, 5, 3), DOWN, "wrong_way", 2, "away from floor 5"),
        ((2, 3, 4), DOWN, "wrong_way", 3, "away from floor 4"),
        ((7, 5, 8), f"{UP}; car_stopped 2 6", "past_floor", 2, "past floor 5"),
        ((1, 3, 2), f"{DOWN}; car_stopped 2 2", "past_floor", 2, "past floor 3"),
    ],
)
def test_the_rider_who_is_left_farthest_behind_is_named(destinations, run, rule, person, how):
    assert broken(f"{boards(2, 4, *destinations)}; @7; {run}") == [
        (rule, 7, 2, person, f"car 2 carried person {person} {how}")
    ]


@pytest.mark.parametrize(("floor", "direction", "to"), [(4, "up", 5), (5, "up", 6), (4, "down", 3)])
def test_a_ride_of_one_floor_breaks_no_rule(floor, direction, to):
    ride = f"car_departed 2 {floor} {direction}; car_stopped 2 {to}"
    assert broken(f"{boards(2, floor, to)}; {ride}", elevators__start_floor=floor) == []


def test_a_rider_may_not_be_carried_off_from_an_odd_floor_either():
    [(rule, *_)] = broken(f"{boards(2, 5, 5)}; car_departed 2 5 up", elevators__start_floor=5)
    assert rule == "wrong_way"


STOPPED = "fault_started stop 2 -; car_halted 2 5; fault_ended stop 2 -"


@pytest.mark.parametrize(
    ("run", "rules"),
    [
        (f"{FIRE}; {DOWN}; car_stopped 2 1", []),
        (f"{FIRE}; {ALL_CLEAR}; {DOWN}; car_stopped 2 1", []),
        (f"{OUTAGE}; fault_ended outage - -; {DOWN}; car_stopped 2 1", []),
        (f"{UP}; {OUTAGE}; car_stopped 2 7", []),
        (f"{OUTAGE}; {UP}; car_stopped 2 7", ["past_floor"]),  # that is no return to the lobby
        (f"{UP}; car_halted 2 5; {UP}; car_stopped 2 7", ["past_floor"]),  # with no fault
        (f"{UP}; {STOPPED}; {UP}; car_stopped 2 7", []),
        (f"{UP}; fault_started withdraw 2 -; car_stopped 2 7", ["past_floor"]),
        (f"fault_started crash - -; {DOWN}", ["wrong_way"]),
        (f"mode_changed 2 fire_recall; {DOWN}", ["wrong_way"]),
    ],
)
def test_only_a_recall_or_a_halt_excuses_a_run_whatever_the_car_claims(run, rules):
    assert [rule for rule, *_ in broken(f"{boards(2, 4, 6)}; {run}")] == rules


@pytest.mark.parametrize(
    ("model", "moves", "rules"),
    [
        ("request_queue", (2, 3), []),
        ("request_queue", (2, 3, 4), ["wrong_way"]),
        ("request_queue", (2, 1), ["wrong_way"]),
        ("rounds", (2, 3, 4, 3, 2), []),
    ],
)
def test_a_tick_model_with_a_direction_is_checked_at_every_floor(model, moves, rules):
    story = ";".join(
        ["person_arrived 1 1 3; person_boarded 1 1 1", *(f"car_moved 1 {n}" for n in moves)]
    )
    assert [each.rule for each in violations(story, load_config(model))] == rules


@pytest.mark.parametrize(
    "door",
    [
        "door_opening 2 4",
        opens(2, 4),
        f"{opens(2, 4)}; door_closing 2 4",
        f"{opens(2, 4)}; door_closing 2 4; door_closed 2 4",  # but not the landing's
        "door_closing 2 4",
    ],
)
def test_motion_with_open_door(door):
    assert broken(f"{door}; @3; {UP}") == [
        ("motion_with_open_door", 3, 2, None, "car 2 moved with a door not closed")
    ]


@pytest.mark.parametrize("fault", ["stop", "breakdown", "overload"])
def test_motion_with_fault(fault):
    on, start = f"fault_started {fault} 2 -", f"@3; {UP}"
    found = [("motion_with_fault", 3, 2, None, f"car 2 started with {fault} on")]
    assert broken(f"{on}; {start}") == found
    assert broken(f"{on}; fault_ended {fault} 2 -; {start}") == []
    assert broken(f"fault_started {fault} 3 -; fault_started unplug 2 -; {start}") == []
    # Weight alone does not keep a halted car from its landing.
    assert broken(f"{UP}; car_halted 2 4; {on}; {start}") == ([] if fault == "overload" else found)


@pytest.mark.parametrize("story", ["door_opening 2 3", "door_opening 2 5", f"{UP}; {opens(2, 4)}"])
def test_door_away_from_landing(story):
    assert broken(f"@3; {story}") == [
        ("door_away_from_landing", 3, 2, None, "a door of car 2 opened away from its landing")
    ]


@pytest.mark.parametrize(
    "story",
    [
        "@3; landing_door_closed 2 4",
        "@3; door_opened 2 4; landing_door_opened 2 5",
        "@3; door_opened 2 4; landing_door_opened 2 3",
        "@3; door_opened 2 4; landing_door_closed 2 4",
        "@2; door_opened 2 4; @3; landing_door_opened 2 4; run_ended quit",
        "@2; door_opened 2 4; @3; door_closed 2 4; landing_door_closed 2 4; run_ended quit",
        "@2; door_opened 2 4; @3; run_ended quit",
    ],
)
def test_doors_apart_is_reported_once(story):
    assert broken(story) == [("doors_apart", 3, 2, None, APART)]


def test_a_landing_door_may_follow_two_moves_within_the_instant():
    both = "door_opened 2 4; door_closed 2 4; landing_door_opened 2 4; landing_door_closed 2 4"
    assert broken(f"@3; {both}; {UP}") == []


def test_closed_while_blocked():
    assert broken(f"{opens(2, 4)}; fault_started obstruct 2 -; @3; {closes(2, 4)}") == [
        ("closed_while_blocked", 3, 2, None, "the door of car 2 closed on an obstruction")
    ]


def test_capacity_is_each_car_s_own():
    sizes = {"elevators__capacity": [1, 2, 9]}
    assert broken(boards(2, 4, 5, 5), **sizes) == []
    assert broken(f"@3; {boards(2, 4, 5, 5, 5, 5)}", **sizes) == [
        ("capacity", 3, 2, 3, "car 2 holds 3 people; it takes 2"),
        ("capacity", 3, 2, 4, "car 2 holds 4 people; it takes 2"),
    ]


def test_nobody_arrives_twice():
    story = ";".join(f"person_arrived {n} 2 3" for n in (1, 2, 3, 1, 3, 4))
    assert broken(f"@3; {story}") == [
        ("one_place", 3, None, 1, "person 1 arrived twice"),
        ("one_place", 3, None, 3, "person 3 arrived twice"),
    ]


@pytest.mark.parametrize(
    ("waits_on", "door", "boards_on"),
    [
        (3, opens(2, 4), 4),
        (5, opens(2, 4), 4),
        (3, opens(2, 4), 3),
        (5, opens(2, 4), 5),
        (4, opens(3, 4), 4),
        (4, f"{opens(2, 4)}; door_closing 2 4", 4),
    ],
)
def test_a_person_boards_only_at_the_open_door(waits_on, door, boards_on):
    assert broken(f"person_arrived 7 {waits_on} 8; {door}; @3; person_boarded 7 2 {boards_on}") == [
        ("one_place", 3, 2, 7, "person 7 boarded car 2 without being at its open door")
    ]


@pytest.mark.parametrize(
    ("destination", "leaving", "message"),
    [
        (4, "person_left 1 2 4 delivered", "left car 2 without being at its open door"),
        (3, f"{opens(2, 4)}; person_left 1 2 4 delivered", "was delivered to the wrong floor"),
        (5, f"{opens(2, 4)}; person_left 1 2 4 delivered", "was delivered to the wrong floor"),
    ],
)
def test_a_person_leaves_only_at_the_open_door_of_their_floor(destination, leaving, message):
    assert broken(f"{boards(2, 4, destination)}; @3; {leaving}") == [
        ("one_place", 3, 2, 1, f"person 1 {message}")
    ]


@pytest.mark.parametrize(("reason", "rules"), [("put_out", []), ("evacuated", ["one_place"])])
def test_only_someone_who_was_put_out_can_board_again(reason, rules):
    story = f"{boards(2, 4, 6)}; {opens(2, 4)}; person_left 1 2 4 {reason}; person_boarded 1 2 4"
    assert [rule for rule, *_ in broken(story)] == rules


def test_a_recall_s_excuse_ends_when_the_car_is_empty():
    assert broken(f"{FIRE}; {ALL_CLEAR}; {boards(2, 4, 6)}; {DOWN}")[0][0] == "wrong_way"
    out = f"{opens(2, 4)}; person_left 1 2 4 put_out; person_boarded 1 2 4; {closes(2, 4)}"
    assert broken(f"{boards(2, 4, 6)}; {FIRE}; {ALL_CLEAR}; {out}; {DOWN}")[0][0] == "wrong_way"
