"""All that a dispatch algorithm can see. It is immutable, and its collections are ordered."""

from collections.abc import Iterable, Sequence
from math import inf
from random import Random
from typing import Any, SupportsIndex

from mypy_extensions import mypyc_attr

from controller.building.banks import Bank
from controller.building.timing import Timing
from controller.dispatch.route import Boarders, Expectation, Stop, nobody, predict
from controller.kernel.numbers import as_int
from controller.kernel.time import microseconds
from controller.signals.reports import Call, Car
from devices.shaft import Direction as Direction  # public: see `controller/__init__.pyi`


@mypyc_attr(serializable=True)
class View:
    """A bank at one moment. Its attributes are properties, so that they cannot be set."""

    # Nor can one be added, in either build.
    __slots__ = (
        "_bank",
        "_boardings",
        "_calls",
        "_cars",
        "_idle_cars",
        "_now",
        "_random",
        "_reports",
    )

    def __init__(
        self,
        now: float,
        bank: Bank,
        calls: tuple[Call, ...],
        reports: tuple[Car, ...],
        boardings: tuple[int, ...],  # two per floor: down, then up
        random: Random,
    ) -> None:
        self._now, self._bank, self._calls, self._reports = now, bank, calls, reports
        self._boardings, self._random = boardings, random
        # These are worked out when first asked for.
        self._cars: tuple[Car, ...] | None = None
        self._idle_cars: tuple[Car, ...] | None = None

    def __repr__(self) -> str:
        return f"<view at {self._now} s: {self._calls}, {self.cars}>"

    @property
    def now(self) -> float:
        return self._now

    @property
    def bank(self) -> str:
        """The name of the bank, whose own cars and floors these are."""
        return self._bank.name

    @property
    def floors(self) -> int:
        return len(self._bank.local_floors)

    @property
    def lobby(self) -> int:
        return self._bank.local_lobby

    @property
    def random(self) -> Random:
        return self._random

    @property
    def calls(self) -> tuple[Call, ...]:
        """Oldest first."""
        return self._calls

    @property
    def reports(self) -> tuple[Car, ...]:
        """As `cars`, but a moving car's floor is where it set off."""
        return self._reports

    @property
    def cars(self) -> tuple[Car, ...]:
        """By number: car n is `cars[n - 1]`."""
        if self._cars is None:
            self._cars = tuple([self._located(car) for car in self._reports])
        return self._cars

    @property
    def idle_cars(self) -> tuple[Car, ...]:
        """Those with nothing to do, which `park` may move."""
        if self._idle_cars is None:
            called = {call.car for call in self._calls}
            self._idle_cars = tuple(
                self._located(car)
                for car in self._reports
                if not (car.car_calls or car.load or car.number in called)
                and car.door == "closed"
                and car.available
            )
        return self._idle_cars

    def is_available(self, number: SupportsIndex) -> bool:
        """Returns `cars[number - 1].available`, without locating every car."""
        return self._reports[as_int(number) - 1].available

    def calls_of(self, car: Car) -> tuple[Call, ...]:
        return tuple(call for call in self._calls if call.car == car.number)

    def boardings(self, floor: SupportsIndex, direction: Direction) -> int:
        """Returns how many people the load sensors have counted in there so far."""
        return self._boardings[2 * as_int(floor) + (1 if direction == "up" else 0)]

    def travel_time(
        self, origin: SupportsIndex, target: SupportsIndex, car: Car | SupportsIndex | None = None
    ) -> float:
        """Returns the seconds from closed doors to rest, for that car or else the first."""
        number = car.number if isinstance(car, Car) else 1 if car is None else as_int(car)
        origin, target = as_int(origin), as_int(target)
        if number not in self._bank.local_cars:
            raise ValueError(f"there is no car {number!r}; the cars are 1 to {len(self._reports)}")
        if not (1 <= origin <= self.floors and 1 <= target <= self.floors):
            raise ValueError(f"no flight from {origin} to {target} in {self.floors} floors")
        if origin == target:
            return 0.0
        timing = self._bank.local_cars[number].timing
        return timing.start_delay + timing.flight(origin, target)

    def timing_of(self, car: Car) -> Timing:
        """Returns how long its doors and its flights take."""
        return self._bank.cars[car.number - 1].timing

    def soonest(self, car: Car, floor: SupportsIndex) -> float:
        """Returns the seconds before which the car cannot be at rest there, whatever its calls."""
        timing, here, goal, run = self.timing_of(car), car.floor, as_int(floor), car.run
        if run is None:
            leaves = car.closes_at - self._now
            return timing.flight(here, goal) + (max(0.0, leaves) if goal != here else 0.0)
        ahead = goal >= here if car.direction == "up" else goal <= here
        if ahead and not car.braking:
            return run.start + timing.flight(run.origin, goal) - self._now
        return run.start + timing.flight(run.origin, here) + timing.flight(here, goal) - self._now

    def route(
        self,
        car: Car,
        calls: Iterable[Call] | None = None,
        expect: Expectation = nobody,
        *,
        as_far_as: Call | None = None,
        boarders: Boarders | None = None,
    ) -> list[Stop]:
        """Returns the car's stops if it had just these hall calls (default: those it has).

        It ends with the stop for the call `as_far_as`. `boarders` are about to get in at its open
        door; the default is those who have keyed in for it.
        """
        calls = self.calls_of(car) if calls is None else calls
        boarders = car.expecting if boarders is None else boarders
        return predict(car, calls, self._now, self.timing_of(car), expect, boarders, as_far_as)

    def eta(
        self,
        car: Car,
        call: Call,
        expect: Expectation = nobody,
        *,
        others: Sequence[Call] | None = None,
    ) -> float:
        """Returns the seconds until the car would begin to open for this call.

        It also has the `others`, whose default is those that it has now.
        """
        if not (car.in_service and (car.number in call.cars or not call.cars)):
            return inf
        if others is None:
            others = [other for other in self.calls_of(car) if other != call]
        return self.route(car, [*others, call], expect, as_far_as=call)[-1].at - self._now

    def _located(self, car: Car) -> Car:
        """Returns the car with its `floor` and `braking` as they are by now."""
        if (run := car.run) is None:
            return car
        elapsed_us = microseconds(self._now - run.start)
        first = self.timing_of(car).shaft.first_stop(run.origin, run.target, elapsed_us)
        fields: tuple[Any, ...] = car  # these two come first, and `_replace` is slow
        return Car._make((first or run.target, first is None, *fields[2:]))
