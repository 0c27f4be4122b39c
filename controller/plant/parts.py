"""The parts of a car's machinery: its door and its buttons. `drive.py` has the rest."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Final

from mypy_extensions import mypyc_attr

from controller.building.cars import CarSpec
from controller.events.types import CarAtFloor, UnsafeCommand
from controller.kernel.actor import Actor, Wake
from controller.kernel.time import microseconds
from controller.signals.io import Sensors
from devices.button import Button
from devices.door import Door, DoorState
from devices.lamp import Lamp


@mypyc_attr(allow_interpreted_subclasses=True)
@dataclass(eq=False)
class CarPart:
    """Owns some of a car's devices, emits their events, and keeps their `Sensors` current."""

    actor: Actor
    spec: CarSpec
    sensors: Sensors

    def announce(self, name: str, floor: int) -> None:
        self.actor.emit(CarAtFloor(self.actor.t, name, self.spec.local_number, floor))

    def deck_field(self, deck: int) -> int | None:
        """Returns an event's `deck`, for a deck that is counted from 0."""
        return deck + 1 if self.spec.decks > 1 else None

    def refuse(self, command: str, reason: str) -> None:
        actor = self.actor
        actor.emit(
            UnsafeCommand(actor.t, "unsafe_command", self.spec.local_number, command, reason)
        )


NUDGING_SLOWDOWN: Final = 2

_EVENTS: Final = {
    "opening": "door_opening",
    "open": "door_opened",
    "closing": "door_closing",
    "closed": "door_closed",
}


class DoorTimer:
    """Stale unless it comes when the door is due to finish its move."""


@dataclass(eq=False)
class DoorOperator(CarPart):
    """The motor that moves a car's door, and the beam across the doorway."""

    _door: Door = field(default_factory=Door)
    _move_us: int = 0  # how long the present move takes
    _scan_at_us: int = -1  # the last timer that `wake_at` set, so that it is not set twice

    # Commands.

    def open(self) -> None:
        sensors = self.sensors
        if sensors.door in ("opening", "open"):
            return
        if sensors.drive != "resting":
            self.refuse("open its door", f"the drive is {sensors.drive}")
            return
        if sensors.floor not in self.spec.local_floors:
            self.refuse("open its door", "the shaft has no landing door there")
            return
        seconds = self.spec.timing.opening
        if sensors.door == "closed" and self.actor.now == sensors.landed_us:
            seconds -= self.spec.timing.pre_opening  # it began to open as the car levelled
        elif sensors.door == "closing" and self._move_us:
            # It has only as far to go back as it had come.
            still_open = (sensors.door_done_us - self.actor.now) / self._move_us
            seconds *= 1 - min(max(still_open, 0), 1)
        sensors.locked = False
        self._move("opening")
        self._time(seconds)

    def close(self) -> None:
        """Closes the door. Against an obstruction it nudges: it presses on until that is gone."""
        sensors = self.sensors
        if sensors.door in ("closing", "closed"):
            return
        if sensors.door == "opening":
            self.refuse("close its door", "it is still opening")
        elif sensors.entering or self.actor.now < sensors.beam_clear_us:
            self.refuse("close its door", "somebody is in the doorway")
        elif self._door.blocked:
            self._move("closing")
            sensors.nudging = True
            self.announce("door_nudging", sensors.floor)
        else:
            self._move("closing")
            self._time(self.spec.timing.closing)

    def scan_at(self, time_us: int) -> None:
        self.wake_at(max(time_us, self.sensors.beam_clear_us))

    # What happens to it.

    def wake_at(self, time_us: int) -> None:
        if time_us != self._scan_at_us and time_us > self.actor.now:
            self._scan_at_us = time_us
            self.actor.after(time_us - self.actor.now, Wake())

    def obstruct(self, on: bool) -> None:
        sensors = self.sensors
        self._door.blocked = sensors.blocked = on
        if sensors.nudging and sensors.door == "closing":
            self._time(self.spec.timing.closing * NUDGING_SLOWDOWN)
        sensors.nudging = False

    def take_lock(self) -> None:
        """Hears that the landing door is locked. If this one has opened since, it is not."""
        self.sensors.locked = self._door.state == "closed"

    def finish_move(self) -> bool:
        """Handles a timer. Returns whether the door is now fully open or fully closed."""
        door = self._door
        if self.actor.now != self.sensors.door_done_us:
            return False
        if door.state == "opening":
            self._move("open")
        elif door.state == "closing" and not door.blocked:
            self._move("closed")
        else:
            return False
        return True

    def _move(self, state: DoorState) -> None:
        self._door.move(state)
        self.sensors.door = state
        self.announce(_EVENTS[state], self.sensors.floor)

    def _time(self, seconds: float) -> None:
        delay = self._move_us = microseconds(seconds)
        self.sensors.door_done_us = self.actor.now + delay
        self.actor.after(delay, DoorTimer())


@dataclass(eq=False)
class Panel(CarPart):
    """The floor buttons in a car, and their lamps. Each deck has its own."""

    # By floor and deck.
    _buttons: dict[tuple[int, int], Button] = field(default_factory=lambda: defaultdict(Button))
    _lamps: dict[tuple[int, int], Lamp] = field(default_factory=lambda: defaultdict(Lamp))

    @property
    def any_lit(self) -> bool:
        return any(lamp.on for lamp in self._lamps.values())

    def press(self, floor: int, deck: int) -> None:
        self._buttons[floor, deck].press(self.actor.now)

    def is_down(self, floor: int, deck: int = 0) -> bool:
        return self._buttons[floor, deck].is_down(self.actor.now)

    def light(self, floor: int, on: bool, deck: int = 0) -> None:
        if on == (lamp := self._lamps[floor, deck]).on:
            return
        if floor in self.spec.local_floors and 0 <= deck < self.spec.decks:
            lamp.switch(on)
            name = "car_button_lit" if on else "car_button_cleared"
            car, on_deck = self.spec.local_number, self.deck_field(deck)
            self.actor.emit(CarAtFloor(self.actor.t, name, car, floor, on_deck))
        else:
            self.refuse("light a button", "it has none for that floor")
