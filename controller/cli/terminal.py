"""Messages, exit statuses and the progress bar."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum

from controller.errors import printable

PROGRESS_AFTER_S = 0.7  # quicker work shows no bar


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
    """Show a bar on a terminal. Yields a function to call with the work done and the total."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from tqdm import tqdm  # slow to import

    tqdm.monitor_interval = 0  # no thread of its own, which could take a signal meant for ours
    # The cursor goes back to the start, so that a warning is written over the bar.
    layout = what + " [{bar:10}] {percentage:3.0f}%, {remaining:>7} left\r"
    with tqdm(bar_format=layout, delay=PROGRESS_AFTER_S, leave=False, miniters=0) as bar:

        def update(done: float, total: float) -> None:
            bar.total = total
            bar.update(done - bar.n)  # it goes back when a study begins another batch

        yield update
