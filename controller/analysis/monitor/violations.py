"""Collects broken rules, each with the events that led to it."""

from controller.analysis.backlog import Backlog
from controller.analysis.figures import Violation
from controller.trace.events import Event

MAX_VIOLATIONS = 20
EVENTS_SHOWN = 12


class Violations:
    def __init__(self, backlog: Backlog) -> None:
        self.found: list[Violation] = []
        self._backlog = backlog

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
            for event in self._backlog.leading_to(at)
            if event.event in ("command", "fault_started", "fault_ended")
            or any(getattr(event, key, 0) == value for key, value in subjects.items() if value)
        ][-EVENTS_SHOWN:]
        if cause is not None and cause not in related:
            related.insert(0, cause)
        events = [event._asdict() for event in related]
        self.found.append(
            Violation(rule=rule, t=at.t, car=car, person=person, message=message, events=events)
        )
