"""The first pass over a trace: the run's figures, by the same code that summed up the run."""

from itertools import groupby
from operator import attrgetter

from attrs import frozen

from controller.analysis.audit import Audit
from controller.analysis.figures import Summary
from controller.analysis.statistics import Journey
from controller.classic.models import TICK_MODELS
from controller.classic.ticks import ticks_played
from controller.trace.events import Ending, RunEnded
from controller.trace.file import TraceFile

BLOCK = 1000  # events; the playback holds or leaves out whole blocks


@frozen
class Survey:
    summary: Summary
    journeys: list[Journey]
    queue: list[tuple[float, int]]  # from when, how many people wait in the whole building
    block_starts: list[float]
    events: int
    end: float
    ending: Ending | None


def survey(trace: TraceFile) -> Survey:
    audit = Audit(trace.config, trace.site)
    journeys: list[Journey] = []
    audit.statistics.recorders.append(journeys.append)
    queue, block_starts, count, t, ending = [(0.0, 0)], list[float](), 0, 0.0, None
    for t, group in groupby(trace.events(), attrgetter("t")):
        instant = list(group)
        audit.feed(instant)
        if (waiting := audit.statistics.people().waiting) != queue[-1][1]:
            queue.append((t, waiting))
        count += len(instant)
        while len(block_starts) * BLOCK < count:
            block_starts.append(t)
        ending = instant[-1].reason if isinstance(instant[-1], RunEnded) else None
    classic = None
    if model := TICK_MODELS.get(trace.config.model):
        classic = model.figures(audit.statistics.totals, ticks_played(trace.config, t))
    return Survey(audit.summary(t, classic), journeys, queue, block_starts, count, t, ending)
