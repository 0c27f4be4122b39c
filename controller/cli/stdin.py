"""Lines from standard input, read in a thread so that Ctrl-C is never kept waiting."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread

from controller.cli.terminal import hint
from controller.config.limits import MAX_LINE_CHARACTERS

Lines = Queue[str | None]  # None is the end of input

POLL_S = 0.05
HINT_AFTER_S = 1


def stdin_is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def read_stdin(at_end: str | None = None) -> Lines:
    lines: Lines = Queue(maxsize=1000)

    def read() -> None:
        # Not sys.stdin: a thread that holds its lock at exit makes Python abort.
        with (
            suppress(OSError),
            open(os.dup(0), encoding="utf-8-sig", errors="replace") as stdin,  # noqa: PTH123
        ):
            while line := stdin.readline(MAX_LINE_CHARACTERS + 2):
                lines.put(line.rstrip("\n"))
        lines.put(at_end)

    Thread(target=read, daemon=True).start()
    return lines


def script_from_stdin(interrupted: Callable[[], bool]) -> Iterator[str]:
    lines = read_stdin()
    hint_at: float | None = time.monotonic() + HINT_AFTER_S
    while not interrupted():
        try:
            line = lines.get(timeout=POLL_S)
        except Empty:
            if hint_at and time.monotonic() >= hint_at:
                hint("Waiting for console lines on standard input; --no-console runs without.")
                hint_at = None
            continue
        if line is None:
            return
        yield line
        hint_at = hint_at and time.monotonic() + HINT_AFTER_S
