"""Each device's first state, and every move that it makes or refuses."""

from itertools import product

import pytest

from devices.button import Button
from devices.door import Door
from devices.drive import Drive
from devices.errors import IllegalMoveError
from devices.floor_sensor import floor_at, next_change
from devices.lamp import Lamp
from devices.lantern import Lantern
from devices.load_sensor import LoadSensor

DOOR = ("closed", "opening", "open", "closing")
DRIVE = ("resting", "starting", "running", "halted")


def allowed(move, *arguments):
    try:
        move(*arguments)
    except IllegalMoveError:
        return False
    return True


def moves(make, states):
    return [f"{a} {b}" for a, b in product(states, states) if allowed(make(a).move, b)]


def test_a_door_goes_round_and_turns_back_only_while_closing():
    blocked = ["closed opening", "opening open", "open closing", "closing opening"]
    assert moves(lambda state: Door(state, blocked=True), DOOR) == blocked
    assert set(moves(Door, DOOR)) == {*blocked, "closing closed"}


def test_a_dead_drive_makes_only_the_moves_that_stop_it():
    stopping = ["starting resting", "running resting", "running halted"]
    going = ["resting starting", "starting running", "halted running"]
    assert moves(lambda state: Drive(3, 1, state, dead=True), DRIVE) == stopping
    assert set(moves(lambda state: Drive(3, 1, state), DRIVE)) == {*stopping, *going}


def test_only_a_running_drive_reaches_a_floor_and_only_one_of_the_shaft():
    assert [state for state in DRIVE if allowed(Drive(3, 1, state).reach, 2)] == ["running"]
    assert [n for n in range(-1, 6) if allowed(Drive(3, 1, "running").reach, n)] == [1, 2, 3]


def test_a_button_is_down_for_a_fifth_of_a_second():
    button = Button()
    assert not button.is_down(0)
    button.press(1_000_000)
    assert [button.is_down(us) for us in (1_000_000, 1_199_999, 1_200_000)] == [True, True, False]


def test_the_floor_sensor_reaches_a_tenth_of_a_floor_either_way():
    assert [floor_at(at) for at in (1.899, 1.9, 2, 2.1, 2.101)] == [None, 2, 2, 2, None]
    assert [next_change(at, "up") for at in (1.5, 1.9, 2.1, 2.101)] == [1.9, 2.101, 2.101, 2.9]
    assert [next_change(at, "down") for at in (2.5, 2.1, 1.899)] == [2.1, 1.899, 1.1]


@pytest.mark.parametrize(("on", "word"), [(True, "on"), (False, "off")])
def test_a_lamp_is_not_switched_to_what_it_is(on, word):
    light = Lamp(not on)
    light.switch(on)
    with pytest.raises(IllegalMoveError, match=f"already {word}$"):
        light.switch(on)


def test_a_lantern_sounds_once_for_up_and_twice_for_down():
    lantern = Lantern()
    assert [lantern.show("up"), lantern.show("down"), lantern.show("up")] == [1, 2, 1]
    lantern.darken()
    assert lantern.show("up") == 1


def test_a_load_sensor_counts_those_aboard_and_all_who_have_entered():
    scale = LoadSensor(300)
    assert sum(allowed(scale.step_in) for _ in range(302)) == 300
    scale.step_out()
    assert (scale.load, scale.entered, scale.overweight) == (299, 300, False)
