"""An actor: mail comes in; mail and events go out. It never awaits and shares nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from heapq import heappush
from sys import maxsize
from types import FunctionType
from typing import Any, ClassVar, NamedTuple, TypeVar

from attrs import define, field

from controller.kernel.time import SECOND

ADDRESSES_PER_PHASE = 2**14
OUTSIDE = -1  # the address of whoever drives the clock

Letter = tuple[int, int, int, int, Any]  # due, recipient, sender, serial, message
Notes = defaultdict[int, dict[int, Any]]  # by recipient, then sender
Translation = Callable[[list[Any], Any], None]  # adds to the list what it makes of an event
# A handler may answer False: its message gives the actor no reason to react. None counts as news.
IsNews = bool | None
Handler = TypeVar("Handler", bound=Callable[[Any, Any], IsNews])


class Wake(NamedTuple):
    """Mail that says nothing. It only makes its recipient read its notes and react."""

    def __reduce__(self) -> str:
        return "WAKE"  # there is only one, in a copied world too


WAKE = Wake()

# build(Kind, (a, b)) is Kind(a, b) for a named tuple, at a third of the cost. For hot paths only.
build = tuple.__new__


def address(phase: int, index: int = 0) -> int:
    """Within an instant, an actor reads its mail only when all earlier phases have none."""
    if not 0 <= index < ADDRESSES_PER_PHASE:
        raise ValueError(f"a phase has no address {index}")
    return phase * ADDRESSES_PER_PHASE + index


def handles(*kinds: type) -> Callable[[Handler], Handler]:
    """Mark a method as the handler for these types of message, or with `object` for all others."""

    def mark(method: Handler) -> Handler:
        vars(method)["handles"] = kinds
        return method

    return mark


def _unhandled(reader: object, message: object) -> None:
    raise KeyError("a message that has no handler")


def _own_copy(method: Any) -> Any:
    """Python tunes a method's code to one class of `self`, and is slow with any other.

    So each class gets a copy of the methods that all mail passes through. It saves 2% of a run.
    """
    code = method.__code__.replace()
    copy = FunctionType(code, method.__globals__, None, method.__defaults__, method.__closure__)
    copy.__kwdefaults__ = method.__kwdefaults__
    return copy


class Reader:
    """Anything with methods that are marked by `handles`."""

    __slots__ = ()
    _handlers: ClassVar[dict[type, Callable[[Any, Any], IsNews]]] = {}
    _hot_methods: ClassVar[tuple[str, ...]] = ("read",)

    def __init_subclass__(cls) -> None:
        methods = [method for method in vars(cls).values() if hasattr(method, "handles")]
        handlers = cls._handlers | {kind: method for method in methods for kind in method.handles}
        cls._handlers = defaultdict(lambda: handlers.get(object, _unhandled), handlers)
        for name in cls._hot_methods:
            setattr(cls, name, _own_copy(getattr(cls, name)))

    def read(self, message: object) -> IsNews:
        return self._handlers[type(message)](self, message)


@define(kw_only=True, eq=False)
class Actor(Reader):
    _hot_methods: ClassVar = ("receive", "receive_one", "send", "after", "leave_note")

    address: int
    name: str
    translate: Translation | None = None
    now: int = field(default=0, init=False)
    t: float = field(default=0.0, init=False)  # `now` in seconds, as events carry it
    # These four are only ever written to. The runner takes their contents to the clock.
    mail_now: list[Letter] = field(factory=list, init=False)  # two heaps, as in the clock
    mail_later: list[Letter] = field(factory=list, init=False)
    notes: Notes = field(factory=lambda: defaultdict(dict), init=False)
    events: list[Any] = field(init=False)
    emit: Callable[[Any], None] = field(init=False)  # adds an event to those, through `translate`
    # Keeps its letters in the order of writing. Unlike `itertools.count`, it can be copied.
    _serials: Iterator[int] = field(factory=lambda: iter(range(maxsize)), init=False)

    def __attrs_post_init__(self) -> None:
        self.emit_into([])

    def start(self) -> None:
        """Called once, at time 0, before any mail."""

    def react(self) -> None:
        """Called when all messages of a delivery have been handled, unless none of them is news."""

    def receive(self, now: int, mail: list[Any]) -> None:
        self.now = now
        self.t = now / SECOND
        has_news = False
        for message in mail:
            # This is `read`, without the cost of a call.
            if message is WAKE or self._handlers[type(message)](self, message) is not False:
                has_news = True
        if has_news:
            self.react()

    def receive_one(self, now: int, message: object) -> None:
        """As `receive`, for the usual case of a single letter. It spares making a list."""
        self.now = now
        self.t = now / SECOND
        if message is WAKE or self._handlers[type(message)](self, message) is not False:
            self.react()

    def emit_into(self, events: list[Any]) -> None:
        self.events = events
        self.emit = partial(self.translate, events) if self.translate else events.append

    def empty_outbox(self) -> tuple[list[Letter], Notes, list[Any]]:
        contents = self.mail_now + self.mail_later, self.notes, self.events
        self.mail_now, self.mail_later, self.notes = [], [], defaultdict(dict)
        self.emit_into([])
        return contents

    def send(self, to: int, message: object) -> None:
        heappush(self.mail_now, (self.now, to, self.address, next(self._serials), message))

    def send_after(self, delay: int, to: int, message: object) -> None:
        heap = self.mail_later if delay else self.mail_now
        heappush(heap, (self.now + delay, to, self.address, next(self._serials), message))

    def after(self, delay: int, message: object) -> None:
        """Set a timer. Mail cannot be recalled, so a handler must know a stale one."""
        heap, me = self.mail_later if delay else self.mail_now, self.address
        heappush(heap, (self.now + delay, me, me, next(self._serials), message))

    def leave_note(self, to: int, message: object) -> None:
        """Mail that wakes nobody and replaces the last note. It is read before any other mail."""
        self.notes[to][self.address] = message
