"""How long a car and its doors take, in seconds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, SupportsIndex

from controller.kernel.numbers import as_int
from controller.kernel.time import SECOND
from devices.express_shaft import ExpressShaft, FloorMap
from devices.shaft import JerkLimitedShaft, Shaft, TimedShaft


class Motion(NamedTuple):
    """How a car moves. The first three are given, or `floor_time`, or in a tick model neither."""

    speed: float | None
    acceleration: float | None
    jerk: float | None
    floor_time: float | None
    run_overhead: float | None
    start_delay: float
    turn_time: float
    levelling_delay: float


class DoorSettings(NamedTuple):
    opening: float
    closing: float
    dwell: float
    transfer: float
    transfer_sd: float
    closing_delay: float
    pre_opening: float
    reopen: bool
    max_reopenings: int | None


def building_shaft(levels: tuple[float, ...], motion: Motion) -> Shaft:
    """Returns a shaft in the building's own floor numbers."""
    levelling = motion.levelling_delay
    if motion.speed and motion.acceleration and motion.jerk:
        limits = motion.speed, motion.acceleration, motion.jerk
        return JerkLimitedShaft(levels, *limits, levelling=levelling)
    floor_time = motion.floor_time or 1.0  # in a tick model, one tick
    return TimedShaft(levels, floor_time, motion.run_overhead or 0, levelling=levelling)


@dataclass(frozen=True, kw_only=True)
class Timing:
    """The times of one kind of car. Its floors are those that its bank counts."""

    shaft: Shaft
    start_delay: float
    turn_time: float
    opening: float
    pre_opening: float  # taken off the opening that follows a run
    closing: float
    closing_delay: float
    dwell: float
    transfer: float  # for each person of the whole car: two decks pass two at a time
    _flights: dict[int, tuple[float, ...]] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(
        cls,
        motion: Motion,
        doors: DoorSettings,
        levels: tuple[float, ...],
        places: Sequence[Sequence[int]],
        stops: Sequence[int],
    ) -> "Timing":
        """Time a car of a bank with those `places`. Counted from 1, it serves the `stops`."""
        shaft, floors = building_shaft(levels, motion), tuple(place[0] for place in places)
        blind = frozenset(range(1, len(places) + 1)).difference(stops)
        if blind or len(floors) < len(levels):
            own_levels = tuple(levels[floor - 1] for floor in floors)
            shaft = ExpressShaft(own_levels, shaft, FloorMap(floors), blind)
        return cls(
            shaft=shaft,
            start_delay=motion.start_delay,
            turn_time=motion.turn_time,
            opening=doors.opening,
            pre_opening=doors.pre_opening,
            closing=doors.closing,
            closing_delay=doors.closing_delay,
            dwell=doors.dwell,
            transfer=doors.transfer / len(places[0]),
        )

    def flights(self, origin: SupportsIndex) -> tuple[float, ...]:
        """Returns the time from rest there to rest at each floor, indexed by that floor."""
        floor = as_int(origin)
        if (known := self._flights.get(floor)) is None:
            row = [flight.duration_us / SECOND for flight in self.shaft.flights_from(floor)]
            row[floor] = 0.0  # to stay takes no time, even in a shaft that adds some to every run
            known = self._flights[floor] = tuple(row)
        return known

    def flight(self, origin: int, target: int) -> float:
        return self.flights(origin)[target]
