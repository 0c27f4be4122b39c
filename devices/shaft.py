"""The shaft: how long a flight takes, and until when a stop can still be chosen.

A position is a floor number with a fraction: 2.5 is half-way from floor 2 to floor 3.
"""

from abc import abstractmethod
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from math import ceil, floor
from typing import Literal, NamedTuple

from devices.motion import Profile

Direction = Literal["up", "down"]


class Flight(NamedTuple):
    duration_us: int
    choose_before_us: int  # from this long after the start, the stop can be neither added nor left


@dataclass(frozen=True, eq=False)
class Shaft:  # mypyc cannot compile a dataclass that is an `ABC`
    levels: tuple[float, ...]  # each floor's height above the bottom one
    levelling: float = field(default=0.0, kw_only=True)  # seconds added to the end of every flight
    _timetable: dict[int, tuple[Flight, ...]] = field(default_factory=dict, init=False, repr=False)
    # By origin, with a minus for the way down: for each floor ahead, from when on the flight can
    # choose none up to it.
    _too_late_us: dict[int, list[int]] = field(default_factory=dict, init=False, repr=False)

    @abstractmethod
    def flight(self, origin: float, target: int) -> Flight: ...

    @abstractmethod
    def position(self, origin: float, target: int, elapsed_us: int) -> float: ...

    @abstractmethod
    def at_full_speed_us(self, origin: float, target: float) -> int:
        """Returns how long the way takes with no speeding up or slowing down."""

    def flights_from(self, origin: int) -> tuple[Flight, ...]:
        """Returns the flights from a landing, indexed by target floor and worked out once."""
        if origin not in self._timetable:
            targets = range(1, len(self.levels) + 1)
            flights = (self.flight(origin, target) for target in targets)
            self._timetable[origin] = (Flight(0, 0), *flights)
        return self._timetable[origin]

    def first_stop(self, origin: int, target: int, elapsed_us: int) -> int | None:
        """Returns the nearest floor that a flight can still choose; None once it is braking."""
        step = 1 if target > origin else -1
        if (too_late_us := self._too_late_us.get(origin * step)) is None:
            ahead = self.flights_from(origin)[origin + step :: step]
            too_late_us = list(accumulate((flight.choose_before_us for flight in ahead), max))
            self._too_late_us[origin * step] = too_late_us
        floors = 1 + bisect_right(too_late_us, elapsed_us)
        return origin + step * floors if floors <= step * (target - origin) else None

    def landing_from(self, position: float, direction: Direction) -> int:
        """Returns the first floor with a door, at that position or beyond it."""
        return ceil(position) if direction == "up" else floor(position)

    def _flight(self, moves: bool, duration: float, choose_before: float) -> Flight:
        return Flight(round((duration + moves * self.levelling) * 1e6), round(choose_before * 1e6))


@dataclass(frozen=True, eq=False)
class TimedShaft(Shaft):
    """Every floor takes the same time, and every run a fixed time more."""

    floor_time: float
    run_overhead: float

    def flight(self, origin: float, target: int) -> Flight:
        travel = abs(target - origin) * self.floor_time
        return self._flight(target != origin, travel + self.run_overhead, travel)

    def position(self, origin: float, target: int, elapsed_us: int) -> float:
        # Half of the overhead is spent starting, so the position does not depend on the target.
        floors = max(0.0, elapsed_us / 1e6 - self.run_overhead / 2) / self.floor_time
        end = float(target)
        return min(origin + floors, end) if end > origin else max(origin - floors, end)

    def at_full_speed_us(self, origin: float, target: float) -> int:
        return round(abs(target - origin) * self.floor_time * 1e6)


@dataclass(frozen=True, eq=False)
class JerkLimitedShaft(Shaft):
    """Flights follow from the floors' heights, and limits on speed, acceleration and jerk."""

    speed: float
    acceleration: float
    jerk: float

    def flight(self, origin: float, target: int) -> Flight:
        profile = self._profile(origin, target)
        return self._flight(target != origin, profile.duration, profile.parts_at)

    def position(self, origin: float, target: int, elapsed_us: int) -> float:
        flown = self._profile(origin, target).distance_at(elapsed_us / 1e6)
        level = self._level(origin) + (flown if target > origin else -flown)
        below = min(max(bisect_right(self.levels, level), 1), len(self.levels) - 1)
        low, high = self.levels[below - 1 : below + 1]
        return below + (level - low) / (high - low)

    def at_full_speed_us(self, origin: float, target: float) -> int:
        return round(abs(self._level(target) - self._level(origin)) / self.speed * 1e6)

    def _level(self, position: float) -> float:
        below = min(max(int(position), 1), len(self.levels) - 1)
        low, high = self.levels[below - 1 : below + 1]
        return low + (position - below) * (high - low)

    def _profile(self, origin: float, target: int) -> Profile:
        distance = abs(self.levels[target - 1] - self._level(origin))
        return Profile.plan(distance, self.speed, self.acceleration, self.jerk)
