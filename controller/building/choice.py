"""Which of their ways people take. The simulation and the calculation both go by this.

People have a habit: the way that usually spares them most waiting. They leave it for another if
that will surely take them in half the time, and little is lost by it. So a small or slow bank gets
those for whom its car is at hand, and those for whom the others have no room. They set off on foot
if that is the cheapest way of all, with the waits that they see, or if it leads to their habit.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import fsum
from typing import Final, NamedTuple

from controller.building.cars import CarSpec
from controller.building.ways import Ride, Walk, Way
from controller.kernel.time import SECOND

ORDINARY_WAIT_S: Final = 30  # the cost of a ride has this in it
LONG_WAIT_WEIGHT: Final = 2  # what each second beyond that adds to the cost
# What a second of waiting or of stairs adds to a habit's cost.
# With less, a quick lone car is mobbed.
HABIT_WEIGHT: Final = 6
LITTLE_LOSS_S: Final = 30
USUAL_RIDERS: Final = 6  # not a full load, or a large car would seem slower than a small one


class Service(NamedTuple):
    """What some cars offer together."""

    interval: float  # seconds between cars, with their usual riders
    rate: float  # people in a second, when they are full

    @staticmethod
    @lru_cache(maxsize=256)
    def of(cars: tuple[CarSpec, ...]) -> "Service":
        departures = fsum(1 / _round_trip(car, min(car.capacity, USUAL_RIDERS)) for car in cars)
        rate = fsum(car.capacity / _round_trip(car, car.capacity) for car in cars)
        return Service(1 / departures, rate)

    def usual_wait(self, people_ahead: int = 0) -> float:
        return self.interval / 2 + people_ahead / self.rate


class Option(NamedTuple):
    """A way, with the seconds that somebody expects to wait for each of its rides."""

    way: Way
    usual: Sequence[float]  # with the queue that it has now
    likely: Sequence[float]  # for a ride from here, by where its cars are; else the sure wait
    sure: Sequence[float]  # the usual wait, unless a car that is free would come sooner

    def cost(self, waits: Sequence[float]) -> float:
        return self.way.cost_us / SECOND + fsum(map(annoyance, waits))

    def beats(self, other: "Option") -> bool:
        """Returns whether it surely halves the first wait, saves waiting, and loses little."""
        saved = fsum(other.likely) - fsum(self.sure)
        ordinary_waits = ORDINARY_WAIT_S * (len(self.sure) - len(other.likely))
        loss = (self.way.cost_us - other.way.cost_us) / SECOND - ordinary_waits - saved
        return self.sure[0] < other.likely[0] / 2 and saved > 0 and loss <= LITTLE_LOSS_S


def choose(options: Sequence[Option], floor: int, luck: float = 0) -> Option:
    """Returns the option that is taken from that floor. `luck`, below 1, settles a tie."""

    def habit_cost(option: Option) -> float:
        bother = fsum(option.usual) + on_stairs(option.way, floor)
        return option.way.cost_us / SECOND + HABIT_WEIGHT * bother

    first = int(luck * len(options))
    options = [*options[first:], *options[:first]]
    cheapest = min(options, key=lambda option: option.cost(option.likely))
    if walks_off(cheapest.way, floor):
        return cheapest
    habit = min((option for option in options if option.way.rides), key=habit_cost)
    sooner = [each for each in options if not walks_off(each.way, floor) and each.beats(habit)]
    return min(sooner, key=lambda option: fsum(option.sure), default=habit)


def annoyance(wait: float) -> float:
    """Returns what a wait adds to the cost of a way."""
    return LONG_WAIT_WEIGHT * max(0, wait - ORDINARY_WAIT_S)


def walks_off(way: Way, floor: int) -> bool:
    """Returns whether the way begins with a walk to another floor."""
    return isinstance(leg := way.legs[0], Walk) and leg.floor != floor


def on_stairs(way: Way, floor: int) -> float:
    """Returns the seconds of the way's walks from one floor to another."""
    total_us = 0
    for leg in way.legs:
        if isinstance(leg, Walk) and leg.floor != floor:
            total_us += leg.duration_us
        floor = leg.destination if isinstance(leg, Ride) else leg.floor
    return total_us / SECOND


# How a passenger reckons. These times are rough: the exact round trip, in design/, depends on who
# rides, and so on these.


def _round_trip(car: CarSpec, riders: int) -> float:
    """With those riders from one end to the other, and empty back."""
    loading = stop_time(car) + riders * car.timing.transfer
    flight = car.timing.flight(car.local_floors[0], car.local_floors[-1])
    return loading + 2 * flight + riders_time(car, riders, len(car.local_floors) - 1)


def riders_time(car: CarSpec, riders: int, floors: int) -> float:
    """Returns the seconds that it takes to set down so many riders among so many floors."""
    stops: float = floors * (1 - (1 - 1 / floors) ** riders) if floors else 0
    return stops * stop_time(car) + riders * car.timing.transfer


def stop_time(car: CarSpec) -> float:
    """Returns what a stop adds to a run: the doors, the start, and half a run of one floor."""
    timing = car.timing
    doors = timing.opening + timing.closing_delay + timing.closing
    return doors + timing.start_delay + timing.flight(*car.local_floors[-2:]) / 2
