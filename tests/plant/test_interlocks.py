"""An unsafe command is refused, and the monitor hears of it. The built-in program gives none."""

import pytest

from tests.plant.bare import play_with, scripted

OPEN, CLOSE = (lambda io: io.door.open()), (lambda io: io.door.close())
UP = lambda io: io.motor.turn("up")  # noqa: E731


def go_to(floor):
    return lambda io: io.hoist.go_to(floor)


def retarget(floor):
    return lambda io: io.hoist.retarget(floor)


NOT_CLOSED = "start, but a door is not closed"
NO_BRAKING = "change its stop, but it cannot brake for that floor"


@pytest.mark.parametrize(
    ("commands", "message", "stops"),
    [
        ([(1, OPEN), (3, go_to(3))], NOT_CLOSED, []),
        ([(1, OPEN), (3, UP)], NOT_CLOSED, []),
        ([(0, OPEN), (1.5, CLOSE), (2, go_to(3))], NOT_CLOSED, []),
        ([(1, go_to(3)), (3, OPEN)], "open its door, but the drive is running", [(5, 3)]),
        ([(1, go_to(3)), (3, go_to(4))], "start, but the drive is running", [(5, 3)]),
        ([(1, go_to(3)), (3, UP)], "start, but the drive is running", [(5, 3)]),
        ([(3, go_to(9))], "start, but there is no flight to that floor", []),
        ([(3, go_to(1))], "start, but there is no flight to that floor", []),
        ([(0, go_to(4)), (3, retarget(2))], NO_BRAKING, [(6, 4)]),  # it passed 2 at 2 s
        ([(0, go_to(4)), (3, retarget(9))], NO_BRAKING, [(6, 4)]),
        ([(3, go_to(0))], "start, but there is no flight to that floor", []),
        ([(3, lambda io: io.motor.turn("UP"))], "turn its motor, but that is no direction", []),
        ([(2.5, OPEN), (3, CLOSE)], "close its door, but it is still opening", []),
    ],
)
def test_an_unsafe_command_is_refused_and_reported(commands, message, stops):
    trace = play_with(scripted(*commands), "")
    [violation] = trace.summary.violations
    assert (violation.rule, violation.t) == ("unsafe_command", commands[-1][0])
    assert violation.message == f"car 1 was told to {message}"
    assert trace.stops == stops


def test_the_drive_waits_for_the_landing_door_s_lock():
    class Hasty(scripted((0, OPEN), (2, CLOSE))):
        def notice_door(self):
            if self.io.sensors.door == "closed":
                self.io.hoist.go_to(2)

    trace = play_with(Hasty, "")
    assert trace.of("unsafe_command", "reason") == [(3, "a door is not closed")]


def test_a_door_does_not_close_on_somebody():
    def welcome(io):
        io.signs.direction, io.signs.admits = "up", True
        io.door.open()

    # The door is open at 1 s, and they take 1 s to step in.
    program = scripted((0, welcome), (1.5, CLOSE), (2, CLOSE))
    trace = play_with(program, "person 1 2")
    assert trace.of("unsafe_command", "reason") == [(1.5, "somebody is in the doorway")]
    assert trace.of("door_closing") == [2]


@pytest.mark.parametrize("start", [go_to(5), UP])
def test_a_dead_drive_stops_and_stays_whatever_the_program_wants(start):
    trace = play_with(scripted((0, start), (4, UP)), "at 3 breakdown 1 on")
    assert trace.of("car_halted", "position") == [(3, 2.5)]
    assert trace.of("unsafe_command", "reason") == [(4, "the drive is dead")]


@pytest.mark.parametrize("start", [go_to(5), UP])
def test_a_drive_with_no_power_stops_and_stays(start):
    trace = play_with(scripted((0, start), (20, UP)), "at 3 outage on")
    assert trace.of("car_halted", "position") == [(3, 2.5)]
    assert trace.of("unsafe_command", "reason") == [(20, "the drive has no power")]


@pytest.mark.parametrize(("then", "noticed"), [("", 8), ("at 3 quit", 3)])
def test_a_program_that_ignores_the_stop_switch_breaks_a_rule(then, noticed):
    trace = play_with(scripted((0, go_to(5))), f"at 1 stop 1 on; {then}")
    [violation] = trace.summary.violations
    assert (violation.rule, violation.t) == ("motion_with_fault", noticed)


def test_a_halt_of_the_program_s_own_is_no_excuse_for_passing_a_rider_s_floor():
    def welcome(io):
        io.signs.direction, io.signs.admits = "up", True
        io.door.open()

    stop = lambda io: io.motor.turn(None)  # noqa: E731
    program = scripted((0, welcome), (3, CLOSE), (5, UP), (5.5, stop), (5.5, UP), (9, stop))
    trace = play_with(program, "person 1 2")
    assert trace.summary.violations[0].rule == "past_floor"


def test_a_door_that_is_closed_and_opened_in_one_scan_stays_open():
    trace = play_with(scripted((0, OPEN), (2, CLOSE), (2, OPEN)), "")
    assert trace.of("landing_door_opened") == trace.of("door_opened") == [1, 2]


def test_nobody_boards_a_car_that_asks_its_riders_to_leave():
    def contradict(io):
        io.signs.direction, io.signs.admits, io.signs.asks_out = "up", True, True
        io.door.open()

    assert play_with(scripted((0, contradict)), "person 1 2").of("person_boarded") == []


def test_a_lamp_that_is_not_there_cannot_be_lit():
    trace = play_with(scripted((0, lambda io: io.panel.light(9, True))), "")
    assert trace.of("unsafe_command", "reason") == [(0, "it has none for that floor")]


def test_the_hoist_cannot_halt_what_the_motor_runs():
    trace = play_with(scripted((0, UP), (1, lambda io: io.hoist.halt())), "")
    assert trace.of("unsafe_command", "reason")[0] == (1, "the bare motor runs the drive")
