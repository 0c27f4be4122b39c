"""All that a dispatch algorithm can see. It is immutable, and its collections are ordered."""

from collections.abc import Iterable
from functools import cached_property
from math import inf
from random import Random

from attrs import frozen

from controller.dispatch.picture import Call, Car
from controller.dispatch.route import Expectation, Stop, nobody, predict
from controller.dispatch.timing import Timing
from controller.kernel.actor import build
from controller.kernel.time import microseconds
from devices.shaft import Direction


@frozen(slots=False, eq=False)
class View:
    now: float
    floors: int
    lobby: int
    calls: tuple[Call, ...]  # oldest first
    random: Random
    timing: Timing
    _reports: tuple[Car, ...]
    _boardings: tuple[int, ...]  # two per floor: down, then up

    @cached_property
    def cars(self) -> tuple[Car, ...]:
        """By number: car n is `cars[n - 1]`."""
        return tuple([self._located(car) if car.run else car for car in self._reports])

    @property
    def idle_cars(self) -> tuple[Car, ...]:
        """Those with nothing to do, which `park` may move."""
        busy = {call.car for call in self.calls}
        return tuple(
            self._located(car)
            for car in self._reports
            if car.available
            and car.door == "closed"
            and not (car.car_calls or car.load or car.number in busy)
        )

    def is_available(self, number: int) -> bool:
        """The same as `cars[number - 1].available`, without locating every car."""
        return self._reports[number - 1].available

    def calls_of(self, car: Car) -> tuple[Call, ...]:
        return tuple(call for call in self.calls if call.car == car.number)

    def boardings(self, floor: int, direction: Direction) -> int:
        """How many people the load sensors have counted in there so far."""
        return self._boardings[2 * floor + (direction == "up")]

    def travel_time(self, origin: int, target: int) -> float:
        """From closed doors at one floor to rest at another."""
        if not (1 <= origin <= self.floors and 1 <= target <= self.floors):
            raise ValueError(f"no flight from {origin} to {target} in {self.floors} floors")
        if origin == target:
            return 0.0
        return self.timing.start_delay + self.timing.flight(origin, target)

    def soonest(self, car: Car, floor: int) -> float:
        """Seconds before which the car cannot be at rest there, whatever calls it is given."""
        flights = self.timing.flights
        if car.run is None:
            leaves = max(car.closes_at - self.now, 0) if floor != car.floor else 0
            return leaves + flights(car.floor)[floor]
        origin, _, start = car.run
        ahead = floor >= car.floor if car.direction == "up" else floor <= car.floor
        turn = floor if ahead and not car.braking else car.floor
        return start + flights(origin)[turn] + flights(turn)[floor] - self.now

    def route(
        self, car: Car, calls: Iterable[Call] | None = None, expect: Expectation = nobody
    ) -> list[Stop]:
        """The car's stops if it had just these hall calls (default: those it has)."""
        calls = self.calls_of(car) if calls is None else calls
        return predict(car, calls, self.now, self.timing, expect)

    def eta(self, car: Car, call: Call, expect: Expectation = nobody) -> float:
        """Seconds until the car would begin to open for this call, along with its others."""
        others = [other for other in self.calls_of(car) if other != call]
        route = self.route(car, [*others, call], expect) if car.in_service else []
        return next((stop.at - self.now for stop in route if call in stop.calls), inf)

    def _located(self, car: Car) -> Car:
        if car.run is None:
            return car
        origin, target, start = car.run
        first = self.timing.shaft.first_stop(origin, target, microseconds(self.now - start))
        return build(Car, (car.number, first or target, *car[2:-1], first is None))
