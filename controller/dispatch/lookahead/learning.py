"""What the buttons and load sensors reveal of the traffic."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import ceil, exp, fsum

from controller.dispatch.picture import Call, Car
from controller.dispatch.view import View
from devices.shaft import Direction

MEMORY_S = 200.0
PRIOR_BOARDINGS = 10.0
LEFT_BEHIND_AGE = 0.5

Button = tuple[int, Direction]


class TrafficEstimate:
    """A rate for each of three classes of button, shared among its floors by their past use."""

    def __init__(self, floors: int, lobby: int) -> None:
        self._floors, self._lobby = floors, lobby
        ups: list[Button] = [(floor, "up") for floor in range(1, floors)]
        downs: list[Button] = [(floor, "down") for floor in range(2, floors + 1)]
        self.buttons = ups + downs
        self.rates = dict.fromkeys(self.buttons, 0.0)  # people a second
        self.since: dict[Call, float] = {}  # when each call's first person came
        from_lobby = [button for button in ups if button[0] == lobby]
        self._classes = [from_lobby, [button for button in ups if button[0] != lobby], downs]
        self._class_rates = [0.0, 0.0, 0.0]
        self._counts = dict.fromkeys(self.buttons, 0)
        self._last_since: dict[Button, float] = {}
        self._answered: dict[Button, tuple[float, float, Sequence[int]]] = {}  # when, who, whither
        self._updated = 0.0

    def learn(self, view: View) -> None:
        if view.now == self._updated:
            return
        decay, self._updated = exp((self._updated - view.now) / MEMORY_S), view.now
        for index, buttons in enumerate(self._classes):
            counts = [view.boardings(*button) for button in buttons]
            new = sum(counts) - sum(self._counts[button] for button in buttons)
            rate = self._class_rates[index] = self._class_rates[index] * decay + new / MEMORY_S
            weight = sum(counts) + PRIOR_BOARDINGS * len(buttons)
            for button, count in zip(buttons, counts, strict=True):
                self._counts[button] = count
                self.rates[button] = rate * (count + PRIOR_BOARDINGS) / weight

    def date_calls(self, view: View) -> None:
        for call in self.since:
            if call not in view.calls:
                self._answered[call.floor, call.direction] = (
                    view.now,
                    *self.expect(call, view.now),
                )
        self.since = {
            call: self.since[call] if call in self.since else self._date(view, call)
            for call in view.calls
        }

    def _date(self, view: View, call: Call) -> float:
        """A press just as a full car leaves comes from people who have already waited."""
        button, since = (call.floor, call.direction), call.since
        if any(
            car.run and (car.run.origin, car.direction) == button and abs(car.run.start - since) < 1
            for car in view.cars
            if car.load >= car.capacity
        ):
            since -= LEFT_BEHIND_AGE * (since - self._last_since.get(button, since))
        self._last_since[button] = since
        return since

    def expect(self, call: Call, at: float) -> tuple[float, Sequence[int]]:
        people = 1 + self.rates[call.floor, call.direction] * (at - self.since[call])
        if call.direction == "down":
            return people, (self._lobby if call.floor > self._lobby else 1,)
        return people, _evenly_spaced(call.floor, self._floors, min(round(people), 20))

    def with_boarders(self, view: View, car: Car) -> Car:
        """A car that has only just answered a call looks free, but people are about to get in."""
        if not (car.committed and car.direction and car.door in ("opening", "open")):
            return car
        answered, people, floors = self._answered.get((car.floor, car.direction), (0, 0, ()))
        timing = view.timing
        if timing.transfer and car.door == "open":
            people -= (view.now - answered - timing.opening) / timing.transfer
        if people <= 0:
            return car
        return car._replace(expecting=tuple((floor, people / len(floors)) for floor in floors))

    def quantiles(self, count: int) -> list[int]:
        """Floors that split the expected arrivals into equal shares, each in the middle of one."""
        rates = self.rates
        floors = range(1, self._floors + 1)
        by_floor = [rates.get((f, "up"), 0) + rates.get((f, "down"), 0) for f in floors]
        if not (total := fsum(by_floor)):
            return []
        below = list(accumulate(by_floor))
        shares = [total * (index + 0.5) / count for index in range(count)]
        return [min(1 + bisect_left(below, share), self._floors) for share in shares]


@cache
def _evenly_spaced(origin: int, top: int, people: int) -> tuple[int, ...]:
    """As many stops above `origin` as so many people are likely to ask for."""
    above = top - origin
    stops = max(1, round(above * (1 - (1 - 1 / above) ** people)))
    return tuple(origin + ceil(above * (index + 1) / (stops + 1)) for index in range(stops))
