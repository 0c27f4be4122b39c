"""Collects broken rules, each with the events that led to it."""

from collections import deque
from typing import Final

from mypy_extensions import mypyc_attr

from controller.events.types import Event
from controller.observe.figures import Violation

MAX_VIOLATIONS: Final = 20
EVENTS_SHOWN: Final = 12
LOOK_BACK: Final = 2000  # events, among which those are sought


@mypyc_attr(serializable=True)
class Violations:
    def __init__(self, recent: deque[Event]) -> None:
        """`recent` must always end with the event that the rules are looking at."""
        self.found: list[Violation] = []
        self._recent = recent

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
        subjects = {"car": car, "person": person, "floor": floor}
        related = [
            event
            for event in self._recent
            if event.event in ("command", "fault_started", "fault_ended")
            or any(getattr(event, key, 0) == value for key, value in subjects.items() if value)
        ][-EVENTS_SHOWN:]
        if cause is not None and cause not in related:
            related.insert(0, cause)
        events = [event._asdict() for event in related]
        self.found.append(
            Violation(rule=rule, t=at.t, car=car, person=person, message=message, events=events)
        )
