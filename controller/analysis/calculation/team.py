"""The round trips of cars that serve the same floors, with the rides that fall to them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import fsum
from statistics import fmean

from attrs import astuple, frozen

from controller.analysis.calculation.demand import Rides
from controller.analysis.calculation.trip import Trip
from controller.config.banks import SiteCar
from controller.kernel.time import SECOND
from controller.model.timing import building_shaft

PERIOD_S = 300

RidersIn = Callable[[SiteCar], float]  # on the busier deck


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


@frozen
class Team:
    """A bank's cars that serve the same floors. They may differ in size, speed and doors."""

    cars: Sequence[SiteCar]
    rides: Rides
    trips: Mapping[int, Working]  # by car number

    @classmethod
    def of(
        cls, cars: Sequence[SiteCar], rides: Rides, levels: tuple[float, ...], riders_in: RidersIn
    ) -> "Team":
        by_load: defaultdict[float, list[SiteCar]] = defaultdict(list)
        for car in cars:
            by_load[riders_in(car)].append(car)
        trips: dict[int, Working] = {}
        for riders, alike in by_load.items():
            trips |= _workings(alike, rides, riders, levels)
        return cls(cars, rides, trips)

    @property
    def people(self) -> float:
        return fsum(self.rides.values())

    @property
    def capacity(self) -> float:
        """People in five minutes."""
        return PERIOD_S * fsum(trip.riders / trip.round_trip for trip in self.trips.values())

    @property
    def periods(self) -> float:
        """How long it takes to carry all of its people, in periods of five minutes."""
        return self.people / self.capacity


def _workings(
    cars: Sequence[SiteCar], rides: Rides, riders: float, levels: tuple[float, ...]
) -> dict[int, Working]:
    """For cars of one size. Loads go up or down, as often as the busier deck needs."""
    ways = _by_direction_and_deck(rides, cars[0])
    loads = [max(fsum(deck.values()) for deck in decks) for decks in ways]
    trips = [Trip.of(decks, riders, levels) for decks in ways]
    by_kind = {
        kind: Working.mean([_timed(trip, car, levels) for trip in trips], loads)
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


def _timed(trip: Trip, car: SiteCar, levels: tuple[float, ...]) -> Working:
    doors, shaft = car.doors, building_shaft(levels, car.motion)
    flying = fsum(n * shaft.flight(*ends).duration_us for ends, n in trip.runs.items()) / SECOND
    metres = fsum(n * (levels[high - 1] - levels[low - 1]) for (low, high), n in trip.runs.items())
    passing = [(people * doors.transfer, n) for people, n in trip.passing.items()]
    least_open = doors.dwell - doors.closing_delay
    return Working(
        riders=trip.riders,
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
