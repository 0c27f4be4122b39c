"""A lab in real time, which is what a controller's own timers run on: it never jumps or pauses.

The runner is the inline one, because a read must be answered without waiting for a task.
"""

import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from attrs import evolve

from controller.errors import InputError
from controller.events.types import Event
from controller.kernel.time import SECOND
from controller.run.commands import Command
from controller.run.console import Console
from controller.run.real_time import LiveConsole, Pacing, Portions, RealTime
from controller.run.run import Run, Steps

GRAIN_US = 1000
LAG_S = 0.05  # beyond a tick
USUAL_LATENESS_S = 0.005  # of one tick
MOST_BACKLOG_S = 0.5  # enough to doubt a failure, but not a pass


class Lag(NamedTuple):
    """For this long, until this time, controllers were kept waiting."""

    seconds: float
    until: float


def backlog_after(backlog: float, lateness: float) -> float:
    """Adds up small delays: a controller's scan is a dozen reads, and each waits its turn."""
    return min(max(0, backlog + lateness - USUAL_LATENESS_S), MOST_BACKLOG_S)


class LabTime(RealTime):
    """Real time that takes controllers' signals, and notes when it has kept them waiting."""

    tick_s = 0.01

    def __init__(self, run: Run, steps_to: Callable[[int], Steps]) -> None:
        super().__init__(run, steps_to, GRAIN_US)
        self.lags: deque[Lag] = deque(maxlen=10_000)
        self._backlog = 0.0

    def catch_up(self) -> None:
        goal_us, now_us = self.goal_us(), self.run.clock.now
        if goal_us > now_us and not self.run.ending:
            if (lag := (goal_us - now_us) / SECOND - self.tick_s) > LAG_S:
                self.lags.append(Lag(lag, goal_us / SECOND))
            super().catch_up()

    async def sleep(self) -> None:
        if self._backlog > LAG_S:
            self.lags.append(Lag(self._backlog, self.run.now))
        due = time.monotonic() + self.tick_s
        await super().sleep()
        self._backlog = backlog_after(self._backlog, time.monotonic() - due)

    def signal(self, event: Event) -> None:
        if not self.run.ending:
            self.run.drive(self.run.signal(event))


class ServerConsole(LiveConsole):
    """The console of `serve`, for a `LabTime` to drive. The run ends only at `end_us`, if any."""

    def __init__(
        self, console: Console, reject: Callable[[str, InputError], object], end_us: int | None
    ) -> None:
        super().__init__(console, reject)
        self._end_us = end_us
        self._reading = Portions(self._read())

    def steps_to(self, goal_us: int) -> Steps:
        if self._end_us is not None:
            goal_us = min(goal_us, self._end_us)
        yield from self._scripted.up_to(goal_us)
        if self._reading.used_up:  # or else a typed `wait` holds back the lines after it
            self._reading = Portions(self._read())
        yield from self._reading.up_to(goal_us)
        yield goal_us
        self._show(Pacing("real time" if self._reading.used_up else "waiting"))
        if goal_us == self._end_us:
            self.run.end("finished")

    def _enter(self, command: Command) -> Steps:
        """Carries out a typed command. A time that has passed means now."""
        return self._typed.enter(evolve(command, at_us=max(command.at_us or 0, self.run.clock.now)))
