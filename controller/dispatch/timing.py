"""How long the equipment takes, in seconds."""

from attrs import field, frozen

from controller.config.schema import Config
from controller.config.site import Site
from controller.kernel.time import SECOND
from devices.shaft import JerkLimitedShaft, Shaft, TimedShaft


@frozen(kw_only=True)
class Timing:
    shaft: Shaft
    start_delay: float
    turn_time: float
    opening: float
    closing: float
    dwell: float
    transfer: float
    _flights: dict[int, tuple[float, ...]] = field(factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, config: Config, site: Site) -> "Timing":
        cars, doors = config.elevators, config.doors
        shaft: Shaft
        if cars.floor_time is not None:
            shaft = TimedShaft(site.levels, cars.floor_time, cars.run_overhead or 0)
        else:
            assert cars.speed and cars.acceleration and cars.jerk
            shaft = JerkLimitedShaft(site.levels, cars.speed, cars.acceleration, cars.jerk)
        return cls(
            shaft=shaft,
            start_delay=cars.start_delay,
            turn_time=cars.turn_time,
            opening=doors.opening,
            closing=doors.closing,
            dwell=doors.dwell,
            transfer=doors.transfer,
        )

    def flights(self, origin: int) -> tuple[float, ...]:
        """From rest at `origin` to rest at each floor, indexed by that floor."""
        if origin not in self._flights:
            row = self.shaft.flights_from(origin)
            self._flights[origin] = tuple(flight.duration_us / SECOND for flight in row)
        return self._flights[origin]

    def flight(self, origin: int, target: int) -> float:
        return self.flights(origin)[target]
