"""One car of the lab, with its own panel. Nothing is interlocked: the motor obeys come what may."""

from dataclasses import dataclass, field
from typing import Any

from controller.model.lab import Key, keys_of
from controller.plant.hoist import Hoist
from controller.plant.lab.buttons import Buttons
from controller.plant.motor import Motor
from controller.plant.part import Part
from controller.trace.events import CarHalted
from devices.drive import Drive
from devices.lamp import Lamp
from devices.shaft import Direction


@dataclass
class LabCar(Part):
    is_judged: bool
    connected: bool = False
    command: Direction | None = None  # the motor's; a dead one takes it up again when it is back
    floor: int | None = None  # what the floor sensor reads
    open_at: int | None = None  # where people can pass: it is at rest there with its door lamp lit
    indicator: int | None = None
    out_of_shaft: bool = False
    lamps: dict[Key | str, Lamp] = field(init=False)  # the buttons', "door" and "stop"
    buttons: Buttons = field(init=False)
    _motor: Motor = field(init=False)

    def start(self, between: bool) -> None:
        floors, start = len(self.spec.serves), self.spec.start_floor
        self.lamps = {"door": Lamp(), "stop": Lamp()}
        self.lamps.update((key, Lamp()) for key in keys_of(floors))
        self.buttons = Buttons(self.actor, self.spec.number)
        drive = Drive(floors, start)
        parts = self.actor, self.spec, self.sensors, drive
        self._motor = Motor(*parts, Hoist(*parts))
        if between:
            drive.state, drive.position = "halted", start + (0.5 if start < floors else -0.5)
            self.actor.emit(CarHalted(0.0, "car_halted", self.spec.number, drive.position))
        self._sense()

    def position_at(self, now_us: int) -> float:
        """For a live picture, as events tell of a run only when it has ended."""
        return self._motor.position_at(now_us)

    def is_lit(self, lamp: Key | str) -> bool:
        return lamp in self.lamps and self.lamps[lamp].on

    def press(self, key: Key) -> None:
        self.buttons.press(key, patiently=self.is_judged and self.connected)

    def is_news(self, signal: Any) -> bool:
        """A trace that has been edited may hold a signal that changes nothing."""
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
        self.actor.emit(signal._replace(t=self.actor.t))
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
        self._obey()

    def throw(self, kind: str, on: bool) -> None:
        (self.sensors.switches.add if on else self.sensors.switches.discard)(kind)
        self._obey()

    def move_on(self) -> None:
        """When a motor's timer comes."""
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
        can_move = not (self.out_of_shaft or "breakdown" in self.sensors.switches)
        direction = self.command if can_move else None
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
            self.announce("floor_sensed", self.floor)


def _lamp_of(signal: Any) -> Key | str:
    return str(signal.lamp) if signal.event == "lamp_set" else Key(signal.button, signal.floor)
