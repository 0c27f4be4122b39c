"""The virtual clock: it hands out mail in an order that depends only on the input.

All mail due at one time in one phase is a delta cycle. Mail sent during a cycle belongs to a
later one. Letters are ordered by who sent them, not by when they came in, so the order in which
the actors of a cycle happen to run cannot matter.

A letter to `OUTSIDE` is a question. It sorts before all other mail, and stops the clock until it
is answered.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from typing import Any

from controller.kernel.actor import ADDRESSES_PER_PHASE, OUTSIDE, Actor, Letter, Notes

CYCLES_PER_INSTANT = 100_000
EVENTS_PER_BATCH = 256
_LAST_IN_PHASE = ADDRESSES_PER_PHASE - 1

Cycle = list[tuple[Actor, list[Any]]]  # each actor with its mail, in address order
Publish = Callable[[], None]  # takes the clock's events to whoever wants them


class UnsettledError(RuntimeError):
    """Actors keep writing to each other and time cannot pass."""


class Clock:
    def __init__(self, actors: Iterable[Actor]) -> None:
        self.actors = {actor.address: actor for actor in sorted(actors, key=lambda a: a.address)}
        self.now = 0
        self.interrupted = False  # may be set at any moment; takes effect between instants
        self.max_cycles = CYCLES_PER_INSTANT  # in one instant; any more are taken for a livelock
        self.heap: list[Letter] = []
        self.notes: Notes = defaultdict(dict)
        self.events: list[Any] = []
        self._serial = 0
        for actor in self.actors.values():
            actor.start()
            self.collect(*actor.empty_outbox())

    @property
    def next_due(self) -> int | None:
        return self.heap[0][0] if self.heap else None

    @property
    def question(self) -> Any:
        return self.heap[0][4] if self.heap and self.heap[0][1] == OUTSIDE else None

    def answer(self, message: object) -> None:
        """The actor that asked goes on with its turn, before any other mail is delivered."""
        _, _, asker, _, _ = heappop(self.heap)
        actor = self.actors[asker]
        actor.receive(self.now, [message])
        if actor.outbox is not self.heap:  # as it is under the inline runner
            self.collect(*actor.empty_outbox())

    def expects_mail(self, wanted: Callable[[int, Any], bool]) -> bool:
        """Whether any letter is on its way with such an address and message."""
        return any(wanted(to, message) for _, to, _, _, message in self.heap)

    def inject(self, to: int, message: object) -> None:
        self._serial += 1
        heappush(self.heap, (self.now, to, OUTSIDE, self._serial, message))

    def inject_note(self, to: int, message: object) -> None:
        self.notes[to][OUTSIDE] = message

    def collect(self, letters: list[Letter], notes: Notes, events: list[Any]) -> None:
        for letter in letters:
            heappush(self.heap, letter)
        for to, note in notes.items():
            self.notes[to].update(note)
        self.events += events

    def cycles(self, limit: int, publish: Publish) -> Iterator[Cycle]:
        """Yield every cycle due by `limit`, for a runner to deliver."""
        heap, notes, actors, events = self.heap, self.notes, self.actors, self.events
        now, this_instant = self.now, 0
        while heap and (due := heap[0][0]) <= limit:
            if due != now:
                if len(events) >= EVENTS_PER_BATCH:
                    publish()
                if self.interrupted:
                    return
                self.now = now = due
                this_instant = 0
            _, to, _, _, message = letter = heappop(heap)
            if to == OUTSIDE:
                heappush(heap, letter)
                return
            mail = [*notes.pop(to).values(), message] if to in notes else [message]
            cycle = [(actors[to], mail)]
            while heap and heap[0][0] == due and heap[0][1] <= to | _LAST_IN_PHASE:
                if heap[0][1] != to:
                    to = heap[0][1]
                    mail = [*notes.pop(to).values()] if to in notes else []
                    cycle.append((actors[to], mail))
                mail.append(heappop(heap)[4])
            this_instant += 1
            if this_instant > self.max_cycles:
                names = ", ".join(actor.name for actor, _ in cycle)
                raise UnsettledError(f"at {due} µs the mail of {names} does not settle")
            yield cycle
        if not self.interrupted:
            self.now = max(self.now, limit)

    def take_events(self) -> list[Any]:
        batch = self.events.copy()
        self.events.clear()
        return batch
