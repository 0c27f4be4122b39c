"""The motor that moves a car's door, and the beam across the doorway."""

from dataclasses import dataclass, field
from typing import NamedTuple

from controller.kernel.actor import Wake
from controller.kernel.time import microseconds
from controller.plant.part import Part
from devices.door import Door, DoorState

NUDGING_SLOWDOWN = 2

_EVENTS = {
    "opening": "door_opening",
    "open": "door_opened",
    "closing": "door_closing",
    "closed": "door_closed",
}


class DoorTimer(NamedTuple):
    """Stale unless it comes when the door is due to finish its move."""


@dataclass(eq=False)
class DoorOperator(Part):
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
        """Against an obstruction it nudges: it presses on until the doorway is clear."""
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
        """The floor says that its door is locked. If this one has opened since, it is not."""
        self.sensors.locked = self._door.state == "closed"

    def finish_move(self) -> bool:
        """When a timer comes: whether the door is now fully open or fully closed."""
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
