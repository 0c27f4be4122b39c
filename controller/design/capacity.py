"""Each bank's round trip, interval and capacity: with full cars, and at a demand."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import fsum
from typing import Literal

from attrs import astuple, field, frozen

from controller.building.cars import CarSpec
from controller.building.site import Site
from controller.config.schema import Config
from controller.design.loads import Load, loads
from controller.design.rides import RideCounts
from controller.design.team import RidersIn, Team, Working, share_out

TOLERANCE = 1e-7  # of the demand
MAX_STEPS = 50


@frozen(kw_only=True)
class CarPeak:
    riders: float  # on one trip, of all decks
    stops: float  # on one trip, with those at which people get in
    round_trip: float  # seconds
    busy_percent: float  # of its time, while the bank carries its capacity


@frozen(kw_only=True)
class BankPeak:
    round_trip: float  # seconds; of unlike cars, the mean over all their trips
    interval: float  # seconds between departures
    capacity: float  # people in five minutes
    capacity_percent: float  # of `population`
    population: float  # the people whom it carries
    cars: Mapping[int, CarPeak]  # by number, without those that nobody needs
    working: Working  # of unlike cars, the mean over all their trips


@frozen(kw_only=True)
class AtDemand:
    """A bank at the load that just carries the demand.

    It is `light` if its cars keep up with one rider each, and `overloaded` if not even when full.
    """

    state: Literal["light", "carried", "overloaded"]
    people: float  # who come in five minutes
    riders: float | None = None  # on one trip, of all decks
    load_percent: float | None = None  # of full, in the fullest cars
    round_trip: float | None = None
    interval: float | None = None


def capacities(config: Config) -> dict[str, BankPeak | None]:
    """Returns each bank's figures with full cars: None if it carries nobody, or in a tick model."""
    lifts = config.model, config.building, config.elevators, config.doors, config.banks
    # A period may have entrances, and the demands of populations say who is in a car.
    traffic = (
        (config.traffic, config.populations)
        if config.traffic.profile or config.populations
        else None
    )
    return dict(_capacities(_Lifts(repr((lifts, traffic)), config)))


@frozen
class _Lifts:
    """A key that is equal for all seeds and forks of a config, so that they share the work."""

    text: str
    config: Config = field(eq=False)


@lru_cache(maxsize=64)
def _capacities(lifts: _Lifts) -> dict[str, BankPeak | None]:
    site = Site.of(lifts.config)
    found = loads(site) if lifts.config.traits.uses("doors") else {}
    return {
        bank.name: bank_peak(load.cars, load.rides, site.levels, load.when_full)
        if (load := found.get(bank.name)) and load.cars
        else None
        for bank in site.banks
    }


def bank_peak(
    cars: Sequence[CarSpec], rides: RideCounts, levels: tuple[float, ...], riders_in: RidersIn
) -> BankPeak:
    """Works out a bank's figures for that many riders on the busier deck. There must be rides."""
    return _peak_of(share_out(cars, rides, levels, riders_in))


def _peak_of(teams: Sequence[Team]) -> BankPeak:
    """Adds up a bank's teams. The busiest sets the capacity, and the others only keep pace."""
    periods = max(team.periods for team in teams)
    trips = {number: trip for team in teams for number, trip in team.trips.items()}
    busy = {number: team.periods / periods for team in teams for number in team.trips}
    rates = [busy[number] / trip.round_trip for number, trip in trips.items()]  # in a second
    working = Working.mean(list(trips.values()), rates)
    population = fsum(team.people for team in teams)
    return BankPeak(
        round_trip=round(working.round_trip, 6),
        interval=round(1 / fsum(rates), 6),
        capacity=round(population / periods, 6),
        capacity_percent=round(100 / periods, 6),
        population=round(population, 6),
        cars={number: _car_peak(trips[number], busy[number]) for number in sorted(trips)},
        working=Working(*(round(figure, 6) for figure in astuple(working))),
    )


def _car_peak(trip: Working, busy: float) -> CarPeak:
    return CarPeak(
        riders=round(trip.riders, 6),
        stops=round(trip.stops, 6),
        round_trip=round(trip.round_trip, 6),
        busy_percent=round(100 * busy, 2),
    )


def at_demand(load: Load, levels: tuple[float, ...], percent: float) -> AtDemand:
    """Finds the load at which the capacity equals the demand. Each team fills as far as it must."""
    people = round(percent / 100 * fsum(load.rides.values()), 6)
    full = share_out(load.cars, load.rides, levels, load.when_full)
    if _peak_of(full).capacity < people:
        return AtDemand(state="overloaded", people=people)
    filled = [_carrying(percent / 100 * team.people, team, load, levels) for team in full]
    peak = _peak_of(filled)
    shares = [_riders(team) / _riders(whole) for team, whole in zip(filled, full, strict=True)]
    light = all(_filled_to(0, team, load, levels) == team for team in filled)
    return AtDemand(
        state="light" if light else "carried",
        people=people,
        riders=peak.working.riders,
        load_percent=round(100 * max(shares), 6),
        round_trip=peak.round_trip,
        interval=peak.interval,
    )


def _riders(team: Team) -> float:
    return _peak_of([team]).working.riders


def _filled_to(share: float, team: Team, load: Load, levels: tuple[float, ...]) -> Team:
    """Returns the team with each car filled to that share, but with at least one rider."""
    return Team.of(team.cars, team.rides, levels, lambda car: max(1, share * load.when_full(car)))


def _carrying(people: float, full: Team, load: Load, levels: tuple[float, ...]) -> Team:
    """Finds the least load that carries so many, by the Illinois kind of false position.

    That takes under ten steps where halving takes 25, and in a tall building a step is slow.
    """
    old, new = 1 / max(map(load.when_full, full.cars)), 1.0
    lightest, team = _filled_to(0, full, load, levels), full
    old_spare, new_spare = lightest.capacity - people, full.capacity - people
    if old_spare >= 0:
        return lightest
    for _ in range(MAX_STEPS):
        if abs(new_spare) <= max(TOLERANCE * people, 1e-6):  # a capacity has six decimals
            break
        share = new - new_spare * (new - old) / (new_spare - old_spare)
        team = _filled_to(share, full, load, levels)
        spare = team.capacity - people
        old, old_spare = (new, new_spare) if spare * new_spare < 0 else (old, old_spare / 2)
        new, new_spare = share, spare
    return team
