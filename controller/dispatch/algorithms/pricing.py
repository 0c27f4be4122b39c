"""The price that `lookahead` puts on an assignment, in seconds of somebody's waiting."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil, fsum
from operator import mul
from typing import Final

from mypy_extensions import mypyc_attr

from controller import Call, Car, InputError, Stop, View
from controller.dispatch.algorithms.estimates import Ages, FloorAndWay, earliest
from controller.dispatch.algorithms.rates import Rates

OVERDUE_S: Final = 35.0

CarAndBits = tuple[int, int]  # a car's index, and its calls as bits of their places in `view.calls`

SQUARED_WAIT: Final = 0.02  # of the waits for calls to come; the option is for those of lit calls

Reach = list[float]  # by button: how soon a car could answer a call that has not been made yet


@dataclass(frozen=True, kw_only=True)
class LookaheadOptions:
    """The options of `lookahead`. A second of somebody's wait costs 1."""

    ride: float  # a second of somebody's ride
    squared_wait: float
    overdue: float  # the square of a wait beyond `OVERDUE_S`, which keeps the worst one down
    stop: float  # for each person a second who comes: a stop takes time from all of them
    busy: float  # likewise, for each second until a car's route ends
    left_behind: float  # somebody who will not fit
    coverage: float  # seconds of new arrivals whose waits count
    horizon: float  # seconds from now at which they are taken to come
    memory: float  # seconds over which the traffic is learned


def checked(name: str, value: object) -> float:
    """Returns an option's number. An option is any `object`, as it comes from a user's config."""
    least = 1 if name == "memory" else 0
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= 1e6:
        raise InputError(f"{name} is a number from {least} to 1,000,000, not {value!r:.40}")
    return float(value)


@mypyc_attr(serializable=True)
class Forecast:
    """Estimates who is behind each call."""

    def __init__(self, floors: int, lobby: int, rates: Rates) -> None:
        self._floors, self._lobby = floors, lobby
        self.rates, self.ages = rates, Ages()
        # Each button's last call: when it was answered, how many waited, and for which floors.
        self._answered: dict[FloorAndWay, tuple[float, float, Sequence[int]]] = {}

    def watch(self, view: View) -> None:
        lit = set(view.calls)
        for call in self.ages.since:
            if call not in lit:
                people, floors = self.expect(call, view.now)
                self._answered[call.floor, call.direction] = view.now, people, floors
        self.ages.watch(view)

    def expect(self, call: Call, at: float) -> tuple[float, Sequence[int]]:
        waited = at - self.ages.since[call]
        people = 1 + self.rates.by_button[call.floor, call.direction] * waited
        if call.direction == "down":
            return people, (self._lobby if call.floor > self._lobby else 1,)
        return people, _evenly_spaced(call.floor, self._floors, min(round(people), 20))

    def boarders(self, view: View, car: Car) -> list[tuple[int, float]] | None:
        """Returns who is about to get into a car that has just answered a call, and looks free."""
        if not (car.committed and car.direction and car.door in ("opening", "open")):
            return None
        answered, people, floors = self._answered.get((car.floor, car.direction), (0, 0, ()))
        timing = view.timing_of(car)
        if timing.transfer and car.door == "open":
            people -= (view.now - answered - timing.opening) / timing.transfer
        return [(floor, people / len(floors)) for floor in floors] if people > 0 else None


@cache
def _evenly_spaced(origin: int, top: int, people: int) -> tuple[int, ...]:
    """Returns as many stops above `origin` as so many people are likely to ask for."""
    above = top - origin
    stops = max(1, round(above * (1 - (1 - 1 / above) ** people)))
    return tuple(origin + ceil(above * (index + 1) / (stops + 1)) for index in range(stops))


class Pricing:
    """Prices one view. It remembers every route, and counts the work of making them."""

    def __init__(self, view: View, forecast: Forecast, options: LookaheadOptions) -> None:
        self.work = 0
        self._view, self._forecast, self._options = view, forecast, options
        self._rates = forecast.rates
        self._routes: dict[CarAndBits, tuple[float, list[Stop]]] = {}
        self._least: dict[CarAndBits, float] = {}
        self._reaches: dict[CarAndBits, Reach] = {}

    def route_cost(self, index: int, calls: int) -> float:
        """Returns what one car's calls and riders will go through."""
        if known := self._routes.get((index, calls)):
            return known[0]
        view, forecast, options = self._view, self._forecast, self._options
        car = view.cars[index]
        boarders = forecast.boarders(view, car)
        route = view.route(car, self._calls(calls), forecast.expect, boarders=boarders)
        busy_s = route[-1].until - view.now if route else 0.0
        cost = (
            options.stop * len(route) + options.busy * busy_s / len(view.cars)
        ) * self._rates.total
        for stop in route:
            cost += options.ride * (stop.leaving - stop.boarding) * (stop.at - view.now)
            for call in stop.calls:
                cost += self._waiting_cost(call, stop.at)
            if stop.left_behind:
                cost += options.left_behind * stop.left_behind
        self.work += 2 + len(route)
        self._routes[index, calls] = (cost, route)
        return cost

    def least_cost(self, index: int, calls: int) -> float:
        """Returns what these calls would cost if the car came to each first. It needs no route."""
        if (cost := self._least.get((index, calls))) is None:
            view, car, cost = self._view, self._view.cars[index], 0.0
            for call in self._calls(calls):
                least_s = earliest(view, car, call, view.soonest(car, call.floor))
                cost += self._waiting_cost(call, view.now + least_s)
            self._least[index, calls] = cost
        return cost

    def coverage_cost(self, plan: dict[int, int]) -> float:
        """Returns what people who have yet to come will go through, with cars on these routes."""
        reaches = [self._reach(load) for load in plan.items()]
        self.work += len(reaches) * len(reaches[0]) // 100
        return self._options.coverage * coming_waits(reaches, self._rates)

    def _calls(self, bits: int) -> list[Call]:
        calls = []
        while bits:
            calls.append(self._view.calls[(bits & -bits).bit_length() - 1])
            bits &= bits - 1
        return calls

    def _waiting_cost(self, call: Call, at: float) -> float:
        # The first person has waited this long, and others have come at a steady rate.
        wait, options = at - self._forecast.ages.since[call], self._options
        rate = self._rates.by_button[call.floor, call.direction]
        cost = wait + wait * wait * (rate / 2 + options.squared_wait * (1 + rate * wait / 3))
        return cost + options.overdue * (wait - OVERDUE_S) ** 2 if wait > OVERDUE_S else cost

    def _reach(self, load: CarAndBits) -> Reach:
        if load not in self._reaches:
            self.route_cost(*load)
            car, route = self._view.cars[load[0]], self._routes[load][1]
            self._reaches[load] = reach_of(self._view, car, route, self._options.horizon)
            self.work += len(self._reaches[load]) // 8
        return self._reaches[load]


def coming_waits(reaches: list[Reach], rates: Rates) -> float:
    """Seconds of waiting for each second of new arrivals, if the soonest car takes each."""
    soonest = list(reaches[0])
    for reach in reaches[1:]:
        for button, wait in enumerate(reach):
            if wait < soonest[button]:
                soonest[button] = wait
    waits = [wait + SQUARED_WAIT * wait * wait for wait in soonest]
    return fsum(map(mul, rates.by_button.values(), waits))


def reach_of(view: View, car: Car, route: list[Stop], horizon: float) -> Reach:
    """Returns, by button, how soon this car could answer a press made in `horizon` seconds."""
    flights, press, top = view.timing_of(car).flights, view.now + horizon, view.floors
    # Each leg is: the floor it leaves, when, and the floor at which it ends.
    floor, t = (
        (car.run.origin, car.run.start) if car.run else (car.floor, max(view.now, car.closes_at))
    )
    legs = []
    for stop in route:
        legs.append((floor, t, stop))
        floor, t = stop.floor, stop.until
    if car.run and not route:
        floor, t = car.run.target, t + flights(floor)[car.run.target]
    busy = max(t - press, 0.0)
    free = [busy + flight for flight in flights(floor)]
    reach = free[1:top] + free[2:]  # as in `Rates.by_button`: the ups, then the downs
    for origin, start, stop in reversed(legs):
        if stop.until < press:
            break
        if stop.direction:
            place = stop.floor - 1 if stop.direction == "up" else top + stop.floor - 3
            reach[place] = max(stop.at - press, 0.0)
        times, step = flights(origin), 1 if stop.floor > origin else -1
        for passed in range(origin + step, stop.floor, step) if stop.floor != origin else ():
            # It has to hear of the press some seconds before it would be at rest there.
            if (wait := start + times[passed] - press) >= times[origin + step] / 2:
                reach[passed - 1 if step > 0 else top + passed - 3] = wait
    return reach
