"""The page of a live run: what the server hands out, and what it does with a click."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Full, Queue
from threading import Event

from controller.errors import InputError
from controller.events.observer import Router
from controller.kernel.time import seconds_text
from controller.observe.explain.explanation import read_journeys
from controller.observe.explain.text import account_text
from controller.report.page import render
from controller.report.playback import has_express, setting
from controller.report.run_facts import RememberedTrace, TimeLabels
from controller.report.run_page import run_page
from controller.run.real_time import Lines, LiveConsole
from controller.run.recording import Recorder
from controller.web.frames import Frames

LEAVE = "leave"  # from a tab, after the run; its `quit` ends only the run
HOW_TO_LEAVE = "To leave, type quit or press Ctrl-C."
POLL_S = 0.05
_CLOCK_WORDS = ("pause", "resume", "step", "pace", "quit")


class Page:
    """Joins a live console. Its run must write to `trace`, from which the report is made."""

    def __init__(self, live: LiveConsole, title: str, trace: Path, repeat: str) -> None:
        self._run, self._parser = live.run, live.console.parser
        self._title, self._trace = title, trace
        self.frames = Frames(live.console)
        self._clicks: Lines = Queue(maxsize=1000)
        self._recorded: list[str] = []
        self._quit_clicked, self._left = False, Event()
        live.run.sinks.append(Router(Recorder(self._recorded.append, live.console, repeat)))
        live.sources.append(self._clicks)
        live.views.append(lambda pacing: self.frames.publish(pacing.pace, pacing.paused))

    # In the run's thread.

    def show_end(self, failure: str = "") -> None:
        self.frames.publish(self.frames.latest["pace"], paused=False, failure=failure)

    @property
    def outlasts_run(self) -> bool:
        """Whether it stays up: not after a `quit` in the terminal or a script."""
        return self._run.ending != "quit" or self._quit_clicked

    def wait_until_left(self, typed: Lines | None, tell: Callable[[str], None]) -> None:
        """Waits, after the run, until somebody leaves. Ctrl-C has nothing left to cut short."""
        with suppress(KeyboardInterrupt):
            tell(f"The run has ended, and its page stays up. {HOW_TO_LEAVE}")
            while not self._left.wait(POLL_S):
                while typed and not typed.empty():
                    line = (typed.get() or "").partition("#")[0].strip().lower()
                    if line in ("quit", "exit"):
                        return
                    if line:
                        tell(f"The run has ended. It takes no more commands. {HOW_TO_LEAVE}")

    # In the server's threads.

    def html(self) -> str:
        config, site, words = self._run.config, self._run.site, self._parser.words
        building = setting(site, TimeLabels.of(config), 0) | {
            "tracks": {},
            "values": [],
            "spelt": list(map(shlex.quote, site.floors.names)),  # as the console takes them
            "named": bool(config.banks),
            "lab": bool(config.lab),
            "words": {name: [word.short_usage, word.meaning] for name, word in words.items()},
        }
        return render(
            "live.html",
            title=config.project.title or self._title,
            building=building,
            words=words,
            populations=list(config.populations or ()),
            express=has_express(site),
        )

    def why(self, person: int) -> str:
        """Returns the explanation of a person's wait so far."""
        now, trace = self.frames.latest["t"], RememberedTrace.open(self._trace)
        journeys, end = read_journeys(trace)
        if not (chosen := [each for each in journeys if each.person == person]):
            return f"There is no person {person}."
        now = max(now, end)  # the run may have gone on since the last frame
        [account] = self._run.model.explain(trace, chosen[:1], now, live=True)
        text = account_text(account, self._run.site.floors, self._run.config.time_scale)
        return f"As of time {now:.1f}:\n\n{text}"

    def report(self) -> str:
        now, trace = self.frames.latest["t"], RememberedTrace.open(self._trace)
        return "".join(run_page(trace, self._title, self._run.config.warnings, now))

    def recording(self) -> str:
        """Returns the recording so far. In mid-run, it ends at the present moment."""
        lines = list(self._recorded)
        if not self._run.ending:
            lines.append(f"at {seconds_text(self._run.now)} quit\n")
        return "".join(lines)

    def enter(self, message: str) -> None:
        """Hands a click to the console, or raises `InputError`."""
        if self.frames.latest["ended"]:
            if message != LEAVE:
                raise InputError("the run has ended")
            self._left.set()
            return
        command = self._parser.parse(message)
        if not command or command.at_us is not None:
            raise InputError("the page takes one command, for now")
        if not (command.letter or command.word in _CLOCK_WORDS):
            raise InputError(f"{command.word} is for the terminal")
        self._quit_clicked |= command.word == "quit"
        try:
            self._clicks.put_nowait(command.text)
        except Full:
            raise InputError("the run is busy; that click was dropped") from None
