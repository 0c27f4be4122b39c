"""The classical up-peak calculation: full cars leave the lobby, drop everyone, and come back."""

from itertools import accumulate, pairwise
from math import fsum
from statistics import fmean

from attrs import frozen

from controller.config.schema import Config
from controller.config.site import Site
from devices.motion import Profile


@frozen(kw_only=True)
class UpPeak:
    stops: float  # above the lobby, on an average trip
    highest_floor: float  # counted from the lobby
    round_trip: float  # seconds
    interval: float  # seconds between departures
    capacity: float  # people in five minutes


def up_peak(config: Config, riders: float | None = None) -> UpPeak | None:
    """`riders` defaults to the cars' mean capacity. None where the formula does not apply."""
    site, cars, doors = Site.of(config), config.elevators, config.doors
    population = site.population[site.lobby :]
    if config.ticks or not any(population):
        return None
    riders = riders or fmean(site.capacities)
    shares = [people / fsum(population) for people in population]
    stops = fsum(1 - (1 - share) ** riders for share in shares)
    # A trip reaches a floor unless everyone is bound for the floors below it.
    reached = [1 - below**riders for below in accumulate(shares[:-1], initial=0.0)]

    heights = [high - low for low, high in pairwise(site.levels[site.lobby - 1 :])]
    if cars.floor_time is not None:
        passing = [cars.floor_time] * len(heights)
        slowing = cars.run_overhead or 0
    else:
        assert cars.speed and cars.acceleration and cars.jerk
        passing = [height / cars.speed for height in heights]
        flight = Profile.plan(fmean(heights), cars.speed, cars.acceleration, cars.jerk).duration
        slowing = flight - fmean(passing)

    climb = fsum(chance * time for chance, time in zip(reached, passing, strict=True))
    stop = doors.closing + cars.start_delay + slowing + doors.opening
    round_trip = 2 * (climb + cars.turn_time + riders * doors.transfer) + (stops + 1) * stop
    return UpPeak(
        stops=round(stops, 6),
        highest_floor=round(fsum(reached), 6),
        round_trip=round(round_trip, 6),
        interval=round(round_trip / cars.count, 6),
        capacity=round(300 * riders * cars.count / round_trip, 6),
    )
