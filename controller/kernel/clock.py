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
from operator import itemgetter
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
        # Two heaps. Most letters are due at once, and need not be sorted past all the timers.
        self.mail_now: list[Letter] = []
        self.mail_later: list[Letter] = []
        self.notes: Notes = defaultdict(dict)
        self.events: list[Any] = []
        self._serial = 0
        for actor in self.actors.values():
            actor.start()
            self.collect(*actor.empty_outbox())

    @property
    def next_due(self) -> int | None:
        first = self.mail_now or self.mail_later
        return first[0][0] if first else None

    @property
    def question(self) -> Any:
        return self.mail_now[0][4] if self.mail_now and self.mail_now[0][1] == OUTSIDE else None

    def answer(self, message: object) -> None:
        """The actor that asked goes on with its turn, before any other mail is delivered."""
        _, _, asker, _, _ = heappop(self.mail_now)
        actor = self.actors[asker]
        actor.receive(self.now, [message])
        if actor.mail_now is not self.mail_now:  # as it is under the inline runner
            self.collect(*actor.empty_outbox())

    def recipients(self) -> Iterator[int]:
        """Of the letters that are on their way."""
        return map(itemgetter(1), self.mail_now + self.mail_later)

    def expects_mail(self, wanted: Callable[[int, Any], bool]) -> bool:
        """Whether any letter is on its way with such an address and message."""
        return any(wanted(to, message) for _, to, _, _, message in self.mail_now + self.mail_later)

    def inject(self, to: int, message: object) -> None:
        self._serial += 1
        heappush(self.mail_now, (self.now, to, OUTSIDE, self._serial, message))

    def inject_note(self, to: int, message: object) -> None:
        self.notes[to][OUTSIDE] = message

    def collect(self, letters: list[Letter], notes: Notes, events: list[Any]) -> None:
        for letter in letters:
            heappush(self.mail_later if letter[0] > self.now else self.mail_now, letter)
        for to, note in notes.items():
            self.notes[to].update(note)
        self.events += events

    def cycles(self, limit: int, publish: Publish, inline: bool = False) -> Iterator[Cycle]:
        """Yield every cycle due by `limit`, for a runner to deliver.

        Most cycles are a single letter. With `inline` such a one is delivered here instead, which
        spares the work of packing it.
        """
        mail_now, mail_later, notes = self.mail_now, self.mail_later, self.notes
        actors, events, now, cycles = self.actors, self.events, self.now, 0
        if now > limit:
            return
        while True:
            if mail_now:
                if (to := mail_now[0][1]) == OUTSIDE:
                    return
                message = heappop(mail_now)[4]
                if (cycles := cycles + 1) > self.max_cycles:
                    names = ", ".join([actor.name for actor, _ in self._whole_cycle(to, message)])
                    raise UnsettledError(f"at {now} µs the mail of {names} does not settle")
            elif mail_later and mail_later[0][0] <= limit:
                if len(events) >= EVENTS_PER_BATCH:
                    publish()
                if self.interrupted:
                    return
                now, to, _, _, message = heappop(mail_later)
                self.now, cycles = now, 1
                while mail_later and mail_later[0][0] == now:
                    mail_now.append(heappop(mail_later))  # in order, so it is a heap
            else:
                break
            if (mail_now and mail_now[0][1] <= to | _LAST_IN_PHASE) or not inline:
                yield self._whole_cycle(to, message)
            elif to in notes:
                actors[to].receive(now, [*notes.pop(to).values(), message])
            else:
                actors[to].receive_one(now, message)
        if not self.interrupted:
            self.now = limit

    def _whole_cycle(self, to: int, message: object) -> Cycle:
        """Given its first letter, which has been taken."""
        mail = [*self.notes.pop(to).values(), message] if to in self.notes else [message]
        mail_now, cycle = self.mail_now, [(self.actors[to], mail)]
        while mail_now and mail_now[0][1] <= to | _LAST_IN_PHASE:
            if mail_now[0][1] != to:
                to = mail_now[0][1]
                mail = [*self.notes.pop(to).values()] if to in self.notes else []
                cycle.append((self.actors[to], mail))
            mail.append(heappop(mail_now)[4])
        return cycle

    def take_events(self) -> list[Any]:
        batch = self.events.copy()
        self.events.clear()
        return batch
