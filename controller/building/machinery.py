"""A car's hardware: sensors to read and commands to give. It takes no decisions."""

from collections import defaultdict
from math import ceil, floor
from typing import NamedTuple

from attrs import Factory, define, field

from controller.building.messages import Supply, Switch
from controller.dispatch.collective import toward
from controller.dispatch.picture import Run
from controller.dispatch.timing import Timing
from controller.kernel.actor import Actor, build
from controller.kernel.time import SECOND
from controller.trace.events import CarAtFloor, CarDeparted, CarHalted, Event
from devices.button import Button
from devices.door import Door
from devices.drive import Drive
from devices.errors import IllegalMoveError
from devices.load_sensor import LoadSensor
from devices.shaft import Direction

NUDGING_SLOWDOWN = 2


class DoorTimer(NamedTuple):
    """Stale unless it comes when the door is due to finish its move."""


class DriveTimer(NamedTuple):
    """Stale unless it comes when the drive is due to start or stop."""


_DOOR_TIMER, _DRIVE_TIMER = DoorTimer(), DriveTimer()


@define
class Machinery:
    actor: Actor  # for the time, timers and events
    number: int
    timing: Timing
    drive: Drive
    scale: LoadSensor
    door: Door = Factory(Door)
    switches: set[str] = field(factory=set)
    fire_recall: int | None = None
    supply: Supply = "mains"
    locked: bool = True  # the landing door's contact
    passing_until_us: int = 0  # someone is in the doorway until then
    nudging: bool = False
    lit: tuple[int, ...] = ()  # the lit buttons, oldest first
    stops: int = 0  # the same, as a set of bits
    door_done_us: int = 0  # when the door finishes the move that it is making
    run: Run | None = None
    start_us: int = 0
    last_run: Direction | None = None
    off_landing: bool = False  # from a halt until the next landing
    _position: float = 0  # where the current run began, or was halted
    _target: int = 0
    _buttons: dict[int, Button] = field(factory=lambda: defaultdict(Button))
    _door_move_us: int = 0
    _drive_due_us: int | None = None

    def emit(self, event: Event) -> None:
        self.actor.events.append(event)

    def _announce(self, event: str, at_floor: int) -> None:
        self.actor.events.append(build(CarAtFloor, (self.actor.t, event, self.number, at_floor)))

    def throw(self, switch: Switch) -> None:
        """A fault happens to a device; the control program has to read it from there."""
        match switch.kind:
            case "obstruct":
                self.door.blocked = switch.on
                if self.nudging and self.door.state == "closing":
                    self._time_door(self.timing.closing * NUDGING_SLOWDOWN)
                self.nudging = False
            case "overload":
                self.scale.overweight = switch.on
            case "breakdown":
                self.drive.dead = switch.on
            case "fire":
                self.fire_recall = switch.floor if switch.on else None
            case _:
                (self.switches.add if switch.on else self.switches.discard)(switch.kind)

    # Buttons.

    def press(self, button: int) -> None:
        if self._buttons[button].press():
            self.lit += (button,)
            self.stops |= 1 << button
            self._announce("car_button_lit", button)

    def clear(self, button: int) -> None:
        self._buttons[button].clear()
        index = self.lit.index(button)
        self.lit = self.lit[:index] + self.lit[index + 1 :]
        self.stops ^= 1 << button
        self._announce("car_button_cleared", button)

    # The door.

    def open_door(self) -> None:
        if self.drive.state != "resting":
            raise IllegalMoveError(f"the door cannot open while the drive is {self.drive.state}")
        seconds = self.timing.opening
        if self.door.state == "closing" and self._door_move_us:
            # It has only as far to go back as it had come.
            still_open = (self.door_done_us - self.actor.now) / self._door_move_us
            seconds *= 1 - min(max(still_open, 0), 1)
        self.door.move("opening")
        self.locked = False
        self._announce("door_opening", self.drive.floor)
        self._time_door(seconds)

    def close_door(self) -> None:
        """Against an obstruction it nudges: it presses on until the doorway is clear."""
        self.door.move("closing")
        self._announce("door_closing", self.drive.floor)
        if self.door.blocked:
            self.nudging = True
            self._announce("door_nudging", self.drive.floor)
        else:
            self._time_door(self.timing.closing)

    def _time_door(self, seconds: float) -> None:
        delay = self._door_move_us = round(seconds * SECOND)
        self.door_done_us = self.actor.now + delay
        self.actor.after(delay, _DOOR_TIMER)

    def finish_door_move(self) -> bool:
        opened = self.door.state == "opening"
        if self.actor.now != self.door_done_us:
            return False
        if not opened and (self.door.state != "closing" or self.door.blocked):
            return False
        self.door.move("open" if opened else "closed")
        self._announce("door_opened" if opened else "door_closed", self.drive.floor)
        return True

    # The drive.

    def start(self, target: int) -> None:
        if self.door.state != "closed" or not self.locked:
            raise IllegalMoveError("the drive cannot start until both doors are closed")
        self.drive.move("starting")
        self._position, self._target = self.drive.floor, target
        turns = self.last_run not in (None, toward(self.drive.floor, target))
        delay = round((self.timing.start_delay + turns * self.timing.turn_time) * SECOND)
        self.start_us = self.actor.now + delay
        self.run = Run(self.drive.floor, target, self.start_us / SECOND)
        if delay:
            self._time_drive(self.start_us)
        else:
            self._depart()

    def first_stop(self) -> int | None:
        """The nearest floor at which the car can still choose to stop, if it has a choice."""
        if self.run is None:
            return None
        elapsed = self.actor.now - self.start_us
        return self.timing.shaft.first_stop(self.run.origin, self._target, elapsed)

    def retarget(self, target: int) -> None:
        if self.run and target != self._target:
            self._target, self.run = target, self.run._replace(target=target)
            if self.drive.state == "running":
                self._time_arrival()

    def halt(self) -> None:
        self.run = self._drive_due_us = None
        if self.drive.state == "starting":
            self.drive.move("resting")
            return
        self.drive.move("halted")
        elapsed = self.actor.now - self.start_us
        self._position = round(self.timing.shaft.position(self._position, self._target, elapsed), 3)
        self.off_landing = True
        self.emit(CarHalted(self.actor.t, "car_halted", self.number, self._position))

    def relevel(self) -> None:
        """From a halt, go on to the next landing."""
        ahead, behind = (ceil, floor) if self.last_run == "up" else (floor, ceil)
        self._target, self.start_us = ahead(self._position), self.actor.now
        self._set_off(behind(self._position))
        flight = self.timing.shaft.flight(self._position, self._target)
        self._time_drive(self.start_us + flight.duration_us)

    def finish_drive_move(self) -> None:
        if self.actor.now != self._drive_due_us:
            return
        if self.drive.state == "starting":
            self._depart()
            return
        self.drive.reach(self._target)
        self.drive.move("resting")
        self.run, self._drive_due_us, self.off_landing = None, None, False
        self._announce("car_stopped", self._target)

    def _depart(self) -> None:
        self.last_run = toward(self.drive.floor, self._target)
        self._set_off(self.drive.floor)
        self._time_arrival()

    def _set_off(self, origin: int) -> None:
        assert self.last_run is not None
        self.drive.move("running")
        self.emit(CarDeparted(self.actor.t, "car_departed", self.number, origin, self.last_run))

    def _time_arrival(self) -> None:
        flight = self.timing.shaft.flights_from(self.drive.floor)[self._target]
        self._time_drive(self.start_us + flight.duration_us)

    def _time_drive(self, due: int) -> None:
        self._drive_due_us = due
        self.actor.after(due - self.actor.now, _DRIVE_TIMER)
