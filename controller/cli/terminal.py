"""Messages, exit statuses and the progress bar."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from enum import IntEnum

from controller.errors import printable

PROGRESS_AFTER_S, REDRAW_EVERY_S = 0.7, 0.1


class Exit(IntEnum):
    FINE = 0
    FAILED = 1
    BAD_INPUT = 2
    INCONCLUSIVE = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141  # what a shell reports for any program whose reader has gone


def hint(message: str) -> None:
    with suppress(OSError):  # a terminal that has gone must not cost the files
        print(printable(message), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    hint(f"error: {message}")


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        hint(f"warning: {message}")


@contextmanager
def progress(what: str) -> Iterator[Callable[[float, float], None]]:
    """Gives a function to call with the work done and the total. Quick work shows no bar."""
    bar = _Bar(what)
    try:
        yield bar.update if sys.stderr.isatty() else lambda done, total: None
    finally:
        bar.draw("")


class _Bar:
    def __init__(self, what: str) -> None:
        self._what, self._done, self._width = what, 0.0, 0
        self._began = self._updated_at = time.monotonic()
        self._draw_at = self._began + PROGRESS_AFTER_S

    def update(self, done: float, total: float) -> None:
        if done < self._done:  # a study has begun another batch
            self._began = self._updated_at
        self._done, self._updated_at = done, (now := time.monotonic())
        if done and now >= self._draw_at:
            self._draw_at, share = now + REDRAW_EVERY_S, done / total
            left = timedelta(seconds=round((now - self._began) * (1 - share) / share))
            self.draw(f"{self._what} [{'#' * int(10 * share):-<10}] {share:.0%}, {left} left")

    def draw(self, text: str) -> None:
        """The cursor goes back to the start, so that a warning is written over the bar."""
        if line := text.ljust(self._width):
            self._width = len(text)
            with suppress(OSError):
                print(line, end="\r", file=sys.stderr, flush=True)
