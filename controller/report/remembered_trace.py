"""A report goes through its trace three times, and parsing is most of the work."""

from collections.abc import Iterator
from dataclasses import dataclass

from controller.trace.events import Event
from controller.trace.file import TraceFile

MAX_REMEMBERED = 500_000  # events; a longer trace is parsed each time, to bound memory


@dataclass
class RememberedTrace(TraceFile):
    _events: list[Event] | None = None

    def events(self) -> Iterator[Event]:
        return self._read() if self._events is None else iter(self._events)

    def _read(self) -> Iterator[Event]:
        kept: list[Event] = []
        for _, event in self.numbered_events():
            if len(kept) < MAX_REMEMBERED:
                kept.append(event)
            yield event
        if len(kept) < MAX_REMEMBERED:
            self._events = kept
