"""One run on the page: its frames, its clicks, and what a tab can ask about it."""

from pathlib import Path
from queue import Full, Queue

from controller.errors import InputError
from controller.events.observer import Router
from controller.kernel.time import seconds_text
from controller.observe.explain.explanation import read_journeys
from controller.observe.explain.text import account_text
from controller.report.page import render
from controller.report.run_facts import RememberedTrace
from controller.report.run_page import run_page, wait_cards
from controller.run.real_time import Lines, LiveConsole
from controller.run.recording import Recorder
from controller.web.frames import Frames

_CLOCK_WORDS = ("pause", "resume", "step", "pace", "quit")


class LiveRun:
    """Joins a live console. Its run must write to `trace`, from which the report is made.

    The methods are for the server's threads.
    """

    def __init__(self, live: LiveConsole, trace: Path, repeat: str) -> None:
        self.run, self.parser, self._trace = live.run, live.console.parser, trace
        self.frames = Frames(live.console)
        self.quit_clicked = False
        self._clicks: Lines = Queue(maxsize=1000)
        self._recorded: list[str] = []
        live.run.sinks.append(Router(Recorder(self._recorded.append, live.console, repeat)))
        live.sources.append(self._clicks)

    def why(self, person: int) -> str:
        """Returns the explanation of a person's wait so far, as a piece of HTML."""
        now, trace = self.frames.latest["t"], RememberedTrace.open(self._trace)
        journeys, end = read_journeys(trace)
        if not (chosen := [each for each in journeys if each.person == person]):
            return f"There is no person {person}."
        now = max(now, end)  # the run may have gone on since the last frame
        [account] = self.run.model.explain(trace, chosen[:1], now, live=not self.run.ending)
        waits, scale = wait_cards(account, trace, account.waits), self.run.config.time_scale
        return render(
            "why.html",
            waits=waits,
            walk="" if waits else account_text(account, self.run.site.floors, scale),
            scale=scale,
            is_final=account.journey.left is not None,
        )

    def report(self, title: str) -> str:
        now, trace = self.frames.latest["t"], RememberedTrace.open(self._trace)
        return "".join(run_page(trace, title, self.run.config.warnings, now))

    def recording(self) -> str:
        """Returns the recording so far. In mid-run, it ends at the present moment."""
        lines = list(self._recorded)
        if not self.run.ending:
            lines.append(f"at {seconds_text(self.run.now)} quit\n")
        return "".join(lines)

    def enter(self, line: str) -> None:
        """Hands a click to the console, or raises `InputError`."""
        if self.run.ending:
            raise InputError("the run has ended")
        command = self.parser.parse(line)
        if not command or command.at_us is not None:
            raise InputError("the page takes one command, for now")
        if not (command.letter or command.word in _CLOCK_WORDS):
            raise InputError(f"{command.word} is for the terminal")
        self.quit_clicked |= command.word == "quit"
        try:
            self._clicks.put_nowait(command.text)
        except Full:
            raise InputError("the run is busy; that click was dropped") from None
