"""The way that a person takes from one floor to another, as legs: rides and walks.

It is the quickest, where a ride counts its flight, one opening and closing, and a minute more for
the wait and the bother. Dijkstra's search finds it, once for each origin. A point of that search is
a floor together with the bank that the person has just left there, as a change of bank takes time.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from random import Random
from typing import NamedTuple

from controller.config.cars import Place
from controller.config.schema import Building
from controller.config.site import Site
from controller.kernel.time import microseconds
from controller.model.layout import Layout
from controller.model.messages import Leg, Ride, Walk

RIDE_PENALTY_S = 60
ON_FOOT = ""  # in place of a bank's name
_POINTS_TO_REMEMBER, _TRIPS_TO_REMEMBER = 512, 10_000

Point = tuple[int, str]
LastStep = tuple[Point, tuple[Leg, ...]]  # from where, and by which legs


class Step(NamedTuple):
    cost_us: int
    end: Point
    legs: tuple[Leg, ...]


class Reached(NamedTuple):
    """All of the quickest ways to a point, by their last steps."""

    cost_us: int
    last_steps: list[LastStep]


class Ways:
    """It changes only by remembering what it has worked out, so all copies of a world share it."""

    def __init__(self, building: Building, site: Site, layout: Layout) -> None:
        self.layout, self._entrances = layout, site.entrances
        self._transfer_us = microseconds(building.transfer_time)
        self._deck_walk_us = microseconds(building.deck_walk)
        # By floor: the banks that stop there, and the walks from there.
        self._places: dict[int, dict[str, Place]] = {floor: {} for floor in site.floor_numbers}
        self._walks: dict[int, list[Walk]] = {floor: [] for floor in site.floor_numbers}
        for car in site.cars.values():
            for floor, place in car.places.items():
                self._places[floor][car.bank] = place
        for (origin, floor), seconds in site.walks.items():
            self._walks[origin].append(Walk(floor, microseconds(seconds)))
        self._searches: dict[int, dict[Point, Reached]] = {}  # by origin
        self._last_steps: dict[tuple[int, int], list[LastStep]] = {}  # by origin and destination
        self._known_steps: dict[tuple[Point, bool], list[Step]] = {}
        self._rides: dict[tuple[str, Place], dict[Place, int]] = {}

    def draw(self, origin: int, destination: int, random: Random) -> list[Leg]:
        """There must be a way. Where several are equally quick, `random` chooses."""
        if (steps := self._last_steps.get((origin, destination))) is None:
            steps = self._find(origin, destination)
            if len(self._last_steps) < _TRIPS_TO_REMEMBER:
                self._last_steps[origin, destination] = steps
        way: list[Leg] = []
        while steps:
            point, legs = steps[int(random.random() * len(steps)) if len(steps) > 1 else 0]
            way[:0] = legs
            steps = self._searches[origin][point].last_steps if point != (origin, ON_FOOT) else []
        return way

    def _find(self, origin: int, destination: int) -> list[LastStep]:
        if any(destination in place for place in self._places[origin].values()):
            walks = [walk for walk in self._walks[origin] if walk.floor == destination]
            return [((origin, ON_FOOT), (min([*walks, Walk(destination, self._deck_walk_us)]),))]
        if origin not in self._searches:
            self._searches[origin] = self._search(origin)
        reached = self._searches[origin]
        banks = (ON_FOOT, *self._places[destination])
        ends = [end for bank in banks if (end := reached.get((destination, bank)))]
        least = min([end.cost_us for end in ends])
        return [step for end in ends if end.cost_us == least for step in end.last_steps]

    def _search(self, origin: int) -> dict[Point, Reached]:
        from_entrance = self._entrances[origin - 1] > 0
        reached = {(origin, ON_FOOT): Reached(0, [])}
        soonest: dict[int, int] = {}  # by floor
        heap = [(0, (origin, ON_FOOT))]
        while heap:
            cost, point = heappop(heap)
            # Whoever is on this floor that much sooner can change to any bank, and still be ahead.
            outrun = cost > soonest.setdefault(point[0], cost) + self._transfer_us
            if outrun or cost > reached[point].cost_us:
                continue
            passed = _floors_left_on_foot(point, reached)
            for step_us, end, legs in self._steps_from(point, from_entrance):
                # To walk off and come back would be a way round the transfer time.
                if passed and isinstance(walk := legs[0], Walk) and walk.floor in passed:
                    continue
                total, known = cost + step_us, reached.get(end)
                if known is None or total < known.cost_us:
                    reached[end] = Reached(total, [(point, legs)])
                    heappush(heap, (total, end))
                elif total == known.cost_us:
                    known.last_steps.append((point, legs))
        return reached

    def _steps_from(self, point: Point, from_entrance: bool) -> list[Step]:
        """All searches pass through the same few lobbies, so their steps are worth keeping."""
        if (steps := self._known_steps.get((point, from_entrance))) is None:
            steps = list(self._steps(point, from_entrance))
            if len(self._known_steps) < _POINTS_TO_REMEMBER:
                self._known_steps[point, from_entrance] = steps
        return steps

    def _steps(self, point: Point, from_entrance: bool) -> Iterator[Step]:
        """A walk of its own costs a microsecond extra.

        So no way goes round in walks that take no time; and of the equally quick ways to change
        decks, the one wins that `_ride` offers.
        """
        floor, last_bank = point
        walks = list(self._walks[floor])
        for name, place in self._places[floor].items():
            if name != last_bank:
                walks += [Walk(other, self._deck_walk_us) for other in place if other != floor]
            # To get out and in again is of use only where the cars serve different floors.
            if name != last_bank or self.layout.banks[name].special_floors:
                for target, cost in self._rides_from(name, place).items():
                    for end in target:
                        legs = self._ride(name, place, target, floor, end, from_entrance)
                        yield self._after_change(point, name, cost, legs, end)
        for walk in walks:
            yield Step(walk.duration_us + 1, (walk.floor, ON_FOOT), (walk,))

    def _ride(
        self, bank: str, start: Place, target: Place, floor: int, end: int, from_entrance: bool
    ) -> tuple[Leg, ...]:
        """With the walk to the other deck's floor, if one is needed."""
        deck = target.index(end) if from_entrance else start.index(floor)
        ride = Ride(bank, start[deck], target[deck])
        if ride.origin != floor:
            return Walk(ride.origin, self._deck_walk_us), ride
        return (ride,) if ride.destination == end else (ride, Walk(end, self._deck_walk_us))

    def _after_change(
        self, point: Point, bank: str, ride_us: int, legs: tuple[Leg, ...], end: int
    ) -> Step:
        floor, last_bank = point
        if self._transfer_us and last_bank not in (ON_FOOT, bank) and isinstance(legs[0], Ride):
            legs = (Walk(floor, self._transfer_us), *legs)
        on_foot_us = sum(leg.duration_us for leg in legs if isinstance(leg, Walk))
        arrives_by = bank if isinstance(legs[-1], Ride) else ON_FOOT
        return Step(ride_us + on_foot_us, (end, arrives_by), legs)

    def _rides_from(self, name: str, start: Place) -> dict[Place, int]:
        """Each place that one of the bank's cars goes to, with the cost in the quickest of them."""
        if (name, start) not in self._rides:
            bank, costs = self.layout.banks[name], self._rides.setdefault((name, start), {})
            origin = bank.entry[start[0]].floor
            # Like cars share their timing, so one of each kind will do.
            for car in {id(car.timing): car for car in bank.cars.values()}.values():
                timing = car.timing
                fixed = RIDE_PENALTY_S + timing.start_delay + timing.opening + timing.closing
                for target in car.serves if origin in car.serves else ():
                    place = bank.places[target - 1]
                    cost = microseconds(fixed + timing.flight(origin, target))
                    costs[place] = min(cost, costs.get(place, cost))
            costs.pop(start, None)
        return self._rides[name, start]


def _floors_left_on_foot(point: Point, reached: dict[Point, Reached]) -> set[int]:
    """Since the last ride, on the way to that point."""
    floors: set[int] = set()
    while point[1] == ON_FOOT and reached[point].last_steps:
        point, legs = reached[point].last_steps[0]
        if rides := [leg for leg in legs if isinstance(leg, Ride)]:
            return floors | {rides[0].destination}
        floors.add(point[0])
    return floors
