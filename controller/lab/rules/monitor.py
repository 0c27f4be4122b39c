"""Feeds the checks, times their pending breaches, and keeps the findings."""

from collections import deque
from dataclasses import dataclass, field
from math import inf

from controller.building.site import Site
from controller.events.observer import Router
from controller.events.types import Delay, Event
from controller.lab.rules import Breach, PendingBreach
from controller.lab.rules.delays import HINDSIGHT_S, Delays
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
        *("hoistway_lagged", "controller_starved", "controller_silent"),
    )
)
CHECKS = (MotionCheck, DoorCheck, LightingCheck, ClearingCheck, StopCheck, ServiceCheck)


@dataclass(eq=False)
class LabFinding:
    """A breach that has been reported."""

    t: float
    breach: Breach
    events: list[Event]  # the last of that car's
    waived: bool = False
    excuse: str | None = None  # the delay that may have caused it
    details: list[str] = field(default_factory=list)  # on what happened

    @property
    def fails(self) -> bool:
        return self.breach.fails and not (self.waived or self.excuse)

    @property
    def happened(self) -> str:
        return "; ".join([self.breach.happened, *self.details])

    @property
    def message(self) -> str:
        return f"car {self.breach.car}: {self.happened}. Expected: {self.breach.expected}"

    @property
    def text(self) -> str:
        if self.excuse:
            return f"What car {self.breach.car} did at {self.t:.2f} s is not judged: {self.excuse}."
        kind = "BROKEN" if self.fails else "warning on"
        return f"{kind} {self.breach.rule} at {self.t:.2f} s, {self.message}."


@dataclass
class _Timer:
    """Times a breach for as long as it is pending."""

    pending: PendingBreach
    started: float
    due: float = inf
    has_run_out: bool = False
    finding: LabFinding | None = None  # to be told the true time, which counts from `counted_from`
    counted_from: float = 0


class LabMonitor:
    """Has a timer for each pending breach, and makes a finding of one that runs out.

    A finding has the time at which the timer ran out, so it does not matter when `advance` is
    called, and a trace gives the findings of its run.

    One fault should give one finding. So each kind is told once, and after a failure that is not
    minor the monitor is silent until the lab has come to rest. Both begin anew when a controller
    connects.
    """

    def __init__(self, site: Site) -> None:
        self.facts, self.delays = Facts(site), Delays()
        self.findings: list[LabFinding] = []
        self._waived = site.config.lab.waive if site.config.lab else ()
        self._checks = [check(self.facts, self._report_now) for check in CHECKS]
        self._route = Router(self.facts, *self._checks)
        self._timers: dict[Breach, _Timer] = {}
        self._has_news = False  # since the timers were set
        self._told: set[tuple[object, ...]] = set()  # see `_kind`
        self._is_silent = False
        self._recent: deque[Event] = deque(maxlen=20 * EVENTS_SHOWN)  # to show with a finding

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
            for each in self.findings
            if each.fails
        ]

    def feed(self, events: list[Event]) -> None:
        for event in events:
            self.advance(event.t)
            if event.event not in UNTOLD:
                self._recent.append(event)
            if isinstance(event, Delay):
                self._note_delay(event)
            elif event.event == "controller_connected":  # perhaps it has been mended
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
            self._is_silent &= not self._is_at_rest()
        for breach in self._due_before(t):
            timer = self._timers[breach]
            timer.has_run_out, timer.counted_from = True, timer.due - timer.pending.timeout
            timer.finding = self._report(timer.due, breach)
        self._expire_excuse(t)
        self.facts.now = t

    def _is_at_rest(self) -> bool:
        return self.facts.is_calm and all(breach.minor for breach in self._timers)

    def _expire_excuse(self, t: float) -> None:
        if self.delays.excuse:
            self.delays.expire(t, self._is_at_rest())

    def _note_delay(self, delay: Delay) -> None:
        self.delays.add(delay)
        if delay.event == "controller_starved":  # which is known only after a while
            for finding in self.findings:
                if finding.breach.fails and finding.t >= delay.t - HINDSIGHT_S:
                    finding.excuse = self.delays.excuse
                    self._told.discard(_kind(finding.breach))

    def _set_timers(self) -> None:
        """Keeps the timers of the breaches that go on, starts new ones, and drops the rest."""
        now, earlier, self._timers = self.facts.now, self._timers, {}
        for pending in (each for check in self._checks for each in check.pending()):
            breach = pending.breach
            timer = self._timers[breach] = earlier.get(breach) or _Timer(pending, started=now)
            timer.due = max(now, round(max(timer.started, pending.not_before) + pending.timeout, 6))
        for breach, timer in earlier.items():
            # A fault can end a breach too, and then nothing has been achieved.
            is_over = breach not in self._timers and self.facts.changed_at < now
            if timer.finding and is_over and timer.pending.tells_time:
                timer.finding.details.insert(0, f"it took {now - timer.counted_from:.1f} s")

    def _due_before(self, t: float) -> list[Breach]:
        """Returns the breaches whose timers will have run out by then, the soonest first."""
        timers = self._timers
        due = [each for each, timer in timers.items() if timer.due < t and not timer.has_run_out]
        return sorted(due, key=lambda each: timers[each].due)

    def _report_now(self, breach: Breach) -> None:
        self._report(self.facts.now, breach)

    def _report(self, t: float, breach: Breach) -> LabFinding | None:
        is_echo = self._is_silent and not breach.explains
        self._is_silent |= breach.fails and not breach.minor  # even if it has been told before
        if is_echo or _kind(breach) in self._told or len(self.findings) >= MAX_FINDINGS:
            return None
        self._expire_excuse(t)
        if self.delays.excuse and not breach.fails:
            return None
        own = [e for e in self._recent if getattr(e, "car", None) in (None, breach.car)]
        finding = LabFinding(t, breach, own[-EVENTS_SHOWN:])
        if breach.fails:
            # To waive a door's time is to waive it after the stop button too.
            waivers = {breach.rule, breach.symptom if breach.minor else None}
            finding.waived, finding.excuse = bool(waivers & set(self._waived)), self.delays.excuse
            finding.details += filter(None, [self.delays.silence_near(breach.car, t)])
            self._is_silent |= bool(finding.excuse)
        if not finding.excuse:
            self._told.add(_kind(breach))
        self.findings.append(finding)
        return finding


def _kind(breach: Breach) -> tuple[object, ...]:
    """One warning will do for all the cars. A minor failure must not hide a worse one."""
    return (breach.rule, breach.car, breach.minor) if breach.fails else (breach.rule,)
