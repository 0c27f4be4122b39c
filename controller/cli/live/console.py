"""The live console: the run keeps pace with the wall clock, and lines act as they are typed."""

from contextlib import AbstractContextManager
from queue import Empty
from typing import TYPE_CHECKING

import trio

from controller.cli.live.screen import Screen
from controller.cli.stdin import Lines
from controller.errors import InputError
from controller.kernel.pacer import Pacer
from controller.kernel.time import SECOND
from controller.kernel.trio_runner import open_runner
from controller.simulation.console import Console
from controller.simulation.running import ending_on_error
from controller.simulation.simulation import Simulation, Steps
from controller.simulation.timetable import Timetable

if TYPE_CHECKING:
    from controller.cli.live.page import Page

Keyboard = AbstractContextManager[list[Lines]]

FRAME_S = 0.025
MAX_LAG_S = 0.5


class LiveConsole:
    def __init__(self, simulation: Simulation, pace: float, screen: Screen) -> None:
        self._simulation, self._pace = simulation, pace
        self.screen = screen
        self.console = Console(simulation, self.screen.say)
        # Commands are stamped with round times, which keeps a recording readable.
        self._grain_us = max(SECOND // 100, simulation.config.time_scale.step_us)

    def run(self, script: Timetable, keyboard: Keyboard, page: "Page | None") -> None:
        with ending_on_error(self._simulation):
            trio.run(self._run, script, keyboard, page)

    async def _run(self, script: Timetable, keyboard: Keyboard, page: "Page | None") -> None:
        simulation = self._simulation
        async with open_runner(simulation.clock, simulation.publish) as runner:
            await runner.run_until(0)  # the first lines appear while the prompt is still loading
            with keyboard as sources:
                pacer = Pacer(self._pace)
                while not simulation.ending:
                    for steps in (
                        self._keep_pace(pacer, script),
                        *(self._read(s, pacer) for s in sources),
                    ):
                        for limit in steps:
                            await runner.run_until(limit)
                    state = "paused" if pacer.paused else f"pace {pacer.pace:g}"
                    self.screen.show(self.console, state)
                    if page:
                        page.show(pacer.pace, pacer.paused)
                    await trio.sleep(FRAME_S)

    def _keep_pace(self, pacer: Pacer, script: Timetable) -> Steps:
        simulation, clock = self._simulation, self._simulation.clock
        farthest = clock.now + max(self._grain_us, int(pacer.pace * MAX_LAG_S * SECOND))
        if pacer.now() > farthest + self._grain_us:  # this machine cannot keep the pace
            pacer.resync(farthest)
        goal = pacer.now() // self._grain_us * self._grain_us
        yield from script.run_to(clock.now)
        while (
            (until := script.next_us or simulation.world.goes_on_until())
            and clock.now < goal
            and not (simulation.ending or clock.interrupted)
        ):
            yield from script.run_to(min(until, goal))
        if until is None or clock.interrupted:
            yield from simulation.finish()

    def _read(self, lines: Lines, pacer: Pacer) -> Steps:
        simulation, clock = self._simulation, self._simulation.clock
        while not (simulation.ending or clock.interrupted):
            try:
                line = lines.get_nowait()
            except Empty:
                return
            if line is None:  # nobody is left to type `resume`
                pacer.paused = False
                pacer.resync(clock.now)
                return
            try:
                yield from self._enter(line, pacer)
            except InputError as error:
                self.screen.reject(line, error)

    def _enter(self, line: str, pacer: Pacer) -> Steps:
        if (command := self.console.parser.parse(line)) is None:
            return
        before = self._simulation.clock.now
        yield from self.console.perform(command)
        if command.word == "pace":
            pacer.pace = command.value
        elif command.word in ("pause", "resume", "step"):
            pacer.paused = command.word != "resume"
        elif self._simulation.clock.now == before:
            return
        pacer.resync(self._simulation.clock.now)
