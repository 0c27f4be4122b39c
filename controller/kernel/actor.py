"""An actor: mail comes in; mail and events go out. It never awaits and shares nothing."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from attrs import define, field

from controller.kernel.time import SECOND

ADDRESSES_PER_PHASE = 1024

Letter = tuple[int | None, int, Any]  # when it is due (None: no hurry), to whom, the message
Handler = TypeVar("Handler", bound=Callable[[Any, Any], None])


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
    outbox: list[Letter] = field(factory=list, init=False)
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
            self._handlers[type(message)](self, message)
        self.react()

    def send(self, to: int, message: object, delay: int = 0) -> None:
        self.outbox.append((self.now + delay, to, message))

    def after(self, delay: int, message: object) -> None:
        """Set a timer. Mail cannot be recalled, so a handler must know a stale one."""
        self.outbox.append((self.now + delay, self.address, message))

    def leave_note(self, to: int, message: object) -> None:
        """Send mail that wakes nobody: it is read first when other mail arrives."""
        self.outbox.append((None, to, message))
