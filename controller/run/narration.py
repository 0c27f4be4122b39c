"""Narration, full or brief: events in, entries for a structlog pipeline out."""

from controller.events.observer import bank_of
from controller.events.rendering import Log, LogEntry
from controller.events.sentences import Narrator
from controller.events.types import Event
from controller.observe.narration import BriefNarrator
from controller.observe.scene import Scene
from controller.run.model import Model


class Narration:
    """A sink. Each entry has a sentence as its message, `t`, and the `event_name` that it tells of.

    A full one also has the event's other fields, and a brief one its `bank`.
    """

    def __init__(self, model: Model, log: Log, everything: bool = False) -> None:
        """With `everything` it also tells the events that a reader is spared."""
        self._model, self._log = model, log
        self._untold = frozenset() if everything else model.untold
        self._is_on, self._is_brief = True, False
        self._full = Narrator(model.site.floors)
        self._brief: BriefNarrator | None = None  # it costs time, so it is made on demand

    def switch(self, level: str, scene: Scene | None = None) -> None:
        """Does as the console's `trace`. A run that has begun must give its `scene`."""
        self._is_on = level != "off"
        if level in ("brief", "full"):
            self._is_brief = level == "brief"
        if self._is_brief and self._brief is None:
            self._brief = self._model.narrator(scene)

    def __call__(self, events: list[Event]) -> None:
        # The brief narrator hears everything, so that it is up to date when its turn comes again.
        brief = self._in_brief(self._brief, events) if self._brief else []
        if self._is_on:
            self._log(brief if self._is_brief else self._in_full(events))

    def _in_full(self, events: list[Event]) -> list[LogEntry]:
        told = [event._asdict() for event in events if event.event not in self._untold]
        return [
            {"event_name": fields["event"], **fields, "event": self._full.tell(dict(fields))}
            for fields in told
        ]

    def _in_brief(self, narrator: BriefNarrator, events: list[Event]) -> list[LogEntry]:
        site = self._model.site
        return [
            {"event": text, "event_name": event.event, "t": t, "bank": bank_of(event, site)}
            for t, text, event in narrator.tell(events)
        ]
