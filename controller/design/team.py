"""The round trips of a team, the cars that serve the same floors; and how teams share a bank.

People take the first car that goes their way, so a ride falls to the least busy of the teams that
can make it. How much a team can carry depends in turn on its rides, so the two are worked out in
rounds until they agree. Then the busiest teams have only rides that no other can take from them.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import fsum
from statistics import fmean

from attrs import astuple, frozen

from controller.building.cars import CarSpec
from controller.building.timing import building_shaft
from controller.design.rides import RideCounts
from controller.design.trip import RoundTrip
from controller.kernel.time import SECOND

PERIOD_S = 300
TOLERANCE = 1e-8  # of the bank's people
MAX_ROUNDS = 100

RidersIn = Callable[[CarSpec], float]  # on the busier deck
AbleTeams = tuple[int, ...]  # the teams that can make a ride, by index
Split = dict[tuple[AbleTeams, int], float]  # how many of the people with a choice take each team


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

    cars: Sequence[CarSpec]
    rides: RideCounts
    trips: Mapping[int, Working]  # by car number

    @classmethod
    def of(
        cls,
        cars: Sequence[CarSpec],
        rides: RideCounts,
        levels: tuple[float, ...],
        riders_in: RidersIn,
    ) -> "Team":
        by_load: defaultdict[float, list[CarSpec]] = defaultdict(list)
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
    cars: Sequence[CarSpec], rides: RideCounts, riders: float, levels: tuple[float, ...]
) -> dict[int, Working]:
    """Works out the trips of cars of one size: up or down, as often as the busier deck needs."""
    ways = _by_direction_and_deck(rides, cars[0])
    loads = [max(fsum(deck.values()) for deck in decks) for decks in ways]
    trips = [RoundTrip.of(decks, riders, levels) for decks in ways]
    by_kind = {
        kind: Working.mean([_timed(trip, car, levels) for trip in trips], loads)
        for kind, car in {(car.motion, car.doors): car for car in cars}.items()
    }
    return {car.number: by_kind[car.motion, car.doors] for car in cars}


def _by_direction_and_deck(rides: RideCounts, car: CarSpec) -> list[list[RideCounts]]:
    """Splits the rides, as between the car's stops. A part that nobody needs is left out."""
    parts: dict[bool, dict[bool, dict[tuple[int, int], float]]] = {}
    for (origin, destination), people in rides.items():
        deck = parts.setdefault(origin < destination, {}).setdefault(origin in car.upper_floors, {})
        deck[car.stop_for(origin), car.stop_for(destination)] = people
    return [list(decks.values()) for decks in parts.values()]


def door_and_start_time(car: CarSpec) -> float:
    """Returns what the doors and the start take at each stop, however many people pass."""
    doors = car.doors
    moving = doors.opening - doors.pre_opening + doors.closing
    return moving + doors.closing_delay + car.motion.start_delay


def _timed(trip: RoundTrip, car: CarSpec, levels: tuple[float, ...]) -> Working:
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
        stop_time=door_and_start_time(car),
        flights=flying + 2 * car.motion.turn_time,
        doors_and_starts=trip.stops * door_and_start_time(car),
        passengers=fsum(n * seconds for seconds, n in passing),
        dwell=fsum(n * max(least_open - seconds, 0) for seconds, n in passing),
    )


def share_out(
    cars: Sequence[CarSpec], rides: RideCounts, levels: tuple[float, ...], riders_in: RidersIn
) -> list[Team]:
    """Returns the bank's teams, each with its rides. Cars that nobody needs are left out."""
    groups = _by_floors_served(cars, rides)
    choices = {
        ends: tuple(n for n, group in enumerate(groups) if group[0].can_make(*ends))
        for ends in rides
    }
    people: defaultdict[AbleTeams, float] = defaultdict(float)
    for ends, count in rides.items():
        people[choices[ends]] += count

    def team(index: int, split: Split) -> Team:
        own = {
            ends: rides[ends] * taken / people[choice]
            for ends, choice in choices.items()
            if (taken := split.get((choice, index)))
        }
        return Team.of(groups[index], own, levels, riders_in)

    split = {
        (choice, n): count * len(groups[n]) / sum(len(groups[each]) for each in choice)
        for choice, count in people.items()
        for n in choice
    }
    step, last_move = 1.0, dict.fromkeys(split, 0.0)
    for _ in range(MAX_ROUNDS):
        teams = [team(index, split) for index in range(len(groups))]
        evened = _evened(split, people, [each.capacity for each in teams])
        move = {key: evened[key] - split[key] for key in split}
        if max(map(abs, move.values())) <= TOLERANCE * fsum(people.values()):
            break
        # A few long rides can slow all of a team's trips, and people would swing to and fro.
        if _dot(move, last_move) < -_dot(last_move, last_move) / 2:
            step /= 2
        split, last_move = {key: split[key] + step * move[key] for key in split}, move
    return teams


def _by_floors_served(cars: Sequence[CarSpec], rides: RideCounts) -> list[list[CarSpec]]:
    groups: defaultdict[tuple[int, ...], list[CarSpec]] = defaultdict(list)
    for car in cars:
        if any(car.can_make(*ends) for ends in rides):
            groups[tuple(car.places)].append(car)
    return list(groups.values())


def _evened(split: Split, people: Mapping[AbleTeams, float], capacities: Sequence[float]) -> Split:
    """Lets the people of each choice in turn choose anew. Those with the fewest teams go first."""
    split, loads = dict(split), [0.0] * len(capacities)
    for (_, n), taken in split.items():
        loads[n] += taken
    for choice in sorted(people, key=lambda choice: (len(choice), choice)):
        others = {n: loads[n] - split[choice, n] for n in choice}
        for n, taken in _poured(people[choice], others, capacities).items():
            split[choice, n], loads[n] = taken, others[n] + taken
    return split


def _poured(
    people: float, loads: Mapping[int, float], capacities: Sequence[float]
) -> dict[int, float]:
    """Returns how many go to each of these teams, if they fill the least busy up to one level."""
    takers = sorted(loads, key=lambda n: loads[n] / capacities[n])
    level = min(
        (people + fsum(loads[n] for n in takers[:count]))
        / fsum(capacities[n] for n in takers[:count])
        for count in range(1, len(takers) + 1)
    )
    return {n: max(0, level * capacities[n] - load) for n, load in loads.items()}


def _dot(one: Split, other: Split) -> float:
    return fsum(one[key] * other[key] for key in one)
