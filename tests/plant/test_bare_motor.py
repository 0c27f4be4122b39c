"""The plant under a program that has only a motor, a floor sensor, buttons and lamps."""

import pytest

from controller.kernel.actor import Wake
from controller.kernel.time import SECOND
from controller.signals.addresses import CAR
from tests.plant.bare import Idle, IdleFloor, play_with, scripted

FLOORS = range(1, 9)
UP, DOWN, STOP = (lambda io, way=way: io.motor.turn(way) for way in ("up", "down", None))


class Polling(Idle):
    """Takes its calls one at a time. Its only mail is a floor's number, from `Forwarding`."""

    def start(self, io):
        self.io, self.calls, self.close_at = io, [], 0

    def read(self, message):
        if isinstance(message, int):
            self.calls.append(message)

    def scan(self):
        io, sensors = self.io, self.io.sensors
        for floor in FLOORS:
            if io.panel.is_down(floor) and floor not in self.calls:
                io.panel.light(floor, True)
                self.calls.append(floor)
        if sensors.door == "open" and io.actor.now >= self.close_at:
            io.door.close()
        elif sensors.locked and self.calls and io.motor.floor_sensor() == self.calls[0]:
            io.motor.turn(None)
            io.panel.light(self.calls.pop(0), False)
            io.signs.direction, io.signs.admits = "down", True
            io.door.open()
            self.close_at = io.actor.now + 4 * SECOND
            io.actor.after(4 * SECOND, Wake())
        elif sensors.locked and self.calls:
            io.motor.turn("up" if self.calls[0] > sensors.floor else "down")


class Forwarding(IdleFloor):
    def __init__(self, floor, deck, bank, keypads):
        self.floor = floor

    def scan(self):
        if self.io.panel.is_down("down"):
            self.io.panel.light("down", True)
            self.io.actor.send(CAR[1], self.floor)
        if self.io.doorways:
            self.io.panel.light("down", False)


def test_such_a_program_carries_a_person():
    trace = play_with(Polling, "person 4 2", Forwarding)
    # At 2 s a floor, it meets floor 4's vane at 3.9. It leaves 5 s later, and meets 2's at 2.1.
    assert trace.stops == [(5.8, 4), (14.4, 2)]
    assert trace.of("person_boarded") == [6.8]
    assert trace.of("person_left", "reason") == [(15.4, "delivered")]
    assert trace.of("hall_button_cleared") == [5.8]
    assert trace.summary.violations == []


def test_the_program_is_scanned_at_every_edge_of_a_vane():
    readings = []

    class Reading(scripted((0, UP), (4, STOP))):
        def scan(self):
            readings.append((self.io.actor.t, self.io.motor.floor_sensor()))

    trace = play_with(Reading, "")
    edges = [(0, 1), (0.202, None), (1.8, 2), (2.202, None), (3.8, 3), (4, 3)]
    assert readings[:6] == edges
    assert trace.stops == [(4, 3)]


def test_it_stops_between_floors_and_turns_round():
    trace = play_with(scripted((0, UP), (3, DOWN), (4, STOP)), "")
    assert trace.of("car_halted", "position") == [(3, 2.5)]
    assert trace.of("car_departed", "floor", "direction") == [(0, 1, "up"), (3, 3, "down")]
    assert (trace.stops, trace.summary.violations) == ([(4, 2)], [])


@pytest.mark.parametrize(("turn", "t", "end"), [(UP, 14.202, 8), (DOWN, 0.202, 1)])
def test_a_limit_switch_keeps_it_in_the_shaft(turn, t, end):
    trace = play_with(scripted((0, turn)), "")
    assert trace.stops == [(t, end)]
    assert [(each.rule, each.t) for each in trace.summary.violations] == [("unsafe_command", t)]


def test_a_jerk_limited_shaft_is_run_at_its_rated_speed():
    class ToThree(scripted((0, UP))):
        def scan(self):
            if self.io.motor.floor_sensor() == 3:
                self.io.motor.turn(None)

    keys = {"elevators": {"speed": 2}, "building__floor_height": [6, 4, 4, 4, 4, 4, 4]}
    assert play_with(ToThree, "", **keys).stops == [(4.8, 3)]  # 6 + 3.6 m


def test_the_floor_sensor_also_works_on_a_planned_flight():
    seen = []
    look = lambda io: seen.append(io.motor.floor_sensor())  # noqa: E731
    play_with(scripted((0, lambda io: io.hoist.go_to(4)), (2, look), (3, look)), "")
    assert seen == [2, None]


def test_a_picture_can_see_the_car_between_two_edges_of_the_vanes():
    seen = []
    look = lambda io: seen.append(io.motor.position_at(io.actor.now))  # noqa: E731
    play_with(scripted((0, UP), (1, look), (3.5, look), (4, STOP), (5, look)), "")
    assert seen == pytest.approx([1.5, 2.75, 3], abs=0.002)  # at 2 s a floor


def test_such_a_program_sees_a_press_from_the_console():
    assert play_with(Polling, "car 1 2").stops == [(1.8, 2)]
