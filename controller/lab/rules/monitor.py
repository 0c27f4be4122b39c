"""Feeds the checks, times their pending breaches, and keeps the findings."""

from collections import deque
from math import inf
from typing import NamedTuple

from controller.building.site import Site
from controller.events.observer import Router
from controller.events.types import Event
from controller.lab.rules import Breach, PendingBreach
from controller.lab.rules.facts import Facts
from controller.lab.rules.lamps import ClearingCheck, LightingCheck
from controller.lab.rules.motion import DoorCheck, MotionCheck
from controller.lab.rules.service import ServiceCheck, StopCheck
from controller.observe.figures import Violation
from controller.observe.monitor.violations import EVENTS_SHOWN

MAX_FINDINGS = 200
# These events only echo what the controller did, or are too small to tell.
UNTOLD = frozenset(
    (
        *("door_opening", "door_opened", "door_closing", "door_closed", "floor_left"),
        *("hall_button_lit", "hall_button_cleared", "car_button_lit", "car_button_cleared"),
        *("button_read", "button_released"),
    )
)
CHECKS = (MotionCheck, DoorCheck, LightingCheck, ClearingCheck, StopCheck, ServiceCheck)


class LabFinding(NamedTuple):
    """A breach that has been reported."""

    t: float
    breach: Breach
    events: list[Event]  # the last of that car's

    @property
    def message(self) -> str:
        breach = self.breach
        return f"car {breach.car}: {breach.happened}. Expected: {breach.expected}"

    @property
    def text(self) -> str:
        kind = "BROKEN" if self.breach.fails else "warning on"
        return f"{kind} {self.breach.rule} at {self.t:.2f} s, {self.message}."


class LabMonitor:
    """Keeps the findings. After a failure it is silent until the lab has come to rest.

    A finding has the time at which the timeout ran out, so it does not matter when `advance` is
    called, and a trace gives the findings of its run.
    """

    def __init__(self, site: Site) -> None:
        self.facts = Facts(site)
        self.findings: list[LabFinding] = []
        self._checks = [check(self.facts, self._report_now) for check in CHECKS]
        self._route = Router(self.facts, *self._checks)
        self._since: dict[Breach, float] = {}  # of each pending breach
        self._due: list[tuple[float, Breach]] = []  # the soonest last
        self._expired: set[Breach] = set()  # those that have outlasted their timeouts
        self._told: set[tuple[str, int | None, bool]] = set()  # since a controller last connected
        self._recent: deque[Event] = deque(maxlen=20 * EVENTS_SHOWN)
        self._has_news = self._silent = False

    @property
    def failures(self) -> list[LabFinding]:
        return [finding for finding in self.findings if finding.breach.fails]

    @property
    def has_pending(self) -> bool:
        """Whether some rule will be broken if nothing more happens."""
        return any(breach.fails and due < inf for due, breach in self._due)

    def violations(self) -> list[Violation]:
        return [
            Violation(
                rule=each.breach.rule,
                t=each.t,
                car=each.breach.car,
                person=None,
                message=each.message,
                events=[event._asdict() for event in each.events],
            )
            for each in self.failures
        ]

    def feed(self, events: list[Event]) -> None:
        for event in events:
            self.advance(event.t)
            if event.event not in UNTOLD:
                self._recent.append(event)
            if event.event == "controller_connected":  # perhaps it has been mended
                self._silent = False
                self._told.clear()
            self._route([event])
            self._has_news = True

    def advance(self, t: float) -> None:
        """Report what times out before `t`. No earlier event may follow."""
        if t <= self.facts.now:
            return
        if self._has_news:
            self._schedule([each for check in self._checks for each in check.pending()])
        while self._due and self._due[-1][0] < t:
            due, breach = self._due.pop()
            self._expired.add(breach)
            self._find(due, breach)
        self.facts.now = t

    def _schedule(self, pending: list[PendingBreach]) -> None:
        now, self._has_news = self.facts.now, False
        self._silent &= bool(pending) or not self.facts.is_calm
        self._since = {each.breach: self._since.get(each.breach, now) for each in pending}
        self._expired &= self._since.keys()
        due = []
        for breach, timeout, not_before in pending:
            if breach not in self._expired:
                t = round(max(self._since[breach], not_before) + timeout, 6)
                due.append((max(t, now), breach))
        self._due = sorted(due, key=lambda pair: pair[0])[::-1]

    def _report_now(self, breach: Breach) -> None:
        self._find(self.facts.now, breach)

    def _find(self, t: float, breach: Breach) -> None:
        kind = breach.rule, breach.car if breach.fails else None, breach.fails
        if self._silent or kind in self._told or len(self.findings) >= MAX_FINDINGS:
            return
        self._told.add(kind)
        self._silent = breach.fails
        own = [e for e in self._recent if getattr(e, "car", None) in (None, breach.car)]
        self.findings.append(LabFinding(t, breach, own[-EVENTS_SHOWN:]))
