"""A car's drive, told which floor to go to. It plans the flight, and times it with one timer."""

from dataclasses import dataclass
from typing import NamedTuple

from controller.events.types import CarDeparted, CarHalted
from controller.kernel.time import SECOND, microseconds
from controller.plant.part import Part
from controller.signals.collective import OPPOSITE, toward
from controller.signals.picture import CarRun
from devices.drive import Drive, DriveState
from devices.shaft import Direction

EXPRESS_FROM_M = 11  # between two landings


class HoistTimer(NamedTuple):
    """Stale unless it comes when the drive is due to start or stop."""


@dataclass(eq=False)
class DrivePart(Part):
    """What the two ways of commanding the drive share. The other is `Motor`."""

    drive: Drive

    def _may_start(self, from_rest: bool = True) -> bool:
        """The interlocks."""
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
        actor.emit(CarDeparted(actor.t, "car_departed", self.spec.number, origin, direction))

    def _come_to_rest(self, landing: int) -> None:
        self.drive.reach(landing)
        self._move("resting")
        self.sensors.floor, self.sensors.off_landing = landing, False
        self.sensors.landed_us = self.actor.now
        self.announce("car_stopped", landing)

    def _halt_at(self, position: float) -> None:
        self._move("halted")
        self.drive.position, self.sensors.off_landing = position, True
        self.actor.emit(CarHalted(self.actor.t, "car_halted", self.spec.number, position))


@dataclass(eq=False)
class Hoist(DrivePart):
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
        if floor == drive.floor or floor not in self.spec.serves:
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
        if not (reachable and floor in self.spec.serves):
            self.refuse("change its stop", "it cannot brake for that floor")
            return
        self._target, self.sensors.run = floor, run._replace(target=floor)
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
        """When a timer comes: whether the car has now set off, or come to rest at a landing."""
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
