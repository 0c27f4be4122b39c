"""Real time, as a thin layer: at each tick it drives a run as far as the wall clock has got."""

import time
from collections.abc import Callable

import trio

from controller.kernel.time import SECOND
from controller.kernel.trio_runner import TrioRunner
from controller.run.run import Run
from controller.run.steps import Steps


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
