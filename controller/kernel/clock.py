"""The virtual clock: it hands out mail in an order that depends only on the input.

All mail due at one time in one phase is a delta cycle. Mail sent during a cycle belongs to a
later one. Letters are ordered by who sent them, not by when they came in, so the order in which
the actors of a cycle happen to run cannot matter.

A letter to `OUTSIDE` is a question. It sorts before all other mail, and stops the clock until it
is answered.
"""

from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from typing import Any

from controller.kernel.actor import ADDRESSES_PER_PHASE, OUTSIDE, Actor, Outbox

CYCLES_PER_INSTANT = 100_000
EVENTS_PER_BATCH = 256

Cycle = dict[int, list[object]]  # each recipient's mail, in the order of their addresses
Publish = Callable[[], None]  # takes the clock's events to whoever wants them


class UnsettledError(Exception):
    """Actors keep writing to each other and time cannot pass."""


class Clock:
    def __init__(self, actors: Iterable[Actor]) -> None:
        self.actors = {actor.address: actor for actor in sorted(actors, key=lambda a: a.address)}
        self.now = 0
        self.interrupted = False  # may be set at any moment; takes effect between instants
        self.max_cycles = CYCLES_PER_INSTANT  # in one instant; any more are taken for a livelock
        self.outbox = Outbox()  # all the mail that is on its way, and the unpublished events
        self._serial = 0
        for actor in self.actors.values():
            actor.outbox = self.outbox
            actor.start()

    # For a runner.

    def cycles(self, limit: int, publish: Publish) -> Iterator[Cycle]:
        """Yields every cycle that is due by `limit`, for a runner to deliver."""
        letters, this_instant = self.outbox.letters, 0
        while letters and letters[0][0] <= limit:
            due, to, _, _, _ = letters[0]
            if to == OUTSIDE:
                return
            if due > self.now:
                if len(self.outbox.events) >= EVENTS_PER_BATCH:
                    publish()
                if self.interrupted:
                    return
                this_instant = 0
            cycle = self.step()
            this_instant += 1
            if this_instant > self.max_cycles:
                names = ", ".join(self.actors[to].name for to in cycle)
                raise UnsettledError(f"at {self.now} µs the mail of {names} does not settle")
            yield cycle
        if not self.interrupted:
            self.now = max(self.now, limit)

    def step(self) -> Cycle:
        """Moves on to the time of the next cycle, and returns its mail."""
        letters, notes = self.outbox.letters, self.outbox.notes
        self.now, first, _, _, _ = letters[0]
        next_phase = first - first % ADDRESSES_PER_PHASE + ADDRESSES_PER_PHASE
        cycle: Cycle = {}
        while letters and letters[0][0] == self.now and letters[0][1] < next_phase:
            _, to, _, _, message = heappop(letters)
            if to not in cycle:
                cycle[to] = list(notes.pop(to).values()) if to in notes else []
            cycle[to].append(message)
        return cycle

    # For whoever drives the clock.

    @property
    def next_due(self) -> int | None:
        letters = self.outbox.letters
        return letters[0][0] if letters else None

    @property
    def question(self) -> Any:
        letters = self.outbox.letters
        return letters[0][4] if letters and letters[0][1] == OUTSIDE else None

    def answer(self, message: object) -> None:
        """Lets the actor that asked go on with its turn, before any other mail is delivered."""
        _, _, asker, _, _ = heappop(self.outbox.letters)
        self.actors[asker].receive(self.now, [message], self.outbox)

    def recipients(self) -> list[int]:
        """Returns the address of each letter that is on its way."""
        return [to for _, to, _, _, _ in self.outbox.letters]

    def expects_mail(self, wanted: Callable[[int, object], bool]) -> bool:
        """Returns whether any letter is on its way with such an address and message."""
        return any(wanted(to, message) for _, to, _, _, message in self.outbox.letters)

    def inject(self, to: int, message: object) -> None:
        self._serial += 1
        heappush(self.outbox.letters, (self.now, to, OUTSIDE, self._serial, message))

    def inject_note(self, to: int, message: object) -> None:
        self.outbox.notes.setdefault(to, {})[OUTSIDE] = message

    @property
    def events(self) -> list[Any]:
        """Those that have not been taken yet."""
        return self.outbox.events

    def take_events(self) -> list[Any]:
        batch, self.outbox.events = self.outbox.events, []
        return batch
