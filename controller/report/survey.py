"""The first pass over a trace: the run's figures, by the same code that summed up the run."""

from itertools import groupby
from operator import attrgetter

from attrs import frozen

from controller.analysis.figures import Summary
from controller.analysis.statistics.journey import Journey
from controller.report.faults import FaultLog, Spell
from controller.run.model import model_of
from controller.trace.events import Ending, RunEnded
from controller.trace.file import TraceFile
from controller.trace.observer import Router

BLOCK = 1000  # events; the playback holds or leaves out whole blocks


@frozen
class Survey:
    summary: Summary
    journeys: list[Journey]
    queue: list[tuple[float, int]]  # from when, how many people wait in all the halls
    faults: list[Spell]
    block_starts: list[float]
    events: int
    end: float
    ending: Ending | None


def survey(trace: TraceFile) -> Survey:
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
    return Survey(summary, journeys, queue, faults.spells, block_starts, count, t, ending)
