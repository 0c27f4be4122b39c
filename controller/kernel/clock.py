"""The virtual clock: it hands out mail in an order that depends only on the input.

All mail due at one time in one phase is a delta cycle. Mail sent during a cycle belongs to a
later one. Letters are ordered by who sent them, not by when they came in, so the order in which
the actors of a cycle happen to run cannot matter.

A letter to `OUTSIDE` is a question. It sorts before all other mail, and stops the clock until it
is answered.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Final

from mypy_extensions import mypyc_attr

from controller.kernel.actor import ADDRESSES_PER_PHASE, OUTSIDE, Actor, Letter, Outbox

CYCLES_PER_INSTANT = 100_000
EVENTS_PER_BATCH: Final = 256

Publish = Callable[[], None]  # takes the clock's events to whoever wants them


class UnsettledError(Exception):
    """Actors keep writing to each other and time cannot pass."""


class Delivery:
    """One actor's mail in one cycle."""

    def __init__(self, actor: Actor, mail: list[object]) -> None:
        self.actor, self.mail = actor, mail


Cycle = list[Delivery]  # in the order of the actors' addresses


@mypyc_attr(serializable=True)
class Clock:
    def __init__(self, actors: Iterable[Actor]) -> None:
        self.actors = {actor.address: actor for actor in sorted(actors, key=lambda a: a.address)}
        self.now = 0
        self.interrupted = False  # may be set at any moment; takes effect between instants
        self.max_cycles = CYCLES_PER_INSTANT  # in one instant; any more are taken for a livelock
        self.outbox = Outbox()  # all the mail that is on its way, and the unpublished events
        for actor in self.actors.values():
            actor.outbox = self.outbox
            actor.start()

    # For a runner.

    def cycles(self, limit: int, publish: Publish) -> Iterator[Cycle]:
        """Yields every cycle that is due by `limit`, for a runner to deliver."""
        letters, this_instant = self.outbox.letters, 0
        while letters and letters[-1].due <= limit:
            if letters[-1].to == OUTSIDE:
                return
            if letters[-1].due > self.now:
                if len(self.outbox.events) >= EVENTS_PER_BATCH:
                    publish()
                if self.interrupted:
                    return
                this_instant = 0
            cycle = self.step()
            this_instant += 1
            if this_instant > self.max_cycles:
                names = ", ".join(delivery.actor.name for delivery in cycle)
                raise UnsettledError(f"at {self.now} µs the mail of {names} does not settle")
            yield cycle
        if not self.interrupted:
            self.now = max(self.now, limit)

    def step(self) -> Cycle:
        """Moves on to the time of the next cycle, and returns its mail."""
        letters = self.outbox.letters
        self.now, first = letters[-1].due, letters[-1].to
        next_phase = first - first % ADDRESSES_PER_PHASE + ADDRESSES_PER_PHASE
        cycle: Cycle = []
        while letters and letters[-1].due == self.now and letters[-1].to < next_phase:
            letter = letters.pop()
            if not cycle or cycle[-1].actor.address != letter.to:
                cycle.append(Delivery(self.actors[letter.to], self._take_notes(letter.to)))
            cycle[-1].mail.append(letter.message)
        return cycle

    def _take_notes(self, to: int) -> list[object]:
        notes = self.outbox.notes
        return list(notes.pop(to).values()) if to in notes else []

    # For whoever drives the clock.

    @property
    def next_due(self) -> int | None:
        letters = self.outbox.letters
        return letters[-1].due if letters else None

    @property
    def question(self) -> Any:
        letters = self.outbox.letters
        return letters[-1].message if letters and letters[-1].to == OUTSIDE else None

    def answer(self, message: object) -> None:
        """Lets the actor that asked go on with its turn, before any other mail is delivered."""
        asker = self.outbox.letters.pop().sender
        self.actors[asker].receive(self.now, [message], self.outbox)

    def recipients(self) -> list[int]:
        """Returns the address of each letter that is on its way."""
        return [letter.to for letter in self.outbox.letters]

    def expects_mail(self, wanted: Callable[[int, object], bool]) -> bool:
        """Returns whether any letter is on its way with such an address and message."""
        return any(wanted(letter.to, letter.message) for letter in self.outbox.letters)

    def inject(self, to: int, message: object) -> None:
        self.outbox.post(Letter(self.now, to, OUTSIDE, message))

    def inject_note(self, to: int, message: object) -> None:
        self.outbox.notes.setdefault(to, {})[OUTSIDE] = message

    @property
    def events(self) -> list[Any]:
        """Those that have not been taken yet."""
        return self.outbox.events

    def take_events(self) -> list[Any]:
        batch, self.outbox.events = self.outbox.events, []
        return batch
