"""What the page of a run is made from: its trace, its figures, its faults and its clock."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from attrs import define, frozen

from controller.building.floors import Floors
from controller.config.models import TimeScale
from controller.config.schema import Config
from controller.errors import blaming
from controller.events import types as ev
from controller.events.observer import Router
from controller.events.sentences import Narrator
from controller.events.trace_file import TraceFile
from controller.events.types import Ending, Event, RunEnded
from controller.kernel.time import SECOND
from controller.observe.figures import Summary
from controller.observe.statistics.journey import Journey
from controller.run.model import model_of
from controller.traffic.times import DAY, parse_time

MAX_REMEMBERED = 500_000  # events; a longer trace is parsed each time, to bound memory
BLOCK = 1000  # events; the playback holds or leaves out whole blocks


@dataclass
class RememberedTrace(TraceFile):
    """Keeps its events: a page goes through them three times, and parsing is most of the work."""

    _events: list[Event] | None = None

    def events(self) -> Iterator[Event]:
        return self._read() if self._events is None else iter(self._events)

    def _read(self) -> Iterator[Event]:
        kept: list[Event] = []
        for event in super().events():
            if len(kept) < MAX_REMEMBERED:
                kept.append(event)
            yield event
        if len(kept) < MAX_REMEMBERED:
            self._events = kept


@define
class FaultPeriod:
    """A fault, from when it was switched on to when it was switched off."""

    kind: str
    car: int | None
    label: str
    told: str  # its beginning, in the narration's words
    began: float
    ended: float | None = None


class FaultLog:
    def __init__(self, floors: Floors) -> None:
        self.periods: list[FaultPeriod] = []
        self._on: dict[tuple[str, int | None], FaultPeriod] = {}
        self._narrator = Narrator(floors)

    def on_fault_started(self, event: ev.Fault) -> None:
        if (event.kind, event.car) not in self._on:  # an alarm starts again if its refuge changes
            label = f"{event.kind} (car {event.car})" if event.car else event.kind
            self._begin(event, event.kind, event.car, label)

    def on_fault_ended(self, event: ev.Fault) -> None:
        self._end(event.kind, event.car, event.t)

    def on_loss_changed(self, event: ev.LossChanged) -> None:
        self._end("loss", None, event.t)
        if event.share:
            self._begin(event, "loss", None, f"loss {event.share:.0%}")

    def _begin(self, event: ev.Event, kind: str, car: int | None, label: str) -> None:
        self._on[kind, car] = FaultPeriod(
            kind, car, label, self._narrator.tell(event._asdict()), event.t
        )
        self.periods.append(self._on[kind, car])

    def _end(self, kind: str, car: int | None, t: float) -> None:
        if period := self._on.pop((kind, car), None):
            period.ended = t


def kinds_text(periods: Sequence[FaultPeriod]) -> str:
    """Lists their kinds, as in "breakdown (3 times), fire"."""
    counts = Counter(period.kind for period in periods).most_common()
    return ", ".join(f"{kind} ({n:,} times)" if n > 1 else kind for kind, n in counts)


@frozen
class RunFacts:
    """What the first pass over a trace finds."""

    summary: Summary
    journeys: list[Journey]
    queue: list[tuple[float, int]]  # from when, how many people wait in all the halls
    faults: list[FaultPeriod]
    block_starts: list[float]
    events: int
    end: float
    ending: Ending | None


def facts_of(trace: TraceFile) -> RunFacts:
    """Sums up a trace by the same code that summed up its run."""
    audit = model_of(trace.config).audit(trace.skipped_rows)
    journeys: list[Journey] = []
    audit.statistics.recorders.append(journeys.append)
    waits = audit.statistics.waiting  # unlike the summary, it leaves out people on foot
    faults = FaultLog(trace.site.floors)
    log_faults = Router(faults)
    queue, block_starts, count, t, ending = [(0.0, 0)], list[float](), 0, 0.0, None
    for t, group in groupby(trace.events(), attrgetter("t")):
        instant = list(group)
        audit.feed(instant)
        log_faults(instant)
        if (waiting := waits.people) != queue[-1][1]:
            queue.append((t, waiting))
        count += len(instant)
        while len(block_starts) * BLOCK < count:
            block_starts.append(t)
        ending = instant[-1].reason if isinstance(instant[-1], RunEnded) else None
    summary = audit.summary(t)
    return RunFacts(summary, journeys, queue, faults.periods, block_starts, count, t, ending)


@frozen
class TimeLabels:
    """How a page writes the time: on the clock, if the config says when time 0 is."""

    scale: TimeScale
    zero: float | None  # seconds after midnight

    @classmethod
    def of(cls, config: Config) -> "TimeLabels":
        if config.time_scale.is_discrete or config.traffic.start is None:
            return cls(config.time_scale, None)
        with blaming("traffic.start"):
            kind, start = parse_time(config.traffic.start)
        local = kind in ("a clock time", "a date-time")
        return cls(config.time_scale, start % DAY / SECOND if local else None)

    @property
    def unit(self) -> str:
        return self.scale.unit

    @property
    def axis_title(self) -> str:
        return f"time ({self.unit})" if self.zero is None else "time of day"

    def instant(self, t: float) -> str:
        """Writes a time as the playback does."""
        if self.zero is None:
            return self.scale.moment(t)
        minutes, seconds = divmod(int(self.zero + t), 60)
        return f"{minutes // 60 % 24:02}:{minutes % 60:02}:{seconds:02}"

    def label(self, t: float) -> str:
        return f"{t:,.0f}" if self.zero is None else self.instant(t).removesuffix(":00")
