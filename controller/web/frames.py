"""The run's side: what a tab should show now, in the tracks of the report's playback."""

import time
from collections import deque
from typing import Any

from controller.analysis.figures import Summary
from controller.analysis.narration import BriefNarrator
from controller.analysis.summary_text import violation_text
from controller.lab.picture import LabPicture
from controller.report.tracks import TrackRecorder
from controller.simulation.console import Console
from controller.trace.events import Event
from controller.trace.sentences import REASONS

Frame = dict[str, Any]  # the keys that begin with TRACK are tracks, each with its time and value

TRACK = "track "
NARRATION_LINES = 60  # a page that shows one bank picks its own from these
FIGURES_SHARE = 0.05  # of the wall clock; a summary takes longer as the run goes on
FIGURES_EVERY_S = 0.5
_DRAWN = ("car ", "door ", "buttons ", "landing ", "on foot ", "faults")


class Frames:
    def __init__(self, console: Console) -> None:
        self._console, self._simulation = console, console.simulation
        self._recorder = TrackRecorder(self._simulation.config, self._simulation.site)
        # What changes only with events.
        self._lasting: Frame = {"loss": self._simulation.config.network.loss}
        self._narrator = BriefNarrator(self._simulation.config, self._simulation.site)
        self._narration: deque[tuple[float, str, str | None]] = deque(maxlen=NARRATION_LINES)
        self._since: dict[int, float] = {}  # of all who wait, the earliest first
        self._uncontrolled = set(self._simulation.site.cars if self._simulation.config.lab else ())
        self._summary: Summary
        self._figures_due = 0.0
        self._figures_of: object = None
        self._simulation.sinks.append(self._see)
        self._see([])
        self.latest = self.publish(1, paused=False)

    def publish(self, pace: float, paused: bool, failure: str = "") -> Frame:
        simulation, scene = self._simulation, self._recorder.scene
        self._sum_up()
        where = {n: car.position for n, car in scene.cars.items()} | simulation.world.positions()
        ended = simulation.ending and f"The run {REASONS[simulation.ending]}."
        self.latest = {
            **self._lasting,
            **{f"{TRACK}path {n}": (0, (0, (round(at, 3),))) for n, at in where.items()},
            **dict(map(self._without_controller, self._uncontrolled)),
            "figures": self._figures(),
            "answer": self._console.last_answer,
            "t": simulation.t,
            "pace": pace,
            "paused": paused,
            "ended": f"The run failed: {failure}" if failure else ended,
        }
        return self.latest

    def _without_controller(self, car: int) -> tuple[str, object]:
        """It is drawn as a mode, with the badge of any car in trouble."""
        t, (loads, arrow, _, state) = self._lasting[key := f"{TRACK}car {car}"]
        return key, (t, (loads, arrow, "no_controller", state))

    def _see(self, events: list[Event]) -> None:
        recorder, lasting = self._recorder, self._lasting
        for event in events:
            recorder.see(event)
            self._follow(event)
        # Only the present is wanted, so the recorder is emptied and cannot grow.
        tracks, values = recorder.tracks.tracks, list(recorder.tracks.values)
        for name, (times, indices) in tracks.items():
            value = values[indices[-1]]
            if name.startswith(_DRAWN) and lasting.get(TRACK + name, (0, None))[1] != value:
                lasting[TRACK + name] = (times[-1], value)
        tracks.clear()
        recorder.tracks.values.clear()
        recorder.told_of.clear()
        for t, text, event in self._narrator.tell(events):
            self._narration.append((t, text, recorder.scene.bank_of(event)))
        lasting["narration"] = tuple(self._narration)
        lasting["waiting"] = self._first_in_each_queue()
        if isinstance(picture := self._console.picture, LabPicture):
            lasting["panels"] = picture.lamps()

    def _follow(self, event: Any) -> None:
        """What the playback's tracks do not hold."""
        if event.event == "loss_changed":
            self._lasting["loss"] = event.share
        elif event.event == "controller_connected":
            self._uncontrolled.discard(event.car)
        elif event.event == "controller_disconnected":
            self._uncontrolled.add(event.car)
        elif event.event.startswith("person_"):
            if event.person in self._recorder.scene.waiting[event.floor]:
                self._since.setdefault(event.person, event.t)
            else:
                self._since.pop(event.person, None)

    def _first_in_each_queue(self) -> list[dict[str, Any]]:
        scene, queues = self._recorder.scene, []
        for (bank, floor), hall in scene.halls.items():
            if hall.waiting and (person := scene.waiting[floor].get(min(hall.waiting))):
                since = self._since[person.person]
                fields = {"person": person.person, "since": since, "to": person.destination}
                queues.append({"bank": bank, "floor": floor, **fields})
        return sorted(queues, key=lambda queue: queue["person"])

    def _figures(self) -> list[tuple[str, str]]:
        """Unlike the summary's, the longest wait may be one that goes on."""
        people, wait = self._summary.people, self._summary.wait
        unit, longest = "ticks" if self._simulation.config.ticks else "s", wait.max
        if self._since:
            longest = max(longest or 0, self._simulation.t - next(iter(self._since.values())))
        times = {"mean wait": wait.mean, "longest wait": longest}
        return [
            *((name, f"{people[name]:,}") for name in ("waiting", "riding", "delivered")),
            *((name, "-" if t is None else f"{t:,.1f} {unit}") for name, t in times.items()),
        ]

    def _sum_up(self) -> None:
        simulation, began = self._simulation, time.monotonic()
        state = simulation.published, len(simulation.audit.violations())
        if state == self._figures_of or (began < self._figures_due and not simulation.ending):
            return
        summary = self._summary = simulation.summary()
        floors = simulation.site.floors
        self._lasting["broken"] = [violation_text(each, floors) for each in summary.violations]
        took = time.monotonic() - began
        self._figures_of, self._figures_due = (
            state,
            began + max(FIGURES_EVERY_S, took / FIGURES_SHARE),
        )
