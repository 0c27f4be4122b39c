"""The latest events: those that the observers have yet to see, and some before them.

Observers take far less CPU in long stretches than in turns with the simulation.
"""

from collections import deque
from itertools import chain

from attrs import frozen

from controller.trace.events import Event

BATCH = 100  # events; fewer, as from a step of the learning environment, are gathered first
STRETCH = 4000
LOOK_BACK = 2000  # not counted in batches, whose sizes depend on how a run is driven


@frozen(eq=False)
class Batch:
    """Events that have been published. They no longer change, so a fork need not copy them."""

    events: list[Event]


class Backlog:
    def __init__(self) -> None:
        self._batches: deque[Batch] = deque()
        self._kept = 0  # events in those
        self._unseen: list[Batch] = []
        self._waiting = 0  # and in these
        self._latest: list[Event] = []  # not in a batch yet

    def add(self, events: list[Event]) -> bool:
        """The answer is whether a whole stretch is waiting."""
        self._latest += events
        if len(self._latest) >= BATCH:
            self._close_batch()
        return self._waiting >= STRETCH

    def _close_batch(self) -> None:
        events, self._latest = self._latest, []
        # Old events go as new ones come. In bulk, their number would swing and so set off the
        # garbage collector, which costs all that is gained.
        batches = self._batches
        while batches and self._kept - len(batches[0].events) >= STRETCH + LOOK_BACK:
            self._kept -= len(batches.popleft().events)
        batches.append(batch := Batch(events))
        self._unseen.append(batch)
        self._kept += len(events)
        self._waiting += len(events)

    def take(self) -> list[Event]:
        """Those that have been added since the last time."""
        if self._latest:
            self._close_batch()
        unseen, self._unseen, self._waiting = self._unseen, [], 0
        return list(chain.from_iterable([batch.events for batch in unseen]))

    def leading_to(self, last: Event) -> list[Event]:
        """For an event that has just been taken: itself, and those before it."""
        events = [event for batch in self._batches for event in batch.events]
        end = 1 + next(index for index, event in enumerate(events) if event is last)
        return events[:end][-LOOK_BACK:]
