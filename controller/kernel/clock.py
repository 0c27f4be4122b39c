"""The virtual clock: it hands out mail in an order that depends only on the input.

All mail due at one time in one phase is a delta cycle. Mail sent during a cycle belongs to a
later one, and outboxes are merged in address order, so the order in which the actors of a
cycle happen to run cannot matter.
"""

from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Any

from controller.kernel.actor import ADDRESSES_PER_PHASE, Actor, Letter

MAX_CYCLES_PER_INSTANT = 1_000_000
EVENTS_PER_BATCH = 256

Cycle = dict[int, list[Any]]  # each actor's mail, in address order


class UnsettledError(RuntimeError):
    """Actors keep writing to each other and time cannot pass."""


class Clock:
    def __init__(self, actors: Iterable[Actor], publish: Callable[[list[Any]], None]) -> None:
        self.actors = {actor.address: actor for actor in sorted(actors, key=lambda a: a.address)}
        self.now = 0
        self.cycle_count = 0
        self.interrupted = False  # may be set at any moment; takes effect between instants
        self._publish = publish
        self._heap: list[tuple[int, int, int, Any]] = []  # due, address, sequence, message
        self._notes: dict[int, list[Any]] = {}
        self._events: list[Any] = []
        self._sequence = count()
        for actor in self.actors.values():
            actor.start()
            self.collect(actor.outbox, actor.events)

    @property
    def next_due(self) -> int | None:
        return self._heap[0][0] if self._heap else None

    def collect(self, outbox: list[Letter], events: list[Any]) -> None:
        """Take in what one actor has produced, leaving both lists empty."""
        for due, to, message in outbox:
            if due is None:
                self._notes.setdefault(to, []).append(message)
            else:
                heappush(self._heap, (due, to, next(self._sequence), message))
        outbox.clear()
        if events:
            self._events += events
            events.clear()

    def cycles(self, limit: int) -> Iterator[Cycle]:
        """Yield every cycle due by `limit`. The runner delivers each and calls `collect`."""
        heap, notes = self._heap, self._notes
        give_up_at = self.cycle_count + MAX_CYCLES_PER_INSTANT
        while heap and (due := heap[0][0]) <= limit:
            if due != self.now:
                if len(self._events) >= EVENTS_PER_BATCH:
                    self.flush()
                if self.interrupted:
                    return
                self.now = due
                give_up_at = self.cycle_count + MAX_CYCLES_PER_INSTANT
            _, to, _, message = heappop(heap)
            cycle = {to: [*notes.pop(to), message] if to in notes else [message]}
            while heap and heap[0][0] == due and heap[0][1] <= to | ADDRESSES_PER_PHASE - 1:
                _, to, _, message = heappop(heap)
                if to not in cycle:
                    cycle[to] = notes.pop(to, [])
                cycle[to].append(message)
            self.cycle_count += 1
            if self.cycle_count > give_up_at:
                names = ", ".join(self.actors[to].name for to in cycle)
                raise UnsettledError(f"at {due} µs the mail of {names} does not settle")
            yield cycle
        if not self.interrupted:
            self.now = max(self.now, limit)

    def flush(self) -> None:
        events, self._events = self._events, []
        self._publish(events)
