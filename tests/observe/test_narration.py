"""The brief narration. In `three_floor` a car takes 5 s a floor, stays 8 s, and holds two."""

import pickle

import pytest

from controller import Run, load_config
from controller.config.files import shipped_examples
from controller.run.model import model_of
from tests.buildings import DOUBLE_DECK, TWO_BANKS

ROOMY = {"traffic.kind": "none", "building.floor_capacity": 9}
LAB = {"lab.program": f"{shipped_examples()['ttk4235.py']}:Elevator"}


def told(script, settings=ROOMY, name="three_floor"):
    config = load_config(name, settings)
    run = Run(config)
    run.send(script.replace(";", "\n"))
    run.finish()
    lines = model_of(config).narrator().tell(run.events)
    return [(t, text) for t, text, event in lines if event.event not in ("command", "run_ended")]


def having(words, lines):
    return [(t, text) for t, text in lines if words in text]


def test_a_stop_takes_four_lines():
    assert told("person 1 2; person 2 3")[6:10] == [
        (8, "Car 1 closes its door. It leaves floor 1, going up."),
        (13, "Car 1 stops at floor 2. Its door opens. It will go up."),
        (13, "Person 1 leaves car 1 on floor 2."),
        (13, "Person 2 boards car 1 on floor 2. They press 3."),
    ]


def test_a_press_is_told_with_what_comes_of_it():
    assert told("up 2; at 6 up 2; car 1 2; car 1 3; quit") == [
        (0, "The up button on floor 2 lights up. Car 1 is given the call."),
        (0, "Car 1 leaves floor 1, going up."),
        (5, "Car 1 stops at floor 2. Its door opens. It will go up."),
        (6, "The up button on floor 2 lights up. A car is here already."),
        (6, "Button 2 in car 1 lights up. The car is there already."),
        (6, "Button 3 in car 1 lights up."),
    ]


def test_each_put_off_person_is_told_once_and_without_a_time():
    # The second gets onto the floor at 13, when the first has gone; then the third is put off.
    lines = told("person 2 1; person 2 1; person 2 1", {"traffic.kind": "none"})
    text = "Floor 2 is occupied: its next person is put off until there is room."
    assert having("put off", lines) == [(0, text), (13, text)]


KEYPADS = ROOMY | {"dispatch.algorithm": "destination", "elevators.count": 2}
UNLIKE = ROOMY | {"elevators.count": 2, "elevators.serves": [["1..2"], ["1..3"]]}
SLOW_DOOR = ROOMY | {"doors.closing": 2, "doors.reopen": False}


@pytest.mark.parametrize(
    ("script", "settings", "t", "who", "why"),
    [
        ("up 2; at 6 person 2 1", ROOMY, 6, 1, "it is going up, not down"),
        ("person 1 2; person 1 2; person 1 2", ROOMY, 0, 3, "it is full"),
        ("open 1; stop 1 on; person 1 2; quit", ROOMY, 0, 1, "it is in emergency stop mode"),
        ("car 2 3; open 1; at 1 person 1 3", UNLIKE, 1, 1, "it does not serve floor 3"),
        ("person 1 2; at 9 person 1 2", SLOW_DOOR, 10, 2, "its door was already closing"),
        (
            "car 2 3; at 20 unplug 1 on; at 40 open 1; person 1 2",
            KEYPADS | {"elevators.floor_time": 9, "doors.dwell": 1},
            41,
            1,
            "their call is for another car",
        ),
        ("person 2 12;" * 3, DOUBLE_DECK | ROOMY, 0, 3, "their deck is full"),
    ],
)
def test_it_says_once_why_somebody_does_not_board(script, settings, t, who, why):
    expected = (t, f"Person {who} does not board car 1: {why}.")
    assert having("not board", told(script, settings)) == [expected]


def test_a_crowd_shares_a_line_and_is_told_again_at_the_next_stop():
    lines = told("person 2 3;" * 8)
    assert [text for _, text in having("not board", lines)] == [
        "Persons 3, 4, 5 and 3 more do not board car 1: it is full.",
        "Persons 5, 6, 7 and 8 do not board car 1: it is full.",
        "Persons 7 and 8 do not board car 1: it is full.",
    ]


def test_another_bank_s_car_is_nothing_to_them():
    assert having("not board", told("open 1; person 1 5", TWO_BANKS)) == []


def test_two_decks_have_one_door_line():
    lines = told("person 1 11; person 2 12", DOUBLE_DECK)
    assert [t for t, _ in having("door", lines)] == [0, 8, 58, 66]  # ten floors take 50 s


def test_a_blocked_door_is_explained_once_and_only_when_it_is_open():
    lines = told("obstruct 1 on; at 3 open 1; at 4 car 1 2; obstruct 1 off; at 6 overload 1 on")
    assert having("cannot close", lines) == [
        (3, "The door of car 1 cannot close: something blocks the doorway."),
        (6, "The door of car 1 cannot close: the car is overloaded."),
    ]


@pytest.mark.parametrize(
    ("model", "script", "settings", "why"),
    [
        ("state_machine", "person 1 3; at 3 person 1 2", {}, "they came too late for its loading"),
        ("request_queue", "person 1 3; person 2 3", {}, "it is serving another request"),
        ("operator", "person 1 3; person 2 3", {}, "it stops only at its goal"),
        ("rounds", "person 1 3; person 1 3", {"elevators.capacity": 1}, "it is full"),
    ],
)
def test_each_tick_model_has_its_own_reason(model, script, settings, why):
    settings = settings | {"traffic.kind": "none", "elevators.count": 1, "duration": 6}
    [(_, text)] = having("not board", told(script, settings, model))
    assert text == f"Person 2 does not board car 1: {why}."


def test_the_lab_tells_of_the_motor_only_when_the_car_does_not_obey():
    lines = told("at 5 person 1 2; at 20 breakdown 1 on; car 1 4; at 22 quit", LAB, "lab")
    assert [text for _, text in having("motor", lines)] == ["Controller 1 sets the motor to up."]
    assert having("boards", lines)[0][1] == "Person 1 boards car 1 on floor 1. They press 2."
    assert having("Its door", lines) == []


def test_batches_and_copies_do_not_change_the_lines():
    config = load_config("three_floor")
    run, narrator = Run(config), model_of(config).narrator()
    lines, seen = [], 0
    for t in range(0, 130, 7):
        run.advance(t)
        narrator = pickle.loads(pickle.dumps(narrator))
        lines, seen = lines + narrator.tell(run.events[seen:]), len(run.events)
    assert lines == model_of(config).narrator().tell(run.events)


def test_no_narration_tells_the_events_that_are_only_for_the_record(in_process, tmp_path):
    script, keypads = "person 2 1; person 2 3", {"dispatch.algorithm": "destination"}
    (tmp_path / "script.txt").write_text(script.replace(";", "\n"))
    settings = {"traffic.kind": "none", "duration": 2} | keypads
    options = [f"--set={key}={value}" for key, value in settings.items()]
    in_full = in_process("three_floor", "--script", "script.txt", *options).out
    for text in (in_full, str(told(script, settings))):
        assert "Floor 1 is keyed in" in text
        for words in ("for a ride", "key in their", "is cleared", "person is turned away"):
            assert words not in text
