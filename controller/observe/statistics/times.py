"""Keeps measured times and makes their figures: of everyone, of a bank, or of certain trips."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations_with_replacement
from math import inf
from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr

from controller.building.banks import Bank
from controller.config.schema import Config
from controller.kernel.time import SECOND, microseconds
from controller.observe.figures import Record, figures, mean

PERIOD_S: Final = 300
TIMES = ("wait", "wait_to_board", "total_wait", "transit", "time_to_destination", "time_to_exit")
DRAWN: Final = ("wait", "transit", "time_to_destination")  # as curves


def measured_window(config: Config) -> tuple[float, float]:
    """Returns the times between which somebody must arrive to be measured."""
    cool_down = config.statistics.cool_down
    return config.statistics.warm_up, (config.duration or 0) - cool_down if cool_down else inf


def _worst_period(periods: Iterable[int], times: Iterable[float]) -> float | None:
    """Returns the highest mean of the times in any one period."""
    by_period = defaultdict(list)
    for period, time in zip(periods, times, strict=True):
        by_period[period].append(time)
    return max((mean(each) or 0.0 for each in by_period.values()), default=None)


@mypyc_attr(serializable=True)
class MeasuredTimes:
    """The measured times of whole journeys, or of the rides in one bank."""

    def __init__(self) -> None:
        self.seconds = {name: array("d") for name in TIMES}
        # For each of these times, the five minutes in which that person arrived.
        self._periods = {"wait": array("I"), "time_to_destination": array("I")}

    def add_wait(self, arrived: float, wait: float, wait_to_board: float) -> None:
        self.seconds["wait"].append(wait)
        self.seconds["wait_to_board"].append(wait_to_board)
        self._periods["wait"].append(int(arrived // PERIOD_S))

    def add_trip(self, arrived: float, time_to_destination: float, time_to_exit: float) -> None:
        self.seconds["time_to_destination"].append(time_to_destination)
        self.seconds["time_to_exit"].append(time_to_exit)
        self._periods["time_to_destination"].append(int(arrived // PERIOD_S))

    def figures(self, riders_waits: Iterable[float] = ()) -> Record:
        """Returns its figures. `riders_waits` are the total waits of those still in a car."""
        times = {**self.seconds, "total_wait": [*self.seconds["total_wait"], *riders_waits]}
        waits = times["wait"]
        return Record(
            {name: figures(each, name in DRAWN) for name, each in times.items()},
            squared_wait_to_board=Record(mean=mean([w * w for w in times["wait_to_board"]])),
            long_waits=Record(
                {f"over_{s}": mean([w > s and round(w, 6) > s for w in waits]) for s in (60, 90)}
            ),
            worst_5_minutes=Record(
                {name: _worst_period(each, times[name]) for name, each in self._periods.items()}
            ),
        )


@mypyc_attr(serializable=True)
class Stopwatch:
    """Adds up the spells that people spend in one state, ended or not, and their squares.

    The sums are in microseconds, so they are exact, and they change only when a spell does.
    """

    def __init__(self) -> None:
        self.people = 0
        self._starts = self._squared_starts = 0  # of the spells that go on
        self._lengths = self._squared_lengths = 0  # of those that have ended

    def start(self, began: float) -> None:
        start = microseconds(began)
        self.people += 1
        self._starts += start
        self._squared_starts += start * start

    def stop(self, began: float, stopped: float) -> None:
        start, length = microseconds(began), microseconds(stopped - began)
        self.people -= 1
        self._starts -= start
        self._squared_starts -= start * start
        self._lengths += length
        self._squared_lengths += length * length

    def resume(self, began: float, stopped: float) -> None:
        """Undoes a `stop`."""
        self.start(began)
        length = microseconds(stopped - began)
        self._lengths -= length
        self._squared_lengths -= length * length

    def seconds(self, now: float) -> float:
        return (self._lengths + self.people * microseconds(now) - self._starts) / SECOND

    def squared_seconds(self, now: float) -> float:
        t = microseconds(now)
        going_on = self.people * t * t - 2 * t * self._starts + self._squared_starts
        return (self._squared_lengths + going_on) / SECOND**2


class RestrictedTrips(NamedTuple):
    """All the trips that just these cars of a bank can make. The bank's means would hide them."""

    cars: tuple[int, ...]
    floors: tuple[int, ...]  # each trip begins or ends at one of them

    @property
    def key(self) -> str:
        """Its name in a summary."""
        return _key(self.cars)


def restricted_trips(bank: Bank) -> list[RestrictedTrips]:
    """Returns a bank's restricted trips. There are none if all cars serve the same floors."""
    floors_by_cars: dict[frozenset[int], list[int]] = {}
    for floor in bank.floors:
        cars = frozenset(car.number for car in bank.cars if floor in car.places)
        floors_by_cars.setdefault(cars, []).append(floor)
    ends: dict[frozenset[int], set[int]] = {}
    for one, other in combinations_with_replacement(floors_by_cars, 2):
        if 0 < len(cars := one & other) < len(bank.cars):
            # Where one end alone rules out all the other cars, that end tells the trip.
            telling = [cars] if cars in (one, other) else [one, other]
            ends.setdefault(cars, set()).update(*(floors_by_cars[each] for each in telling))
    return sorted(
        RestrictedTrips(tuple(sorted(cars)), tuple(sorted(floors))) for cars, floors in ends.items()
    )


def key_of_trip(bank: Bank, origin: int, destination: int) -> str:
    return _key(car.number for car in bank.cars if car.can_make(origin, destination))


def _key(cars: Iterable[int]) -> str:
    return "+".join(map(str, cars))
