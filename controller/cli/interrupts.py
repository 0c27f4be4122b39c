"""Ctrl-C, SIGTERM and SIGHUP, for the commands that have files to finish or to clear away.

The first signal raises `KeyboardInterrupt`, or asks a run to stop between two instants. The command
then has a moment in which no signal disturbs it: people press Ctrl-C twice, and a terminal that
closes sends SIGHUP twice. After that moment a signal always raises, even in a plug-in that hangs.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

GRACE_S = 1.0
SIGHUP = getattr(signal, "SIGHUP", None)  # Windows has none


class Interrupts:
    def __init__(self) -> None:
        self.first_at: float | None = None
        self._stop: Callable[[], None] | None = None
        self._pid = os.getpid()

    @contextmanager
    def calling(self, stop: Callable[[], None]) -> Iterator[None]:
        """In this block, the first signal calls `stop` and raises nothing."""
        self._stop = stop
        try:
            yield
        finally:
            self._stop = None

    def handle(self, number: int, frame: object) -> None:
        if os.getpid() != self._pid:  # a plug-in's fork, such as a pool's worker, has inherited it
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        if self.first_at is None:
            self.first_at = time.monotonic()
            if self._stop is None:
                raise KeyboardInterrupt
            self._stop()
            if number != SIGHUP:  # after a hang-up, nobody is left to send a second signal
                return
        elif time.monotonic() >= self.first_at + GRACE_S and not _in_trio_s_own_code():
            raise KeyboardInterrupt
        again = threading.Timer(GRACE_S, self._insist)
        again.daemon = True
        again.start()

    def _insist(self) -> None:
        if self._stop:  # the run has still not stopped
            press_ctrl_c()


@contextmanager
def interruptible() -> Iterator[Interrupts]:
    interrupts, numbers = Interrupts(), [signal.SIGINT, signal.SIGTERM]
    if SIGHUP and signal.getsignal(SIGHUP) != signal.SIG_IGN:  # nohup has it ignored
        numbers.append(SIGHUP)
    before = {number: signal.signal(number, interrupts.handle) for number in numbers}
    try:
        yield interrupts
    finally:
        if interrupts.first_at is None:  # otherwise the grace lasts while the program ends
            for number, handler in before.items():
                signal.signal(number, handler)


def press_ctrl_c() -> None:
    """From any thread. Only a signal to the main thread wakes that from a sleep."""
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _in_trio_s_own_code() -> bool:
    """An exception there wrecks trio's loop."""
    with suppress(KeyError, AttributeError):  # trio is not imported, or only half
        trio = sys.modules["trio"].lowlevel
        return bool(trio.in_trio_run() and trio.currently_ki_protected())
    return False
