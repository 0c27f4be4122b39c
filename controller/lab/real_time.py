"""Keeps a lab in step with the wall clock, which is what a controller's own timers run on."""

import time
from collections import deque
from typing import Any, NamedTuple

import trio

from controller.errors import InputError
from controller.kernel.inline_runner import InlineRunner
from controller.kernel.time import SECOND
from controller.simulation.simulation import Simulation, Steps

TICK_S = 0.01
LAG_S = 0.05  # beyond a tick
USUAL_LATENESS_S = 0.005  # of one tick
MOST_BACKLOG_S = 0.5  # enough to doubt a failure, but not a pass


class Lag(NamedTuple):
    """For this long, until this time, controllers were kept waiting."""

    seconds: float
    until: float


def backlog_after(backlog: float, lateness: float) -> float:
    """Small delays add up: a controller's scan is a dozen reads, and each waits its turn."""
    return min(max(0, backlog + lateness - USUAL_LATENESS_S), MOST_BACKLOG_S)


class RealTime:
    """It drives the usual steps, but takes each time that they yield when it really comes.

    The runner is the inline one, because a read must be answered without waiting for a task.
    """

    def __init__(self, simulation: Simulation, steps: Steps, end_us: int | None = None) -> None:
        self.simulation, self._steps, self._end_us = simulation, steps, end_us
        self.lags: deque[Lag] = deque(maxlen=10_000)
        self._runner = InlineRunner(simulation.clock, simulation.publish)
        self._limit_us: int | None = 0  # None when the steps are used up
        self._began = time.monotonic()
        self._error: InputError | None = None

    async def run(self) -> None:
        """Until the simulation ends."""
        backlog = 0.0
        while not self.simulation.ending:
            self.catch_up()
            if backlog > LAG_S:
                self.lags.append(Lag(backlog, self.simulation.t))
            due = time.monotonic() + TICK_S
            await trio.sleep(TICK_S)
            backlog = backlog_after(backlog, time.monotonic() - due)
        if self._error:
            raise self._error

    def catch_up(self) -> None:
        simulation, clock = self.simulation, self.simulation.clock
        goal_us = int((time.monotonic() - self._began) * 1000) * 1000
        if goal_us == clock.now or simulation.ending:
            return
        if (lag := (goal_us - clock.now) / SECOND - TICK_S) > LAG_S:
            self.lags.append(Lag(lag, goal_us / SECOND))
        if self._end_us is not None:
            goal_us = min(goal_us, self._end_us)
        try:
            while self._limit_us is not None and self._limit_us <= goal_us:
                self._runner.run_until(self._limit_us)
                self._limit_us = None if clock.interrupted else next(self._steps, None)
                if simulation.ending:
                    return
        except InputError as error:  # it must not leave by way of whichever client was asking
            self._error = error
            simulation.end("bad_input")
            return
        self._runner.run_until(goal_us)
        if clock.interrupted:
            simulation.end("interrupted")
        elif goal_us == self._end_us:
            simulation.end("finished")

    def signal(self, event: Any) -> None:
        if not (self.simulation.ending or self.simulation.clock.interrupted):
            for limit in self.simulation.signal(event):
                self._runner.run_until(limit)
