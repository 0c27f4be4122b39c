"""Keep events back from an observer whose findings are wanted only when the run has ended."""

from controller.trace.events import Event, RunEnded
from controller.trace.observer import Sink

MOST_KEPT = 2048
# The monitor holds on to its last batches, and large ones would keep the garbage collector busy.
BATCH = 16


class Backlog:
    """A step has few events. Observed in long stretches instead, they take less CPU."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._kept: list[Event] = []

    def __call__(self, events: list[Event]) -> None:
        self._kept += events
        if len(self._kept) >= MOST_KEPT or type(events[-1]) is RunEnded:
            kept, self._kept = self._kept, []
            for start in range(0, len(kept), BATCH):
                self._sink(kept[start : start + BATCH])
