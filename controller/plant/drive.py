"""A car's drive, and the two ways of commanding it.

The built-in program uses the `Hoist`. The bare `Motor` is for one that finds the floors itself.
"""

from dataclasses import dataclass
from math import ceil, floor
from typing import Final, NamedTuple

from controller.events.types import CarDeparted, CarHalted
from controller.kernel.time import SECOND, microseconds
from controller.plant.parts import CarPart
from controller.signals.reports import CarRun
from controller.signals.rules import OPPOSITE, toward
from devices.drive import Drive, DriveState
from devices.floor_sensor import floor_at, next_change
from devices.shaft import Direction

EXPRESS_FROM_M: Final = 11  # between two landings


class HoistTimer:
    """Stale unless it comes when the drive is due to start or stop."""


@dataclass(eq=False)
class DrivePart(CarPart):
    """What the two ways of commanding the drive share."""

    drive: Drive

    def _may_start(self, from_rest: bool = True) -> bool:
        """Returns whether the interlocks allow it. If not, it refuses the command."""
        sensors, state = self.sensors, self.drive.state
        if sensors.door != "closed" or not sensors.locked:
            self.refuse("start", "a door is not closed")
        elif sensors.dead:
            self.refuse("start", "the drive is dead")
        elif sensors.supply == "none":
            self.refuse("start", "the drive has no power")
        elif state != ("resting" if from_rest else "halted"):
            self.refuse("start", f"the drive is {state}")
        else:
            return True
        return False

    def _move(self, state: DriveState) -> None:
        self.drive.move(state)
        self.sensors.drive = state

    def _set_off(self, origin: int, direction: Direction) -> None:
        self._move("running")
        self.drive.direction = self.sensors.last_run = direction
        actor = self.actor
        actor.emit(CarDeparted(actor.t, "car_departed", self.spec.local_number, origin, direction))

    def _come_to_rest(self, landing: int) -> None:
        self.drive.reach(landing)
        self._move("resting")
        self.sensors.floor, self.sensors.off_landing = landing, False
        self.sensors.landed_us = self.actor.now
        self.announce("car_stopped", landing)

    def _halt_at(self, position: float) -> None:
        self._move("halted")
        self.drive.position, self.sensors.off_landing = position, True
        self.actor.emit(CarHalted(self.actor.t, "car_halted", self.spec.local_number, position))


@dataclass(eq=False)
class Hoist(DrivePart):
    """The drive, told which floor to go to. It plans the flight, and times it with one timer."""

    _target: int = 0
    _start_us: int = 0  # when motion starts, or started
    _due_us: int | None = None  # of the timer that counts; None unless a flight is on

    @property
    def position(self) -> float:
        return self.position_at(self.actor.now)

    def position_at(self, now_us: int) -> float:
        origin = self.drive.position
        if self._due_us is None or self.drive.state != "running":
            return origin
        elapsed = now_us - self._start_us
        return round(self.spec.timing.shaft.position(origin, self._target, elapsed), 3)

    def go_to(self, floor: int) -> None:
        drive, timing = self.drive, self.spec.timing
        if floor == drive.floor or floor not in self.spec.local_floors:
            self.refuse("start", "there is no flight to that floor")
        elif self._may_start():
            self._move("starting")
            turns = drive.direction == toward(floor, drive.floor)
            delay = microseconds(timing.start_delay + (timing.turn_time if turns else 0))
            self._target, self._start_us = floor, self.actor.now + delay
            self.sensors.run = CarRun(drive.floor, floor, self._start_us / SECOND)
            if delay:
                self._time(self._start_us)
            else:
                self._depart()

    def first_stop(self) -> int | None:
        if (run := self.sensors.run) is None:
            return None
        elapsed = self.actor.now - self._start_us
        return self.spec.timing.shaft.first_stop(run.origin, self._target, elapsed)

    def retarget(self, floor: int) -> None:
        if (run := self.sensors.run) is None or floor == self._target:
            return
        first = self.first_stop()
        end = self.drive.floors if run.target > run.origin else 1
        reachable = first is not None and min(first, end) <= floor <= max(first, end)
        if not (reachable and floor in self.spec.local_floors):
            self.refuse("change its stop", "it cannot brake for that floor")
            return
        self._target, self.sensors.run = floor, CarRun(run.origin, floor, run.start)
        if self.drive.state == "running":
            self._time_arrival()

    def halt(self) -> None:
        if self._due_us is None:
            if self.drive.state == "running":
                self.refuse("halt its flight", "the bare motor runs the drive")
            return
        if self.drive.state == "starting":
            self._move("resting")
        else:
            self._halt_at(self.position)
        self.sensors.run = self._due_us = None

    def relevel(self, refuge: int | None = None) -> None:
        direction, position = self.drive.direction, self.drive.position
        if direction and self._may_start(from_rest=False):
            shaft = self.spec.timing.shaft
            ahead, behind = (
                shaft.landing_from(position, d) for d in (direction, OPPOSITE[direction])
            )
            express = abs(shaft.levels[ahead - 1] - shaft.levels[behind - 1]) > EXPRESS_FROM_M
            if express and refuge and toward(ahead, refuge) != direction and refuge != ahead:
                ahead, behind, direction = behind, ahead, OPPOSITE[direction]
            self._target, self._start_us = ahead, self.actor.now
            self._set_off(behind, direction)
            self._time(self._start_us + shaft.flight(position, ahead).duration_us)

    def finish_move(self) -> bool:
        """Handles a timer. Returns whether the car has now set off, or come to rest."""
        if self.actor.now != self._due_us:
            return False
        if self.drive.state == "starting":
            self._depart()
        else:
            self.drive.position = float(self._target)
            self.sensors.run = self._due_us = None
            self._come_to_rest(self._target)
        return True

    def _depart(self) -> None:
        self._set_off(self.drive.floor, toward(self.drive.floor, self._target))
        self._time_arrival()

    def _time_arrival(self) -> None:
        flight = self.spec.timing.shaft.flights_from(self.drive.floor)[self._target]
        self._time(self._start_us + flight.duration_us)

    def _time(self, due_us: int) -> None:
        self._due_us = due_us
        self.actor.after(due_us - self.actor.now, HoistTimer())


class MotorTimer:
    """Stale unless it comes when the floor sensor is due to change."""


class _Stretch(NamedTuple):
    """The way from the drive's position to where the floor sensor next changes."""

    start_us: int
    end_us: int
    end: float


@dataclass(eq=False)
class Motor(DrivePart):
    """The drive, told only up, down or stop. It runs at full speed, and has no inertia."""

    hoist: Hoist | None = None  # if that can run the drive too
    _stretch: _Stretch | None = None  # None unless this is what runs the drive

    def floor_sensor(self) -> int | None:
        return floor_at(self.hoist.position if self.hoist else self.drive.position)

    def position_at(self, now_us: int) -> float:
        if (stretch := self._stretch) is None:
            return self.hoist.position_at(now_us) if self.hoist else self.drive.position
        share = (now_us - stretch.start_us) / (stretch.end_us - stretch.start_us)
        return self.drive.position + share * (stretch.end - self.drive.position)

    def turn(self, direction: Direction | None) -> None:
        drive = self.drive
        if direction not in ("up", "down", None):
            self.refuse("turn its motor", "that is no direction")
            return
        if self._stretch:
            if direction == drive.direction:
                return
            self._stop(self._stretch)
        if direction is None:
            if self.hoist:
                self.hoist.halt()
        elif self._may_start(from_rest=drive.state != "halted"):
            behind = floor if direction == "up" else ceil
            if drive.state == "resting":
                self._move("starting")
            self._set_off(floor_at(drive.position) or behind(drive.position), direction)
            self._run_on(direction)

    def finish_stretch(self) -> None:
        drive, stretch = self.drive, self._stretch
        if stretch is None or drive.direction is None or self.actor.now != stretch.end_us:
            return
        if floor_at(stretch.end) is None and not 1 < stretch.end < drive.floors:
            self.refuse("go on", "the limit switch at the end of the shaft has tripped")
            self._stop(stretch)
            return
        drive.position = stretch.end
        if landing := floor_at(stretch.end):
            drive.reach(landing)
            self.sensors.floor = landing
        self._run_on(drive.direction)

    def _run_on(self, direction: Direction) -> None:
        position, now = self.drive.position, self.actor.now
        end = next_change(position, direction)
        delay = max(1, self.spec.timing.shaft.at_full_speed_us(position, end))
        self._stretch = _Stretch(now, now + delay, end)
        self.actor.after(delay, MotorTimer())

    def _stop(self, stretch: _Stretch) -> None:
        start, self._stretch = self.drive.position, None
        share = (self.actor.now - stretch.start_us) / (stretch.end_us - stretch.start_us)
        # Rounded toward the start, as the sensor has not changed until the stretch's timer comes.
        steps = round((stretch.end - start) * 1000)
        position = round(start + int(min(share, 0.9999) * steps) / 1000, 3)
        if landing := floor_at(position):
            self.drive.position = position
            self._come_to_rest(landing)
        else:
            self._halt_at(position)
