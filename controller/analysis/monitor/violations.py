"""Collects broken rules, each with the events that led to it."""

from collections import deque
from itertools import chain

from attrs import frozen

from controller.analysis.figures import Violation
from controller.trace.events import Event

MAX_VIOLATIONS = 20
EVENTS_SHOWN = 12
EVENTS_SEARCHED = 2000  # not a number of batches, whose sizes depend on how a run is driven


@frozen(eq=False)
class Batch:
    """Events that have been published. They no longer change, so a fork need not copy them."""

    events: list[Event]


class Violations:
    def __init__(self) -> None:
        self.found: list[Violation] = []
        self._earlier: deque[Batch] = deque()
        self._earlier_events = 0
        self._batch = Batch([])

    def remember(self, batch: list[Event]) -> None:
        """Called with each batch of events before the rules see it."""
        self._earlier.append(self._batch)
        self._earlier_events += len(self._batch.events)
        while self._earlier_events - len(self._earlier[0].events) >= EVENTS_SEARCHED:
            self._earlier_events -= len(self._earlier.popleft().events)
        self._batch = Batch(batch)

    def report(
        self,
        rule: str,
        at: Event,
        message: str,
        *,
        car: int | None = None,
        person: int | None = None,
        floor: int | None = None,
        cause: Event | None = None,
    ) -> None:
        if len(self.found) >= MAX_VIOLATIONS:
            return
        earlier, latest = [batch.events for batch in self._earlier], self._batch.events
        position = next(index for index, event in enumerate(latest) if event is at)
        subjects = {"car": car, "person": person, "floor": floor}
        related = [
            event
            for event in [*chain(*earlier, latest[: position + 1])][-EVENTS_SEARCHED:]
            if event.event in ("command", "fault_started", "fault_ended")
            or any(getattr(event, key, 0) == value for key, value in subjects.items() if value)
        ][-EVENTS_SHOWN:]
        if cause is not None and cause not in related:
            related.insert(0, cause)
        events = [event._asdict() for event in related]
        self.found.append(
            Violation(rule=rule, t=at.t, car=car, person=person, message=message, events=events)
        )
