"""What the server hands out: the page, and what is made from the trace so far."""

import shlex
from collections.abc import Callable
from pathlib import Path

from attrs import frozen

from controller.building.site import Site
from controller.config.schema import Config
from controller.errors import InputError
from controller.observe.explain.explanation import read_journeys
from controller.observe.explain.text import account_text
from controller.report.page import render
from controller.report.playback import has_express, setting
from controller.report.run_facts import RememberedTrace, TimeLabels
from controller.report.run_page import run_page
from controller.run.commands import Parser
from controller.run.model import model_of

_CLOCK_WORDS = ("pause", "resume", "step", "pace", "quit")


@frozen
class PageContent:
    title: str
    parser: Parser
    trace: Path  # it is still being written
    recording: Callable[[], str]

    @property
    def _config(self) -> Config:
        return self.parser.config

    @property
    def _site(self) -> Site:
        return self.parser.site

    def page(self) -> str:
        config, site, words = self._config, self._site, self.parser.words
        building = setting(site, TimeLabels.of(config), 0) | {
            "tracks": {},
            "values": [],
            "spelt": list(map(shlex.quote, site.floors.names)),  # as the console takes them
            "named": bool(config.banks),
            "lab": bool(config.lab),
            "words": {name: [word.arguments, word.meaning] for name, word in words.items()},
        }
        return render(
            "live.html",
            title=config.project.title or self.title,
            building=building,
            words=words,
            express=has_express(site),
        )

    def checked(self, line: str) -> str:
        """Returns a line from a tab in its standard spelling."""
        command = self.parser.parse(line)
        if not command or command.at_us is not None:
            raise InputError("the page takes one command, for now")
        if not (command.letter or command.word in _CLOCK_WORDS):
            raise InputError(f"{command.word} is for the terminal")
        return command.text

    def why(self, person: int, now: float) -> str:
        trace = RememberedTrace.open(self.trace)
        journeys, end = read_journeys(trace)
        if not (chosen := [each for each in journeys if each.person == person]):
            return f"There is no person {person}."
        now = max(now, end)  # the run may have gone on since the last frame
        [account] = model_of(trace.config).explain(trace, chosen[:1], now, live=True)
        text = account_text(account, self._site.floors, self._config.time_scale)
        return f"As of time {now:.1f}:\n\n{text}"

    def report(self, now: float) -> str:
        trace = RememberedTrace.open(self.trace)
        return run_page(trace, self.title, self._config.warnings, now)
