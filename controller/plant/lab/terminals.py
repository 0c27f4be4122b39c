"""A lab car as its controller meets it, whether in virtual time or over TCP."""

from collections.abc import Callable
from typing import Any

from controller.model.lab import BUTTONS, Hardware, Key
from controller.plant.lab.car import LabCar
from controller.trace import events as ev
from devices.shaft import Direction

_DIRECTIONS: dict[int, Direction | None] = {1: "up", -1: "down", 0: None}


class Terminals(Hardware):
    """Controllers write the same outputs over and over, so only a change becomes a signal."""

    def __init__(self, car: LabCar, signal: Callable[[Any], None]) -> None:
        self.car, self.floors = car.spec.number, len(car.spec.serves)
        self._car, self._signal = car, signal
        self._keys = {
            (number, floor): Key(button, floor + 1)
            for number, button in enumerate(BUTTONS)
            for floor in range(self.floors)
        }

    def set_motor(self, direction: int) -> None:
        self._check_motor(direction)
        if _DIRECTIONS[direction] != self._car.command:
            self._signal(ev.MotorSet(0, "motor_set", self.car, _DIRECTIONS[direction]))

    def set_button_lamp(self, button: int, floor: int, on: bool) -> None:
        key = self._key(button, floor)
        if (lamp := self._car.lamps.get(key)) and lamp.on != bool(on):
            self._signal(ev.ButtonLampSet(0, "button_lamp_set", self.car, *key, bool(on)))

    def set_floor_indicator(self, floor: int) -> None:
        key = self._key(0, floor)
        if key.floor != self._car.indicator:
            self._signal(ev.CarAtFloor(0, "indicator_set", self.car, key.floor))

    def set_door_lamp(self, on: bool) -> None:
        if self._car.lamps["door"].on != bool(on):
            self._signal(ev.LampSet(0, "lamp_set", self.car, "door", bool(on)))

    def set_stop_lamp(self, on: bool) -> None:
        if self._car.lamps["stop"].on != bool(on):
            self._signal(ev.LampSet(0, "lamp_set", self.car, "stop", bool(on)))

    def button(self, button: int, floor: int) -> bool:
        key = self._key(button, floor)
        if (finger := self._car.buttons.down.get(key)) and finger.unread:
            self._signal(ev.PanelButton(0, "button_read", self.car, *key))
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
