"""Where a run is seen and typed at: plain lines, or a terminal that keeps the picture in view."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from queue import Empty, Queue
from textwrap import fill
from threading import Thread
from typing import TYPE_CHECKING

from controller.cli.terminal import hint
from controller.config.limits import MAX_LINE_CHARACTERS
from controller.errors import InputError, printable
from controller.outputs import Output

if TYPE_CHECKING:
    from controller.cli.prompt import Prompt
    from controller.run.console import Console
    from controller.run.real_time import Lines, LiveConsole

ECHOED = 75  # characters of a rejected line
POLL_S = 0.05
HINT_AFTER_S = 1


class Stdin:
    """Standard input, for one run after another."""

    def __init__(self) -> None:
        self.prompted: Console | None = None  # the last console that had a prompt

    @contextmanager
    def between_runs(self) -> Iterator[tuple["Lines", Callable[[str], None]]]:
        """Yields typed lines, and a way to answer. A plain reader would rob the next prompt."""
        if self.prompted is None:
            yield self.lines, hint
            return
        from controller.cli.prompt import Prompt

        prompt = Prompt(self.prompted, single_keys=False)
        with prompt.running():
            yield prompt.lines, lambda text: prompt.write(f"{text}\n")

    @cached_property
    def lines(self) -> "Lines":
        """Ctrl-D is `quit`, but the end of a pipe is not."""
        return _read_stdin(at_end="quit" if stdin_is_terminal() else None)


class Screen:
    def __init__(self, stdout: Output, stdin: Stdin) -> None:
        self._stdout, self._stdin = stdout, stdin
        self._prompt: Prompt | None = None

    def write(self, text: str) -> None:
        (self._prompt or self._stdout).write(text)

    def say(self, text: str) -> None:
        self.write(f"{text}\n")

    def warn(self, text: str) -> None:
        """Warns on standard error, unless that would garble the picture."""
        (self.say if self._prompt else hint)(printable(f"warning: {text}"))

    def reject(self, line: str, error: InputError) -> None:
        """Shows a wrong line again, as the prompt has been cleared, and says why it is wrong."""
        typed = line.strip()
        echo = typed if len(typed) <= ECHOED else f"{typed[:ECHOED]}..."
        message = printable(str(error))
        if sys.stdout.isatty():  # which would break it in mid-word
            width = max(shutil.get_terminal_size().columns - 1, 1)
            message = fill(message, width, break_long_words=False, break_on_hyphens=False)
        self.say(f"> {printable(echo)}\n{message}")

    @contextmanager
    def keyboard(self, live: "LiveConsole", single_keys: bool) -> Iterator[None]:
        """Hands typed lines to the console, from a prompt if the terminal can have one."""
        if stdin_is_terminal() and sys.stdout.isatty():
            from controller.cli.prompt import Prompt, can_drive_terminal

            if can_drive_terminal():
                self._prompt = Prompt(live.console, single_keys)
                self._stdin.prompted = live.console
                live.sources.append(self._prompt.lines)
                live.views.append(self._prompt.show)
                with self._prompt.running():
                    yield
                return
            self.say("This terminal cannot keep the picture in view; try status, help or quit.")
        live.sources.append(self._stdin.lines)
        yield


def stdin_is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def piped_lines(interrupted: Callable[[], bool]) -> Iterator[str]:
    """Yields the lines of a script on standard input, as they come."""
    lines = _read_stdin()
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


def _read_stdin(at_end: str | None = None) -> "Lines":
    """Reads in a thread, so that Ctrl-C is never kept waiting."""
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
