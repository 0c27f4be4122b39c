"""The terminal: narration scrolls above the picture, and the prompt stays below it.

prompt_toolkit runs on asyncio, so it has a thread of its own.
"""

import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from queue import Queue
from threading import Event, Thread

from prompt_toolkit import Application
from prompt_toolkit.application import get_app_session
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.patch_stdout import StdoutProxy
from prompt_toolkit.utils import is_dumb_terminal
from prompt_toolkit.widgets import CompletionsToolbar, TextArea

from controller.interrupts import press_ctrl_c
from controller.run.commands import Parser
from controller.run.console import Console
from controller.run.real_time import Lines, Pacing

OWN_ROWS = 4  # the rule, the advice, the prompt and its completions
NARRATION_ROWS = 8  # kept in view, so that `help` fits; but not at the cost of the next
LEAST_PICTURE_ROWS = 6
REMEMBERED_LINES = 200  # of narration: more than a window is tall


def can_drive_terminal() -> bool:
    try:
        return bool(get_app_session().output) and not is_dumb_terminal()
    except Exception:  # Windows without a console; the error's class cannot be imported elsewhere
        return False


def _paste(event: KeyPressEvent) -> None:
    """As if it were typed. prompt_toolkit would put it all in one line, line breaks included."""
    buffer = event.current_buffer
    *lines, unfinished = re.split(r"\r\n?|\n", event.data)
    for line in lines:
        buffer.insert_text(line)
        buffer.validate_and_handle()
    buffer.insert_text(unfinished)


class _Words(Completer):
    def __init__(self, parser: Parser) -> None:
        self._parser = parser

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        *before, partial = document.text_before_cursor.lstrip().lower().split(" ")
        for choice in self._parser.completions(before):
            if choice.lower().startswith(partial):
                yield Completion(choice, -len(partial))


class Prompt:
    def __init__(self, console: Console, single_keys: bool) -> None:
        self.lines: Lines = Queue()
        self._console, self._takes_keys = console, single_keys  # in place of words
        self._lab_keys = console.parser.single_keys(console.scene)
        self._picture = self._score = ""
        self._page = 0  # of the picture; Page Down counts up, without a limit
        self._above: StdoutProxy | None = None
        entry = TextArea(
            prompt="> ",
            multiline=False,
            completer=_Words(console.parser),
            complete_while_typing=False,
            accept_handler=self._accept,
        )
        keys = KeyBindings()
        keys.add("c-c")(lambda event: press_ctrl_c())
        keys.add("c-d")(lambda event: self.lines.put("quit"))
        keys.add("pagedown")(lambda event: self._turn(1))
        keys.add("pageup")(lambda event: self._turn(-1))
        keys.add(Keys.BracketedPaste)(_paste)
        if self._lab_keys:
            keys.add("f2")(lambda event: setattr(self, "_takes_keys", not self._takes_keys))
            keys.add(Keys.Any, filter=Condition(lambda: self._takes_keys))(self._strike)
        rule = Window(FormattedTextControl(lambda: self._score), char="-", height=1)
        picture = Window(FormattedTextControl(lambda: self._picture), dont_extend_height=True)
        layout = Layout(HSplit([rule, picture, entry, CompletionsToolbar()]), entry)
        self._app: Application[None] = Application(
            layout, key_bindings=keys, erase_when_done=True, min_redraw_interval=0.05
        )
        self._size = self._app.output.get_size()
        self._recent: deque[str] = deque(maxlen=REMEMBERED_LINES)

    def _accept(self, buffer: Buffer) -> bool:
        self.lines.put(buffer.text)
        return False  # do not keep the text

    def _strike(self, event: KeyPressEvent) -> None:
        for line in self._lab_keys.lines(event.data) if self._lab_keys else ():
            self.lines.put(line)

    def _turn(self, pages: int) -> None:
        self._page += pages

    def _room(self) -> tuple[int, int]:
        """Returns the rows and the columns that the picture may take."""
        rows, columns = self._app.output.get_size()
        free = rows - OWN_ROWS
        return max(free - NARRATION_ROWS, min(free, LEAST_PICTURE_ROWS), 2), columns

    def _advice(self, pacing: Pacing) -> str:
        if self._lab_keys and self._takes_keys:
            return self._lab_keys.help
        things = ["help"]
        if len(self._console.run.site.banks) > 1:
            things.append("Page Down for each bank")
        if self._lab_keys:
            things.append("F2 for single keys")
        return f"{pacing.text}; try {', '.join(things)}, or Ctrl-D to quit"

    def show(self, pacing: Pacing) -> None:
        run = self._console.run
        pages = [None, *run.site.banks] if len(run.site.banks) > 1 else [None]
        shafts = self._console.picture.draw(run.now, *self._room(), pages[self._page % len(pages)])
        picture = f"{shafts}\n{self._advice(pacing)}"
        score = f"--- {self._console.score()} "
        if (picture, score) != (self._picture, self._score):
            self._picture, self._score = picture, score
            self._app.invalidate()
        if (size := self._app.output.get_size()) != self._size and (loop := self._app.loop):
            self._size = size
            loop.call_soon_threadsafe(self._repaint, list(self._recent))

    def _repaint(self, narration: list[str]) -> None:
        """A resize rewraps the old picture, and then prompt_toolkit erases only a part of it."""
        renderer, output = self._app.renderer, self._app.output
        rows, columns = output.get_size()
        free = rows - self._picture.count("\n") - OWN_ROWS + 1
        shown: deque[str] = deque()
        while narration and (free := free - (len(narration[-1]) - 1) // columns - 1) >= 0:
            shown.appendleft(narration.pop())
        renderer.erase()
        output.cursor_goto(0, 0)
        output.erase_down()
        output.write("".join(f"{line}\r\n" for line in shown))
        output.flush()
        renderer.request_absolute_cursor_position()
        self._app.invalidate()

    def write(self, text: str) -> None:
        self._recent.extend(line or " " for line in text.splitlines())
        (self._above or sys.stdout).write(text)

    @contextmanager
    def running(self) -> Iterator[None]:
        started = Event()

        def run() -> None:
            try:
                self._app.run(pre_run=started.set, handle_sigint=False, set_exception_handler=False)
            except (EOFError, OSError):  # the terminal has gone
                self.lines.put("quit")
            finally:
                started.set()

        thread = Thread(target=run, daemon=True)
        thread.start()
        started.wait()
        try:
            # A plug-in's prints go the same way, so that they cannot garble the prompt either.
            with StdoutProxy(sleep_between_writes=0.03) as above, redirect_stdout(above):
                self._above = above
                yield
        finally:
            self._above = None
            if loop := self._app.loop:
                loop.call_soon_threadsafe(self._app.exit)
            thread.join()
