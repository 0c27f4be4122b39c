"""An actor: mail comes in; mail and events go out. It never awaits and shares nothing.

A message must not change once it is sent. It is a named tuple, a `Message`, or a bare class if it
has no fields. An actor is a dataclass whose `read` tells its messages apart with `isinstance`, the
commonest first.
"""

from bisect import insort_left
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Final

from mypy_extensions import mypyc_attr

from controller.kernel.time import SECOND

ADDRESSES_PER_PHASE: Final = 2**14
OUTSIDE: Final = -1  # the address of whoever drives the clock

Translation = Callable[[list[Any], Any], None]  # adds to the list what it makes of an event


@mypyc_attr(serializable=True)
class Message:
    """The base of the commonest messages. Compiled, they cost a tenth of a named tuple."""


class Wake:
    """Mail that says nothing. It only makes its recipient read its notes and react."""


def address(phase: int, index: int = 0) -> int:
    """Returns an address. An actor reads its mail only when all earlier phases have none."""
    if not 0 <= index < ADDRESSES_PER_PHASE:
        raise ValueError(f"a phase has no address {index}")
    return phase * ADDRESSES_PER_PHASE + index


@mypyc_attr(serializable=True)
class Letter:
    def __init__(self, due: int, to: int, sender: int, message: object) -> None:
        self.due, self.to, self.sender, self.message = due, to, sender, message

    def __lt__(self, other: "Letter") -> bool:
        """Returns whether it is delivered later: by time, then recipient, then sender."""
        if self.due != other.due:
            return self.due > other.due
        return self.to > other.to if self.to != other.to else self.sender > other.sender


@mypyc_attr(serializable=True)
class Outbox:
    """What actors have written. They only ever add to it, and only the clock takes from it."""

    def __init__(self) -> None:
        self.letters: list[Letter] = []  # sorted, with the next at the end
        self.notes: dict[int, dict[int, object]] = {}  # by recipient, then sender
        self.events: list[Any] = []

    def post(self, letter: Letter) -> None:
        """Adds a letter. It is delivered after any that is its equal, as it was written later."""
        insort_left(self.letters, letter)

    def extend(self, other: "Outbox") -> None:
        for letter in reversed(other.letters):
            self.post(letter)
        for to, notes in other.notes.items():
            self.notes.setdefault(to, {}).update(notes)
        self.events += other.events


@mypyc_attr(allow_interpreted_subclasses=True)
@dataclass(kw_only=True, eq=False)
class Actor:
    address: int
    name: str
    translate: Translation | None = None
    now: int = 0
    t: float = 0.0  # `now` in seconds, as events carry it
    outbox: Outbox = field(default_factory=Outbox)  # the one that came with the last delivery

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
        self.outbox.post(Letter(self.now + delay, to, self.address, message))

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
