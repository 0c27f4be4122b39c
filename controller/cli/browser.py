"""`--web`: keeps the page up, and plays run after run for it until somebody leaves."""

import os
import sys
import time
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread

from controller.cli.screen import POLL_S, Stdin
from controller.cli.terminal import Exit, complain, hint
from controller.config.schema import Config
from controller.errors import InputError, PluginError
from controller.run.inputs import Inputs
from controller.run.real_time import LiveConsole, Pacing
from controller.web.live_run import LiveRun
from controller.web.page import AGAIN, Page
from controller.web.server import open_port, serving

HOW_TO_LEAVE = "To leave, type quit or press Ctrl-C."


class Browser:
    """Nothing is served or opened until there is something to show: bad input ends it sooner."""

    def __init__(
        self, config: Config, title: str, port: int | None, opens: bool, stdin: Stdin | None
    ) -> None:
        """`stdin` is where `quit` can be typed between runs."""
        self._config, self._port, self._opens, self._stdin = config, port or 0, opens, stdin
        self.page = Page(config, title)
        self._stack = ExitStack()
        self._is_up = False
        self._recipes = list(Inputs(config).own_recipes().values())
        # Who works toward a goal wants to see each try. Others would lose what they have pressed.
        self._watched = [p for each in self._recipes for p in each.paths()] if config.goal else []
        self._saved: list[int | None] = []  # when each was, as the run began

    def repeat(self, play: Callable[[ExitStack], int]) -> int:
        """Calls `play` for each run, and returns the last status. Its stack outlasts the run."""
        with self._stack:
            self._listener = self._stack.enter_context(open_port(self._port))
            while True:
                with ExitStack() as stack:
                    self._saved = self._save_times()
                    status = self._try(play, stack)
                    if status == Exit.INTERRUPTED or not self._wait_for_again():
                        return status
                    self.page.clear()

    def show(self, live: LiveConsole, trace: Path, repeat: str) -> None:
        """Puts a run on the page, at the pace that the last one had."""
        if "pace" in self.page.frame:
            live.pace = self.page.frame["pace"]
        self.page.begin(LiveRun(live, trace, repeat))
        live.views += [self.page.show, self._look_for_a_save]
        self._serve()

    def wait_until_opened(self, live: LiveConsole) -> None:
        """Holds a run back, so that its start is seen. A typed line starts it too."""
        if not self.page.opened.is_set():
            hint("The run starts when that page is open.")
        while not (self.page.opened.wait(POLL_S) or live.has_lines or live.run.clock.interrupted):
            pass

    def _try(self, play: Callable[[ExitStack], int], stack: ExitStack) -> int:
        try:
            for recipe in self._recipes:  # a module of the user's is read anew, as a file is
                stack.enter_context(recipe.isolated())
            return play(stack)
        except (InputError, PluginError) as error:
            is_in_their_code = isinstance(error, PluginError)
            if not (self._is_up or (self._watched and is_in_their_code)):
                raise
            complain(str(error))
            self.page.show_end(failure=str(error))
            self._serve()
            return Exit.FAILED if is_in_their_code else Exit.BAD_INPUT

    def _serve(self) -> None:
        if self._is_up:
            return
        self._is_up = True
        address, once = self._stack.enter_context(serving(self.page, self._listener))
        hint(f"The building is at {address}")
        if self._opens and _has_a_desktop():  # it can block for as long as the browser runs
            Thread(target=webbrowser.open, args=[once], daemon=True).start()

    def _wait_for_again(self) -> bool:
        """Returns False if somebody leaves. Ctrl-C has nothing left to cut short."""
        page, shown = self.page, self.page.shown
        if shown and shown.run.ending == "quit" and not shown.quit_clicked:
            return False  # in the terminal, or in a script
        with suppress(KeyboardInterrupt):
            if not page.wish:
                how = HOW_TO_LEAVE if self._stdin else "To leave, press Ctrl-C."
                saving = "Save your file to run again. " if self._watched else ""
                hint(f"The run has ended, and its page stays up. {saving}{how}")
            while not (page.wish or self._quit_is_typed()):
                time.sleep(POLL_S)
                self._look_for_a_save()
        return page.wish == AGAIN

    def _quit_is_typed(self) -> bool:
        while self._stdin and not self._stdin.lines.empty():
            line = (self._stdin.lines.get() or "").partition("#")[0].strip().lower()
            if line in ("quit", "exit"):
                return True
            if line:
                hint(f"The run has ended. It takes no more commands. {HOW_TO_LEAVE}")
        return False

    def _look_for_a_save(self, _: Pacing | None = None) -> None:
        if self._save_times() != self._saved:
            self.page.enter(AGAIN)

    def _save_times(self) -> list[int | None]:
        return list(map(_save_time, self._watched))


def _save_time(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:  # some editors take a file away while they save it
        return None


def _has_a_desktop() -> bool:
    """Without one, Python would start a text browser in our own terminal."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, signs))
