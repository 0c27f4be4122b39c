"""Who is behind each call, and where the next people will come."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import ceil, fsum

from controller import Call, Car, View
from controller.dispatch.algorithms import parking
from controller.dispatch.algorithms.lookahead.rates import Button, Rates

LEFT_BEHIND_AGE = 0.5


class Forecast:
    def __init__(self, floors: int, lobby: int, memory: float) -> None:
        self._floors, self._lobby = floors, lobby
        self.rates = Rates(floors, lobby, memory)
        self.since: dict[Call, float] = {}  # when each call's first person came
        self._last_since: dict[Button, float] = {}
        self._answered: dict[Button, tuple[float, float, Sequence[int]]] = {}  # when, who, whither

    def date_calls(self, view: View) -> None:
        lit = set(view.calls)
        for call in self.since:
            if call not in lit:
                people, floors = self.expect(call, view.now)
                self._answered[call.floor, call.direction] = view.now, people, floors
        self.since = {
            call: self.since[call] if call in self.since else self._date(view, call)
            for call in view.calls
        }

    def _date(self, view: View, call: Call) -> float:
        """A press just as a full car leaves comes from people who have already waited."""
        button, since = (call.floor, call.direction), call.since
        if any(
            car.run and (car.run.origin, car.direction) == button and abs(car.run.start - since) < 1
            for car in view.reports
            if car.load >= car.capacity
        ):
            since -= LEFT_BEHIND_AGE * (since - self._last_since.get(button, since))
        self._last_since[button] = since
        return since

    def expect(self, call: Call, at: float) -> tuple[float, Sequence[int]]:
        people = 1 + self.rates.by_button[call.floor, call.direction] * (at - self.since[call])
        if call.direction == "down":
            return people, (self._lobby if call.floor > self._lobby else 1,)
        return people, _evenly_spaced(call.floor, self._floors, min(round(people), 20))

    def boarders(self, view: View, car: Car) -> list[tuple[int, float]] | None:
        """A car that has only just answered a call looks free, but people are about to get in."""
        if not (car.committed and car.direction and car.door in ("opening", "open")):
            return None
        answered, people, floors = self._answered.get((car.floor, car.direction), (0, 0, ()))
        timing = view.timing_of(car)
        if timing.transfer and car.door == "open":
            people -= (view.now - answered - timing.opening) / timing.transfer
        return [(floor, people / len(floors)) for floor in floors] if people > 0 else None

    def park(self, view: View) -> dict[int, int]:
        """Where the next people will come."""
        places = self._quantiles(len(view.idle_cars))
        return parking.send_to(view, places) if places else {}

    def _quantiles(self, count: int) -> list[int]:
        """Floors that split the expected arrivals into equal shares, each in the middle of one."""
        rates = self.rates.by_button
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
