"""All that a dispatch algorithm can see. It is immutable, and its collections are ordered."""

from collections.abc import Callable, Iterable, Sequence
from math import inf
from random import Random
from typing import Generic, TypeVar

from attrs import frozen

from controller.dispatch.route import Boarders, Expectation, Stop, direct_arrival, nobody, predict
from controller.kernel.actor import build
from controller.kernel.time import SECOND
from controller.model.layout import Bank
from controller.model.picture import Call, Car
from controller.model.timing import Timing
from devices.shaft import Direction as Direction  # public: see `controller/__init__.pyi`

_FLOOR, _BRAKING = map(Car._fields.index, ("floor", "braking"))

T = TypeVar("T")


class _CachedProperty(Generic[T]):
    """As `functools.cached_property`, without the lock that makes it slow before Python 3.12."""

    def __init__(self, work_out: Callable[["View"], T]) -> None:
        self._work_out, self._name, self.__doc__ = work_out, work_out.__name__, work_out.__doc__

    def __get__(self, view: "View", owner: type) -> T:
        if view is None:
            return self
        value = view.__dict__[self._name] = self._work_out(view)
        return value


@frozen(eq=False, slots=False)  # with slots it is slower to make, and so are its cached properties
class View:
    now: float
    floors: int
    lobby: int
    calls: tuple[Call, ...]  # oldest first
    random: Random
    _bank: Bank
    reports: tuple[Car, ...]  # as `cars`, but a moving car's floor is where it set off
    _boardings: tuple[int, ...]  # two per floor: down, then up

    @property
    def bank(self) -> str:
        """The name of the bank, whose own cars and floors these are."""
        return self._bank.name

    @_CachedProperty
    def cars(self) -> tuple[Car, ...]:
        """By number: car n is `cars[n - 1]`."""
        cars = []
        for car in self.reports:
            cars.append(self._located(car) if car.run else car)
        return tuple(cars)

    @_CachedProperty
    def idle_cars(self) -> tuple[Car, ...]:
        """Those with nothing to do, which `park` may move."""
        idle: tuple[Car, ...] = ()
        for car in self.reports:
            if car.car_calls or car.door != "closed" or car.load or not car.available:
                continue
            number = car.number
            for call in self.calls:
                if call.car == number:
                    break
            else:
                idle += (self._located(car) if car.run else car,)
        return idle

    def is_available(self, number: int) -> bool:
        """The same as `cars[number - 1].available`, without locating every car."""
        return self.reports[number - 1].available

    def calls_of(self, car: Car) -> tuple[Call, ...]:
        return tuple(call for call in self.calls if call.car == car.number)

    def boardings(self, floor: int, direction: Direction) -> int:
        """How many people the load sensors have counted in there so far."""
        return self._boardings[2 * floor + (direction == "up")]

    def travel_time(self, origin: int, target: int, car: Car | int | None = None) -> float:
        """From closed doors at one floor to rest at another, for that car or else the first."""
        number = car.number if isinstance(car, Car) else 1 if car is None else car
        if number not in self._bank.cars:
            raise ValueError(f"there is no car {number!r}; the cars are 1 to {len(self.reports)}")
        if not (1 <= origin <= self.floors and 1 <= target <= self.floors):
            raise ValueError(f"no flight from {origin} to {target} in {self.floors} floors")
        if origin == target:
            return 0.0
        timing = self._bank.cars[number].timing
        return timing.start_delay + timing.flight(origin, target)

    def timing_of(self, car: Car) -> Timing:
        """How long its doors and its flights take."""
        return self._bank.cars[car.number].timing

    def soonest(self, car: Car, floor: int) -> float:
        """Seconds before which the car cannot be at rest there, whatever calls it is given."""
        flights = self._bank.cars[car.number].timing.flights
        here, run = car.floor, car.run
        if run is None:
            leaves = car.closes_at - self.now
            return flights(here)[floor] + (leaves if leaves > 0 and floor != here else 0)
        ahead = floor >= here if car.direction == "up" else floor <= here
        if ahead and not car.braking:
            return run.start + flights(run.origin)[floor] - self.now
        return run.start + flights(run.origin)[here] + flights(here)[floor] - self.now

    def route(
        self,
        car: Car,
        calls: Iterable[Call] | None = None,
        expect: Expectation = nobody,
        *,
        as_far_as: Call | None = None,
        boarders: Boarders | None = None,
    ) -> list[Stop]:
        """The car's stops if it had just these hall calls (default: those it has).

        It ends with the stop for the call `as_far_as`. `boarders` are about to get in at its open
        door; the default is those who have keyed in for it.
        """
        calls = self.calls_of(car) if calls is None else calls
        timing = self._bank.cars[car.number].timing
        boarders = car.expecting if boarders is None else boarders
        return predict(car, calls, self.now, timing, expect, boarders, None, as_far_as)

    def eta(
        self,
        car: Car,
        call: Call,
        expect: Expectation = nobody,
        *,
        others: Sequence[Call] | None = None,
    ) -> float:
        """Seconds until the car would begin to open for this call, if it also had the `others`.

        Their default is those that it has.
        """
        if not (car.in_service and (car.number in call.cars or not call.cars)):
            return inf
        if others is None:
            others = [other for other in self.calls_of(car) if other != call]
        timing = self._bank.cars[car.number].timing
        if not (others or car.car_calls) and (at := direct_arrival(car, call, self.now, timing)):
            return at - self.now
        route = predict(car, [*others, call], self.now, timing, expect, car.expecting, call)
        return route[-1].at - self.now

    def _located(self, car: Car) -> Car:
        assert car.run is not None
        origin, target, start = car.run
        shaft = self._bank.cars[car.number].timing.shaft
        first = shaft.first_stop(origin, target, round((self.now - start) * SECOND))
        located = list(car)  # as `_replace`, at a quarter of the cost
        located[_FLOOR], located[_BRAKING] = first or target, first is None
        return build(Car, located)
