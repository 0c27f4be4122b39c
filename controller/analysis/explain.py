"""Why a person waited so long, from the events alone."""

from collections.abc import Iterable, Sequence
from heapq import nlargest

from attrs import frozen

from controller.analysis.explain_calls import CallBook
from controller.analysis.explain_collective import CollectiveWitness
from controller.analysis.explain_ticks import TickWitness
from controller.analysis.explain_witness import Note, Part, Witness
from controller.analysis.scene import Scene
from controller.analysis.statistics import Journey, Statistics
from controller.trace.events import PersonArrived
from controller.trace.file import TraceFile
from controller.trace.observer import route_to


@frozen
class Explanation:
    journey: Journey
    wait: float  # until the end of the trace, for someone who was never served
    parts: Sequence[Part]  # longest first; they add up to the wait
    notes: Sequence[Note]


def read_journeys(trace: TraceFile) -> tuple[list[Journey], float]:
    """Everyone's journey, and the time at which the trace ends."""
    statistics, end = Statistics(trace.config, trace.site), 0.0
    journeys: list[Journey] = []
    statistics.recorders.append(journeys.append)
    feed = route_to(statistics)
    for event in trace.events():
        feed([event])
        end = event.t
    return journeys, end


def waited_until(journey: Journey, end: float) -> float:
    return end if journey.wait_ended is None else journey.wait_ended


def longest_waits(journeys: Sequence[Journey], end: float, count: int) -> list[Journey]:
    """Waits that never ended count as far as they went. Warm-up and cool-down do not count."""
    measured = [each for each in journeys if each.measured] or journeys
    return nlargest(count, measured, key=lambda j: round(waited_until(j, end) - j.arrived, 6))


def explain(trace: TraceFile, journeys: Iterable[Journey], end: float) -> list[Explanation]:
    """Goes through the trace again: only now is it known where each of these waits ends."""
    scene, calls = Scene(trace.site), CallBook()
    update = route_to(scene, calls)
    kind = TickWitness if trace.config.ticks else CollectiveWitness
    witnesses = [
        kind(journey, waited_until(journey, end), trace.config, trace.site, scene, calls)
        for journey in journeys
    ]
    expected = {(each.journey.person, each.journey.arrived): each for each in witnesses}
    watching: list[Witness] = []
    for event in trace.events():
        if isinstance(event, PersonArrived) and (event.person, event.t) in expected:
            watching.append(expected.pop((event.person, event.t)))
        for witness in watching:
            witness.see(event)
        watching = [each for each in watching if not each.done]
        if not (watching or expected):
            break
        update([event])
    return [
        Explanation(each.journey, each.until - each.journey.arrived, each.parts(), each.notes)
        for each in witnesses
    ]
