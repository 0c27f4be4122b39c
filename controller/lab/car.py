"""One car of the lab, with its own panel. Nothing is interlocked: the motor obeys come what may."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from controller.config.schema import RuleSet
from controller.events.types import (
    ButtonLampSet,
    CarAtFloor,
    CarHalted,
    LabButton,
    LampSet,
    MotorSet,
    PanelButton,
)
from controller.kernel.actor import Actor
from controller.kernel.time import SECOND
from controller.lab.driver import BUTTONS, Hardware
from controller.plant.drive import Motor
from controller.plant.parts import CarPart
from devices.button import PRESS_US
from devices.drive import Drive
from devices.lamp import Lamp
from devices.shaft import Direction

TRIES = 3
AGAIN_AFTER_US = SECOND
UNREAD_US = 20 * SECOND  # controllers have been seen to read nothing for 17 s
_DIRECTIONS: dict[int, Direction | None] = {1: "up", -1: "down", 0: None}


class Key(NamedTuple):
    """One button of a panel."""

    button: LabButton
    floor: int


def keys_of(floors: int) -> list[Key]:
    """Returns the buttons of a panel for so many floors."""
    missing = (Key("up", floors), Key("down", 1))
    keys = (Key(button, floor) for floor in range(1, floors + 1) for button in BUTTONS)
    return [key for key in keys if key not in missing]


class FingerTimer(NamedTuple):
    """Some finger may be due to move."""


@dataclass(eq=False)
class _Finger:
    since_us: int
    tries_left: int
    unread: bool
    holds: bool = False


@dataclass(eq=False)
class Buttons:
    """The buttons of one panel, and the fingers on them.

    A press lasts 200 ms. Where a controller is judged, one missed press is to be no failure. So
    fingers stay until the button has been read, and try again if nothing comes of it.
    """

    actor: Actor
    car: int
    down: dict[Key, _Finger] = field(default_factory=dict)
    _again: dict[Key, tuple[int, int]] = field(default_factory=dict)  # when, and the tries left

    def is_busy(self, key: Key) -> bool:
        return key in self.down or key in self._again

    @property
    def any_busy(self) -> bool:
        return bool(self._again) or not all(finger.holds for finger in self.down.values())

    def press(self, key: Key, insist: bool, tries: int = TRIES) -> None:
        self._again.pop(key, None)
        if key in self.down:
            self.down[key].since_us = self.actor.now
        else:
            self.down[key] = _Finger(self.actor.now, tries - 1 if insist else 0, unread=insist)
            self._announce("button_pressed", key)
        self.actor.after(PRESS_US, FingerTimer())
        if insist:
            self.actor.after(UNREAD_US, FingerTimer())

    def hold(self, key: Key) -> None:
        self.press(key, insist=False)
        self.down[key].holds = True

    def release(self, key: Key) -> None:
        if finger := self.down.pop(key, None):
            self._announce("button_released", key)
            if finger.tries_left:
                self._again[key] = (self.actor.now + AGAIN_AFTER_US, finger.tries_left)
                self.actor.after(AGAIN_AFTER_US, FingerTimer())

    def note_read(self, key: Key) -> None:
        self.down[key].unread = False
        self._announce("button_read", key)
        self.move_fingers()

    def move_fingers(self) -> None:
        now = self.actor.now
        for key, finger in list(self.down.items()):
            length_us = UNREAD_US if finger.unread else PRESS_US
            if not finger.holds and now >= finger.since_us + length_us:
                self.release(key)
        for key, (due_us, tries) in list(self._again.items()):
            if now >= due_us:
                self.press(key, insist=True, tries=tries)

    def stop_insisting(self) -> None:
        self._again.clear()
        for finger in self.down.values():
            finger.unread, finger.tries_left = False, 0
        self.move_fingers()

    def cancel_retries(self, is_answered: Callable[[int, Key], bool]) -> None:
        for key, finger in self.down.items():
            if finger.tries_left and is_answered(self.car, key):
                finger.tries_left = 0
        for key in [key for key in self._again if is_answered(self.car, key)]:
            del self._again[key]

    def _announce(self, name: str, key: Key) -> None:
        self.actor.emit(PanelButton(self.actor.t, name, self.car, *key))


@dataclass(eq=False)
class LabCar(CarPart):
    rules: RuleSet | None
    connected: bool = False
    command: Direction | None = None  # the motor's; a dead one takes it up again when it is back
    floor: int | None = None  # what the floor sensor reads
    open_at: int | None = None  # where people can pass: it is at rest there with its door lamp lit
    indicator: int | None = None
    out_of_shaft: bool = False
    _has_sensed: bool = False  # a floor, since its controller connected
    lamps: dict[Key | str, Lamp] = field(init=False)  # the buttons', "door" and "stop"
    buttons: Buttons = field(init=False)
    _motor: Motor = field(init=False)

    def start(self, between: bool) -> None:
        floors, start = len(self.spec.local_floors), self.spec.local_start
        self.lamps = {"door": Lamp(), "stop": Lamp()}
        self.lamps.update((key, Lamp()) for key in keys_of(floors))
        self.buttons = Buttons(self.actor, self.spec.local_number)
        drive = Drive(floors, start)
        self._motor = Motor(self.actor, self.spec, self.sensors, drive)
        if between:
            drive.state, drive.position = "halted", start + (0.5 if start < floors else -0.5)
            self.actor.emit(CarHalted(0.0, "car_halted", self.spec.local_number, drive.position))
        self._sense()

    def position_at(self, now_us: int) -> float:
        """Returns where it is, for a live picture: events tell of a run only when it has ended.

        At rest anywhere on a floor's sensor, it is at that floor.
        """
        if self.floor and not self._direction:
            return self.floor
        return self._motor.position_at(now_us)

    @property
    def _direction(self) -> Direction | None:
        can_move = not (self.out_of_shaft or "breakdown" in self.sensors.switches)
        return self.command if can_move else None

    def is_lit(self, lamp: Key | str) -> bool:
        return lamp in self.lamps and self.lamps[lamp].on

    def press(self, key: Key) -> None:
        insist = bool(self.rules) and self.connected and not self._must_ignore_presses
        self.buttons.press(key, insist)

    @property
    def _must_ignore_presses(self) -> bool:
        return self.rules == "ttk4235" and ("stop" in self.sensors.switches or not self._has_sensed)

    def is_news(self, signal: Any) -> bool:
        """Whether a signal changes anything. One from an edited trace may not."""
        match signal.event:
            case "motor_set":
                return bool(signal.direction != self.command)
            case "indicator_set":
                return bool(signal.floor != self.indicator)
            case "button_read":
                finger = self.buttons.down.get(Key(signal.button, signal.floor))
                return finger is not None and finger.unread
            case "lamp_set" | "button_lamp_set":
                lamp = self.lamps.get(_lamp_of(signal))
                return lamp is not None and lamp.on != signal.on
        return bool(self.connected != (signal.event == "controller_connected"))

    def take(self, signal: Any) -> None:
        if signal.event == "button_read":
            self.buttons.note_read(Key(signal.button, signal.floor))
            return
        self.actor.emit(replace(signal, t=self.actor.t))
        match signal.event:
            case "motor_set":
                self.command = signal.direction
            case "indicator_set":
                self.indicator = signal.floor
            case "lamp_set" | "button_lamp_set":
                self.lamps[_lamp_of(signal)].switch(signal.on)
                if getattr(signal, "button", None) == "cab":
                    name = "car_button_lit" if signal.on else "car_button_cleared"
                    self.announce(name, signal.floor)
            case _:
                self.connected, self.command = signal.event == "controller_connected", None
                self._has_sensed = self.floor is not None
        self._obey()

    def throw(self, kind: str, on: bool) -> None:
        (self.sensors.switches.add if on else self.sensors.switches.discard)(kind)
        if self._must_ignore_presses:
            self.buttons.stop_insisting()
        self._obey()

    def move_on(self) -> None:
        """Move to where the floor sensor changes, if that is due."""
        was_running = self._is_running
        self._motor.finish_stretch()
        self.out_of_shaft |= was_running and not self._is_running  # the limit switch has tripped
        self._sense()

    def put_back(self) -> None:
        if self.out_of_shaft:
            self._motor.drive.position = self._motor.drive.floor
            self.out_of_shaft, self.command = False, None
            self._sense()
            self._obey()

    @property
    def _is_running(self) -> bool:
        return self._motor.drive.state == "running"

    def _obey(self) -> None:
        direction = self._direction
        if self.open_at and (direction or not self.is_lit("door")):
            self.announce("door_closing", self.open_at)
            self.announce("door_closed", self.open_at)
            self.open_at = None
        self._motor.turn(direction)
        if self.floor and self.is_lit("door") and not (direction or self.open_at):
            self.open_at = self.floor
            self.announce("door_opening", self.floor)
            self.announce("door_opened", self.floor)

    def _sense(self) -> None:
        before, self.floor = self.floor, None if self.out_of_shaft else self._motor.floor_sensor()
        if before and not self.floor:
            self.announce("floor_left", before)
        elif self.floor and not before:
            self._has_sensed = True
            self.announce("floor_sensed", self.floor)


def _lamp_of(signal: Any) -> Key | str:
    return str(signal.lamp) if signal.event == "lamp_set" else Key(signal.button, signal.floor)


class Terminals(Hardware):
    """A car as its controller meets it, whether in virtual time or over TCP.

    Controllers write the same outputs over and over, so only a change becomes a signal.
    """

    def __init__(self, car: LabCar, signal: Callable[[Any], None]) -> None:
        self.car, self.floors = car.spec.local_number, len(car.spec.local_floors)
        self._car, self._signal = car, signal
        self._keys = {
            (number, floor): Key(button, floor + 1)
            for number, button in enumerate(BUTTONS)
            for floor in range(self.floors)
        }

    def set_motor(self, direction: int) -> None:
        self._check_motor(direction)
        if _DIRECTIONS[direction] != self._car.command:
            self._signal(MotorSet(0, "motor_set", self.car, _DIRECTIONS[direction]))

    def set_button_lamp(self, button: int, floor: int, on: bool) -> None:
        key = self._key(button, floor)
        if (lamp := self._car.lamps.get(key)) and lamp.on != bool(on):
            self._signal(ButtonLampSet(0, "button_lamp_set", self.car, *key, bool(on)))

    def set_floor_indicator(self, floor: int) -> None:
        key = self._key(0, floor)
        if key.floor != self._car.indicator:
            self._signal(CarAtFloor(0, "indicator_set", self.car, key.floor))

    def set_door_lamp(self, on: bool) -> None:
        if self._car.lamps["door"].on != bool(on):
            self._signal(LampSet(0, "lamp_set", self.car, "door", bool(on)))

    def set_stop_lamp(self, on: bool) -> None:
        if self._car.lamps["stop"].on != bool(on):
            self._signal(LampSet(0, "lamp_set", self.car, "stop", bool(on)))

    def button(self, button: int, floor: int) -> bool:
        key = self._key(button, floor)
        if (finger := self._car.buttons.down.get(key)) and finger.unread:
            self._signal(PanelButton(0, "button_read", self.car, *key))
        return finger is not None

    def floor_sensor(self) -> int | None:
        return None if self._car.floor is None else self._car.floor - 1

    def stop_button(self) -> bool:
        return "stop" in self._car.sensors.switches

    def obstruction(self) -> bool:
        return "obstruct" in self._car.sensors.switches

    def _key(self, button: int, floor: int) -> Key:
        if (button, floor) not in self._keys:
            self._check(button, floor)
        return self._keys[button, floor]
