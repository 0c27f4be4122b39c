"""The route predictor: where a car will stop, and when, if no new call comes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from mypy_extensions import mypyc_attr

from controller.building.timing import Timing
from controller.kernel.numbers import as_int
from controller.signals.reports import Call, Car
from controller.signals.rules import (
    arriving,
    beyond,
    bypass_from,
    first_heading,
    has_floor,
    heading,
    just,
    next_stop,
    opens,
)
from devices.shaft import Direction

# Given a call and the time at which it is answered: how many people wait, and for which floors.
Expectation = Callable[[Call, float], tuple[float, Sequence[int]]]
Boarders = Iterable[Sequence[Any]]  # pairs: a floor, and how many people are bound for it


@mypyc_attr(serializable=True)
@dataclass(slots=True, init=False)
class Stop:
    """A stop on a predicted route."""

    floor: int
    direction: Direction | None  # in which it will leave
    at: float  # the doors begin to open
    until: float  # the doors have closed
    calls: list[Call]  # answered here
    leaving: float
    boarding: float
    left_behind: float

    # Written out, as mypyc cannot compile a generated one. Nothing is made more often.
    def __init__(self, floor: int, direction: Direction | None, at: float, leaving: float) -> None:
        self.floor, self.direction, self.leaving = floor, direction, leaving
        self.at = self.until = at
        self.calls = []
        self.boarding = self.left_behind = 0.0


def nobody(call: Call, at: float) -> tuple[float, Sequence[int]]:
    return 0.0, ()


def predict(
    car: Car,
    calls: Iterable[Call],
    now: float,
    timing: Timing,
    expect: Expectation = nobody,
    boarders: Boarders = (),
    as_far_as: Call | None = None,
) -> list[Stop]:
    """Plays the rules of collective control forward, to the end or to the stop for `as_far_as`."""
    ghost = _GhostCar(car, calls, now, timing, expect)
    if ghost.stands_open:
        ghost.take_in(boarders)
    ghost.finish_move()
    route: list[Stop] = []
    while ghost.has_work():
        if (stop := ghost.visit()) is None:
            ghost.fly_on()
            continue
        route.append(stop)
        if as_far_as is not None and as_far_as in stop.calls:
            break
        if ghost.must_go_on():  # if not, it may turn, or open again
            ghost.fly_on()
    return route


class _GhostCar:
    """A car as it will be at time `t`. Its riders are shared evenly among its car calls."""

    def __init__(
        self, car: Car, calls: Iterable[Call], now: float, timing: Timing, expect: Expectation
    ) -> None:
        self.car, self.timing = car, timing
        self.expect: Callable[..., Any] = expect  # a user's may answer with NumPy's types
        self.t, self.floor = now, car.floor
        self.direction, self.last_run = car.direction, car.last_run
        self.load = float(car.load if car.car_calls else 0)
        self.bypass_from = bypass_from(car.bypass_load)
        self.riders: dict[int, float] = {}  # by destination
        self.waiting = list(calls)
        self.stops = self.ups = self.downs = 0  # the floors of those two, as in `signals/rules.py`
        for floor in car.car_calls:
            self._add_riders(floor, self.load / len(car.car_calls))
        for call in self.waiting:
            if call.direction == "up":
                self.ups |= just(call.floor)
            else:
                self.downs |= just(call.floor)
        self.stands_open = car.door in ("opening", "open")  # as it does now, at its first stop
        self.will_open = self.stands_open  # if that is known already
        self.after_run = False  # then its doors begin to open as it levels
        self.just_served: Direction | None = None
        self.boarders = 0.0  # at the door that stands open

    def has_work(self) -> bool:
        return bool(self.stops or self.waiting or self.will_open)

    def must_go_on(self) -> bool:
        """Returns whether, after a stop, it has riders to take further and none for this floor."""
        return self._has_stops_ahead() and self.floor not in self.riders

    # What has begun already.

    def take_in(self, boarders: Boarders) -> None:
        for destination, people in boarders:
            if fitting := min(float(people), max(0.0, self.car.capacity - self.load)):
                self._add_riders(as_int(destination), fitting)
                self.load += fitting
                self.boarders += fitting

    def finish_move(self) -> None:
        """Ends the run that the car is on, or the closing of its doors."""
        car, run, direction = self.car, self.car.run, self.direction
        if run and direction:
            if not car.braking:
                ups, downs = self._hall_calls()
                self.floor = next_stop(car.floor, direction, self.stops, ups, downs) or car.floor
            self.t = run.start + self.timing.flight(run.origin, self.floor)
            self.last_run, self.after_run = direction, True
            if not car.load:
                self.direction = arriving(self.floor, direction, self.stops, self.ups, self.downs)
        elif car.door == "closing":
            self.t, self.just_served = car.closes_at, direction

    # From floor to floor.

    def visit(self) -> Stop | None:
        """Chooses its direction at this floor. Returns the stop that it makes there, if any."""
        leaving = self.riders.pop(self.floor, 0.0)
        self.load -= leaving
        if not (self._has_stops_ahead() or (self.stands_open and self.car.committed)):
            self.direction = self._heading()
        return self._stop(leaving) if self.will_open or self._opens() else None

    def fly_on(self) -> None:
        timing, direction = self.timing, self.direction
        assert direction is not None
        ups, downs = self._hall_calls()
        first = self.floor + (1 if direction == "up" else -1)
        target = next_stop(first, direction, self.stops, ups, downs)
        assert target is not None
        self.t += timing.start_delay + timing.flight(self.floor, target)
        if self.last_run and self.last_run != direction:
            self.t += timing.turn_time
        self.floor, self.last_run, self.after_run, self.will_open = target, direction, True, True

    def _stop(self, leaving: float) -> Stop:
        stop = Stop(self.floor, self.direction, self.t, leaving)
        self.stops &= ~just(self.floor)
        same_way = self.ups if self.direction == "up" else self.downs
        if self.direction and has_floor(same_way, self.floor) and self.load < self.car.capacity:
            self._answer_calls(stop)
        self.t = stop.until = self._closes_at(leaving, stop.boarding)
        self.just_served = self.direction
        self.stands_open = self.will_open = self.after_run = False
        return stop

    def _answer_calls(self, stop: Stop) -> None:
        if self.direction == "up":
            self.ups &= ~just(self.floor)
        else:
            self.downs &= ~just(self.floor)
        later = []
        for call in self.waiting:
            if call.floor == self.floor and call.direction == self.direction:
                stop.calls.append(call)
                self._board(stop, call)
            else:
                later.append(call)
        self.waiting = later

    def _board(self, stop: Stop, call: Call) -> None:
        expected, destinations = self.expect(call, stop.at)
        people, floors = float(expected), float(len(destinations))
        fitting = min(people, self.car.capacity - self.load if floors else 0.0)
        stop.left_behind += people - fitting
        stop.boarding += fitting
        self.load += fitting
        for destination in destinations:
            self._add_riders(as_int(destination), fitting / floors)

    def _closes_at(self, leaving: float, boarding: float) -> float:
        car, timing = self.car, self.timing
        if self.stands_open:
            still_leaving = 0 if car.car_calls else car.load
            busy = self._time_to_pass(still_leaving + self.boarders + boarding)
            return max(car.closes_at, self.t + busy + timing.closing)
        opening = timing.opening - timing.pre_opening if self.after_run else timing.opening
        stays_open = max(timing.dwell, self._time_to_pass(leaving + boarding))
        return self.t + opening + stays_open + timing.closing

    def _time_to_pass(self, people: float) -> float:
        return people * self.timing.transfer + self.timing.closing_delay if people else 0.0

    def _add_riders(self, destination: int, people: float) -> None:
        self.riders[destination] = self.riders.get(destination, 0.0) + people
        self.stops |= just(destination)

    def _has_stops_ahead(self) -> bool:
        return self.direction is not None and beyond(self.floor, self.direction, self.stops) != 0

    def _hall_calls(self) -> tuple[int, int]:
        """Returns the floors of the up and down calls for which it can stop with this load."""
        return (self.ups, self.downs) if self.load < self.bypass_from else (0, 0)

    def _opens(self) -> bool:
        ups, downs = self._hall_calls()
        return opens(self.floor, self.direction, self.just_served, self.stops, ups, downs)

    def _heading(self) -> Direction | None:
        if not (self.riders or self.waiting):
            return None
        ups, downs = self._hall_calls()
        if self.direction and (way := heading(self.floor, self.direction, self.stops, ups, downs)):
            return way
        return first_heading(self.floor, self.riders, self.waiting)
