"""The data for a page's playback: the building, and the tracks, thinned if they would not fit."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.building.site import Site
from controller.config.models import UNLIMITED
from controller.events.trace_file import TraceFile
from controller.report.page import to_json
from controller.report.run_facts import BLOCK, RunFacts, TimeLabels
from controller.report.tracks import TrackRecorder, landing_track
from controller.run.model import model_of

MAX_EVENTS = 300_000
MAX_BYTES = 11_000_000


def playback(
    trace: TraceFile, facts: RunFacts, waits: Sequence[float], followed: Collection[int]
) -> dict[str, Any]:
    """Records the tracks. A long run keeps its beginning, and stretches at `waits` and faults."""
    budget = MAX_EVENTS // BLOCK
    while True:
        blocks = _choose_blocks(facts, waits, budget)
        data = _record(trace, blocks, facts.end, followed)
        data["events"] = sum(min(BLOCK, facts.events - block * BLOCK) for block in blocks)
        if len(blocks) <= 1 or len(to_json(data).encode()) <= MAX_BYTES:
            return data
        budget = len(blocks) // 2


def _choose_blocks(facts: RunFacts, waits: Sequence[float], budget: int) -> set[int]:
    """Gives the waits and the faults up to a third of the room each, and the start the rest."""
    starts, third = facts.block_starts, budget // 3
    switches = [each.began for each in facts.faults]
    switches += [each.ended for each in facts.faults if each.ended is not None]
    wanted = chain([0], _around(starts, waits, third), _around(starts, switches, third))
    return set(list(dict.fromkeys(chain(wanted, range(len(starts)))))[:budget])


def _around(starts: Sequence[float], times: Sequence[float], room: int) -> list[int]:
    """Returns `room` blocks: that of each time, then their neighbours, then those that follow."""
    own = dict.fromkeys(max(0, bisect_left(starts, t) - 1) for t in times)
    near = (block + offset for offset in (0, 1, -1, *range(2, room)) for block in own)
    return [block for block in dict.fromkeys(near) if 0 <= block < len(starts)][:room]


def _record(
    trace: TraceFile, blocks: set[int], end: float, followed: Collection[int]
) -> dict[str, Any]:
    recorder = TrackRecorder(model_of(trace.config), followed)
    spans, recording = [[0.0, end]], True
    for index, event in enumerate(trace.events()):
        if (index // BLOCK in blocks) != recording:
            recording = not recording
            if recording:
                spans.append([event.t, end])
                recorder.snapshot(event.t)
            else:
                spans[-1][1] = event.t
        if recording:
            recorder.see(event)
        else:
            recorder.skip(event, recorded_until=spans[-1][1])
    return {
        "spans": spans,
        "tracks": recorder.tracks.tracks,
        "values": list(recorder.tracks.values),
        "toldOf": recorder.told_of,
    }


def setting(site: Site, clock: TimeLabels, end: float) -> dict[str, Any]:
    """Returns what the scripts need besides the tracks: the building, and the clock."""
    return {
        "floors": site.floors.names,
        "banks": [_bank(site, bank) for bank in site.banks],
        "cars": list(map(_car, site.cars.values())),
        "walks": site.has_legs,
        "ticks": clock.scale.is_discrete,
        "clockZero": clock.zero,
        "timeTitle": clock.axis_title,
        "end": end,
    }


def has_express(site: Site) -> bool:
    """Returns whether some car passes a floor that it does not serve."""
    return any(len(car.places) <= max(car.places) - min(car.places) for car in site.cars.values())


def _bank(site: Site, bank: Bank) -> dict[str, Any]:
    def landing(floor: int, stop: int) -> dict[str, Any]:
        cars = [car for car in bank.cars if floor in car.places]
        return {
            "floor": floor,
            "track": landing_track(site, bank.name, floor),
            "up": any(stop < car.stop_for(max(car.places)) for car in cars),
            "down": any(stop > min(car.places) for car in cars),
        }

    return {
        "name": bank.name,
        "cars": [car.number for car in bank.cars],
        "landings": [landing(floor, place[0]) for place in bank.places for floor in place],
    }


def _car(car: CarSpec) -> dict[str, Any]:
    return {
        "places": list(dict.fromkeys(car.places.values())),
        "capacity": None if car.size.capacity == UNLIMITED else car.size.capacity,  # of a deck
        "opening": car.doors.opening,
        "closing": car.doors.closing,
    }
