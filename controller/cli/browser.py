"""`--web`: keeps the page up, and plays run after run for it until somebody leaves."""

import os
import sys
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Event, Thread

from controller.cli.screen import POLL_S, Stdin
from controller.cli.terminal import Exit, complain, hint
from controller.config.schema import Config
from controller.dispatch.recipes import is_own_module
from controller.errors import InputError, PluginError
from controller.interrupts import press_ctrl_c
from controller.outputs import module_file
from controller.run.inputs import Inputs
from controller.run.real_time import Lines, LiveConsole, Pacing
from controller.web.live_run import LiveRun
from controller.web.page import AGAIN, Page
from controller.web.server import open_port, serving

HOW_TO_LEAVE = "To leave, type quit or press Ctrl-C."
STARTING = "Trying your code… If this lasts, it may be in an endless loop: mend it, and save."
PATIENCE_S = 2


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
        # Who works toward a goal wants to see each try. Others would lose what they have pressed.
        recipes = Inputs(config).own_recipes().values() if config.goal else ()
        # The files that are watched, with when each was saved as the run began.
        self._saved: dict[Path, int | None] = {p: None for each in recipes for p in each.paths()}
        self._our_modules = set(sys.modules)

    def repeat(self, play: Callable[[ExitStack], int]) -> int:
        """Calls `play` for each run, and returns the last status. Its stack outlasts the run."""
        with self._stack:
            self._listener = self._stack.enter_context(open_port(self._port))
            while True:
                with ExitStack() as stack:
                    self._saved = {path: _save_time(path) for path in self._saved}
                    status = self._try(play, stack)
                    if status == Exit.INTERRUPTED or not self._wait_for_again():
                        return status
                    self.page.clear(STARTING if self._saved else "")
                for name in self._their_modules():  # to be read anew, as a plug-in's file is
                    del sys.modules[name]

    def show(self, live: LiveConsole, trace: Path, repeat: str) -> None:
        """Puts a run on the page, at the pace that the last one had."""
        if "pace" in self.page.frame:
            live.pace = self.page.frame["pace"]
        self.page.begin(LiveRun(live, trace, repeat))
        live.views += [self.page.show, self._look_for_a_save]
        self._watch_their_modules()
        self._serve()

    def wait_until_opened(self, live: LiveConsole) -> None:
        """Holds a run back, so that its start is seen. A typed line starts it too."""
        if not self.page.opened.is_set():
            hint("The run starts when that page is open.")
        while not (self.page.opened.wait(POLL_S) or live.has_lines or live.run.clock.interrupted):
            pass

    @contextmanager
    def trying_their_code(self) -> Iterator[None]:
        """Breaks off a block that hangs, as Ctrl-C would, once somebody saves or would leave."""
        done = Event()

        def watch() -> None:
            while not done.wait(PATIENCE_S):
                self._look_for_a_save()
                if self.page.wish:
                    pressed.set()
                    press_ctrl_c()

        pressed, watcher = Event(), Thread(target=watch, daemon=True)
        watcher.start()
        try:
            try:
                yield
            finally:
                done.set()
                watcher.join()
        except KeyboardInterrupt:
            if not pressed.is_set():
                raise
            raise PluginError("your code was broken off before it had finished") from None

    def _try(self, play: Callable[[ExitStack], int], stack: ExitStack) -> int:
        try:
            return play(stack)
        except (InputError, PluginError) as error:
            is_in_their_code = isinstance(error, PluginError)
            if not (self._is_up or (self._saved and is_in_their_code)):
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
        if page.wish:
            return page.wish == AGAIN
        saving = "Save your file to run again. " if self._saved else ""
        how = HOW_TO_LEAVE if self._stdin else "To leave, press Ctrl-C."
        typing = self._stdin.between_runs() if self._stdin else nullcontext(None)
        with suppress(KeyboardInterrupt):
            hint(f"The run has ended, and its page stays up. {saving}{how}")
            with typing as keyboard:
                while not (page.wish or (keyboard and _quit_is_typed(*keyboard))):
                    time.sleep(POLL_S)
                    self._look_for_a_save()
        return page.wish == AGAIN

    def _look_for_a_save(self, _: Pacing | None = None) -> None:
        if any(_save_time(path) != then for path, then in self._saved.items()):
            self.page.enter(AGAIN)

    def _their_modules(self) -> list[str]:
        """Returns the user's own modules that a run has imported."""
        return [name for name in sys.modules.keys() - self._our_modules if is_own_module(name)]

    def _watch_their_modules(self) -> None:
        for name in self._their_modules() if self._saved else ():
            if path := module_file(name):
                self._saved.setdefault(path, _save_time(path))


def _quit_is_typed(lines: Lines, tell: Callable[[str], None]) -> bool:
    while not lines.empty():
        line = (lines.get() or "").partition("#")[0].strip().lower()
        if line in ("quit", "exit"):
            return True
        if line:
            tell(f"The run has ended. It takes no more commands. {HOW_TO_LEAVE}")
    return False


def _save_time(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:  # some editors take a file away while they save it
        return None


def _has_a_desktop() -> bool:
    """Without one, Python would start a text browser in our own terminal."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, signs))
