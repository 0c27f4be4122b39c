"""The rules for banks, decks and legs. Car 1 serves floors 1 to 4, and car 2 has 1 and 5 to 8."""

import pytest

from tests.bench import building
from tests.observe.monitor.stories import OUTAGE, closes, opens, violations

ZONES = building(
    banks={"low": {"serves": ["1..4"]}, "high": {"serves": [1, "5..8"]}},
    building__transfer_time=10,
    building__walks=[{"between": [1, 2], "seconds": 20}],
)
DOUBLE = building(elevators__decks=2, elevators__capacity=1)
BOTH_OPEN = f"{opens(1, 1)}; {opens(1, 2)}"
QUEUED = "person_arrived 1 1 7; person_queued 1 1 7 high"
LEAVING = f"{QUEUED}; @50; person_left_queue 1 1 high"
# From floor 2 to floor 7, as far as the change in the lobby, at 50 s.
CHANGING = (
    f"person_arrived 1 2 7; person_queued 1 2 1 low; car_departed 1 1 up; car_stopped 1 2;"
    f"{opens(1, 2)}; person_boarded 1 1 2; {closes(1, 2)}; car_departed 1 2 down; car_stopped 1 1;"
    f"{opens(1, 1)}; @50; person_left 1 1 1 transfer"
)


def broken(story, config=ZONES):
    return [(each.rule, each.message) for each in violations(story, config)]


@pytest.mark.parametrize(
    "story",
    [
        f"{QUEUED}; {opens(2, 1)}; person_boarded 1 2 1",
        f"{CHANGING}; @60; person_queued 1 1 7 high",
        f"{CHANGING}; @70; run_ended quit",
        f"{LEAVING}; @60; person_queued 1 1 2 low",
        "person_arrived 1 1 2; @20; person_walked 1 2 delivered",
        f"{OUTAGE}; @1; car_departed 1 1 up; car_departed 2 1 up; @5; car_stopped 1 2",
    ],
)
def test_what_is_allowed(story):
    assert broken(story) == []


@pytest.mark.parametrize(
    ("story", "rule", "words"),
    [
        (f"{QUEUED}; {opens(1, 1)}; person_boarded 1 1 1", "wrong_car", "cannot take them"),
        (
            f"person_arrived 1 1 3; person_queued 1 1 3 high; {opens(1, 1)}; person_boarded 1 1 1",
            "wrong_car",
            "without waiting for its bank",
        ),
        ("car_departed 2 1 up; car_stopped 2 3; door_opening 2 3", "door_away_from_landing", "2"),
        (f"{CHANGING}; @59; person_queued 1 1 7 high", "one_place", "less than the transfer time"),
        (f"{CHANGING}; @60; person_queued 1 5 7 high", "one_place", "without being on that floor"),
        (f"{LEAVING}; @59; person_queued 1 1 2 low", "one_place", "less than the transfer time"),
        (f"{LEAVING}; {opens(2, 1)}; person_boarded 1 2 1", "one_place", "without being at"),
        (f"{LEAVING}; @71; run_ended finished", "undelivered", "never went on from floor 1"),
        (f"{QUEUED}; person_left_queue 1 1 low", "one_place", "that they were not in"),
        (f"{QUEUED}; person_left_queue 1 5 high", "one_place", "where they did not wait"),
        (f"{QUEUED}; person_queued 1 1 7 high", "one_place", "without being on that floor"),
        (f"{CHANGING}; @71; run_ended finished", "undelivered", "never went on from floor 1"),
        (CHANGING.replace("transfer", "delivered"), "one_place", "delivered to the wrong floor"),
        ("person_arrived 1 1 2; @19; person_walked 1 2 delivered", "one_place", "faster than"),
        ("person_arrived 1 1 3; @99; person_walked 1 3 delivered", "one_place", "there is no way"),
        (f"{QUEUED}; @99; person_walked 1 2 transfer", "one_place", "while they were elsewhere"),
    ],
)
def test_what_is_not(story, rule, words):
    [(found, message), *_] = broken(story)
    assert found == rule
    assert words in message


def test_a_fault_of_one_bank_s_car_excuses_no_other_bank():
    story = "fault_started withdraw {} -; " + QUEUED + "; @9000; run_ended finished"
    assert [rule for rule, _ in broken(story.format(1))] == ["undelivered"]
    assert broken(story.format(2)) == []


def queued(person, floor, destination):
    trip = f"{person} {floor} {destination}"
    return f"person_arrived {trip}; person_queued {trip} main"


@pytest.mark.parametrize(
    ("story", "rules"),
    [
        (f"{queued(1, 1, 3)}; {queued(2, 2, 4)}; person_boarded 1 1 1; person_boarded 2 1 2", []),
        (
            f"{queued(1, 2, 4)}; {queued(2, 2, 4)}; person_boarded 1 1 2; person_boarded 2 1 2",
            ["capacity"],
        ),
        (f"{queued(1, 1, 4)}; person_boarded 1 1 1", ["wrong_car"]),
        (f"{queued(1, 1, 3)}; person_boarded 1 1 1; person_left 1 1 2 put_out", ["one_place"]),
        (f"{closes(1, 1)}; car_departed 1 1 up", ["motion_with_open_door"]),
        ("door_opening 1 3", ["door_away_from_landing"]),
    ],
)
def test_each_deck_is_judged_by_itself(story, rules):
    assert [rule for rule, _ in broken(f"{BOTH_OPEN}; {story}", DOUBLE)] == rules


def test_the_transfer_time_holds_high_up_in_the_tallest_building():
    tall = building(building__floors=500, banks={"a": {}, "b": {}}, building__transfer_time=10)
    leaving = "person_arrived 1 499 1; person_queued 1 499 1 a; person_left_queue 1 499 a"
    [(_, message)] = broken(f"{leaving}; @9; person_queued 1 499 1 b", tall)
    assert "less than the transfer time" in message


def test_a_walk_off_and_back_does_not_excuse_the_transfer_time():
    slow = building(
        banks={"low": {"serves": ["1..4"]}, "high": {"serves": [1, "5..8"]}},
        building__transfer_time=45,
        building__walks=[{"between": [1, 2], "seconds": 20}],
    )
    circle = "@70; person_walked 1 2 transfer; @90; person_walked 1 1 transfer"
    [(_, message)] = broken(f"{CHANGING}; {circle}; person_queued 1 1 7 high", slow)
    assert "less than the transfer time" in message
