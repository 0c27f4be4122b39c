"""Feeds the checks, times their doubts, and keeps the findings."""

from collections import deque
from math import inf
from typing import NamedTuple

from controller.analysis.figures import Violation
from controller.analysis.monitor.lab.check import Doubt, Objection
from controller.analysis.monitor.lab.clearing import Clearing
from controller.analysis.monitor.lab.doors import Doors
from controller.analysis.monitor.lab.facts import Facts
from controller.analysis.monitor.lab.lighting import Lighting
from controller.analysis.monitor.lab.motion import Motion
from controller.analysis.monitor.lab.service import Service
from controller.analysis.monitor.lab.stops import Stops
from controller.analysis.monitor.violations import EVENTS_SHOWN
from controller.config.schema import Config
from controller.config.site import Site
from controller.trace.events import UNTOLD_IN_LAB, Event
from controller.trace.observer import Router

MAX_FINDINGS = 200
CHECKS = (Motion, Doors, Lighting, Clearing, Stops, Service)


class Finding(NamedTuple):
    t: float
    objection: Objection
    events: list[Event]  # the last of that car's

    @property
    def message(self) -> str:
        objection = self.objection
        return f"car {objection.car}: {objection.happened}. Expected: {objection.expected}"

    @property
    def text(self) -> str:
        kind = "BROKEN" if self.objection.fails else "warning on"
        return f"{kind} {self.objection.rule} at {self.t:.2f} s, {self.message}."


class LabMonitor:
    """It reports first causes: after a failure it is silent until the lab has come to rest.

    A finding has the time at which patience ran out, so it does not matter when `advance` is
    called, and a trace gives the findings of its run.
    """

    def __init__(self, config: Config, site: Site) -> None:
        self.facts = Facts(config, site)
        self.findings: list[Finding] = []
        self._checks = [check(self.facts, self._object_now) for check in CHECKS]
        self._route = Router(self.facts, *self._checks)
        self._since: dict[Objection, float] = {}  # of each doubt
        self._due: list[tuple[float, Objection]] = []  # the soonest last
        self._over: set[Objection] = set()  # those that have outlasted their patience
        self._told: set[tuple[str, int | None, bool]] = set()  # since a controller last connected
        self._recent: deque[Event] = deque(maxlen=20 * EVENTS_SHOWN)
        self._has_news = self._silent = False

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.objection.fails]

    @property
    def has_doubts(self) -> bool:
        """Whether some rule will be broken if nothing more happens."""
        return any(objection.fails and due < inf for due, objection in self._due)

    def violations(self) -> list[Violation]:
        return [
            Violation(
                rule=each.objection.rule,
                t=each.t,
                car=each.objection.car,
                person=None,
                message=each.message,
                events=[event._asdict() for event in each.events],
            )
            for each in self.failures
        ]

    def feed(self, events: list[Event]) -> None:
        for event in events:
            self.advance(event.t)
            if event.event not in UNTOLD_IN_LAB:
                self._recent.append(event)
            if event.event == "controller_connected":  # perhaps it has been mended
                self._silent = False
                self._told.clear()
            self._route([event])
            self._has_news = True

    def advance(self, t: float) -> None:
        """No event will come that is earlier than this."""
        if t <= self.facts.now:
            return
        if self._has_news:
            self._weigh([doubt for check in self._checks for doubt in check.doubts()])
        while self._due and self._due[-1][0] < t:
            due, objection = self._due.pop()
            self._over.add(objection)
            self._find(due, objection)
        self.facts.now = t

    def _weigh(self, doubts: list[Doubt]) -> None:
        now, self._has_news = self.facts.now, False
        self._silent &= bool(doubts) or not self.facts.is_calm
        self._since = {each.objection: self._since.get(each.objection, now) for each in doubts}
        due = [
            (
                round(max(self._since[each.objection], each.not_before) + each.patience, 6),
                each.objection,
            )
            for each in doubts
        ]
        self._over &= self._since.keys()
        pending = [(max(t, now), objection) for t, objection in due if objection not in self._over]
        self._due = sorted(pending, key=lambda pair: pair[0])[::-1]

    def _object_now(self, objection: Objection) -> None:
        self._find(self.facts.now, objection)

    def _find(self, t: float, objection: Objection) -> None:
        kind = objection.rule, objection.car if objection.fails else None, objection.fails
        if self._silent or kind in self._told or len(self.findings) >= MAX_FINDINGS:
            return
        self._told.add(kind)
        self._silent = objection.fails
        own = [e for e in self._recent if getattr(e, "car", None) in (None, objection.car)]
        self.findings.append(Finding(t, objection, own[-EVENTS_SHOWN:]))
