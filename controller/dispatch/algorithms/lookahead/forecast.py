"""Who is behind each call."""

from collections.abc import Sequence
from functools import cache
from math import ceil

from controller import Call, Car, View
from controller.dispatch.algorithms.ages import Ages
from controller.dispatch.algorithms.boardings import Button
from controller.dispatch.algorithms.rates import Rates


class Forecast:
    def __init__(self, floors: int, lobby: int, rates: Rates) -> None:
        self._floors, self._lobby = floors, lobby
        self.rates, self.ages = rates, Ages()
        self._answered: dict[Button, tuple[float, float, Sequence[int]]] = {}  # when, who, whither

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
        """A car that has only just answered a call looks free, but people are about to get in."""
        if not (car.committed and car.direction and car.door in ("opening", "open")):
            return None
        answered, people, floors = self._answered.get((car.floor, car.direction), (0, 0, ()))
        timing = view.timing_of(car)
        if timing.transfer and car.door == "open":
            people -= (view.now - answered - timing.opening) / timing.transfer
        return [(floor, people / len(floors)) for floor in floors] if people > 0 else None


@cache
def _evenly_spaced(origin: int, top: int, people: int) -> tuple[int, ...]:
    """As many stops above `origin` as so many people are likely to ask for."""
    above = top - origin
    stops = max(1, round(above * (1 - (1 - 1 / above) ** people)))
    return tuple(origin + ceil(above * (index + 1) / (stops + 1)) for index in range(stops))
