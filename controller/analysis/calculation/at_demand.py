"""How full the cars get, and how often they leave, when people come at the config's demand."""

from collections.abc import Sequence
from math import fsum
from typing import Literal

from attrs import frozen

from controller.analysis.calculation.banks import peak_of
from controller.analysis.calculation.demand import Rides
from controller.analysis.calculation.peak import peak_period
from controller.analysis.calculation.sharing import share_out
from controller.analysis.calculation.team import Team
from controller.config.banks import SiteCar
from controller.config.schema import Config, Pattern, mix_and_demand

TOLERANCE = 1e-7  # of the demand
MAX_STEPS = 50


@frozen(kw_only=True)
class Demand:
    percent: float  # of the population, in five minutes
    pattern: Pattern | None


@frozen(kw_only=True)
class AtDemand:
    """`light`: the cars keep up with one rider each. `overloaded`: not even when full."""

    state: Literal["light", "carried", "overloaded"]
    people: float  # who come in five minutes
    riders: float | None = None  # on one trip, of all decks
    load_percent: float | None = None  # of full, in the fullest cars
    round_trip: float | None = None
    interval: float | None = None


def demand_of(config: Config) -> Demand | None:
    """In a profile, that of the up-peak."""
    traffic, period = config.traffic, peak_period(config.traffic)
    _, percent = mix_and_demand(traffic, period)
    if traffic.kind != "poisson" or not percent:
        return None
    return Demand(percent=percent, pattern=period.pattern or traffic.pattern)


def at_demand(
    cars: Sequence[SiteCar], rides: Rides, levels: tuple[float, ...], percent: float
) -> AtDemand:
    """The load at which the capacity equals the demand. Each team fills as far as it must."""
    people = round(percent / 100 * fsum(rides.values()), 6)
    full = share_out(cars, rides, levels, lambda car: car.size.capacity)
    if peak_of(full).capacity < people:
        return AtDemand(state="overloaded", people=people)
    filled = [_carrying(percent / 100 * team.people, team, levels) for team in full]
    peak = peak_of(filled)
    loads = [_riders(team) / _riders(whole) for team, whole in zip(filled, full, strict=True)]
    light = all(_filled_to(0, team, levels) == team for team in filled)
    return AtDemand(
        state="light" if light else "carried",
        people=people,
        riders=peak.working.riders,
        load_percent=round(100 * max(loads), 6),
        round_trip=peak.round_trip,
        interval=peak.interval,
    )


def _riders(team: Team) -> float:
    return peak_of([team]).working.riders


def _filled_to(share: float, team: Team, levels: tuple[float, ...]) -> Team:
    """Cars of unlike sizes fill to the same share, but none leaves with less than one rider."""
    return Team.of(team.cars, team.rides, levels, lambda car: max(1, share * car.size.capacity))


def _carrying(people: float, full: Team, levels: tuple[float, ...]) -> Team:
    """The team with the least load that carries so many, by the Illinois kind of false position.

    That takes under ten steps where halving takes 25, and in a tall building a step is slow.
    """
    old, new = 1 / max(car.size.capacity for car in full.cars), 1.0
    lightest, team = _filled_to(0, full, levels), full
    old_spare, new_spare = lightest.capacity - people, full.capacity - people
    if old_spare >= 0:
        return lightest
    for _ in range(MAX_STEPS):
        if abs(new_spare) <= max(TOLERANCE * people, 1e-6):  # a capacity has six decimals
            break
        share = new - new_spare * (new - old) / (new_spare - old_spare)
        team = _filled_to(share, full, levels)
        spare = team.capacity - people
        old, old_spare = (new, new_spare) if spare * new_spare < 0 else (old, old_spare / 2)
        new, new_spare = share, spare
    return team
