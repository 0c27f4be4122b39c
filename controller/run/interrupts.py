"""Ctrl-C. Raised in the middle of an instant, it would leave wrong figures and false violations.

So while a run moves, a `Guard` holds the first one back until the clock has stopped between two
instants. A second one is let through, to stop a plug-in that hangs; the run then has no figures.

A command also takes SIGTERM and SIGHUP for Ctrl-C, and gives itself a moment to finish its files:
people press Ctrl-C twice, and a terminal that closes sends SIGHUP twice. See `interruptible`.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

GRACE_S = 1.0
SIGHUP = getattr(signal, "SIGHUP", None)  # Windows has none

Handler = Callable[[int, FrameType | None], Any]


class Guard:
    """Holds back what the program's handler of Ctrl-C raises, calls `stop`, and raises it last.

    Without `reraise`, to call `stop` is all. Inside another guard it does nothing, nor in another
    thread, which gets no signals.
    """

    def __init__(self, stop: Callable[[], object], reraise: bool = True) -> None:
        self._stop, self._reraise = stop, reraise
        self._earlier: Handler = signal.default_int_handler
        self._held: BaseException | None = None

    def __enter__(self) -> None:
        earlier = signal.getsignal(signal.SIGINT)
        if callable(earlier) and not isinstance(earlier, Guard):
            self._earlier = earlier
            with suppress(ValueError):  # not the main thread
                signal.signal(signal.SIGINT, self)

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if _guard() is self:  # a plug-in may have set a handler of its own
            signal.signal(signal.SIGINT, self._earlier)
        if self._held and self._reraise and kind is not KeyboardInterrupt:
            raise self._held.with_traceback(None)

    def __call__(self, number: int, frame: FrameType | None) -> None:
        try:
            # Trio's handler would pass it to the main task, and that may cancel the actors' tasks.
            if getattr(self._earlier, "__module__", None) == "trio._core._ki":
                raise KeyboardInterrupt
            self._earlier(number, frame)
        except BaseException as error:
            if self._held is None:
                self._held = error
                self._stop()
            elif not _in_trio_s_own_code():
                raise


@contextmanager
def interruptible() -> Iterator[None]:
    """Makes Ctrl-C, SIGTERM and SIGHUP raise `KeyboardInterrupt`, but not twice within a moment."""
    signals = _Signals()
    handlers: dict[int, Handler] = {signal.SIGINT: signals.handle, signal.SIGTERM: signals.forward}
    if SIGHUP and signal.getsignal(SIGHUP) != signal.SIG_IGN:  # nohup has it ignored
        handlers[SIGHUP] = signals.forward
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield
    finally:
        if signals.first_at is None:  # otherwise the grace lasts while the program ends
            for number, handler in before.items():
                signal.signal(number, handler)


class _Signals:
    def __init__(self) -> None:
        self.first_at: float | None = None
        self._pid = os.getpid()
        self._timer: threading.Timer | None = None

    def forward(self, number: int, frame: FrameType | None) -> None:
        (_guard() or self.handle)(number, frame)

    def handle(self, number: int, frame: FrameType | None) -> None:
        if os.getpid() != self._pid:  # a plug-in's fork, such as a pool's worker, has inherited it
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        if self._timer:
            self._timer.cancel()
        if self.first_at is None:
            self.first_at = time.monotonic()
            if number != signal.SIGINT:  # nobody may be there to send a second signal
                self._repeat_later()
        elif time.monotonic() < self.first_at + GRACE_S or _in_trio_s_own_code():
            self._repeat_later()
            return
        raise KeyboardInterrupt

    def _repeat_later(self) -> None:
        """Presses Ctrl-C after the grace, if a run is moving now and has not stopped by then."""
        if guard := _guard():
            self._timer = threading.Timer(GRACE_S, _insist, [guard])
            self._timer.daemon = True
            self._timer.start()


def press_ctrl_c() -> None:
    """Interrupts the main thread, from any thread. Only a signal to it wakes it from a sleep."""
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _guard() -> Guard | None:
    handler = signal.getsignal(signal.SIGINT)
    return handler if isinstance(handler, Guard) else None


def _insist(guard: Guard) -> None:
    if _guard() is guard:
        press_ctrl_c()


def _in_trio_s_own_code() -> bool:
    """Returns whether an exception would wreck trio's loop."""
    with suppress(KeyError, AttributeError):  # trio is not imported, or only half
        trio = sys.modules["trio"].lowlevel
        return bool(trio.in_trio_run() and trio.currently_ki_protected())
    return False
