"""Explains why a person waited so long, and tells their whole way, from the events alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nlargest
from typing import Any, Literal, NamedTuple

from attrs import Factory, define, frozen

from controller.building.floors import Floors
from controller.events import types as ev
from controller.events.observer import Router
from controller.events.sentences import car_text
from controller.events.trace_file import TraceFile
from controller.observe.explain.reasons import (
    AwaitedRide,
    Explainer,
    WaitNote,
    WaitPart,
    WaitTracker,
    why_not_invited,
)
from controller.observe.scene import Scene
from controller.observe.statistics.journey import Journey, Statistics, Wait

TraceEnd = Literal["run_ended", "cut", "live"]  # a live one is still being written

_ENDINGS = {
    "delivered": "",
    "transfer": "",
    "put_out": ", and is put out there",
    "evacuated": ", and is evacuated there",
}


class Stage(NamedTuple):
    """A part of a person's way. Each follows the last without a gap."""

    began: float
    seconds: float
    text: str


@frozen
class Explanation:
    """The explanation of one wait. Whoever changes cars, or is put out on the way, has several."""

    journey: Journey
    wait: Wait
    ride: AwaitedRide
    seconds: float  # until the end of the trace, if the wait never ended
    parts: Sequence[WaitPart]  # longest first; they add up to `seconds`
    notes: Sequence[WaitNote]
    put_out_before: bool
    put_out_after: bool
    trace_end: TraceEnd


@frozen
class Account:
    """All that is explained of one person."""

    journey: Journey
    way: Sequence[Stage]  # empty in a building where every journey is one ride
    waits: Sequence[Explanation]  # none, for somebody who only walks
    trace_end: TraceEnd


def read_journeys(trace: TraceFile) -> tuple[list[Journey], float]:
    """Returns everyone's journey, and the time at which the trace ends."""
    statistics, end = Statistics(trace.site), 0.0
    journeys: list[Journey] = []
    statistics.recorders.append(journeys.append)
    feed = Router(statistics)
    for event in trace.events():
        feed([event])
        end = event.t
    return journeys, end


def longest_waits(journeys: Sequence[Journey], end: float, count: int) -> list[Journey]:
    """Returns the measured journeys whose waits, ended or not, add up to the most."""
    measured = [each for each in journeys if each.measured] or journeys
    return nlargest(count, measured, key=lambda journey: round(journey.total_wait(end), 6))


def accounts(
    trace: TraceFile, explainer: Explainer, journeys: Sequence[Journey], end: float, live: bool
) -> list[Account]:
    """Returns their accounts. It reads the trace again: only now is the end of each wait known.

    `live` is for a trace that is still being written. Its `end` may be later than its last event.
    """
    update_scene = Router(scene := Scene(trace.site))
    journeys = _with_open_doors(trace, explainer, journeys, end)
    followers = {each.person: _Follower(each, trace, explainer, end, scene) for each in journeys}
    ends = (each.journey.left for each in followers.values())
    last = max((end if t is None else t for t in ends), default=0)
    watching: list[WaitTracker] = []
    trace_end: TraceEnd = "live" if live else "cut"
    for event in trace.events():
        if event.t > last:
            break
        for tracker in watching:
            tracker.see(event)
        watching = [each for each in watching if not each.done]
        follower = followers.get(getattr(event, "person", 0))
        if follower and (begun := follower.follow(event)):
            watching.append(begun)
        update_scene([event])
        if event.event == "run_ended":
            trace_end = "run_ended"
    for tracker in watching:
        tracker.pass_time(tracker.until)
    return [each.account(trace_end) for each in followers.values()]


@define
class _Follower:
    """Keeps one person's events, and starts a tracker for each of their waits."""

    journey: Journey
    _trace: TraceFile
    _explainer: Explainer
    _end: float
    _scene: Scene
    _events: list[ev.Event] = Factory(list)
    _queued: ev.PersonQueued | None = None  # for their present ride
    _trackers: list[WaitTracker] = Factory(list)
    _put_out: set[int] = Factory(set)  # the waits that began so, by their index

    def follow(self, event: Any) -> WaitTracker | None:
        """Returns the tracker of the wait that begins with this event, if one does."""
        config, site = self._trace.config, self._trace.site
        if event.event.startswith("person_"):
            self._events.append(event)
        if event.event == "person_queued":
            self._queued = event
        elif event.event == "person_left" and event.reason == "put_out":
            self._put_out.add(len(self._trackers))
        else:
            return None
        goes_on = self._trackers and self._trackers[-1].has_left_queue
        earlier = self._trackers.pop() if goes_on else None
        if self._queued is None or len(self._trackers) == len(self.journey.waits):
            return None  # the trace is garbled
        # A tracker sees the part of a wait that is spent in one queue.
        wait = replace(self.journey.waits[len(self._trackers)], floor=event.floor, began=event.t)
        ride = AwaitedRide.of(self._scene, bool(config.banks), self._queued, wait.floor)
        tracker = self._explainer.tracker(self.journey, wait, ride, self._end, site, self._scene)
        if earlier:
            tracker.take_over(earlier)
        # Where every journey is one ride, the story begins with their arrival.
        tracker.begin(event if site.has_legs or event is not self._queued else self._events[0])
        self._trackers.append(tracker)
        return tracker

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
            for index, each in enumerate(self._trackers)
        ]
        way, began = [], journey.arrived
        if site.has_legs:
            so_far = "so far" if trace_end == "live" else "until the trace ends"
            ends = _stage_ends(journey, self._events, self._end, site.floors, named, so_far)
            for ended, text in ends:
                way.append(Stage(began, ended - began, text))
                began = ended
        return Account(journey, way, waits, trace_end)


def _with_open_doors(
    trace: TraceFile, explainer: Explainer, journeys: Sequence[Journey], end: float
) -> Sequence[Journey]:
    """Returns these journeys, with the end of each wait or ride for which a door is open.

    A wait or a ride ends as the door begins to open, but the event that shows it comes seconds
    later, when that person steps through. So where a trace ends in between, the steps are played.
    """
    if not trace.config.traits.uses("doors") or all(each.left is not None for each in journeys):
        return journeys
    statistics, scene = Statistics(trace.site), Scene(trace.site)
    played: dict[int, Journey] = {}
    statistics.recorders.append(lambda journey: played.setdefault(journey.person, journey))
    feed = Router(statistics, scene)
    feed(trace.events())
    feed(_next_steps(scene, explainer, played, end))
    return [_with_ends(each, played[each.person]) for each in journeys]


def _next_steps(
    scene: Scene, explainer: Explainer, journeys: dict[int, Journey], t: float
) -> Iterator[ev.Event]:
    """Yields who gets out and in, at the doors that are fully open first. The scene must follow."""
    cars = [n for door in ("open", "opening") for n, car in scene.cars.items() if car.door == door]
    for number in cars:
        car = scene.cars[number]
        for deck, floor in enumerate(scene.site.cars[number].places.get(int(car.position), ()), 1):
            for person, ride in list(car.riders.items()):
                if ride.destination == floor:
                    is_there = person in journeys and journeys[person].destination == floor
                    reason: ev.Leaving = "delivered" if is_there else "transfer"
                    yield ev.PersonLeft(t, "person_left", person, number, floor, reason, deck)
            for person, ride in list(scene.waiting[floor].items()):
                if (
                    ride.bank == scene.site.cars[number].bank
                    and not why_not_invited(scene, number, floor, ride.destination, person)
                    and explainer.gets_in(scene, number, floor, ride)
                ):
                    yield ev.PersonBoarded(t, "person_boarded", person, number, floor, deck)


def _with_ends(journey: Journey, played: Journey) -> Journey:
    """Returns it with the played ends. Nobody has stepped yet, so `boarded` and `left` stay."""
    waits = [
        replace(ended, boarded=wait.boarded)
        for wait, ended in zip(journey.waits, played.waits, strict=False)
    ]
    return replace(journey, waits=waits, reached=played.reached)


def _stage_ends(
    journey: Journey, events: Sequence[Any], end: float, floors: Floors, named: bool, so_far: str
) -> Iterator[tuple[float, str]]:
    """Yields each stage's end, from that person's `events`. `named` is whether banks have names.

    Waits and the last ride end when the doors begin to open.
    """
    waits = iter(journey.waits)
    since, lift, doing = journey.arrived, "a car", "is on foot"
    for event in events:
        floor = floors.name(event.floor)
        if event.event == "person_walked":
            yield event.t, f"walks to floor {floor}"
        elif event.event == "person_queued":
            lift = f"bank {event.bank}" if named else "a car"
            if event.t > since:  # no event ends a walk on one floor
                yield event.t, f"walks across floor {floor} to {lift}"
            doing = f"waits on floor {floor} for {lift}"
        elif event.event == "person_left_queue":
            yield event.t, f"{doing}, and leaves that queue"
            doing = "is on foot"
        elif event.event == "person_gave_up":
            yield event.t, f"{doing}, and gives up"
        elif event.event == "person_boarded":
            wait = next(waits, None)
            yield event.t if wait is None or wait.ended is None else wait.ended, doing
            doing = f"rides in car {car_text(event.car, event.deck)}"
        elif event.event == "person_left":
            ending = _ENDINGS[event.reason]
            reached = journey.reached if event.reason == "delivered" else None
            yield event.t if reached is None else reached, f"{doing} to floor {floor}{ending}"
            put_out = event.reason == "put_out"
            doing = f"waits on floor {floor} for {lift}" if put_out else "is on foot"
        since = event.t
    if journey.left is not None:
        return
    if journey.reached is not None:
        yield journey.reached, f"{doing} to floor {floors.name(journey.destination)}"
        return
    if (wait := next(waits, None)) and wait.ended is not None:
        yield wait.ended, doing
        doing = f"boards car {wait.car}"
    yield end, f"{doing}, {so_far}"
