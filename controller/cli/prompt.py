"""The terminal: narration scrolls above the picture, and the prompt stays below it.

prompt_toolkit runs on asyncio, so it has a thread of its own.
"""

import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from queue import Queue
from shutil import get_terminal_size
from threading import Event, Thread

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.patch_stdout import StdoutProxy
from prompt_toolkit.widgets import CompletionsToolbar, TextArea

from controller.cli.stdin import Lines
from controller.simulation.commands import Parser

NARRATION_ROWS = 7


class _Words(Completer):
    def __init__(self, parser: Parser) -> None:
        self._parser = parser

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        *before, partial = document.text_before_cursor.lstrip().lower().split(" ")
        for choice in self._choices(before[2:] if before[:1] == ["at"] and before[1:] else before):
            if choice.lower().startswith(partial):
                yield Completion(choice, -len(partial))

    def _choices(self, before: list[str]) -> list[str]:
        words, site = self._parser.words, self._parser.site
        if not before:
            return list(words)
        kinds = words[before[0]].arguments.split() if before[0] in words else []
        match kinds[len(before) - 1 :]:
            case ["C", *_]:
                return list(map(str, site.cars))
            case ["F" | "G" | "[F]", *_]:
                return list(map(shlex.quote, site.floors.names))
            case ["on|off", *_]:
                return ["on", "off"]
        return []


class Prompt:
    def __init__(self, parser: Parser) -> None:
        self._lines: Lines = Queue()
        self._picture = ""
        self._above: StdoutProxy | None = None
        entry = TextArea(
            prompt="> ",
            multiline=False,
            completer=_Words(parser),
            complete_while_typing=False,
            accept_handler=self._accept,
        )
        keys = KeyBindings()
        keys.add("c-c")(lambda event: signal.raise_signal(signal.SIGINT))
        keys.add("c-d")(lambda event: self._lines.put("quit"))
        rule = Window(char="-", height=1)
        picture = Window(FormattedTextControl(lambda: self._picture), dont_extend_height=True)
        layout = Layout(HSplit([rule, picture, entry, CompletionsToolbar()]), entry)
        self._app: Application[None] = Application(
            layout, key_bindings=keys, erase_when_done=True, min_redraw_interval=0.05
        )

    def _accept(self, buffer: Buffer) -> bool:
        self._lines.put(buffer.text)
        return False  # do not keep the text

    @property
    def room(self) -> int:
        """The rows that the picture may take."""
        return max(4, get_terminal_size().lines - NARRATION_ROWS - 4)

    def show(self, picture: str) -> None:
        if picture != self._picture:
            self._picture = picture
            self._app.invalidate()

    def write(self, text: str) -> None:
        (self._above or sys.stdout).write(text)

    @contextmanager
    def running(self) -> Iterator[Lines]:
        started = Event()

        def run() -> None:
            try:
                self._app.run(pre_run=started.set, handle_sigint=False, set_exception_handler=False)
            except (EOFError, OSError):  # the terminal has gone
                self._lines.put("quit")
            finally:
                started.set()

        thread = Thread(target=run, daemon=True)
        thread.start()
        started.wait()
        try:
            # A plug-in's prints go the same way, so that they cannot garble the prompt either.
            with StdoutProxy(sleep_between_writes=0.03) as above, redirect_stdout(above):
                self._above = above
                yield self._lines
        finally:
            self._above = None
            if loop := self._app.loop:
                loop.call_soon_threadsafe(self._app.exit)
            thread.join()
