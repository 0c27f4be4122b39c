"""The second pass over a trace: what the playback shows, as tracks of values against time.

The page only looks values up. What an event does to the picture is decided here, by `Scene`.
"""

import json
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any

from controller.analysis.scene import Scene
from controller.dispatch.timing import Timing
from controller.report.survey import BLOCK, Survey
from controller.trace import events as ev
from controller.trace.file import TraceFile
from controller.trace.observer import route_to
from controller.trace.sentences import sentence

MAX_EVENTS = 300_000
MAX_BYTES = 11_000_000
MAX_SENTENCE = 200  # characters; an operator's log lists everyone who waits
SAMPLES_PER_RUN = 16
# These only echo the car's door, and would crowd out the rest of the narration.
UNTOLD = frozenset(("landing_door_opened", "landing_door_closed", "light_on", "light_off"))


def playback(trace: TraceFile, survey: Survey, waits: Sequence[float]) -> dict[str, Any]:
    """A long run keeps its beginning, and a stretch from each of the times in `waits`."""
    budget = MAX_EVENTS // BLOCK
    while True:
        blocks = _choose_blocks(survey.block_starts, waits, budget)
        data = _Recorder(trace).record(blocks, survey.end)
        data["events"] = sum(min(BLOCK, survey.events - block * BLOCK) for block in blocks)
        if len(blocks) <= 1 or len(json.dumps(data, separators=(",", ":"))) <= MAX_BYTES:
            return data
        budget = len(blocks) // 2


def _choose_blocks(starts: Sequence[float], waits: Sequence[float], budget: int) -> set[int]:
    each = max(2, budget // (3 * len(waits) or 1))  # a third of the room goes to the waits
    firsts = [max(0, bisect_left(starts, t) - 1) for t in waits]
    wanted = chain([0], *(range(first, first + each) for first in firsts), range(budget))
    return set([block for block in dict.fromkeys(wanted) if block < len(starts)][:budget])


class _Tracks:
    """A track is a list of times and one of indices into a shared table, as values repeat."""

    def __init__(self) -> None:
        self.tracks: dict[str, tuple[list[float], list[int]]] = {}
        self.values: dict[Hashable, int] = {}

    def append(self, name: str, t: float, value: Hashable) -> None:
        times, indices = self.tracks.setdefault(name, ([], []))
        times.append(max(t, times[-1]) if times else t)
        indices.append(self.values.setdefault(value, len(self.values)))

    def change(self, name: str, t: float, value: Hashable) -> None:
        if name not in self.tracks or self.tracks[name][1][-1] != self.values.get(value):
            self.append(name, t, value)


class _Recorder:
    def __init__(self, trace: TraceFile) -> None:
        self._trace, self._scene, self._tracks = trace, Scene(trace.site), _Tracks()
        self._shaft = None if trace.config.ticks else Timing.of(trace.config, trace.site).shaft
        self._curves: dict[tuple[float, int], tuple[float, ...]] = {}

    def record(self, blocks: set[int], end: float) -> dict[str, Any]:
        update = route_to(self._scene)
        spans, recording = [[0.0, end]], True
        self._snapshot(0)
        for index, event in enumerate(self._trace.events()):
            if (index // BLOCK in blocks) != recording:
                recording = not recording
                if recording:
                    spans.append([event.t, end])
                    self._snapshot(event.t)
                else:
                    spans[-1][1] = event.t
            if event.event in ("car_stopped", "car_halted", "car_moved"):
                self._trace_run(event, recorded_until=spans[-1][1])
            update([event])
            if recording and event.event not in UNTOLD:
                self._tell(event)
                self._look(event)
        return {"spans": spans, "tracks": self._tracks.tracks, "values": list(self._tracks.values)}

    def _snapshot(self, t: float) -> None:
        for number, car in self._scene.cars.items():
            self._look_at_car(number, t)
            if car.direction is None or self._shaft is None:
                self._tracks.change(f"path {number}", t, (0, (car.position,)))
        for floor in self._scene.waiting:
            self._look_at_landing(floor, t)
        self._tracks.change("faults", t, tuple(self._scene.faults))

    def _trace_run(self, event: Any, recorded_until: float) -> None:
        """A run is its duration and evenly timed positions; the car then stays at the last."""
        car = self._scene.cars[event.car]
        target = event.position if event.event == "car_halted" else event.floor
        began = max(0, event.t - 1) if self._shaft is None else car.departed
        if target == car.position or began > recorded_until:
            return
        curve = self._curve(car.position, target)
        self._tracks.append(f"path {event.car}", began, (round(event.t - began, 6), curve))

    def _curve(self, origin: float, target: float) -> tuple[float, ...]:
        """Events give a run's two ends; between them the car follows the drive's profile."""
        if self._shaft is None or not isinstance(target, int):
            return (origin, target)
        if (origin, target) not in self._curves:
            step = self._shaft.flight(origin, target).duration_us / SAMPLES_PER_RUN
            times = (round(step * n) for n in range(1, SAMPLES_PER_RUN))
            between = (round(self._shaft.position(origin, target, us), 3) for us in times)
            self._curves[origin, target] = (origin, *between, target)
        return self._curves[origin, target]

    def _tell(self, event: ev.Event) -> None:
        text = sentence(event._asdict(), self._trace.site.floors)
        if len(text) > MAX_SENTENCE:
            text = f"{text[:MAX_SENTENCE]}…"
        self._tracks.append("narration", event.t, text)
        match event:
            case ev.Fault():
                self._tracks.append("fault marks", event.t, (event.car, text))
            case ev.HallButton(event="hall_button_lit"):
                self._tracks.append("calls", event.t, (event.floor, event.direction))
            case ev.PersonArrived() if self._shaft is None:  # a tick model has no buttons
                direction = "up" if event.destination > event.floor else "down"
                self._tracks.append("calls", event.t, (event.floor, direction))

    def _look(self, event: ev.Event) -> None:
        if isinstance(event, ev.Fault):
            self._tracks.change("faults", event.t, tuple(self._scene.faults))
        if car := getattr(event, "car", None):
            self._look_at_car(car, event.t)
        if floor := getattr(event, "floor", None):
            self._look_at_landing(floor, event.t)

    def _look_at_car(self, number: int, t: float) -> None:
        car, change = self._scene.cars[number], self._tracks.change
        arrow = car.direction or (car.lantern if car.door != "closed" else None)
        state = car.state.state if car.state else None
        change(f"car {number}", t, (len(car.riders), arrow, car.mode, state))
        change(f"door {number}", t, car.door)
        change(f"buttons {number}", t, tuple(sorted(car.buttons)))

    def _look_at_landing(self, floor: int, t: float) -> None:
        up, down = ((floor, way) in self._scene.hall_buttons for way in ("up", "down"))
        self._tracks.change(f"landing {floor}", t, (len(self._scene.waiting[floor]), up, down))
