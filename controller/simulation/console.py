"""Carries out console lines on a simulation, for scripts, the live console and `Run`."""

from collections import deque
from collections.abc import Callable, Iterable

from attrs import evolve

from controller.analysis.narration import BriefNarrator
from controller.analysis.scene import Scene
from controller.analysis.summary_text import summary_text
from controller.config.limits import MAX_SECONDS
from controller.errors import InputError, blaming
from controller.kernel.time import SECOND, seconds_text
from controller.simulation.commands import Command, Parser
from controller.simulation.help import help_text
from controller.simulation.simulation import Simulation, Steps
from controller.trace.observer import Router

NEED_NO_CLOCK = ("status", "stats", "help", "quit")


class Console:
    def __init__(
        self, simulation: Simulation, say: Callable[[str], object], parser: Parser | None = None
    ) -> None:
        self.simulation, self._say = simulation, say
        self.parser = parser or simulation.model.parser()
        self.scene = Scene(simulation.site)
        self.picture = simulation.model.picture(self.scene)
        self.narrating, self.brief = True, False
        self.brief_narrator: BriefNarrator | None = None  # it costs time, so it is made on demand
        self._live = False
        # Why the last press did nothing, after a count of events that tells equal answers apart.
        self.last_answer: tuple[int, str] | None = None
        self.waited_until = 0.0
        self._put_off: deque[Command] = deque()  # in a manual run, until a decision is answered
        self._lines_end_us = 0  # the time to which those commands will take the clock
        simulation.observers.append(Router(self.scene, self.picture, site=simulation.site))

    def go_live(self) -> None:
        """Somebody is watching and typing: be brief, and answer a press that does nothing."""
        self._live = True
        self._set_narration("brief")

    def play(self, lines: Iterable[str], source: str) -> Steps:
        """A whole script, and then the rest of the run."""
        simulation = self.simulation
        yield simulation.clock.now
        for number, line in enumerate(lines, 1):
            with blaming(f"{source}, line {number}"):
                yield from self.enter(line)
            if simulation.ending or simulation.clock.interrupted:
                break
        yield from simulation.finish()

    def enter_all(self, lines: str) -> Steps:
        waiting = len(self._put_off)
        for line in lines.splitlines():
            yield from self.enter(line, may_overtake=len(self._put_off) == waiting)

    def enter(self, line: str, may_overtake: bool = False) -> Steps:
        """One line. At a decision it waits, unless it needs no clock and may go ahead."""
        if not (command := self.parser.parse(line)):
            return
        if command.word == "pause":
            raise InputError("pause needs a live console; in a script, time moves only on wait")
        if self.simulation.clock.question is None or self.simulation.ending:
            yield from self.perform(command)
        elif may_overtake and command.word in NEED_NO_CLOCK and command.at_us is None:
            yield from self._do(command)
        else:
            self._check_in_order(command)
            self._put_off.append(command)

    def catch_up(self) -> Steps:
        """Carry out the commands that are waiting, as far as the next decision."""
        simulation = self.simulation
        while self._put_off and simulation.clock.question is None and not simulation.ending:
            command = self._put_off.popleft()
            if command.at_us is not None:  # a `step` before it may have gone further
                command = evolve(command, at_us=max(command.at_us, simulation.clock.now))
            yield from self.perform(command)

    def perform(self, command: Command) -> Steps:
        simulation, clock = self.simulation, self.simulation.clock
        if simulation.ending:
            raise InputError("the run has ended")
        yield from self.run_to(clock.now if command.at_us is None else command.at_us)
        if clock.question is not None:
            self._resume_later(command)
        elif not clock.interrupted:
            yield from self._do(command)

    def _resume_later(self, command: Command) -> None:
        self._put_off.appendleft(command)
        self._lines_end_us = max(self._lines_end_us, _end_of(command, self.simulation.clock.now))

    def _check_in_order(self, command: Command) -> None:
        """A line that waits is refused now or never: later, nobody would be there to be told."""
        start_us = max(self._lines_end_us, self.simulation.clock.now)
        if command.at_us is not None:
            _check_time(command.at_us, start_us, "earlier lines go on to")
        _check_time(end_us := _end_of(command, start_us), 0)
        self._lines_end_us = end_us

    def _do(self, command: Command) -> Steps:
        simulation, clock = self.simulation, self.simulation.clock
        match command.word:
            case "wait":
                until = clock.now + int(command.value)
                yield from self.run_to(until)
                if clock.question is not None:
                    self._resume_later(evolve(command, at_us=until, value=0))
            case "step":
                yield from simulation.step()
            case "status":
                self._say(self.picture.draw(simulation.t))
            case "stats":
                self._say(summary_text(simulation.summary(), simulation.site.floors))
            case "help":
                topic = command.choice or ("" if self._live else "all")
                self._say(help_text(self.parser, self.picture, topic))
            case "trace":
                self._set_narration(command.choice)
            case "quit":
                simulation.end("quit")
            case _ if command.letter:
                yield from self._press(command)

    def _press(self, command: Command) -> Steps:
        simulation, published = self.simulation, self.simulation.published
        yield from simulation.press(command)
        if self._live and simulation.published == published + 1:  # the command's own event
            why = self.parser.why_nothing_happened(command, self.scene)
            self.last_answer = published, why
            self._say(why)

    def _set_narration(self, level: str) -> None:
        """`on` goes back to the level that there was before `off`."""
        self.narrating = level != "off"
        if level in ("brief", "full"):
            self.brief = level == "brief"
        if self.brief and self.brief_narrator is None:
            simulation = self.simulation
            self.brief_narrator = BriefNarrator(simulation.config, simulation.site, self.scene)

    def run_to(self, time_us: int) -> Steps:
        _check_time(time_us, self.simulation.clock.now)
        yield time_us
        self.waited_until = self.simulation.t


def _end_of(command: Command, now_us: int) -> int:
    start_us = now_us if command.at_us is None else command.at_us
    return start_us + (int(command.value) if command.word == "wait" else 0)


def _check_time(time_us: int, earliest_us: int, why: str = "it is now") -> None:
    if time_us < earliest_us:
        asked, earliest = seconds_text(time_us / SECOND), seconds_text(earliest_us / SECOND)
        raise InputError(f"time {asked} is in the past; {why} {earliest}")
    if time_us > MAX_SECONDS * SECOND:
        raise InputError(f"that is past the limit of {MAX_SECONDS:,} s")
