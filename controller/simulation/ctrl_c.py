"""Ctrl-C in a program that drives a `Run`. The command line has its own, in `cli/interrupts.py`."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from controller.kernel.clock import Clock


@contextmanager
def ctrl_c_between_instants(clock: Clock) -> Iterator[None]:
    """The first one stops the clock, and is raised on leaving. A second is raised at once.

    Raised in the middle of an instant, it would leave a state in which the monitor finds faults.
    """

    def stop_clock(number: int, frame: object) -> None:
        clock.interrupted = True
        signal.signal(signal.SIGINT, signal.default_int_handler)

    is_default = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not (is_default and threading.current_thread() is threading.main_thread()):
        yield  # it is the program's own affair, or another thread's
        return
    signal.signal(signal.SIGINT, stop_clock)
    try:
        yield
    finally:
        if (last := signal.signal(signal.SIGINT, signal.default_int_handler)) is not stop_clock:
            signal.signal(signal.SIGINT, last)  # a plug-in may have set one of its own
        if clock.interrupted:
            raise KeyboardInterrupt
