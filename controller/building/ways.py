"""The ways from one floor to another, as legs: rides and walks. `choice.py` says which is taken.

A way costs its walks, and for each ride its flight, one opening and closing, and a minute more for
an ordinary wait and the bother. Dijkstra's search finds the cheapest. A point of that search is a
floor together with the bank that the person has just left there, as a change of bank takes time.

The other ways are the cheapest that do without one of its banks, and so on. So none is a detour:
each that costs more than another spares the person one of that one's banks.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from typing import Final, NamedTuple, TypeVar

from mypy_extensions import mypyc_attr

from controller.building.banks import Bank
from controller.building.cars import CarSpec, Place
from controller.building.site import Site, regions_of
from controller.kernel.time import microseconds

RIDE_PENALTY_S: Final = 60
ON_FOOT: Final = ""  # in place of a bank's name
MAX_SEARCHES: Final = 64  # for the ways of one trip
_SEARCHES_TO_REMEMBER: Final = 1000
_TRIPS_TO_REMEMBER: Final = 20_000

K = TypeVar("K")
V = TypeVar("V")
Point = tuple[int, str]
Closed = frozenset[int]  # the cars that are not to be used, by the building's numbers


class Ride(NamedTuple):
    """A leg of a journey. Legs are in the building's floors."""

    bank: str
    origin: int
    destination: int


class Walk(NamedTuple):
    """To another floor; or on the same floor, to another bank."""

    floor: int
    duration_us: int


Leg = Ride | Walk


class Way(NamedTuple):
    """The legs of a journey, and what they cost."""

    cost_us: int
    legs: tuple[Leg, ...]

    @property
    def rides(self) -> list[Ride]:
        return [leg for leg in self.legs if isinstance(leg, Ride)]

    @property
    def banks(self) -> set[str]:
        return {ride.bank for ride in self.rides}


class Start(NamedTuple):
    """Where somebody stands."""

    floor: int
    bank: str  # the one that they have just left there
    from_entrance: bool  # if their journey began at one, they change decks before a ride


@mypyc_attr(serializable=True)
class Ways:
    """Finds ways. It changes only by remembering them, so all copies of a world share it."""

    def __init__(self, site: Site) -> None:
        self.site, building = site, site.config.building
        self._transfer_us = microseconds(building.transfer_time)
        self._deck_walk_us = microseconds(building.deck_walk)
        self.banks = {bank.name: bank for bank in site.banks}
        self._cars = {  # without those that are too small for these people
            bank.name: [car.number for car in bank.cars if car.number in site.cars]
            for bank in site.banks
        }
        # By floor: the banks that stop there, and the walks from there.
        self._places: dict[int, dict[str, Place]] = {floor: {} for floor in site.floor_numbers}
        self._walks: dict[int, list[Walk]] = {floor: [] for floor in site.floor_numbers}
        for car in site.cars.values():
            for floor, place in car.places.items():
                self._places[floor][car.bank] = place
        for (origin, floor), seconds in site.walks.items():
            self._walks[origin].append(Walk(floor, microseconds(seconds)))
        self._trips: dict[tuple[Start, int, Closed], list[Way]] = {}
        self._searches: dict[tuple[Start, Closed], dict[int, Way]] = {}
        self._regions: dict[Closed, tuple[int, ...]] = {}
        # The banks for which there is ever another way. Only of these need people take notice.
        self.rivals = frozenset(bank.name for bank in site.banks if self._has_rival(bank))

    def start_at(self, origin: int) -> Start:
        return Start(origin, ON_FOOT, self.site.entrances[origin - 1] > 0)

    def between(self, start: Start, destination: int, closed: Closed = frozenset()) -> list[Way]:
        """Returns the ways, cheapest first. There may be none."""
        if (ways := self._trips.get(key := (start, destination, closed))) is None:
            ways = _remember(self._trips, key, self._find(*key), _TRIPS_TO_REMEMBER)
        return ways

    def cars_for(self, ride: Ride, closed: Closed = frozenset()) -> tuple[CarSpec, ...]:
        """Returns the cars that can make that ride."""
        cars = self._open_cars(ride.bank, closed)
        return tuple(car for car in cars if car.can_make(ride.origin, ride.destination))

    def _open_cars(self, bank: str, closed: Closed) -> list[CarSpec]:
        return [self.site.cars[number] for number in self._cars[bank] if number not in closed]

    def _find(self, start: Start, destination: int, closed: Closed) -> list[Way]:
        if start.floor == destination:  # they were put out there on their way to somewhere else
            return []
        if any(destination in place for place in self._places[start.floor].values()):
            walks = [walk for walk in self._walks[start.floor] if walk.floor == destination]
            walk = min([*walks, Walk(destination, self._deck_walk_us)])
            return [Way(walk.duration_us, (walk,))]
        found: dict[frozenset[str], Way] = {}  # by its banks
        to_try, tried = deque([closed]), set[Closed]()
        while to_try and len(tried) < MAX_SEARCHES:
            if (without := to_try.popleft()) in tried:
                continue
            tried.add(without)
            if way := self._cheapest(start, destination, without):
                found.setdefault(frozenset(way.banks), way)
                to_try += [without.union(self._cars[ride.bank]) for ride in way.rides]
        return sorted(found.values(), key=lambda way: way.cost_us)

    def _cheapest(self, start: Start, destination: int, closed: Closed) -> Way | None:
        regions = self._regions_without(closed)
        if regions[start.floor - 1] != regions[destination - 1]:
            return None
        if (ways := self._searches.get(key := (start, closed))) is None:
            ways = _remember(self._searches, key, self._search(*key), _SEARCHES_TO_REMEMBER)
        return ways.get(destination)

    def _regions_without(self, closed: Closed) -> tuple[int, ...]:
        if (regions := self._regions.get(closed)) is None:
            site = self.site
            served = {tuple(car.places) for n, car in site.cars.items() if n not in closed}
            pairs = [place for bank in site.banks if bank.decks > 1 for place in bank.places]
            regions = regions_of(len(site.floors), [*served, *pairs, *site.walks])
            _remember(self._regions, closed, regions, _SEARCHES_TO_REMEMBER)
        return regions

    def _has_rival(self, bank: Bank) -> bool:
        """Returns whether two of its stops have another way between them, if only in other cars."""
        regions = self._regions_without(frozenset(self._cars[bank.name]))
        apart = {regions[place[0] - 1] for place in bank.places}
        return len(apart) < len(bank.places) or bool(bank.special_floors)

    def _search(self, start: Start, closed: Closed) -> dict[int, Way]:
        """Returns the cheapest way to each floor."""
        reached = {(start.floor, start.bank): Way(0, ())}
        cheapest: dict[int, Way] = {}
        heap = [(0, (start.floor, start.bank))]
        while heap:
            cost, point = heappop(heap)
            way = reached[point]
            # Whoever is on this floor that much sooner can change to any bank, and still be ahead.
            outrun = cost > cheapest.setdefault(point[0], way).cost_us + self._transfer_us
            if outrun or cost > way.cost_us:
                continue
            passed = _floors_left_on_foot(start.floor, way.legs) - {point[0]}
            for end, step in self._steps(point, start, closed, reached):
                # To walk off and come back would be a way round the transfer time.
                if isinstance(walk := step.legs[0], Walk) and walk.floor in passed:
                    continue
                total = cost + step.cost_us
                if end not in reached or total < reached[end].cost_us:
                    reached[end] = Way(total, way.legs + step.legs)
                    heappush(heap, (total, end))
        return cheapest

    def _steps(
        self, point: Point, start: Start, closed: Closed, reached: dict[Point, Way]
    ) -> Iterator[tuple[Point, Way]]:
        """Yields each ride and walk from that point, with the point at which it ends.

        A walk of its own costs a microsecond extra. So no way goes round in walks that take no
        time; and of the equally quick ways to change decks, the one wins that `_ride` offers.
        """
        floor, last_bank = point
        walks = list(self._walks[floor])
        for name, place in self._places[floor].items():
            if name != last_bank or floor == start.floor:
                walks += [Walk(other, self._deck_walk_us) for other in place if other != floor]
            if floor == start.floor or self._is_worth_boarding(name, point, reached):
                for target, cost in self._rides_from(name, place, closed).items():
                    for end in target:
                        legs = self._ride(name, place, target, floor, end, start.from_entrance)
                        yield self._after_change(point, name, cost, legs, end)
        for walk in walks:
            yield (walk.floor, ON_FOOT), Way(walk.duration_us + 1, (walk,))

    def _is_worth_boarding(self, name: str, point: Point, reached: dict[Point, Way]) -> bool:
        """Not if one could be in its car here already, unless the cars serve different floors."""
        bank, aboard = self.banks[name], reached.get((point[0], name))
        if aboard is None or bank.special_floors:
            return True
        if bank.decks > 1:  # that might be on the wrong deck
            return name != point[1]
        return aboard.cost_us > reached[point].cost_us + microseconds(RIDE_PENALTY_S)

    def _ride(
        self, bank: str, start: Place, target: Place, floor: int, end: int, from_entrance: bool
    ) -> tuple[Leg, ...]:
        """Returns a ride, with the walk to the other deck's floor, if one is needed."""
        deck = target.index(end) if from_entrance else start.index(floor)
        ride = Ride(bank, start[deck], target[deck])
        if ride.origin != floor:
            return Walk(ride.origin, self._deck_walk_us), ride
        return (ride,) if ride.destination == end else (ride, Walk(end, self._deck_walk_us))

    def _after_change(
        self, point: Point, bank: str, ride_us: int, legs: tuple[Leg, ...], end: int
    ) -> tuple[Point, Way]:
        floor, last_bank = point
        if self._transfer_us and last_bank not in (ON_FOOT, bank) and isinstance(legs[0], Ride):
            legs = (Walk(floor, self._transfer_us), *legs)
        on_foot_us = sum(leg.duration_us for leg in legs if isinstance(leg, Walk))
        arrives_by = bank if isinstance(legs[-1], Ride) else ON_FOOT
        return (end, arrives_by), Way(ride_us + on_foot_us, legs)

    def _rides_from(self, name: str, start: Place, closed: Closed) -> dict[Place, int]:
        """Returns each place that the bank's cars go to, with the cost in the quickest of them."""
        bank = self.banks[name]
        costs: dict[Place, int] = {}
        origin = bank.local[start[0]].floor
        # Like cars share their timing, so one of each kind will do.
        for car in {id(car.timing): car for car in self._open_cars(name, closed)}.values():
            timing = car.timing
            fixed = RIDE_PENALTY_S + timing.start_delay + timing.opening + timing.closing
            for target in car.local_floors if origin in car.local_floors else ():
                place = bank.places[target - 1]
                cost = microseconds(fixed + timing.flight(origin, target))
                costs[place] = min(cost, costs.get(place, cost))
        costs.pop(start, None)
        return costs


def _floors_left_on_foot(origin: int, legs: Iterable[Leg]) -> set[int]:
    """Returns the floors that they have been on since their last ride."""
    floors = {origin}
    for leg in legs:
        floors = {leg.destination} if isinstance(leg, Ride) else floors | {leg.floor}
    return floors


def _remember(memory: dict[K, V], key: K, value: V, most: int) -> V:
    if len(memory) >= most:
        memory.clear()
    memory[key] = value
    return value
