"""A car's drive, told only up, down or stop. It runs at full speed, and has no inertia.

The built-in program uses the `Hoist`. This is for a program that finds the floors itself.
"""

from dataclasses import dataclass
from math import ceil, floor
from typing import NamedTuple

from controller.plant.hoist import DrivePart, Hoist
from devices.floor_sensor import floor_at, next_change
from devices.shaft import Direction


class MotorTimer:
    """Stale unless it comes when the floor sensor is due to change."""


class _Stretch(NamedTuple):
    """The way from the drive's position to where the floor sensor next changes."""

    start_us: int
    end_us: int
    end: float


@dataclass(eq=False)
class Motor(DrivePart):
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
