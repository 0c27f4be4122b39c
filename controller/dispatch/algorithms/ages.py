"""How long the people behind each call have waited, which may be longer than it has been lit."""

from controller import Call, View
from controller.dispatch.algorithms.boardings import Button

# The share of the last call's age that is passed on: a car that fills up takes only the first few.
LEFT_BEHIND_AGE = 0.8


class Ages:
    def __init__(self) -> None:
        self.since: dict[Call, float] = {}  # when each lit call's first person came
        self._last_since: dict[Button, float] = {}

    def watch(self, view: View) -> None:
        """Date the new calls. To be called with every view."""
        known = self.since
        self.since = {c: known[c] if c in known else self._date(view, c) for c in view.calls}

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
