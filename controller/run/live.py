"""The live console: the run keeps pace with the wall clock, and lines act as they are typed."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, Queue
from typing import NamedTuple

import trio

from controller.errors import InputError
from controller.kernel.time import SECOND
from controller.run.commands import Command
from controller.run.console import Console
from controller.run.real_time import RealTime
from controller.run.script import Script
from controller.run.steps import Portions, RunnerName, Steps

Lines = Queue[str | None]  # from another thread; None is the end of input

FRAME_S = 0.02
MAX_LAG_S = 0.5
GRAIN_US = SECOND // 100  # commands get round times, which keeps a recording readable


class Pacing(NamedTuple):
    """How time goes, for those who show the run."""

    text: str
    pace: float = 1
    paused: bool = False


class LiveConsole:
    """Plays a run in real time. First load its `script`, and add `sources` and `views`."""

    def __init__(
        self, console: Console, reject: Callable[[str, InputError], object], pace: float = 1
    ) -> None:
        self.console, self.run, self._reject = console, console.run, reject
        self.script, self._typed = Script(console, live=True), Script(console, live=True)
        self.sources: list[Lines] = []
        self.views: list[Callable[[Pacing], object]] = []
        self._scripted = Portions(self.script.play_waiting())
        grain_us = max(GRAIN_US, self.run.config.time_scale.step_us)
        self._time = RealTime(self.run, self.steps_to, grain_us, pace)
        self._next_frame = 0.0

    def play(self, runner: RunnerName) -> None:
        """Plays until the run ends."""

        async def keep_with_tasks() -> None:
            async with self.run.open_runner() as tasks:
                await self._time.keep(tasks)

        self._time.count_from(0)
        trio.run(keep_with_tasks if runner == "trio" else self._time.keep)

    def steps_to(self, goal_us: int) -> Steps:
        real = self._time
        most_us = int(real.pace * MAX_LAG_S * SECOND) // real.grain_us * real.grain_us
        if goal_us > (farthest_us := self.run.clock.now + most_us + real.grain_us):
            real.count_from(goal_us := farthest_us)  # this machine cannot keep the pace
        yield from self._scripted.up_to(goal_us)
        if self._scripted.used_up:  # asked anew each time, as a typed line can change the end
            yield from Portions(self.run.to_end()).up_to(goal_us)
        yield from self._read()
        text = "paused" if real.paused else f"pace {real.pace:g}"
        self._show(Pacing(text, real.pace, real.paused))

    def _read(self) -> Steps:
        """Carries out the lines that have been typed or clicked."""
        for line in self._lines():
            try:
                if line is None:  # nobody is left to type `resume`
                    self._time.paused = False
                    self._time.count_from(self.run.clock.now)
                elif command := self.console.parser.parse(line):
                    yield from self._enter(command)
            except InputError as error:
                self._reject(line or "", error)

    def _lines(self) -> Iterator[str | None]:
        for source in self.sources:
            with suppress(Empty):
                while not self.run.ending:
                    yield source.get_nowait()

    def _enter(self, command: Command) -> Steps:
        """Carries out a typed command. A `wait` or an `at` jumps ahead."""
        before_us = self.run.clock.now
        yield from self._typed.enter(command)
        if command.word == "pace":
            self._time.pace = command.value
        elif command.word in ("pause", "resume", "step"):
            self._time.paused = command.word != "resume"
        elif self.run.clock.now == before_us:
            return
        self._time.count_from(self.run.clock.now)

    def _show(self, pacing: Pacing) -> None:
        if (now := time.monotonic()) >= self._next_frame:
            self._next_frame = now + FRAME_S
            for view in self.views:
                view(pacing)
