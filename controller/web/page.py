"""The live page, which shows one run after another."""

import shlex
from contextlib import suppress
from threading import Event

from controller.config.schema import Config
from controller.errors import InputError
from controller.events.sentences import REASONS
from controller.report.goals import limits_text, remarks, result_text
from controller.report.page import render
from controller.report.playback import has_express, setting
from controller.report.run_facts import TimeLabels
from controller.run.model import model_of
from controller.run.real_time import Pacing
from controller.studies.goals import GoalResult, GoalVerdict
from controller.web.frames import Frame
from controller.web.live_run import LiveRun

AGAIN, LEAVE = "again", "leave"  # from a tab, whose `quit` ends only the run
_GOING = {"ended": "", "failed": False, "files": True}
# What a key says. A word that is not here is its own label.
_LABELS = {
    "open": "Open door",
    "close": "Close door",
    "kill": "Kill controller",
    "restart": "Restart controller",
    "reset": "Back into the shaft",
    "obstruct": "Doorway blocked",
    "overload": "Overloaded",
    "stop": "Emergency stop",
    "breakdown": "Breakdown",
    "unplug": "Network cut",
    "withdraw": "Out of service",
    "independent": "Independent service",
    "crash": "Dispatcher dead",
    "fire": "Fire alarm",
    "outage": "Power cut",
}


class Page:
    """What the server hands out. Its `frame` is replaced as a whole, and never changed."""

    def __init__(self, config: Config, title: str) -> None:
        self._config, self._title = config, title
        self._model = model_of(config)
        self._parser = self._model.parser()
        self.frame: Frame = {"run": 0, "verdict": None}
        self.opened = Event()  # by any tab
        self.wish: str | None = None  # AGAIN or LEAVE, for when the run is over
        self.shown: LiveRun | None = None

    # In the run's thread.

    def begin(self, shown: LiveRun) -> None:
        self.shown, self._parser = shown, shown.parser
        self._change(**shown.frames.latest, run=self.frame["run"] + 1, **_GOING)
        if self.wish:  # it came between two runs
            shown.enter("quit")

    def show(self, pacing: Pacing) -> None:
        assert self.shown is not None
        self._change(**self.shown.frames.publish(pacing.pace, pacing.paused))

    def show_end(self, failure: str = "") -> None:
        """Says how the run has ended, or why there is none."""
        if self.shown:
            self.show(Pacing("", self.frame["pace"]))
        ending = self.shown and self.shown.run.ending
        ended = f"The run {REASONS[ending]}." if ending and not failure else f"Error: {failure}"
        self._change(ended=ended, failed=bool(failure), files=bool(self.shown))

    def show_verdict(self, verdict: GoalVerdict, headline: str) -> None:

        def text(result: GoalResult) -> str:
            where = " on every seed" if result.met else f" on seed {result.worst_seed}"
            return result_text(result, self._config) + (where if len(result.values) > 1 else "")

        self._change(
            verdict={
                "passes": verdict.passes,
                "headline": headline,
                "results": list(map(text, verdict.results)),
                "remarks": list(remarks(verdict)),
            }
        )

    def clear(self, notice: str = "") -> None:
        """Lets go of a run, whose trace is about to be deleted. Its picture stays."""
        self.shown = self.wish = None
        self._change(verdict=None, failed=False, files=False, ended=notice or self.frame["ended"])

    def _change(self, **news: object) -> None:
        self.frame = self.frame | news

    # In the server's threads.

    def html(self) -> str:
        config, site, words = self._config, self._model.site, self._parser.words
        building = setting(site, TimeLabels.of(config), 0) | {
            "tracks": {},
            "values": [],
            "spelt": list(map(shlex.quote, site.floors.names)),  # as the console takes them
            "named": bool(config.banks),
            "lab": bool(config.lab),
            "words": {
                name: [word.short_usage, _LABELS.get(name, name), word.meaning]
                for name, word in words.items()
            },
        }
        return render(
            "live.html",
            title=config.project.title or self._title,
            lesson=config.goal and config.project.notes,
            limits=limits_text(config) if config.goal else [],
            building=building,
            words=words,
            populations=list(config.populations or ()),
            express=has_express(site),
        )

    def why(self, person: int) -> str:
        return self._run().why(person)

    def report(self) -> str:
        return self._run().report(self._title)

    def recording(self) -> str:
        return self._run().recording()

    def enter(self, message: str) -> None:
        """Takes a tab's message, or raises `InputError`."""
        if message not in (AGAIN, LEAVE):
            self._run().enter(message)
        elif self.wish is None:
            self.wish = message
            with suppress(InputError):  # it has ended already
                self._run().enter("quit")

    def _run(self) -> LiveRun:
        if (shown := self.shown) is None:
            raise InputError("there is no run just now")
        return shown
