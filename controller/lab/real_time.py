"""A lab in real time, which is what a controller's own timers run on: it never jumps or pauses.

The runner is the inline one, because a read must be answered without waiting for a task.
"""

import time
from collections.abc import Callable

import trio
from attrs import evolve

from controller.errors import InputError
from controller.events.types import Delay, Event
from controller.kernel.time import SECOND
from controller.lab.model import plant_of
from controller.run.commands import Command
from controller.run.console import Console
from controller.run.real_time import LiveConsole, Pacing, Portions, RealTime
from controller.run.run import Run, Steps

GRAIN_US = 1000
LAG_S = 0.05  # beyond a tick
USUAL_LATENESS_S = 0.005  # of one tick, beyond the timer's grain
MOST_BACKLOG_S = 0.5  # enough to doubt a failure, but not a pass
MOST_TIMER_GRAIN_S = 0.02  # more than this is load
AVERAGED_TICKS = 100


def timer_grain_s() -> float:
    """Returns how late a sleep may end on this system when it is idle: 15.6 ms on Windows."""

    async def shortest_sleep() -> float:
        lengths = []
        for _ in range(4):  # the first only brings us to a tick of the timer
            began = time.perf_counter()
            await trio.sleep(0.001)
            lengths.append(time.perf_counter() - began)
        return min(*lengths[1:], MOST_TIMER_GRAIN_S)

    return trio.run(shortest_sleep)


class LabTime(RealTime):
    """Real time that takes controllers' signals, and tells the run if it keeps them waiting."""

    tick_s = 0.01

    def __init__(self, run: Run, steps_to: Callable[[int], Steps], timer_grain_s: float) -> None:
        super().__init__(run, steps_to, GRAIN_US)
        self._cars, self._usual_tick_s = plant_of(run).cars, self.tick_s + timer_grain_s
        self.lateness_s = 0.0  # of a tick, on average
        # Small delays add up: a controller's scan is a dozen reads, and each waits its turn.
        self._backlog_s = 0.0
        self._backlog_told_at = -1.0

    def catch_up(self) -> None:
        goal_us, now_us = self.goal_us(), self.run.clock.now
        if goal_us > now_us and not self.run.ending:
            self._tell_of_lag(
                (goal_us - now_us) / SECOND - self._usual_tick_s
            )  # before its effects
            super().catch_up()

    async def sleep(self) -> None:
        due = time.perf_counter() + self._usual_tick_s
        await super().sleep()
        late_s = time.perf_counter() - due
        self.lateness_s += (late_s - self.lateness_s) / AVERAGED_TICKS
        self._backlog_s = min(max(0, self._backlog_s + late_s - USUAL_LATENESS_S), MOST_BACKLOG_S)
        if self.is_behind and self.run.now > self._backlog_told_at + 1:
            self._backlog_told_at = self.run.now
            self._tell_of_lag(self._backlog_s)

    @property
    def is_behind(self) -> bool:
        return self._backlog_s > LAG_S

    def signal(self, event: Event) -> None:
        if not self.run.ending:
            self.run.drive(self.run.signal(event))

    def _tell_of_lag(self, seconds: float) -> None:
        if seconds > LAG_S and any(car.connected for car in self._cars.values()):
            self.signal(Delay(0, "hoistway_lagged", round(seconds, 3)))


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
