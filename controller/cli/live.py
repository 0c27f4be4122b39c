"""The live console: the run keeps pace with the wall clock, and lines act as they are typed."""

import sys
from contextlib import AbstractContextManager, nullcontext
from queue import Empty
from typing import TYPE_CHECKING

import trio

from controller.cli.outputs import Output
from controller.cli.stdin import Lines, read_stdin
from controller.cli.terminal import printable
from controller.errors import InputError
from controller.kernel.pacer import Pacer
from controller.kernel.time import SECOND
from controller.kernel.trio_runner import open_runner
from controller.simulation.console import Console
from controller.simulation.running import ending_on_error
from controller.simulation.simulation import Simulation, Steps

if TYPE_CHECKING:
    from controller.cli.prompt import Prompt

FRAME_S = 0.03
MAX_LAG_S = 0.5


class LiveConsole:
    def __init__(self, simulation: Simulation, pace: float, stdout: Output) -> None:
        self._simulation, self._pace = simulation, pace
        self.console = Console(simulation, self._say)
        self._stdout = stdout
        self._prompt: Prompt | None = None
        # Commands are stamped with round times, which keeps a recording readable.
        self._grain_us = SECOND if simulation.config.ticks else SECOND // 100

    def write(self, text: str) -> None:
        (self._prompt or self._stdout).write(text)

    def run(self) -> None:
        with ending_on_error(self._simulation):
            trio.run(self._run)

    async def _run(self) -> None:
        simulation = self._simulation
        async with open_runner(simulation.clock) as runner:
            await runner.run_until(0)  # the first lines appear while the prompt is still loading
            with self._open_keyboard() as lines:
                pacer = Pacer(self._pace)
                while not simulation.ending:
                    for limit in self._frame(pacer, lines):
                        await runner.run_until(limit)
                    if self._prompt:
                        state = "paused" if pacer.paused else f"pace {pacer.pace:g}"
                        picture = self.console.picture.draw(simulation.t, self._prompt.room)
                        self._prompt.show(f"{picture}\n{state}; try help, or Ctrl-D to quit")
                    await trio.sleep(FRAME_S)

    def _open_keyboard(self) -> AbstractContextManager[Lines]:
        if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
            return nullcontext(read_stdin())
        from controller.cli.prompt import Prompt

        self._prompt = Prompt(self.console.parser)
        return self._prompt.running()

    def _frame(self, pacer: Pacer, lines: Lines) -> Steps:
        simulation, clock = self._simulation, self._simulation.clock
        farthest = clock.now + max(self._grain_us, int(pacer.pace * MAX_LAG_S * SECOND))
        if pacer.now() > farthest + self._grain_us:  # this machine cannot keep the pace
            pacer.resync(farthest)
        goal = pacer.now() // self._grain_us * self._grain_us
        while (until := simulation.goes_on_until()) and clock.now < goal and not clock.interrupted:
            yield min(until, goal)
        if until is None or clock.interrupted:
            yield from simulation.finish()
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
                self._say(printable(str(error)))

    def _enter(self, line: str, pacer: Pacer) -> Steps:
        if (command := self.console.parser.parse(line)) is None:
            return
        before, published = self._simulation.clock.now, self._simulation.published
        yield from self.console.perform(command)
        if command.word in ("up", "down", "car") and self._simulation.published == published + 1:
            self._say(
                "Nothing changes: that button is lit already, or takes no calls in this mode."
            )
        if command.word == "pace":
            pacer.pace = command.value
        elif command.word in ("pause", "resume", "step"):
            pacer.paused = command.word != "resume"
        elif self._simulation.clock.now == before:
            return
        pacer.resync(self._simulation.clock.now)

    def _say(self, text: str) -> None:
        self.write(f"{text}\n")
