"""Tells a person's whole way, in stages that follow each other without a gap."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from controller.config.floors import Floors
from controller.events.sentences import car_text
from controller.observe.statistics.journey import Journey

TraceEnd = Literal["run_ended", "cut", "live"]  # a live one is still being written

_ENDINGS = {
    "delivered": "",
    "transfer": "",
    "put_out": ", and is put out there",
    "evacuated": ", and is evacuated there",
}


class Stage(NamedTuple):
    began: float
    seconds: float
    text: str


def way_of(
    journey: Journey,
    events: Sequence[Any],
    end: float,
    floors: Floors,
    named: bool,
    trace_end: TraceEnd,
) -> list[Stage]:
    """Returns the stages, from that person's `events`. `named` is whether the banks have names."""
    stages, began = [], journey.arrived
    so_far = "so far" if trace_end == "live" else "until the trace ends"
    for ended, text in _stage_ends(journey, events, end, floors, named, so_far):
        stages.append(Stage(began, ended - began, text))
        began = ended
    return stages


def _stage_ends(
    journey: Journey, events: Sequence[Any], end: float, floors: Floors, named: bool, so_far: str
) -> Iterator[tuple[float, str]]:
    """Yields each stage's end. Waits and the last ride end when the doors begin to open."""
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
