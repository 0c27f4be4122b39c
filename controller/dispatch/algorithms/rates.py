"""How fast people come to each hall button, as far as the presses and load sensors tell.

A press shows its first person at once. Those who join them show only when they board, so the time
for which a button is lit counts as watched only then. A rate is people over time watched.
"""

from math import exp, fsum
from typing import Final

from mypy_extensions import mypyc_attr

from controller import Call, View
from controller.dispatch.algorithms.estimates import FloorAndWay

LEARN_EVERY_S: Final = 1.0
# Each button starts with this many boardings, so that its first few people do not decide its share.
PRIOR_BOARDINGS: Final = 10.0
PRIOR_S: Final = 30.0  # watched, with nobody coming, before the run began
SHORT_MEMORY: Final = 0.25  # as a share of the long one
SURGE_DEVIATIONS: Final = 2.0  # the short memory counts for half when it differs by so many


@mypyc_attr(serializable=True)
class Memory:
    """People, and the seconds in which they came. Both fade with one time constant."""

    def __init__(self, seconds: float) -> None:
        self._constant, self.people, self.watched = seconds, 0.0, PRIOR_S

    def add(self, elapsed: float, people: float, watched: float) -> None:
        left = exp(-elapsed / self._constant)
        self.people, self.watched = self.people * left + people, self.watched * left + watched

    @property
    def rate(self) -> float:
        return self.people / max(self.watched, 1.0)


@mypyc_attr(serializable=True)
class ButtonFlow:
    """A class of buttons. A long memory gives it a steady rate, and a short one notices a surge."""

    def __init__(self, buttons: list[FloorAndWay], memory: float) -> None:
        self.boardings = dict.fromkeys(buttons, 0)
        self.shares = {button: 1 / len(buttons) for button in buttons}
        self.memories = Memory(memory), Memory(SHORT_MEMORY * memory)

    def count_boardings(self, view: View) -> dict[FloorAndWay, int]:
        """Reads the load sensors' counts, and returns the new boardings."""
        before, now = (
            self.boardings,
            {button: view.boardings(button[0], button[1]) for button in self.boardings},
        )
        if now == before:
            return {}
        weight = sum(now.values()) + PRIOR_BOARDINGS * len(now)
        self.boardings = now
        self.shares = {button: (count + PRIOR_BOARDINGS) / weight for button, count in now.items()}
        return {button: n - before[button] for button, n in now.items() if n != before[button]}

    @property
    def rate(self) -> float:
        long, short = self.memories
        gap = short.rate - long.rate
        # Of the short rate, if nothing has changed.
        variance = long.rate / max(2 * short.watched, 1.0)
        trust = gap**2 / (gap**2 + SURGE_DEVIATIONS**2 * variance) if gap**2 else 0
        return long.rate + trust * gap


@mypyc_attr(serializable=True)
class Rates:
    """Three flows (up from the lobby, other ups, downs), each shared out by past use."""

    def __init__(self, memory: float) -> None:
        self.by_button: dict[FloorAndWay, float] = {}  # people a second
        self.total = 0.0
        self._memory = memory
        self._flows: list[ButtonFlow] = []
        self._announced: dict[Call, int] = {}  # the people known to be behind each lit call
        self._awaited: dict[FloorAndWay, int] = {}  # of those, the ones yet to board
        self._unwatched: dict[FloorAndWay, float] = {}  # seconds, for each button that is lit
        self._learned_at = 0.0

    def by_floor(self) -> list[float]:
        """Returns people a second, from floor 1, by the long memory: a few presses hardly show."""
        rates: dict[int, float] = {}
        for flow in self._flows:
            rate = flow.memories[0].people / self._memory
            for (floor, _), share in flow.shares.items():
                rates[floor] = rates.get(floor, 0) + rate * share
        return [rates[floor] for floor in sorted(rates)]

    def learn(self, view: View) -> None:
        if not self._flows:
            self._list_buttons(view)
        if (elapsed := view.now - self._learned_at) < LEARN_EVERY_S:
            return
        self._learned_at = view.now
        pressed, extra_s = self._count_presses(view), self._count_time(view)
        for flow in self._flows:
            people = sum(count for button, count in pressed.items() if button in flow.shares)
            for button, boarded in flow.count_boardings(view).items():
                known = min(boarded, self._awaited[button])
                self._awaited[button] -= known
                people += boarded - known
            extra = fsum([flow.shares.get(button, 0) * s for button, s in extra_s.items()])
            for memory in flow.memories:
                memory.add(elapsed, people, max(0.0, elapsed + extra))
            rate = flow.rate
            self.by_button |= {button: rate * share for button, share in flow.shares.items()}
        self.total = fsum(self.by_button.values())

    def _list_buttons(self, view: View) -> None:
        ups: list[FloorAndWay] = [(floor, "up") for floor in range(1, view.floors)]
        downs: list[FloorAndWay] = [(floor, "down") for floor in range(2, view.floors + 1)]
        self.by_button = dict.fromkeys(ups + downs, 0.0)
        self._awaited = dict.fromkeys(ups + downs, 0)
        from_lobby = [button for button in ups if button[0] == view.lobby]
        classes = from_lobby, [button for button in ups if button[0] != view.lobby], downs
        self._flows = [ButtonFlow(buttons, self._memory) for buttons in classes]

    def _count_presses(self, view: View) -> dict[FloorAndWay, int]:
        before, self._announced = self._announced, {c: max(1, c.keyed) for c in view.calls}
        pressed: dict[FloorAndWay, int] = {}
        for call, people in self._announced.items():
            if (new := people - before.get(call, 0)) > 0:
                button = (call.floor, call.direction)
                pressed[button] = pressed.get(button, 0) + new
                self._awaited[button] += new
        return pressed

    def _count_time(self, view: View) -> dict[FloorAndWay, float]:
        """Seconds watched at each button, beyond those that have passed. A keypad shows all."""
        before = self._unwatched
        self._unwatched = {
            (call.floor, call.direction): view.now - call.since
            for call in view.calls
            if call.destination is None
        }
        return {
            button: before.get(button, 0) - self._unwatched.get(button, 0)
            for button in before | self._unwatched
        }
