"""Each bank's round trip, interval and capacity, when its cars fill up and come back empty."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import fsum

from attrs import astuple, field, frozen

from controller.analysis.calculation.demand import Rides, rides_by_bank
from controller.analysis.calculation.sharing import share_out
from controller.analysis.calculation.team import RidersIn, Team, Working
from controller.config.banks import SiteCar
from controller.config.schema import Config
from controller.config.site import Site
from controller.errors import InputError

MAX_RIDERS = 1_000_000  # the most that `elevators.capacity` can be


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


def calculate(config: Config, riders: float | None = None) -> dict[str, BankPeak | None]:
    """By bank: None for one that carries nobody, and in a tick model.

    `riders` is for the busier deck, need not be whole, and defaults to each car's capacity.
    """
    check_riders(riders)
    lifts = config.model, config.building, config.elevators, config.doors, config.banks
    traffic = config.traffic if config.traffic.profile else None  # a period may have entrances
    return dict(_calculate(_Lifts(repr((lifts, traffic)), config), riders))


def check_riders(riders: float | None) -> None:
    if riders is not None and not 1 <= riders <= MAX_RIDERS:
        raise InputError(f"riders: expected a number from 1 up to {MAX_RIDERS:,}, got {riders:g}")


@frozen
class _Lifts:
    """A key that is equal for all seeds and forks of a config, so that they share the work."""

    text: str
    config: Config = field(eq=False)


@lru_cache(maxsize=64)
def _calculate(lifts: _Lifts, riders: float | None) -> dict[str, BankPeak | None]:
    site = Site.of(lifts.config)
    rides = rides_by_bank(lifts.config, site) if lifts.config.traits.uses("doors") else {}
    return {
        bank.name: bank_peak(bank.cars, own, site.levels, lambda car: riders or car.size.capacity)
        if (own := rides.get(bank.name))
        else None
        for bank in site.banks
    }


def bank_peak(
    cars: Sequence[SiteCar], rides: Rides, levels: tuple[float, ...], riders_in: RidersIn
) -> BankPeak:
    """Of a bank's cars, each with that many riders on its busier deck. There must be rides."""
    return peak_of(share_out(cars, rides, levels, riders_in))


def peak_of(teams: Sequence[Team]) -> BankPeak:
    """The busiest team sets the capacity. The others make only the trips that keep pace with it."""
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
