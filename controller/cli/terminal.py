"""Messages, exit statuses, Ctrl-C and the progress bar."""

import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from enum import IntEnum

PROGRESS_AFTER_S = 0.7


class Exit(IntEnum):
    FINE = 0
    FAILED = 1
    BAD_INPUT = 2
    INTERRUPTED = 130
    CLOSED_PIPE = 141  # what a shell reports for any program whose reader has gone


def printable(text: str) -> str:
    """Users' text must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def hint(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    hint(f"error: {message}")


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        hint(f"warning: {message}")


@contextmanager
def on_interrupt(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C asks politely; the second gets through even to a plug-in that hangs."""

    def handle(number: int, frame: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        stop()

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def progress(what: str) -> Iterator[Callable[[float, float], None]]:
    """Gives a function to call with the work done and the total. Quick work shows no bar."""
    show_from = time.monotonic() + PROGRESS_AFTER_S
    on_terminal, bar = sys.stderr.isatty(), None

    def update(done: float, total: float) -> None:
        nonlocal bar
        if bar is None and on_terminal and time.monotonic() >= show_from:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            stack.enter_context(bar).add_task(what)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        yield update
