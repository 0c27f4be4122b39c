"""The console: a `Script` plays each line at its time, and a `Console` does what it says.

Lines come from a file, a pipe, `Run.send` or a keyboard. Each is checked when it is added, and then
waits in a queue for its turn. The queue is plain data, so a manual run can stop at a decision with
lines still waiting, and be forked there.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from controller.config.limits import MAX_SECONDS
from controller.errors import InputError, blaming
from controller.events.observer import Router
from controller.kernel.time import SECOND, seconds_text
from controller.observe.scene import Scene
from controller.observe.statistics.so_far import SoFar
from controller.observe.summary_text import summary_text
from controller.run.commands import Command, Parser
from controller.run.help import help_text
from controller.run.narration import Narration

if TYPE_CHECKING:
    from controller.run.run import Run, Steps


class Console:
    """Performs commands. Make it before the run moves, as its picture follows the events."""

    def __init__(
        self,
        run: Run,
        say: Callable[[str], object] | None = None,
        parser: Parser | None = None,
        interactive: bool = False,
    ) -> None:
        """Where it is `interactive`, help is short, and a press that does nothing is explained."""
        self.run, self._say = run, say
        self.parser = parser or run.model.parser()
        self.scene = Scene(run.site)
        self.picture = run.model.picture(self.scene)
        self.narration: Narration | None = None  # what `trace` switches
        self.interactive = interactive
        # Why the last press did nothing, after a count of events that tells equal answers apart.
        self.last_answer: tuple[int, str] | None = None
        self.waited_until = 0.0  # a recording must go on so long
        run.observers.append(Router(self.scene, self.picture))
        if interactive:
            run.observers.append(self.so_far)

    @cached_property
    def so_far(self) -> SoFar:
        """Only an interactive console has it: a script or a fork need not pay for it."""
        return SoFar(self.scene)

    def say(self, text: str) -> None:
        if self._say:
            self._say(text)

    def score(self) -> str:
        """Returns how the run is going, in a few words. The console must be interactive."""
        delivered, waits = (
            self.so_far.statistics.people().delivered,
            self.so_far.waits(self.run.now),
        )
        longest = self.run.config.time_scale.duration(waits.longest) if waits.people else "-"
        return f"delivered {delivered:,}, longest wait {longest}"

    @contextmanager
    def collecting(self) -> Iterator[list[str]]:
        """Gathers in a list what it says within the block."""
        said: list[str] = []
        before, self._say = self._say, said.append
        try:
            yield said
        finally:
            self._say = before

    def perform(self, command: Command) -> Steps:
        run = self.run
        match command.word:
            case "step":
                yield from run.to_next_event()
            case "status":
                self.say(self.picture.draw(run.now))
                if self.interactive:
                    self.say(self.score())
            case "stats":
                self.say(summary_text(run.summary, run.config, run.audit.all_clear()))
            case "help":
                topic = command.value or ("" if self.interactive else "all")
                self.say(help_text(self.parser, self.picture, topic))
            case "trace" if self.narration:
                self.narration.switch(command.value, self.scene)
            case "quit":
                run.end("quit")
            case _ if command.letter:
                yield from self._press(command)

    def _press(self, command: Command) -> Steps:
        run = self.run
        if not self.interactive:
            yield from run.press(command)
            return
        before, people = run.event_count, run.audit.statistics.people()
        yield from run.press(command)
        is_put_off = command.word == "person" and run.audit.statistics.people() == people
        if is_put_off or run.event_count == before + 1:  # only the command's own
            why = self.parser.why_nothing_happened(command, self.scene)
            self.last_answer = before, why
            self.say(why)


class _Line(NamedTuple):
    command: Command
    place: str = ""  # in a file or a pipe, such as "fire.txt, line 3"


class Script:
    """A queue of console lines. They wait while a manual run is at a decision."""

    def __init__(self, console: Console, live: bool = False) -> None:
        """In a `live` run, others move the clock too. A line that they make late acts at once."""
        self.console, self._run, self._live = console, console.run, live
        self._waiting: deque[_Line] = deque()
        self._end_us = 0  # the time to which those will take the clock

    def load(self, lines: Iterable[str], source: str) -> None:
        """Adds a whole file, so that a wrong line is refused before anything has been done."""
        for line in self._parse(lines, source):
            self._add(line)

    def play(self, stream: Iterable[str] = (), source: str = "") -> Steps:
        """Plays what is loaded, each line of `stream` as it comes, and the rest of the run."""
        yield self._run.clock.now
        yield from self.play_waiting()
        for line in self._parse(stream, source):
            self._add(line)
            yield from self.play_waiting()
        yield from self._run.to_end()

    def send(self, lines: str) -> Steps:
        """Plays these lines, in their order.

        At a decision, `status` and the like are answered at once, ahead of what was sent before.
        But once one of these lines has had to wait, all the rest wait behind it.
        """
        one_waits = False
        for command in filter(None, map(self.console.parser.parse, lines.splitlines())):
            if self._run.decision is not None and _needs_no_clock(command) and not one_waits:
                yield from self.console.perform(command)
            else:
                yield from self.enter(command)
                one_waits = bool(self._waiting)

    def enter(self, command: Command) -> Steps:
        """Adds one command, and plays what waits."""
        self._add(_Line(command))
        yield from self.play_waiting()

    def play_waiting(self) -> Steps:
        """Plays the lines that wait, as far as the next decision."""
        while self._waiting and self._run.decision is None and not self._run.ending:
            line = self._waiting.popleft()
            self._check_not_late(line)
            yield from self._play(line.command)

    def _play(self, command: Command) -> Steps:
        """Runs to a command's time and performs it, unless a decision stops the clock first."""
        due_us = _end_of(command, self._run.clock.now)
        yield due_us
        self.console.waited_until = self._run.now
        if self._run.decision is None:
            yield from self.console.perform(command)
        else:
            self._put_back(command, due_us)

    def _put_back(self, command: Command, due_us: int) -> None:
        """Makes it the next line again, with its time fixed: `wait 10` becomes `at T wait 0`."""
        arguments = (0,) if command.word == "wait" else command.arguments
        self._waiting.appendleft(_Line(evolve(command, arguments=arguments, at_us=due_us)))
        self._end_us = max(self._end_us, due_us)

    def _check_not_late(self, line: _Line) -> None:
        """Checks a file's `at` again, as `_add` cannot know how far a `step` before it will go."""
        if line.place and line.command.at_us is not None and not self._live:
            with blaming(line.place):
                check_time(line.command.at_us, self._run.clock.now)

    def _add(self, line: _Line) -> None:
        with blaming(line.place) if line.place else nullcontext():
            self._end_us = self._checked_end(line.command)
        self._waiting.append(line)

    def _checked_end(self, command: Command) -> int:
        """Returns when a command would be over, or refuses it as the next line."""
        if self._run.ending:
            raise InputError("the run has ended")
        if command.word == "pause" and not self._live:
            raise InputError("pause needs a live console; in a script, time moves only on wait")
        if self._waiting:
            start_us, why = max(self._end_us, self._run.clock.now), "earlier lines go on to"
        else:
            start_us, why = self._run.clock.now, "it is now"
        if command.at_us is not None:
            check_time(command.at_us, start_us, why)
        check_time(end_us := _end_of(command, start_us), start_us)
        return end_us

    def _parse(self, lines: Iterable[str], source: str) -> Iterator[_Line]:
        """Yields the lines that hold a command, up to `quit`."""
        for number, text in enumerate(lines, 1):
            with blaming(place := f"{source}, line {number}"):
                command = self.console.parser.parse(text)
            if command:
                yield _Line(command, place)
                if command.word == "quit":
                    return


def check_time(time_us: int, earliest_us: int, why: str = "it is now") -> None:
    """Refuses a time that is in the past, or beyond the limit."""
    if time_us < earliest_us:
        asked, earliest = seconds_text(time_us / SECOND), seconds_text(earliest_us / SECOND)
        raise InputError(f"time {asked} is in the past; {why} {earliest}")
    if time_us > MAX_SECONDS * SECOND:
        raise InputError(f"that is past the limit of {MAX_SECONDS:,} s")


def _needs_no_clock(command: Command) -> bool:
    return command.word in ("status", "stats", "help", "quit") and command.at_us is None


def _end_of(command: Command, now_us: int) -> int:
    """Returns the time at which a command acts, or a `wait` is over."""
    start_us = max(now_us, command.at_us or 0)
    return start_us + (int(command.value) if command.word == "wait" else 0)
