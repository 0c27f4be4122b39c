"""An actor: mail comes in; mail and events go out. It never awaits and shares nothing."""

from collections import defaultdict
from collections.abc import Callable
from heapq import heappush
from itertools import count
from typing import Any, ClassVar, NamedTuple, TypeVar

from attrs import define, field

from controller.kernel.time import SECOND

ADDRESSES_PER_PHASE = 1024

Letter = tuple[int, int, int, int, Any]  # due, recipient, sender, serial, message
Notes = defaultdict[int, dict[int, Any]]  # by recipient, then sender
Handler = TypeVar("Handler", bound=Callable[[Any, Any], None])


class Wake(NamedTuple):
    """Mail that says nothing. It only makes its recipient read its notes and react."""


WAKE = Wake()

# Serials are compared only among one sender's letters, so sharing the counter orders nothing else.
next_serial = count().__next__

# build(Kind, (a, b)) is Kind(a, b) for a named tuple, at a third of the cost. For hot paths only.
build = tuple.__new__


def address(phase: int, index: int = 0) -> int:
    """Within an instant, an actor reads its mail only when all earlier phases have none."""
    return phase * ADDRESSES_PER_PHASE + index


def handles(kind: type) -> Callable[[Handler], Handler]:
    """Mark a method as the handler for one type of message."""

    def mark(method: Handler) -> Handler:
        vars(method)["handles"] = kind
        return method

    return mark


@define(kw_only=True, eq=False)
class Actor:
    address: int
    name: str
    now: int = field(default=0, init=False)
    t: float = field(default=0.0, init=False)  # `now` in seconds, as events carry it
    # These three are only ever written to. The runner takes their contents to the clock.
    outbox: list[Letter] = field(factory=list, init=False)  # a heap
    notes: Notes = field(factory=lambda: defaultdict(dict), init=False)
    events: list[Any] = field(factory=list, init=False)

    _handlers: ClassVar[dict[type, Callable[[Any, Any], None]]] = {}

    def __init_subclass__(cls) -> None:
        methods = [method for method in vars(cls).values() if hasattr(method, "handles")]
        cls._handlers = cls._handlers | {method.handles: method for method in methods}

    def start(self) -> None:
        """Called once, at time 0, before any mail."""

    def react(self) -> None:
        """Called after each delivery, when all of its messages have been handled."""

    def receive(self, now: int, mail: list[Any]) -> None:
        self.now = now
        self.t = now / SECOND
        for message in mail:
            if message is not WAKE:
                self._handlers[type(message)](self, message)
        self.react()

    def empty_outbox(self) -> tuple[list[Letter], Notes, list[Any]]:
        contents = self.outbox, self.notes, self.events
        self.outbox, self.notes, self.events = [], defaultdict(dict), []
        return contents

    def send(self, to: int, message: object, delay: int = 0) -> None:
        heappush(self.outbox, (self.now + delay, to, self.address, next_serial(), message))

    def after(self, delay: int, message: object) -> None:
        """Set a timer. Mail cannot be recalled, so a handler must know a stale one."""
        me = self.address
        heappush(self.outbox, (self.now + delay, me, me, next_serial(), message))

    def leave_note(self, to: int, message: object) -> None:
        """Mail that wakes nobody and replaces the last note. It is read before any other mail."""
        self.notes[to][self.address] = message
