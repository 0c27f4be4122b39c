"""Joins a live run to its page in the browser."""

import socket
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event

from controller.errors import InputError
from controller.events.observer import Router
from controller.kernel.time import seconds_text
from controller.run.live import Lines, LiveConsole
from controller.run.recording import Recorder
from controller.web.app import App
from controller.web.content import PageContent
from controller.web.frames import Frames
from controller.web.server import serving

LEAVE = "leave"  # from a tab, after the run; its `quit` ends only the run
HOW_TO_LEAVE = "To leave, type quit or press Ctrl-C."
POLL_S = 0.05


class Page:
    def __init__(self, live: LiveConsole, title: str, trace: Path, repeat: str) -> None:
        self._run, self._frames = live.run, Frames(live.console)
        self._clicks: Lines = Queue(maxsize=1000)
        self._recorded: list[str] = []
        self._quit_clicked, self._left = False, Event()
        self._content = PageContent(title, live.console.parser, trace, self._recording)
        live.run.sinks.append(Router(Recorder(self._recorded.append, live.console, repeat)))
        live.sources.append(self._clicks)
        live.views.append(lambda pacing: self._frames.publish(pacing.pace, pacing.paused))

    def serving(self, listener: socket.socket) -> AbstractContextManager[str]:
        """Serves it within a block, which is given its address."""
        return serving(App(self._frames, self._content, self._enter), listener)

    def show_end(self, failure: str = "") -> None:
        self._frames.publish(self._frames.latest["pace"], paused=False, failure=failure)

    @property
    def outlasts_run(self) -> bool:
        """Whether it stays up: not after a `quit` in the terminal or a script."""
        return self._run.ending != "quit" or self._quit_clicked

    def stay(self, typed: Lines | None, tell: Callable[[str], None]) -> None:
        """Waits, after the run, until somebody leaves. Ctrl-C has nothing left to cut short."""
        with suppress(KeyboardInterrupt):
            tell(f"The run has ended, and its page stays up. {HOW_TO_LEAVE}")
            while not self._left.wait(POLL_S):
                if typed:
                    self._read_after_run(typed, tell)

    def _read_after_run(self, typed: Lines, tell: Callable[[str], None]) -> None:
        with suppress(Empty):
            while not self._left.is_set():
                line = (typed.get_nowait() or "").partition("#")[0].strip().lower()
                if line in ("quit", "exit"):
                    self._left.set()
                elif line:
                    tell(f"The run has ended. It takes no more commands. {HOW_TO_LEAVE}")

    def _enter(self, message: str) -> None:
        if self._frames.latest["ended"]:
            if message != LEAVE:
                raise InputError("the run has ended")
            self._left.set()
            return
        line = self._content.checked(message)
        self._quit_clicked |= line == "quit"
        try:
            self._clicks.put_nowait(line)
        except Full:
            raise InputError("the run is busy; that click was dropped") from None

    def _recording(self) -> str:
        """Returns the recording so far. In mid-run, it ends at the present moment."""
        lines = list(self._recorded)
        if not self._run.ending:
            lines.append(f"at {seconds_text(self._run.now)} quit\n")
        return "".join(lines)
