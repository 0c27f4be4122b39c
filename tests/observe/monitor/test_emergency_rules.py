"""What the rules of a fire and of a power cut name, and where their lines run."""

import pytest

from tests.observe.monitor.stories import ALL_CLEAR, FIRE, OUTAGE, broken, closes, opens

BOUND = 506  # as test_service_rules.py works out
LIT = "a button stayed lit during a fire recall"
HERE = {"building__recall_floor": 4}  # where the cars start
ALL_OPEN = ";".join(opens(car, 4) for car in (1, 2, 3))
BOTH_GO = "car_departed 3 4 up; car_departed 2 4 up"


def astray(t, how, refuge):
    return [("fire_recall", t, 2, None, f"car 2 {how} in a fire recall to floor {refuge}")]


def run(t, to):
    return f"@{t}; car_departed 2 4 {'up' if to > 4 else 'down'}; @20; car_stopped 2 {to}"


@pytest.mark.parametrize("button", ["hall_button_{} 3 up", "car_button_{} 2 3"])
def test_a_button_must_go_dark_in_the_instant_of_the_alarm_or_of_the_press(button):
    lit, dark = button.format("lit"), button.format("cleared")
    assert broken(f"{lit}; @5; {FIRE}; {dark}; @6; {lit}; {dark}; @7; {ALL_CLEAR}") == []
    assert broken(f"{FIRE}; @5; {ALL_CLEAR}; {lit}; @6; {dark}") == []
    for story in (f"{lit}; @5; {FIRE}", f"{FIRE}; @5; {lit}"):
        for end in (dark, ALL_CLEAR, "run_ended quit"):
            assert broken(f"{story}; {end}") == []
            assert broken(f"{story}; @5.5; {end}") == [("call_in_fire", 5.5, None, None, LIT)]


@pytest.mark.parametrize("other", ["hall_button_{} 5 up", "hall_button_{} 3 down"])
def test_one_button_going_dark_does_not_speak_for_another(other):
    story = f"hall_button_lit 3 up; {other.format('lit')}; {FIRE}; {other.format('cleared')}"
    assert broken(f"{story}; @5; {ALL_CLEAR}") == [("call_in_fire", 5, None, None, LIT)]


def test_nobody_boards_after_the_instant_of_the_alarm():
    story = f"person_arrived 7 4 6; {opens(2, 4)}; @5; {FIRE}"
    assert broken(f"{story}; person_boarded 7 2 4") == []
    assert broken(f"{story}; @5.5; person_boarded 7 2 4") == [
        ("call_in_fire", 5.5, 2, 7, "person 7 boarded car 2 during a fire recall")
    ]


def test_a_run_may_end_elsewhere_only_if_its_start_was_under_way_at_the_alarm():
    slow = {"elevators__start_delay": 1.5, "elevators__turn_time": 2.5}
    assert broken(f"@5; {FIRE}; {run(9, 6)}", **slow) == []
    assert broken(f"@5; {FIRE}; {run(9.001, 6)}", **slow) == astray(20, "went to floor 6", 1)


def test_the_move_to_a_landing_after_a_halt_is_excused_but_not_the_run_after_it():
    start = f"{FIRE}; @1; car_departed 2 4 down"
    assert broken(f"{start}; car_halted 2 4; {run(2, 3)}") != []  # no fault caused that halt
    story = f"{start}; fault_started stop 2 -; car_halted 2 4; fault_ended stop 2 -; {run(2, 3)}"
    assert broken(story) == []
    assert broken(f"{story}; car_departed 2 3 down; car_stopped 2 2") == astray(
        20, "went to floor 2", 1
    )


@pytest.mark.parametrize("news", [f"command fire on 1; {FIRE}", ALL_CLEAR, f"{ALL_CLEAR}; {FIRE}"])
def test_a_run_is_excused_if_the_alarm_changes_on_the_way(news):
    assert broken(f"{FIRE}; @1; car_departed 2 4 down; @2; {news}; @3; car_stopped 2 3") == []


def test_another_fault_on_the_way_is_no_excuse():
    story = f"{FIRE}; @1; car_departed 2 4 down; {OUTAGE}; fault_ended outage - -; car_stopped 2 3"
    assert broken(story) == astray(1, "went to floor 3", 1)


@pytest.mark.parametrize(
    ("commands", "refuge"),
    [
        (["fire on"], 2),
        (["fire on 5"], 2),
        (["up 2"], 2),
        (["fire on 2"], 7),
        (["fire on 2", "fire on 2"], 7),
        (["fire on 2", "fire on 5"], 7),
        (["fire on 5", "fire on 2"], 7),
    ],
)
def test_the_monitor_works_out_the_refuge_from_the_alarms(commands, refuge):
    floors = {"building__recall_floor": 2, "building__alternate_floor": 7}
    alarms = ";".join(f"command {text}; {FIRE}" for text in commands)
    assert broken(f"{alarms}; {run(1, refuge)}", **floors) == []
    assert broken(f"{alarms}; {run(1, 5)}", **floors) == astray(20, "went to floor 5", refuge)


def test_an_alarm_on_a_recall_floor_whose_name_needs_quotes():
    floors = {"building__floors": ["main hall", "A", "B", "C"], "elevators__start_floor": "C"}
    story = f"command fire on 'main hall'; {FIRE}; {run(1, 1)}"
    assert broken(story, **floors) == astray(20, "went to floor main hall", "A")


@pytest.mark.parametrize(
    ("car_2", "how"),
    [
        (closes(2, 4), "stayed shut at floor 4"),
        (f"{closes(2, 4)}; {run(0, 3)}; {opens(2, 3)}", "stayed at floor 3"),
        (f"{closes(2, 4)}; {run(0, 5)}; {opens(2, 5)}", "stayed at floor 5"),
    ],
)
def test_every_car_stands_open_at_the_refuge_within_the_bound(car_2, how):
    story, late = f"{ALL_OPEN}; {car_2}; @30; {FIRE}", 30.5 + BOUND
    for end in (ALL_CLEAR, "run_ended quit"):
        assert broken(f"{story}; @{30 + BOUND}; {end}", **HERE) == []
        assert broken(f"{story}; @{late}; {end}", **HERE) == astray(late, how, 4)
    for end in ("finished", "stalled"):
        assert broken(f"{story}; run_ended {end}", **HERE) == astray(30, how, 4)
        assert broken(f"{story}; run_ended {end}", drain=False, **HERE) == []


@pytest.mark.parametrize("fault", ["stop 3 -", "crash - -"])
def test_that_bound_counts_from_the_repair_of_any_other_fault(fault):
    story = f"{ALL_OPEN}; {closes(2, 4)}; {FIRE}; fault_started {fault}; @900"
    assert broken(f"{story}; {ALL_CLEAR}", **HERE) == []
    story, late = f"{story}; fault_ended {fault}", 901 + BOUND
    assert broken(f"{story}; @{900 + BOUND}; {ALL_CLEAR}", **HERE) == []
    assert broken(f"{story}; @{late}; {ALL_CLEAR}", **HERE) == astray(
        late, "stayed shut at floor 4", 4
    )


@pytest.mark.parametrize(
    "end", ["car_stopped 3 5", "car_halted 2 5", "fault_ended outage - -", "run_ended quit"]
)
def test_two_cars_that_move_without_the_mains_are_named(end):
    found = [("generator", 3, 2, None, "cars 3 and 2 both moved without the mains")]
    in_turn = "car_departed 3 4 up; @1; car_departed 2 4 up"
    assert broken(f"{OUTAGE}; {in_turn}; @3; {end}") == found
    assert broken(f"{in_turn}; @2; car_departed 1 4 up; {OUTAGE}; @3; {end}") == found
    assert broken(f"{OUTAGE}; @3; {BOTH_GO}; {end}") == []
    assert broken(f"{BOTH_GO}; @3; {OUTAGE}; {end}") == []


@pytest.mark.parametrize("fault", ["crash - -", "unplug 1 -"])
def test_no_other_fault_begins_or_ends_an_outage(fault):
    moving = f"{BOTH_GO}; @3; car_stopped 2 5"
    assert broken(f"fault_started {fault}; {moving}") == []
    [(rule, *_)] = broken(f"{OUTAGE}; fault_started {fault}; fault_ended {fault}; {moving}")
    assert rule == "generator"


def test_a_halted_car_is_not_moving():
    story = f"{BOTH_GO}; @1; {OUTAGE}; car_halted 2 4; car_halted 3 4; @11; car_departed 2 4 up"
    assert broken(f"{story}; @12; car_stopped 2 5") == []
