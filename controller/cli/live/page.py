"""Joins a live run to its page in the browser."""

import socket
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event

from controller.cli.stdin import POLL_S, Lines
from controller.cli.terminal import hint
from controller.errors import InputError
from controller.kernel.time import seconds_text
from controller.run.recording import Recorder
from controller.simulation.console import Console
from controller.trace.observer import Router
from controller.web.app import App
from controller.web.content import Content
from controller.web.frames import Frames
from controller.web.server import serving

LEAVE = "leave"  # from a tab, after the run; its `quit` ends only the run
HOW_TO_LEAVE = "To leave, type quit or press Ctrl-C."


class Page:
    def __init__(self, console: Console, title: str, trace: Path, repeat: str) -> None:
        self.clicks: Lines = Queue(maxsize=1000)
        self._simulation, self._frames = console.simulation, Frames(console)
        self._recorded: list[str] = []
        self._quit_clicked, self._left = False, Event()
        console.simulation.sinks.append(Router(Recorder(self._recorded.append, console, repeat)))
        self._content = Content(title, console.parser, trace, self._recording)

    def open(self, listener: socket.socket, stack: ExitStack) -> None:
        app = App(self._frames, self._content, self._enter)
        hint(f"The building is at {stack.enter_context(serving(app, listener))}")

    def show(self, pace: float = 1, paused: bool = False) -> None:
        self._frames.publish(pace, paused)

    def show_failure(self, why: str) -> None:
        self._frames.publish(self._frames.latest["pace"], paused=False, failure=why)

    @property
    def outlasts_run(self) -> bool:
        """Not after a `quit` in the terminal or a script."""
        return self._simulation.ending != "quit" or self._quit_clicked

    def stay(self, typed: Lines | None) -> None:
        """After the run, until somebody leaves. Ctrl-C has nothing left to cut short."""
        with suppress(KeyboardInterrupt):
            hint(f"The run has ended, and its page stays up. {HOW_TO_LEAVE}")
            while not self._left.wait(POLL_S):
                if typed:
                    self._read_after_run(typed)

    def _read_after_run(self, typed: Lines) -> None:
        with suppress(Empty):
            while not self._left.is_set():
                line = (typed.get_nowait() or "").partition("#")[0].strip().lower()
                if line in ("quit", "exit"):
                    self._left.set()
                elif line:
                    hint(f"The run has ended. It takes no more commands. {HOW_TO_LEAVE}")

    def _enter(self, message: str) -> None:
        if self._frames.latest["ended"]:
            if message != LEAVE:
                raise InputError("the run has ended")
            self._left.set()
            return
        line = self._content.checked(message)
        self._quit_clicked |= line == "quit"
        try:
            self.clicks.put_nowait(line)
        except Full:
            raise InputError("the run is busy; that click was dropped") from None

    def _recording(self) -> str:
        """In mid-run, it ends at the present moment."""
        lines = list(self._recorded)
        if not self._simulation.ending:
            lines.append(f"at {seconds_text(self._simulation.t)} quit\n")
        return "".join(lines)
