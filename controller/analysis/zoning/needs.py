"""What a zone needs: a speed that suits its height, and enough cars for the demand."""

from collections.abc import Mapping
from itertools import accumulate, pairwise
from math import ceil, floor, fsum
from operator import mul

from attrs import evolve, frozen

from controller.analysis.calculation.banks import bank_peak
from controller.analysis.calculation.demand import Rides, people_bound_for
from controller.analysis.calculation.team import PERIOD_S, stop_time
from controller.analysis.up_peak import at_full_speed, lost_on_a_run
from controller.config.banks import Motion, SiteCar

SPEEDS = (1.6, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9, 10)  # m/s
TRAVEL_TIME_S = 25  # from the lobby to a zone's top at full speed
LONG_RUN_S = 1e6  # any car reaches full speed on it


@frozen(kw_only=True)
class Brief:
    """What every zone is designed to. The cars that one needs are a fraction, to be rounded up."""

    car: SiteCar  # of which each zone gets copies, at its own speed
    levels: tuple[float, ...]
    lobby: int
    percent: float  # the demand
    interval: float  # the longest allowed
    riders: float  # the most in a car

    def motion(self, top: int) -> Motion:
        """A car with a fixed time for each floor has no speed to choose."""
        if self.car.motion.speed is None:
            return self.car.motion
        fitting = round((self.levels[top - 1] - self.levels[self.lobby - 1]) / TRAVEL_TIME_S, 6)
        speed = next((speed for speed in SPEEDS if speed >= fitting), SPEEDS[-1])
        return self.car.motion._replace(speed=speed)

    def cars(self, rides: Rides, top: int) -> float:
        riders, interval = self._load_and_interval(fsum(rides.values()))
        places = {end: (end,) for ends in rides for end in ends}
        car = evolve(self.car, motion=self.motion(top), places=places)
        return bank_peak([car], rides, self.levels, lambda _: riders).round_trip / interval

    def cars_at_least(self, rides: Rides, top: int) -> float:
        """Quick, and never more than `cars`.

        As in the textbook, a run takes its time at full speed and a loss for starting and braking.
        Here each run is given the least loss that it can have.
        """
        getting_in = people_bound_for({(to, origin): n for (origin, to), n in rides.items()})
        getting_out = people_bound_for(rides)
        if max(getting_in) >= min(getting_out):  # the trip has no two separate ends
            return 0
        motion, doors = self.motion(top), self.car.doors
        riders, interval = self._load_and_interval(fsum(rides.values()))
        express = at_full_speed(motion, self.levels, max(getting_in), min(getting_out))
        seconds = 2 * (express + _least_loss(motion, express) + motion.turn_time)
        # Each end of the trip has its floors in order, away from the express run between the two.
        for people in (dict(reversed(getting_in.items())), getting_out):
            stops, flights = self._one_end(people, riders, motion)
            dwells = stops * floor(riders) / riders  # only whole riders pass through a door
            standing = max(riders * doors.transfer, dwells * (doors.dwell - doors.closing_delay))
            seconds += flights + standing + stops * stop_time(self.car)
        return seconds / interval

    def _one_end(
        self, people: Mapping[int, float], riders: float, motion: Motion
    ) -> tuple[float, float]:
        """The stops among these floors, and at least how long the car flies there."""
        everybody = fsum(people.values())
        shares = [count / everybody for count in people.values()]
        stops = fsum(1 - (1 - share) ** riders for share in shares)
        gaps = [abs(at_full_speed(motion, self.levels, *ends)) for ends in pairwise(people)]
        crossed = [1 - nearer**riders for nearer in accumulate(shares[:-1])]
        losses = (stops - 1) * _least_loss(motion, min(gaps)) if gaps else 0
        return stops, 2 * fsum(map(mul, crossed, gaps)) + losses

    def _load_and_interval(self, population: float) -> tuple[float, float]:
        """A car takes all who come in an interval, which must be shorter if they would not fit."""
        per_second = self.percent / 100 * population / PERIOD_S
        interval = min(self.interval, self.riders / per_second)
        return max(1, per_second * interval), interval


def _least_loss(motion: Motion, shortest: float) -> float:
    """The loss grows with the run, but dips a little just before a car can reach full speed."""
    return min(lost_on_a_run(motion, shortest), lost_on_a_run(motion, LONG_RUN_S))


def whole_cars(needed: float) -> int:
    return max(1, ceil(round(needed, 6)))
