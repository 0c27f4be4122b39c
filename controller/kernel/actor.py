"""An actor: mail comes in; mail and events go out. It never awaits and shares nothing.

A message cannot change once it is sent: it is a named tuple, or a bare class if it has no fields.
An actor is a dataclass whose `read` tells its messages apart with `isinstance`, the commonest
first. Both compile well with mypyc; `match` does not.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from heapq import heappush
from typing import Any, Final

from controller.kernel.time import SECOND

ADDRESSES_PER_PHASE: Final = 2**14
OUTSIDE: Final = -1  # the address of whoever drives the clock

Letter = tuple[int, int, int, int, object]  # due, recipient, sender, serial, message
Translation = Callable[[list[Any], Any], None]  # adds to the list what it makes of an event


class Wake:
    """Mail that says nothing. It only makes its recipient read its notes and react."""


def address(phase: int, index: int = 0) -> int:
    """Returns an address. An actor reads its mail only when all earlier phases have none."""
    if not 0 <= index < ADDRESSES_PER_PHASE:
        raise ValueError(f"a phase has no address {index}")
    return phase * ADDRESSES_PER_PHASE + index


@dataclass(eq=False)
class Outbox:
    """What actors have written. They only ever add to it, and only the clock takes from it."""

    letters: list[Letter] = field(default_factory=list)  # a heap
    notes: dict[int, dict[int, object]] = field(default_factory=dict)  # by recipient, then sender
    events: list[Any] = field(default_factory=list)

    def extend(self, other: "Outbox") -> None:
        for letter in other.letters:
            heappush(self.letters, letter)
        for to, notes in other.notes.items():
            self.notes.setdefault(to, {}).update(notes)
        self.events += other.events


@dataclass(kw_only=True, eq=False)
class Actor:
    address: int
    name: str
    translate: Translation | None = None
    now: int = 0
    t: float = 0.0  # `now` in seconds, as events carry it
    outbox: Outbox = field(default_factory=Outbox)  # the one that came with the last delivery
    _serial: int = 0  # keeps its letters in the order of writing

    def receive(self, now: int, mail: list[object], outbox: Outbox) -> None:
        """Takes one delivery, and writes what follows from it into that outbox."""
        self.now, self.t, self.outbox = now, now / SECOND, outbox
        for message in mail:
            self.read(message)
        self.react()

    # What a subclass overrides.

    def start(self) -> None:
        """Called once, at time 0, before any mail."""

    def read(self, message: object) -> None:
        """Handles one message. A subclass passes on to this whatever it does not know."""
        if not isinstance(message, Wake):
            raise TypeError(f"{self.name} cannot read {message!r}")

    def react(self) -> None:
        """Called after each delivery, when all its messages have been read."""

    # What it can do.

    def send(self, to: int, message: object, delay: int = 0) -> None:
        self._serial += 1
        heappush(self.outbox.letters, (self.now + delay, to, self.address, self._serial, message))

    def after(self, delay: int, message: object) -> None:
        """Sets a timer. Mail cannot be recalled, so `read` must know a stale one."""
        self.send(self.address, message, delay)

    def leave_note(self, to: int, message: object) -> None:
        """Sends mail that wakes nobody and replaces the last note. It is read before any letter."""
        self.outbox.notes.setdefault(to, {})[self.address] = message

    def emit(self, event: object) -> None:
        if self.translate is None:
            self.outbox.events.append(event)
        else:
            self.translate(self.outbox.events, event)
