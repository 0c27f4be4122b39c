"""Each bank's round trip, interval and capacity, when its cars fill up and come back empty."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from math import fsum
from statistics import fmean

from attrs import astuple, field, frozen

from controller.analysis.calculation.demand import Rides, rides_by_bank
from controller.analysis.calculation.trip import Trip
from controller.config.cars import SiteCar
from controller.config.schema import Config
from controller.config.site import Site
from controller.errors import InputError
from controller.kernel.time import SECOND
from controller.model.timing import building_shaft

PERIOD_S = 300
MAX_RIDERS = 1_000_000  # the most that `elevators.capacity` can be


@frozen
class Working:
    """The means of one round trip. The last four add up to it."""

    riders: float  # of all decks
    stops: float  # with those at which people get in
    stops_out: float  # those at which people get out
    highest_floor: float  # counted along the floors for which anybody is bound
    travel: float  # metres from the lowest stop to the highest
    stop_time: float  # seconds for the doors and the start, at each stop
    flights: float  # seconds, with levelling and turning
    doors_and_starts: float
    passengers: float  # getting in and out
    dwell: float  # what is left of it when everybody has passed

    @property
    def round_trip(self) -> float:
        return self.flights + self.doors_and_starts + self.passengers + self.dwell

    @classmethod
    def mean(cls, workings: Sequence["Working"], weights: Sequence[float]) -> "Working":
        columns = zip(*map(astuple, workings), strict=True)
        return cls(*(fmean(column, weights) for column in columns))


@frozen(kw_only=True)
class CarPeak:
    riders: float  # on one trip, of all decks
    stops: float  # on one trip, with those at which people get in
    round_trip: float  # seconds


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

    `riders` is for each deck, need not be whole, and defaults to each car's capacity.
    """
    check_riders(riders)
    lifts = config.model, config.building, config.elevators, config.doors, config.banks
    entrances = [period.entrances for period in config.traffic.profile]  # nobody lives there
    return dict(_calculate(_Lifts(repr((lifts, entrances)), config), riders))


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
    rides = {} if lifts.config.ticks else rides_by_bank(lifts.config, site)
    return {
        bank.name: bank_peak(bank.cars, own, site.levels, lambda car: riders or car.size.capacity)
        if (own := rides.get(bank.name))
        else None
        for bank in site.banks
    }


def bank_peak(
    cars: Sequence[SiteCar],
    rides: Rides,
    levels: tuple[float, ...],
    riders_in: Callable[[SiteCar], float],
) -> BankPeak:
    """Of a bank's cars, each with that many riders on a deck. There must be rides."""
    shared = _shared_out(rides, cars)
    by_load: defaultdict[tuple[frozenset[int], float], list[SiteCar]] = defaultdict(list)
    for car in cars:
        by_load[frozenset(car.places), riders_in(car)].append(car)
    trips: dict[int, Working] = {}
    for (floors, load), alike in by_load.items():
        if shared[floors]:
            trips |= _workings(alike, shared[floors], load, levels)
    rates = [1 / trip.round_trip for trip in trips.values()]  # departures in a second
    working = Working.mean(list(trips.values()), rates)
    capacity = PERIOD_S * working.riders * fsum(rates)
    population = fsum(rides.values())
    return BankPeak(
        round_trip=round(working.round_trip, 6),
        interval=round(1 / fsum(rates), 6),
        capacity=round(capacity, 6),
        capacity_percent=round(100 * capacity / population, 6),
        population=round(population, 6),
        cars={number: _car_peak(trips[number]) for number in sorted(trips)},
        working=Working(*(round(figure, 6) for figure in astuple(working))),
    )


def _car_peak(trip: Working) -> CarPeak:
    return CarPeak(
        riders=round(trip.riders, 6),
        stops=round(trip.stops, 6),
        round_trip=round(trip.round_trip, 6),
    )


def _shared_out(rides: Rides, cars: Sequence[SiteCar]) -> dict[frozenset[int], Rides]:
    """One car's part, by the floors that it serves. All cars that can make a ride share it."""
    kinds = Counter(frozenset(car.places) for car in cars)
    able = {ends: sum(n for kind, n in kinds.items() if kind.issuperset(ends)) for ends in rides}
    return {
        kind: {ends: people / able[ends] for ends, people in rides.items() if kind.issuperset(ends)}
        for kind in kinds
    }


def _workings(
    cars: Sequence[SiteCar], rides: Rides, riders: float, levels: tuple[float, ...]
) -> dict[int, Working]:
    """For cars of one size and the same floors. Loads go up or down, as often as needed."""
    ways = _by_direction_and_deck(rides, cars[0])
    loads = [fsum(n for deck in decks for n in deck.values()) / len(decks) for decks in ways]
    trips = [(Trip.of(decks, riders, levels), riders * len(decks)) for decks in ways]
    by_kind = {
        kind: Working.mean([_timed(trip, aboard, car, levels) for trip, aboard in trips], loads)
        for kind, car in {(car.motion, car.doors): car for car in cars}.items()
    }
    return {car.number: by_kind[car.motion, car.doors] for car in cars}


def _by_direction_and_deck(rides: Rides, car: SiteCar) -> list[list[Rides]]:
    """Between the car's stops. A direction or a deck that nobody needs is left out."""
    parts: dict[bool, dict[bool, dict[tuple[int, int], float]]] = {}
    for (origin, destination), people in rides.items():
        deck = parts.setdefault(origin < destination, {}).setdefault(origin in car.upper_floors, {})
        deck[car.stop_for(origin), car.stop_for(destination)] = people
    return [list(decks.values()) for decks in parts.values()]


def stop_time(car: SiteCar) -> float:
    """What the doors and the start take at each stop, however many people pass."""
    doors = car.doors
    moving = doors.opening - doors.pre_opening + doors.closing
    return moving + doors.closing_delay + car.motion.start_delay


def _timed(trip: Trip, riders: float, car: SiteCar, levels: tuple[float, ...]) -> Working:
    doors, shaft = car.doors, building_shaft(levels, car.motion)
    flying = fsum(n * shaft.flight(*ends).duration_us for ends, n in trip.runs.items()) / SECOND
    metres = fsum(n * (levels[high - 1] - levels[low - 1]) for (low, high), n in trip.runs.items())
    passing = [(people * doors.transfer, n) for people, n in trip.passing.items()]
    least_open = doors.dwell - doors.closing_delay
    return Working(
        riders=riders,
        stops=trip.stops,
        stops_out=trip.stops_out,
        highest_floor=trip.farthest,
        travel=metres / 2,
        stop_time=stop_time(car),
        flights=flying + 2 * car.motion.turn_time,
        doors_and_starts=trip.stops * stop_time(car),
        passengers=fsum(n * seconds for seconds, n in passing),
        dwell=fsum(n * max(least_open - seconds, 0) for seconds, n in passing),
    )
