"""The run's side: what a tab should show now, in the tracks of the report's playback."""

import time
from collections import deque
from itertools import count
from typing import Any

from controller.events.rendering import LogEntry, log_to, own_logger
from controller.events.types import Event
from controller.observe.explain.text import person_text
from controller.observe.summary_text import violation_text
from controller.report.goals import value_text
from controller.report.tracks import TrackRecorder
from controller.report.words import FigureWords
from controller.run.console import Console
from controller.run.narration import Narration
from controller.studies.goals import GoalResult, GoalVerdict

Frame = dict[str, Any]  # the keys that begin with TRACK are tracks, each with its time and value

TRACK = "track "
NARRATION_LINES = 100  # a tab keeps the earlier ones that it has seen
PROGRESS_SHARE = 0.05  # of the wall clock; a summary takes longer as the run goes on
PROGRESS_EVERY_S = 0.2
_DRAWN = ("car ", "door ", "buttons ", "landing ", "on foot ", "faults", "fire")


class Frames:
    """Follows the run of an interactive console, and keeps its `latest` frame."""

    def __init__(self, console: Console) -> None:
        self._console, self._run = console, console.run
        self._recorder = TrackRecorder(self._run.model)
        # What changes only with events.
        config = self._run.config
        self._lasting: Frame = {"seed": config.seed, "loss": config.network.loss, "broken": []}
        self._narrate = Narration(self._run.model, log_to(own_logger(self._keep_line)))
        self._narrate.switch("brief")
        self._narration: deque[tuple[int, float, str, str | None]] = deque(maxlen=NARRATION_LINES)
        self._line_numbers = count(1)
        self._since: dict[int, float] = {}  # of all who wait, the earliest first
        self._progress_due = 0.0
        self._run.sinks.append(self._see)
        self._see([])
        self.latest = self.publish(1, paused=False)

    def publish(self, pace: float, paused: bool) -> Frame:
        run, scene = self._run, self._recorder.scene
        self._sum_up()
        where = {n: car.position for n, car in scene.cars.items()} | run.world.positions()
        self.latest = {
            **self._lasting,
            **{f"{TRACK}path {n}": (0, (0, (round(at, 3),))) for n, at in where.items()},
            **dict(map(self._without_controller, self._console.picture.uncontrolled())),
            "figures": self._figures(),
            "answer": self._console.last_answer,
            "warnings": tuple(run.warnings),
            "t": run.now,
            "pace": pace,
            "paused": paused,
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
        lasting["panels"] = self._console.picture.panels()

    def _keep_line(self, _logger: Any, _method: str, entry: LogEntry) -> LogEntry:
        self._narration.append(
            (next(self._line_numbers), entry["t"], entry["event"], entry["bank"])
        )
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
        return sorted(queues, key=lambda queue: (queue["since"], queue["person"]))

    def _figures(self) -> list[tuple[str, str]]:
        """Returns names and texts."""
        so_far, scale = self._console.so_far, self._run.config.time_scale
        people, waits = so_far.statistics.people(), so_far.waits(self._run.now)
        times = {"mean wait": waits.mean, "longest wait": waits.longest if waits.people else None}
        counts = ["waiting", "riding", "delivered"]
        if any(each.patience is not None for each in self._run.site.populations):
            counts.append("gave_up")
        return [
            *((name.replace("_", " "), f"{people[name]:,}") for name in counts),
            *((name, "-" if t is None else f"{t:,.1f} {scale.unit}") for name, t in times.items()),
        ]

    def _sum_up(self) -> None:
        """Keeps what costs too much for every frame."""
        run, began = self._run, time.monotonic()
        violations = run.audit.violations()
        if len(violations) != len(self._lasting["broken"]):
            self._lasting["broken"] = [violation_text(v, run.site.floors) for v in violations]
        if run.config.goal and (run.ending or began >= self._progress_due):
            self._lasting["progress"] = list(map(self._progress, GoalVerdict.of_run(run).results))
            took = time.monotonic() - began
            self._progress_due = began + max(PROGRESS_EVERY_S, took / PROGRESS_SHARE)

    def _progress(self, result: GoalResult) -> tuple[str, float, bool]:
        """Returns a figure so far, its share of the limit, and whether it is beyond a maximum."""
        if (value := result.value) is None:
            return "-", 0, False
        text = FigureWords(self._run.config).with_unit(result.figure, value_text(result, value))
        share = value / result.limit if value < result.limit else 1
        return text, round(share, 3), not (result.met or result.is_minimum)
