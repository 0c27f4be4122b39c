"""How long the equipment takes, in seconds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from controller.config.banks import Motion, SiteCar
from controller.kernel.time import SECOND
from devices.express_shaft import ExpressShaft, FloorMap
from devices.shaft import JerkLimitedShaft, Shaft, TimedShaft


def building_shaft(levels: tuple[float, ...], motion: Motion) -> Shaft:
    """A shaft in the building's own floor numbers."""
    levelling = motion.levelling_delay
    if motion.floor_time is not None:
        return TimedShaft(levels, motion.floor_time, motion.run_overhead or 0, levelling=levelling)
    assert motion.speed and motion.acceleration and motion.jerk
    limits = motion.speed, motion.acceleration, motion.jerk
    return JerkLimitedShaft(levels, *limits, levelling=levelling)


@dataclass(frozen=True, kw_only=True)
class Timing:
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
    def of(cls, car: SiteCar, levels: tuple[float, ...], floors: Sequence[int]) -> "Timing":
        """`floors` are those of the building that the car's bank counts as 1, 2 and so on."""
        shaft, doors = building_shaft(levels, car.motion), car.doors
        blind = frozenset(n for n, floor in enumerate(floors, 1) if floor not in car.places)
        if blind or len(floors) < len(levels):
            own_levels = tuple(levels[floor - 1] for floor in floors)
            shaft = ExpressShaft(own_levels, shaft, FloorMap(tuple(floors)), blind)
        return cls(
            shaft=shaft,
            start_delay=car.motion.start_delay,
            turn_time=car.motion.turn_time,
            opening=doors.opening,
            pre_opening=doors.pre_opening,
            closing=doors.closing,
            closing_delay=doors.closing_delay,
            dwell=doors.dwell,
            transfer=doors.transfer / car.decks,
        )

    def flights(self, origin: int) -> tuple[float, ...]:
        """Returns the time from rest there to rest at each floor, indexed by that floor."""
        if origin not in self._flights:
            row = [flight.duration_us / SECOND for flight in self.shaft.flights_from(origin)]
            row[origin] = 0.0  # to stay takes no time, even in a shaft that adds some to every run
            self._flights[origin] = tuple(row)
        return self._flights[origin]

    def flight(self, origin: int, target: int) -> float:
        return self.flights(origin)[target]
