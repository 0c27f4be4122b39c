"""Why a person waited so long, from the events alone."""

from collections.abc import Sequence
from heapq import nlargest
from typing import Any

from attrs import Factory, define, evolve, frozen

from controller.analysis.explain.calls import CallBooks
from controller.analysis.explain.collective import CollectiveWitness
from controller.analysis.explain.doorways import with_open_doors
from controller.analysis.explain.lab import LabWitness
from controller.analysis.explain.ride import Ride
from controller.analysis.explain.ticks import TickWitness
from controller.analysis.explain.way import Stage, TraceEnd, way_of
from controller.analysis.explain.witness import Note, Part, Witness
from controller.analysis.scene import Scene
from controller.analysis.statistics.journey import Journey, Wait
from controller.analysis.statistics.times import Statistics
from controller.trace.events import Event, Queued
from controller.trace.file import TraceFile
from controller.trace.observer import Router


@frozen
class Explanation:
    """Of one wait. Whoever changes cars, or is put out on the way, has several."""

    journey: Journey
    wait: Wait
    ride: Ride
    seconds: float  # until the end of the trace, if the wait never ended
    parts: Sequence[Part]  # longest first; they add up to `seconds`
    notes: Sequence[Note]
    put_out_before: bool
    put_out_after: bool
    trace_end: TraceEnd


@frozen
class Account:
    """Of one person."""

    journey: Journey
    way: Sequence[Stage]  # empty in a building where every journey is one ride
    waits: Sequence[Explanation]  # none, for somebody who only walks
    trace_end: TraceEnd


def read_journeys(trace: TraceFile) -> tuple[list[Journey], float]:
    """Everyone's journey, and the time at which the trace ends."""
    statistics, end = Statistics(trace.config, trace.site), 0.0
    journeys: list[Journey] = []
    statistics.recorders.append(journeys.append)
    feed = Router(statistics, site=trace.site)
    for event in trace.events():
        feed([event])
        end = event.t
    return journeys, end


def longest_waits(journeys: Sequence[Journey], end: float, count: int) -> list[Journey]:
    """By all their waits together, ended or not. Warm-up and cool-down do not count."""
    measured = [each for each in journeys if each.measured] or journeys
    return nlargest(count, measured, key=lambda journey: round(journey.total_wait(end), 6))


def accounts(
    trace: TraceFile, journeys: Sequence[Journey], end: float, live: bool = False
) -> list[Account]:
    """Goes through the trace again: only now is it known where each of their waits ends.

    `live` is for a trace that is still being written. Its `end` may be later than its last event.
    """
    site, scene = trace.site, Scene(trace.site)
    books, update_scene = CallBooks(site, scene), Router(scene, site=site)
    journeys = with_open_doors(trace, journeys, end)
    followers = {each.person: _Follower(each, trace, end, scene, books) for each in journeys}
    ends = (each.journey.left for each in followers.values())
    last = max((end if t is None else t for t in ends), default=0)
    watching: list[Witness] = []
    trace_end: TraceEnd = "live" if live else "cut"
    for event in trace.events():
        if event.t > last:
            break
        for witness in watching:
            witness.see(event)
        watching = [each for each in watching if not each.done]
        follower = followers.get(getattr(event, "person", 0))
        if follower and (begun := follower.follow(event)):
            watching.append(begun)
        update_scene([event])
        books.update([event])
        if event.event == "run_ended":
            trace_end = "run_ended"
    for witness in watching:
        witness.pass_time(witness.until)
    return [each.account(trace_end) for each in followers.values()]


@define
class _Follower:
    """Keeps one person's events, and calls a witness to each of their waits."""

    journey: Journey
    _trace: TraceFile
    _end: float
    _scene: Scene
    _books: CallBooks
    _events: list[Event] = Factory(list)
    _queued: Queued | None = None  # for their present ride
    _witnesses: list[Witness] = Factory(list)
    _put_out: set[int] = Factory(set)  # the waits that began so, by their index

    def follow(self, event: Any) -> Witness | None:
        """The answer is the witness of a wait that begins with this event."""
        config, site = self._trace.config, self._trace.site
        if event.event.startswith("person_"):
            self._events.append(event)
        if event.event == ("person_queued" if site.has_legs else "person_arrived"):
            self._queued = event
        elif event.event == "person_left" and event.reason == "put_out":
            self._put_out.add(len(self._witnesses))
        else:
            return None
        goes_on = self._witnesses and self._witnesses[-1].has_left_queue
        earlier = self._witnesses.pop() if goes_on else None
        if self._queued is None or len(self._witnesses) == len(self.journey.waits):
            return None  # the trace is garbled
        # A witness sees the part of a wait that is spent in one queue.
        wait = evolve(self.journey.waits[len(self._witnesses)], floor=event.floor, began=event.t)
        ride = Ride.of(site, bool(config.banks), self._queued, wait.floor)
        kind = LabWitness if config.lab else TickWitness if config.ticks else CollectiveWitness
        calls = self._books.of_bank[ride.bank]
        witness = kind(self.journey, wait, ride, self._end, config, site, self._scene, calls)
        if earlier:
            witness.take_over(earlier)
        witness.begin(event)
        self._witnesses.append(witness)
        return witness

    def account(self, trace_end: TraceEnd) -> Account:
        journey, site, named = self.journey, self._trace.site, bool(self._trace.config.banks)
        waits = [
            Explanation(
                journey=journey,
                wait=journey.waits[index],
                ride=each.ride,
                seconds=journey.waits[index].seconds(self._end),
                parts=each.parts(),
                notes=each.earlier_notes + each.notes,
                put_out_before=index in self._put_out,
                put_out_after=index + 1 in self._put_out,
                trace_end=trace_end,
            )
            for index, each in enumerate(self._witnesses)
        ]
        if not site.has_legs:
            return Account(journey, [], waits, trace_end)
        way = way_of(journey, self._events, self._end, site.floors, named, trace_end)
        return Account(journey, way, waits, trace_end)
