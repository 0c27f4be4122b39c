"""The virtual clock: it hands out mail in an order that depends only on the input.

All mail due at one time in one phase is a delta cycle. Mail sent during a cycle belongs to a
later one. Letters are ordered by who sent them, not by when they came in, so the order in which
the actors of a cycle happen to run cannot matter.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from typing import Any

from controller.kernel.actor import ADDRESSES_PER_PHASE, Actor, Letter, Notes, next_serial

MAX_CYCLES_PER_INSTANT = 100_000
EVENTS_PER_BATCH = 256
_LAST_IN_PHASE = ADDRESSES_PER_PHASE - 1
OUTSIDE = -1  # the sender of what no actor sent

Cycle = list[tuple[Actor, list[Any]]]  # each actor with its mail, in address order


class UnsettledError(RuntimeError):
    """Actors keep writing to each other and time cannot pass."""


class Clock:
    def __init__(self, actors: Iterable[Actor], publish: Callable[[list[Any]], None]) -> None:
        self.actors = {actor.address: actor for actor in sorted(actors, key=lambda a: a.address)}
        self.now = 0
        self.interrupted = False  # may be set at any moment; takes effect between instants
        self.heap: list[Letter] = []
        self.notes: Notes = defaultdict(dict)
        self.events: list[Any] = []
        self._publish = publish
        for actor in self.actors.values():
            actor.start()
            self.collect(*actor.empty_outbox())

    @property
    def next_due(self) -> int | None:
        return self.heap[0][0] if self.heap else None

    def expects_mail(self, wanted: Callable[[int], bool]) -> bool:
        """Whether any letter is on its way to such an address."""
        return any(wanted(letter[1]) for letter in self.heap)

    def inject(self, to: int, message: object) -> None:
        heappush(self.heap, (self.now, to, OUTSIDE, next_serial(), message))

    def inject_note(self, to: int, message: object) -> None:
        self.notes[to][OUTSIDE] = message

    def collect(self, letters: list[Letter], notes: Notes, events: list[Any]) -> None:
        for letter in letters:
            heappush(self.heap, letter)
        for to, note in notes.items():
            self.notes[to].update(note)
        self.events += events

    def cycles(self, limit: int) -> Iterator[Cycle]:
        """Yield every cycle due by `limit`, for a runner to deliver."""
        heap, notes, actors, events = self.heap, self.notes, self.actors, self.events
        now, this_instant = self.now, 0
        while heap and (due := heap[0][0]) <= limit:
            if due != now:
                if len(events) >= EVENTS_PER_BATCH:
                    self.flush()
                if self.interrupted:
                    return
                self.now = now = due
                this_instant = 0
            _, to, _, _, message = heappop(heap)
            mail = [*notes.pop(to).values(), message] if to in notes else [message]
            cycle = [(actors[to], mail)]
            while heap and heap[0][0] == due and heap[0][1] <= to | _LAST_IN_PHASE:
                if heap[0][1] != to:
                    to = heap[0][1]
                    mail = [*notes.pop(to).values()] if to in notes else []
                    cycle.append((actors[to], mail))
                mail.append(heappop(heap)[4])
            this_instant += 1
            if this_instant > MAX_CYCLES_PER_INSTANT:
                names = ", ".join(actor.name for actor, _ in cycle)
                raise UnsettledError(f"at {due} µs the mail of {names} does not settle")
            yield cycle
        if not self.interrupted:
            self.now = max(self.now, limit)

    def flush(self) -> None:
        batch = self.events.copy()
        self.events.clear()
        self._publish(batch)
