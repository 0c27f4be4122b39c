"""Real time, as a thin layer: at each tick it drives a run as far as the wall clock has got.

The live console builds on it, and carries out typed lines between the ticks.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, Queue
from typing import NamedTuple

import trio

from controller.errors import InputError
from controller.kernel.time import SECOND
from controller.kernel.trio_runner import TrioRunner
from controller.run.commands import Command
from controller.run.console import Console, Script
from controller.run.run import Run, RunnerName, Steps

Lines = Queue[str | None]  # from another thread; None is the end of input

FRAME_S = 0.02
MAX_LAG_S = 0.5
LONGEST_STEP_S = 60
GRAIN_US = SECOND // 100  # commands get round times, which keeps a recording readable


class Portions:
    """Hands out steps a portion at a time, as real time passes."""

    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._next: int | None = 0

    @property
    def used_up(self) -> bool:
        return self._next is None

    def up_to(self, goal_us: int) -> Steps:
        """Yields the steps that are due by then, and the goal itself if more are to come."""
        while self._next is not None and self._next <= goal_us:
            yield self._next
            self._next = next(self._steps, None)
        if self._next is not None:
            yield goal_us


class RealTime:
    """Drives a run. `steps_to` gives the steps up to a time, which is a multiple of `grain_us`."""

    tick_s = 0.025

    def __init__(
        self, run: Run, steps_to: Callable[[int], Steps], grain_us: int, pace: float = 1
    ) -> None:
        self.run, self._steps_to, self.grain_us = run, steps_to, grain_us
        self.pace = pace  # simulated seconds a second
        self.paused = False
        self.count_from(run.clock.now)

    def count_from(self, time_us: int) -> None:
        """Takes this for the present: after a jump, a pause or a change of pace."""
        self._origin_us, self._began = time_us, time.monotonic()

    def goal_us(self) -> int:
        """Returns the time that the run should have reached by now."""
        elapsed = 0.0 if self.paused else time.monotonic() - self._began
        present_us = self._origin_us + int(elapsed * self.pace * SECOND)
        return max(present_us - present_us % self.grain_us, self.run.clock.now)

    def catch_up(self) -> None:
        """Brings the run up to the present at once, with the inline runner."""
        self.run.drive(self._steps_to(self.goal_us()))

    async def keep(self, runner: TrioRunner | None = None) -> None:
        """Keeps the run in step until it ends: with these tasks, or else inline."""
        while not self.run.ending:
            if runner:
                await self.run.drive_async(self._steps_to(self.goal_us()), runner)
            else:
                self.catch_up()
            await self.sleep()

    async def sleep(self) -> None:
        await trio.sleep(self.tick_s)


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

    @property
    def pace(self) -> float:
        return self._time.pace

    @pace.setter
    def pace(self, pace: float) -> None:
        self._time.pace = pace

    @property
    def has_lines(self) -> bool:
        """Whether anything has been typed or clicked that it has yet to read."""
        return any(line is not None for source in self.sources for line in source.queue.copy())

    def play(self, runner: RunnerName) -> None:
        """Plays until the run ends."""

        async def keep_with_tasks() -> None:
            async with self.run.open_runner() as tasks:
                await self._time.keep(tasks)

        self._time.count_from(0)
        trio.run(keep_with_tasks if runner == "trio" else self._time.keep)

    def steps_to(self, goal_us: int) -> Steps:
        """Plays one tick: the script as far as the goal, then typed lines, then the views."""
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
        is_plain_step = command.word == "step" and command.at_us is None
        yield from self._step() if is_plain_step else self._typed.enter(command)
        if command.word == "pace":
            self._time.pace = command.value
        elif command.word in ("pause", "resume", "step"):
            self._time.paused = command.word != "resume"
        elif self.run.clock.now == before_us:
            return
        self._time.count_from(self.run.clock.now)

    def _step(self) -> Steps:
        """Goes on to the next event that shows: many change nothing in the picture."""
        run, began = self.run, self.run.now
        picture = self.console.picture.draw(began)
        while self.console.picture.draw(began) == picture and run.now < began + LONGEST_STEP_S:
            events = run.event_count
            yield from run.to_next_event()
            if run.event_count == events:
                return

    def _show(self, pacing: Pacing) -> None:
        if (now := time.monotonic()) >= self._next_frame:
            self._next_frame = now + FRAME_S
            for view in self.views:
                view(pacing)
