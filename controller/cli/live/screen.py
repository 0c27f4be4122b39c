"""Where a live run is seen and typed at: a terminal with the picture in view, or plain lines."""

import shutil
import sys
from contextlib import AbstractContextManager, nullcontext
from textwrap import fill
from typing import TYPE_CHECKING

from controller.cli.stdin import Lines, read_stdin, stdin_is_terminal
from controller.errors import InputError, printable
from controller.lab.console import LabKeys
from controller.outputs import Output
from controller.simulation.console import Console

if TYPE_CHECKING:
    from controller.cli.live.prompt import Prompt

ECHOED = 75  # characters of a rejected line


def plain_lines() -> Lines:
    """Ctrl-D is `quit`, but the end of a pipe is not."""
    return read_stdin(at_end="quit" if stdin_is_terminal() else None)


class Screen:
    def __init__(self, stdout: Output) -> None:
        self._stdout = stdout
        self._prompt: Prompt | None = None

    @property
    def has_picture(self) -> bool:
        return self._prompt is not None

    def write(self, text: str) -> None:
        (self._prompt or self._stdout).write(text)

    def say(self, text: str) -> None:
        self.write(f"{text}\n")

    def reject(self, line: str, error: InputError) -> None:
        """The prompt has been cleared by now, so the line is shown again."""
        typed = line.strip()
        echo = typed if len(typed) <= ECHOED else f"{typed[:ECHOED]}..."
        message = printable(str(error))
        if sys.stdout.isatty():  # which would break it in mid-word
            width = max(shutil.get_terminal_size().columns - 1, 1)
            message = fill(message, width, break_long_words=False, break_on_hyphens=False)
        self.say(f"> {printable(echo)}\n{message}")

    def open_keyboard(self, console: Console, single_keys: bool) -> AbstractContextManager[Lines]:
        if not (stdin_is_terminal() and sys.stdout.isatty()):
            return nullcontext(plain_lines())
        from controller.cli.live.prompt import Prompt, can_drive_terminal

        if not can_drive_terminal():
            self.say("This terminal cannot keep the picture in view; try status, help or quit.")
            return nullcontext(plain_lines())
        simulation = console.simulation
        keys = LabKeys(simulation.site, console.scene) if simulation.config.lab else None
        self._prompt = Prompt(console.parser, keys)
        self._prompt.takes_keys = single_keys
        return self._prompt.running()

    def show(self, console: Console, state: str) -> None:
        if (prompt := self._prompt) is None:
            return
        banks = console.simulation.site.banks
        pages = [None, *banks] if len(banks) > 1 else [None]
        bank = pages[prompt.page % len(pages)]
        picture = console.picture.draw(console.simulation.t, *prompt.room, bank)
        more = "Page Down for each bank, " * (len(banks) > 1)
        more += "F2 for single keys, " * bool(prompt.lab_keys)
        advice = f"{state}; try help, {more}or Ctrl-D to quit"
        if prompt.lab_keys and prompt.takes_keys:
            advice = prompt.lab_keys.help
        prompt.show(f"{picture}\n{advice}")
