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
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

GRACE_S = 1.0
CLEANING_UP_S = 10  # the grace for work that has many processes to end
STILL_BUSY = "The run is still busy. Press Ctrl-C again to stop it at once, and lose its figures."
SIGHUP = getattr(signal, "SIGHUP", None)  # Windows has none

Handler = Callable[[int, FrameType | None], Any]


class Guard:
    """Holds back what the program's handler of Ctrl-C raises, calls `stop`, and raises it last.

    If the block has not ended after the grace, a `patient` guard says so, and any other presses
    Ctrl-C itself. Without `reraise`, to call `stop` is all. Inside another guard it does nothing,
    nor in another thread, which gets no signals.
    """

    def __init__(
        self,
        stop: Callable[[], object],
        reraise: bool = True,
        patient: bool = True,
        grace_s: float | None = None,
    ) -> None:
        self._stop, self._reraise, self._patient = stop, reraise, patient
        self._grace_s = grace_s or GRACE_S
        self._earlier: Handler = signal.default_int_handler
        self._held: BaseException | None = None
        self._is_over = False

    def __enter__(self) -> None:
        earlier = signal.getsignal(signal.SIGINT)
        if callable(earlier) and not isinstance(earlier, Guard):
            self._earlier = earlier
            with suppress(ValueError):  # not the main thread
                signal.signal(signal.SIGINT, self)

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._is_over = True
        handler: object = signal.getsignal(signal.SIGINT)
        if handler is self:  # a plug-in may have set one of its own
            signal.signal(signal.SIGINT, self._earlier)
        if self._held and self._reraise and kind is not KeyboardInterrupt:
            raise self._held.with_traceback(None)

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if self._held or number != signal.SIGINT:  # asked twice, or nobody is there to ask again
            self._patient = False
        try:
            # Trio's handler would pass it to the main task, in the middle of the clock's instant.
            if getattr(self._earlier, "__module__", None) == "trio._core._ki":
                raise KeyboardInterrupt
            self._earlier(number, frame)
        except BaseException as error:
            if self._held is None:
                self._held = error
                self._stop()
                threading.Thread(target=self._watch, daemon=True).start()
            elif not _in_trio_s_own_code():
                self._is_over = True
                raise

    def _watch(self) -> None:
        time.sleep(self._grace_s)
        if self._patient and not self._is_over:
            with suppress(OSError):  # the terminal has gone
                print(STILL_BUSY, file=sys.stderr, flush=True)
        while not self._is_over:
            if not self._patient:
                press_ctrl_c()
            time.sleep(GRACE_S)


@contextmanager
def interruptible() -> Iterator[None]:
    """Makes Ctrl-C, SIGTERM and SIGHUP raise `KeyboardInterrupt`, but not twice within a moment."""
    process, first_at = os.getpid(), None

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal first_at
        if os.getpid() != process:  # a plug-in's fork, such as a pool's worker, has inherited it
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        if first_at is None:
            first_at = time.monotonic()
        elif time.monotonic() < first_at + GRACE_S or _in_trio_s_own_code():
            return
        raise KeyboardInterrupt

    def as_ctrl_c(number: int, frame: FrameType | None) -> None:
        handler = signal.getsignal(signal.SIGINT)
        (handler if isinstance(handler, Guard) else interrupt)(number, frame)

    handlers: dict[int, Handler] = {signal.SIGINT: interrupt, signal.SIGTERM: as_ctrl_c}
    if SIGHUP and signal.getsignal(SIGHUP) != signal.SIG_IGN:  # nohup has it ignored
        handlers[SIGHUP] = as_ctrl_c
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield
    finally:
        if first_at is None:  # otherwise the grace lasts while the program ends
            for number, handler in before.items():
                signal.signal(number, handler)


def run_until_interrupted(work: Callable[[], Awaitable[None]]) -> None:
    """Does as `trio.run`. Ctrl-C cancels the work, and is raised when that has cleaned up."""
    import trio  # it takes a tenth of a second, which a quiet run saves

    async def guarded() -> None:
        scope, token = trio.CancelScope(), trio.lowlevel.current_trio_token()
        with Guard(lambda: token.run_sync_soon(scope.cancel), grace_s=CLEANING_UP_S), scope:
            await work()

    try:
        trio.run(guarded)
    except BaseExceptionGroup as group:
        raise first_of(group) from None


def first_of(error: BaseException) -> BaseException:
    """Returns the first exception in nested groups, which is the one to tell the user of."""
    return first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def press_ctrl_c() -> None:
    """Interrupts the main thread, from any thread. Only a signal to it wakes it from a sleep."""
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _in_trio_s_own_code() -> bool:
    """Returns whether an exception would wreck trio's loop."""
    with suppress(KeyError, AttributeError):  # trio is not imported, or only half
        trio = sys.modules["trio"].lowlevel
        return bool(trio.in_trio_run() and trio.currently_ki_protected())
    return False
