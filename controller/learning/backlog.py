"""Keep events back from an observer whose findings are wanted only when the run has ended."""

from controller.analysis.monitor.violations import Batch
from controller.trace.events import Event, RunEnded
from controller.trace.observer import Sink

MOST_KEPT = 500  # more would save little, and keep the garbage collector busy


class Backlog:
    """A step has few events. Observed in long stretches instead, they take less CPU."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._batches: list[Batch] = []
        self._kept = 0  # events

    def __call__(self, events: list[Event]) -> None:
        self._batches.append(Batch(events))
        self._kept += len(events)
        if self._kept >= MOST_KEPT or type(events[-1]) is RunEnded:
            batches, self._batches, self._kept = self._batches, [], 0
            self._sink([event for batch in batches for event in batch.events])
