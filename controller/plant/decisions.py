"""Which way a traveller takes, and when they give up their place in a queue for another."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from typing import Final, NamedTuple

from controller.building.cars import CarSpec
from controller.building.choice import Option, Service, choose, riders_time, stop_time, walks_off
from controller.building.ways import ON_FOOT, Closed, Leg, Ride, Start, Walk, Way, Ways
from controller.kernel.time import SECOND
from controller.signals.addresses import CAR
from controller.signals.messages import Indicator, Traveller
from controller.signals.rules import toward
from devices.shaft import Direction

# For each second beyond this that a queue has stood still, it is expected to stand another.
STUCK_AFTER_S: Final = 60
TOO_LATE_TO_STOP_S: Final = 4  # before a car would be at a floor


class _Waits(NamedTuple):
    """For one ride, as in `Option`."""

    usual: float
    likely: float
    sure: float


class _Coming(NamedTuple):
    """When a car could take people from a landing, and how many."""

    seconds: float
    room: int
    is_free: bool  # it has nothing else to do first


@dataclass(eq=False)
class _Queue:
    """For one bank and direction on one floor. Those who cross the floor to it count already."""

    moved_us: int  # when somebody last boarded from it, or it formed
    people: dict[int, None] = field(default_factory=dict)  # in order


Queues = dict[tuple[str, int, Direction], _Queue]


@dataclass(eq=False)
class Lookout:
    """What a population can tell of the wait for a ride: from its queue, and the indicators."""

    ways: Ways
    queues: Queues = field(default_factory=dict)  # shared by all populations; none is empty
    out_of_service: Closed = frozenset()
    _indicators: dict[int, Indicator] = field(default_factory=dict)  # by the car's address

    def see(self, indicator: Indicator) -> bool:
        """Returns whether that car has left service, or come back to it."""
        if CAR.index(indicator.car) not in self.ways.site.cars:
            return False
        before = self._indicators.get(indicator.car)
        self._indicators[indicator.car] = indicator
        if indicator.in_service == (before is None or before.in_service):
            return False
        self.out_of_service ^= {CAR.index(indicator.car)}
        return True

    def join(self, person: int, ride: Ride, now_us: int) -> None:
        self.queues.setdefault(_queue_for(ride), _Queue(now_us)).people[person] = None

    def leave(self, person: int, ride: Ride, boarded_us: int | None = None) -> None:
        queue = self.queues[name := _queue_for(ride)]
        del queue.people[person]
        if not queue.people:
            del self.queues[name]
        elif boarded_us is not None:
            queue.moved_us = boarded_us

    def works(self, ride: Ride) -> bool:
        return bool(self._cars_for(ride))

    def option(self, way: Way, person: int, floor: int, now_us: int) -> Option:
        """Returns the way as that person sees it from that floor."""
        waits = [self._waits(ride, person, now_us) for ride in way.rides]
        usual, sure = [each.usual for each in waits], [each.sure for each in waits]
        likely = list(sure)
        if not walks_off(way, floor):
            likely[0] = waits[0].likely
            if isinstance(walk := way.legs[0], Walk):  # meanwhile, a free car may be called away
                likely[0], sure[0] = max(likely[0], walk.duration_us / SECOND), usual[0]
        return Option(way, usual, likely, sure)

    def _cars_for(self, ride: Ride) -> tuple[CarSpec, ...]:
        return self.ways.cars_for(ride, self.out_of_service)

    def _waits(self, ride: Ride, person: int, now_us: int) -> _Waits:
        if not (cars := self._cars_for(ride)):
            return _Waits(inf, inf, inf)
        service, (ahead, stuck) = Service.of(cars), self._queue_ahead(ride, person, now_us)
        coming = sorted(self._coming(car, ride, now_us / SECOND) for car in cars)
        usual, likely = service.usual_wait(ahead), _turn(coming, ahead)
        if likely == inf:  # they need a second round of the cars
            left_over = ahead - sum(car.room for car in coming)
            likely = coming[-1].seconds + service.usual_wait(left_over)
        sure = min(usual, _turn((car for car in coming if car.is_free), ahead))
        return _Waits(usual + stuck, likely + stuck, sure + stuck)

    def _queue_ahead(self, ride: Ride, person: int, now_us: int) -> tuple[int, float]:
        """Returns how many would board before that person, and for how long they seem stuck."""
        if (queue := self.queues.get(_queue_for(ride))) is None:
            return 0, 0
        people = queue.people
        ahead = list(people).index(person) if person in people else len(people)
        return ahead, max(0, (now_us - queue.moved_us) / SECOND - STUCK_AFTER_S)

    def _coming(self, car: CarSpec, ride: Ride, now: float) -> _Coming:
        floor = self.ways.banks[ride.bank].local[ride.origin].floor
        address = CAR[car.number]
        shown = self._indicators.get(address) or Indicator(address, car.local_start)
        return _guess(car, shown, floor, toward(ride.origin, ride.destination), now)


def _queue_for(ride: Ride) -> tuple[str, int, Direction]:
    return ride.bank, ride.origin, toward(ride.origin, ride.destination)


def _turn(cars: Iterable[_Coming], people_ahead: int) -> float:
    """Returns when the first of these cars comes that still has room. It is infinite if none."""
    for car in cars:
        if people_ahead < car.room:
            return car.seconds
        people_ahead -= car.room
    return inf


def _guess(car: CarSpec, shown: Indicator, floor: int, way: Direction, now: float) -> _Coming:
    """Guesses when a car comes. Nobody knows its calls, so its riders stand for them."""
    flight, at, load, run = car.timing.flight, shown.floor, shown.load, shown.run
    room = (car.capacity - load) // car.decks
    if shown.arrow is None:
        return _Coming(flight(at, floor), room, is_free=True)
    if at == floor and shown.arrow == way and shown.door_open and room:
        return _Coming(0, room, is_free=True)
    step, end = (1, car.local_floors[-1]) if shown.arrow == "up" else (-1, car.local_floors[0])
    to_floor, to_end = (floor - at) * step, (end - at) * step
    under_way = now - run.start if run else -stop_time(car) / 2
    is_bound_here = run is not None and run.target == floor
    takes_them = shown.arrow == way or (floor == end and not load)
    if to_floor > 0 and takes_them and load < car.bypass_load:
        seconds = flight(at, floor) - under_way
        if is_bound_here or seconds > TOO_LATE_TO_STOP_S:
            stops = riders_time(car, load, to_end) * to_floor / to_end
            return _Coming(max(0, seconds) + stops, room, is_free=is_bound_here and not load)
    # It sets down its riders or answers a call, and then turns. This many floors on:
    onward = max(
        to_end * load / (load + 1),
        abs(run.target - at) if run else 0,
        to_floor if shown.arrow != way else 0,
    )
    turn = min(car.local_floors, key=lambda each: abs(at + step * onward - each))
    stops = riders_time(car, max(1, load), to_end)
    seconds = max(0, flight(at, turn) - under_way) + stops + flight(turn, floor)
    return _Coming(seconds, car.capacity // car.decks, is_free=False)


WORTH_A_MOVE_S: Final = 30  # what another way must save, for somebody to give up their place
# A way costs this much more for each time that the person has left one of its banks.
GOING_BACK_US: Final = 600 * SECOND

Legs = tuple[Leg, ...]


class WayChooser:
    """Chooses for one person, on one floor, at one moment."""

    def __init__(self, lookout: Lookout, traveller: Traveller, floor: int, now_us: int) -> None:
        self.ways, self.lookout, self.traveller = lookout.ways, lookout, traveller
        self.floor, self.now_us = floor, now_us

    def way_on(self, bank: str = ON_FOOT, plan: Legs = ()) -> Legs:
        """Returns the way for somebody who has just come, by that bank, with that plan."""
        # If no way works, they wait where they would if all did.
        ways = self._working(bank) or self._ways(bank, frozenset())
        return self._pick(ways, plan)

    def ride_after_walk(self, plan: Legs) -> Legs:
        """Chooses anew on seeing the cars. They walk no further, or they might go to and fro."""
        ways = [way for way in self._working(ON_FOOT) if not walks_off(way, self.floor)]
        return self._pick(ways, plan)

    def has_other_way(self, ride: Ride) -> bool:
        return not all(self._stays(way, ride) for way in self._working(ride.bank))

    def better_way(self, ride: Ride) -> Legs | None:
        """Returns the way for which they leave the queue for that ride, if there is one."""
        ways = self._working(ride.bank)
        if not (others := [way for way in ways if not self._stays(way, ride)]):
            return None
        if not (staying := [way for way in ways if self._stays(way, ride)]):
            return self._pick(others, ())
        plan = (ride, *staying[0].legs[staying[0].legs.index(staying[0].rides[0]) + 1 :])
        own = self._option(Way(staying[0].cost_us, plan), plan)
        other = self._best(others, plan)
        saving = own.cost(own.likely) - other.cost(other.sure)
        is_sooner = not other.sure or other.sure[0] < own.likely[0]
        return other.way.legs if is_sooner and saving > WORTH_A_MOVE_S else None

    def _stays(self, way: Way, ride: Ride) -> bool:
        """Returns whether that ride will do for this way's first."""
        return bool(way.rides) and way.rides[0].bank == ride.bank and self.lookout.works(ride)

    def _working(self, bank: str) -> list[Way]:
        return self._ways(bank, self.lookout.out_of_service)

    def _ways(self, bank: str, closed: frozenset[int]) -> list[Way]:
        start = Start(self.floor, bank, self.traveller.from_entrance)
        return self.ways.between(start, self.traveller.destination, closed)

    def _pick(self, ways: list[Way], plan: Legs) -> Legs:
        if len(ways) > 1:
            return self._best(ways, plan).way.legs
        return ways[0].legs if ways else plan

    def _best(self, ways: list[Way], plan: Legs) -> Option:
        return choose([self._option(way, plan) for way in ways], self.floor, self.traveller.luck)

    def _option(self, way: Way, plan: Legs) -> Option:
        """Prices a way. To take a bank again is no going back if the plan was to do so."""
        banks = way.banks - {leg.bank for leg in plan if isinstance(leg, Ride)}
        returns = sum(bank in banks for bank in self.traveller.banks_left)
        way = Way(way.cost_us + GOING_BACK_US * returns, way.legs)
        return self.lookout.option(way, self.traveller.number, self.floor, self.now_us)
