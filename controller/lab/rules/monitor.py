"""Feeds the checks, times their pending breaches, and keeps the findings."""

from collections import deque
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from controller.building.site import Site
from controller.events.observer import Router
from controller.events.types import Event
from controller.lab.rules import Breach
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


@dataclass
class _Timer:
    """Times a breach for as long as it is pending."""

    started: float
    due: float = inf
    has_run_out: bool = False


class LabMonitor:
    """Has a timer for each pending breach, and makes a finding of one that runs out.

    A finding has the time at which the timer ran out, so it does not matter when `advance` is
    called, and a trace gives the findings of its run.

    One fault should give one finding. So each kind is told once, and after a failure the monitor is
    silent until the lab has come to rest. Both begin anew when a controller connects.
    """

    def __init__(self, site: Site) -> None:
        self.facts = Facts(site)
        self.findings: list[LabFinding] = []
        self._checks = [check(self.facts, self._report_now) for check in CHECKS]
        self._route = Router(self.facts, *self._checks)
        self._timers: dict[Breach, _Timer] = {}
        self._has_news = False  # since the timers were set
        self._told: set[tuple[str, int | None]] = set()  # see `_kind`
        self._is_silent = False
        self._recent: deque[Event] = deque(maxlen=20 * EVENTS_SHOWN)  # to show with a finding

    @property
    def failures(self) -> list[LabFinding]:
        return [finding for finding in self.findings if finding.breach.fails]

    @property
    def has_pending(self) -> bool:
        """Whether some rule will be broken if nothing more happens."""
        return any(breach.fails for breach in self._due_before(inf))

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
                self._is_silent = False
                self._told.clear()
            self._route([event])
            self._has_news = True

    def advance(self, t: float) -> None:
        """Reports what times out before `t`. No earlier event may follow."""
        if t <= self.facts.now:
            return
        if self._has_news:  # the checks are asked only now, when their instant is over
            self._has_news = False
            self._set_timers()
            if self.facts.is_calm and not self._timers:
                self._is_silent = False
        for breach in self._due_before(t):
            timer = self._timers[breach]
            timer.has_run_out = True
            self._report(timer.due, breach)
        self.facts.now = t

    def _set_timers(self) -> None:
        """Keeps the timers of the breaches that go on, starts new ones, and drops the rest."""
        now, earlier, self._timers = self.facts.now, self._timers, {}
        for check in self._checks:
            for breach, timeout, not_before in check.pending():
                timer = self._timers[breach] = earlier.get(breach) or _Timer(started=now)
                timer.due = max(now, round(max(timer.started, not_before) + timeout, 6))

    def _due_before(self, t: float) -> list[Breach]:
        """Returns the breaches whose timers will have run out by then, the soonest first."""
        timers = self._timers
        due = [each for each, timer in timers.items() if timer.due < t and not timer.has_run_out]
        return sorted(due, key=lambda each: timers[each].due)

    def _report_now(self, breach: Breach) -> None:
        self._report(self.facts.now, breach)

    def _report(self, t: float, breach: Breach) -> None:
        if self._is_silent or _kind(breach) in self._told or len(self.findings) >= MAX_FINDINGS:
            return
        self._told.add(_kind(breach))
        self._is_silent = breach.fails
        own = [e for e in self._recent if getattr(e, "car", None) in (None, breach.car)]
        self.findings.append(LabFinding(t, breach, own[-EVENTS_SHOWN:]))


def _kind(breach: Breach) -> tuple[str, int | None]:
    """Returns its rule, and for a failure its car. One warning will do for all the cars."""
    return breach.rule, breach.car if breach.fails else None
