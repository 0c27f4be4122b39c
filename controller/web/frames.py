"""The run's side: what a tab should show now, in the tracks of the report's playback."""

import time
from collections import deque
from typing import Any

from controller.events.rendering import LogEntry, log_to, own_logger
from controller.events.sentences import REASONS
from controller.events.types import Event
from controller.observe.explain.text import person_text
from controller.observe.figures import Summary
from controller.observe.summary_text import violation_text
from controller.report.tracks import TrackRecorder
from controller.run.console import Console
from controller.run.narration import Narration

Frame = dict[str, Any]  # the keys that begin with TRACK are tracks, each with its time and value

TRACK = "track "
NARRATION_LINES = 60  # a page that shows one bank picks its own from these
FIGURES_SHARE = 0.05  # of the wall clock; a summary takes longer as the run goes on
FIGURES_EVERY_S = 0.5
_DRAWN = ("car ", "door ", "buttons ", "landing ", "on foot ", "faults")


class Frames:
    """Follows a run's events, and keeps the `latest` frame for the server to send."""

    def __init__(self, console: Console) -> None:
        self._console, self._run = console, console.run
        self._recorder = TrackRecorder(self._run.model)
        # What changes only with events.
        self._lasting: Frame = {"loss": self._run.config.network.loss}
        self._narrate = Narration(self._run.model, log_to(own_logger(self._keep_line)))
        self._narrate.switch("brief")
        self._narration: deque[tuple[float, str, str | None]] = deque(maxlen=NARRATION_LINES)
        self._since: dict[int, float] = {}  # of all who wait, the earliest first
        self._summary: Summary
        self._figures_due = 0.0
        self._figures_of: object = None
        self._run.sinks.append(self._see)
        self._see([])
        self.latest = self.publish(1, paused=False)

    def publish(self, pace: float, paused: bool, failure: str = "") -> Frame:
        run, scene = self._run, self._recorder.scene
        self._sum_up()
        where = {n: car.position for n, car in scene.cars.items()} | run.world.positions()
        ended = run.ending and f"The run {REASONS[run.ending]}."
        self.latest = {
            **self._lasting,
            **{f"{TRACK}path {n}": (0, (0, (round(at, 3),))) for n, at in where.items()},
            **dict(map(self._without_controller, self._console.picture.uncontrolled())),
            "figures": self._figures(),
            "answer": self._console.last_answer,
            "t": run.now,
            "pace": pace,
            "paused": paused,
            "ended": f"The run failed: {failure}" if failure else ended,
        }
        return self.latest

    def _without_controller(self, car: int) -> tuple[str, object]:
        """Returns its track with this as its mode, with the badge of any car in trouble."""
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
        self._narrate(events)
        lasting["narration"] = tuple(self._narration)
        lasting["waiting"] = self._first_in_each_queue()
        lasting["panels"] = self._console.picture.lamps()

    def _keep_line(self, _logger: Any, _method: str, entry: LogEntry) -> LogEntry:
        self._narration.append((entry["t"], entry["event"], entry["bank"]))
        return entry

    def _follow(self, event: Any) -> None:
        """Keeps what the playback's tracks do not hold."""
        if event.event == "loss_changed":
            self._lasting["loss"] = event.share
        elif hasattr(event, "person") and hasattr(event, "floor"):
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
                name = person_text(person.person, scene.populations.get(person.person))
                queues.append({"bank": bank, "floor": floor, "name": name, **fields})
        return sorted(queues, key=lambda queue: queue["person"])

    def _figures(self) -> list[tuple[str, str]]:
        """Returns names and texts. The longest wait may be one that still goes on."""
        people, wait = self._summary.people, self._summary.wait
        unit, longest = self._run.config.time_scale.unit, wait.max
        if self._since:
            longest = max(longest or 0, self._run.now - next(iter(self._since.values())))
        times = {"mean wait": wait.mean, "longest wait": longest}
        counts = ["waiting", "riding", "delivered"]
        if any(each.patience is not None for each in self._run.site.populations):
            counts.append("gave_up")
        return [
            *((name.replace("_", " "), f"{people[name]:,}") for name in counts),
            *((name, "-" if t is None else f"{t:,.1f} {unit}") for name, t in times.items()),
        ]

    def _sum_up(self) -> None:
        run, began = self._run, time.monotonic()
        state = run.event_count, len(run.audit.violations())
        if state == self._figures_of or (began < self._figures_due and not run.ending):
            return
        summary = self._summary = run.summary
        floors = run.site.floors
        self._lasting["broken"] = [violation_text(each, floors) for each in summary.violations]
        took = time.monotonic() - began
        self._figures_of = state
        self._figures_due = began + max(FIGURES_EVERY_S, took / FIGURES_SHARE)
