"""Carries out console lines on a simulation, for scripts, the live console and `Rig`."""

from collections.abc import Callable, Iterable

from controller.analysis.scene import Scene
from controller.analysis.shafts import ShaftPicture
from controller.analysis.summary_text import summary_text
from controller.config.limits import MAX_SECONDS
from controller.config.site import blaming
from controller.errors import InputError
from controller.kernel.time import SECOND, seconds_text
from controller.simulation.commands import Command, Parser
from controller.simulation.simulation import Simulation, Steps
from controller.trace.observer import route_to


class Console:
    def __init__(self, simulation: Simulation, say: Callable[[str], object]) -> None:
        self.simulation, self._say = simulation, say
        self.parser = Parser(simulation.config, simulation.site)
        self.scene = Scene(simulation.site)
        self.picture = ShaftPicture(simulation.config, simulation.site, self.scene)
        self.narrating = True
        self.waited_until = 0.0
        simulation.sinks.append(route_to(self.scene))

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

    def enter(self, line: str) -> Steps:
        """One line of a script."""
        if command := self.parser.parse(line):
            if command.word == "pause":
                raise InputError("pause needs a live console; in a script, time moves only on wait")
            yield from self.perform(command)

    def perform(self, command: Command) -> Steps:
        simulation = self.simulation
        if simulation.ending:
            raise InputError("the run has ended")
        yield from self._run_to(simulation.clock.now if command.at_us is None else command.at_us)
        if simulation.clock.interrupted:
            return
        match command.word:
            case "wait":
                yield from self._run_to(simulation.clock.now + int(command.value))
            case "step":
                yield from simulation.step()
            case "status":
                self._say(self.picture.draw(simulation.t))
            case "stats":
                self._say(summary_text(simulation.summary(), simulation.site.floors))
            case "help":
                self._say(self.parser.help())
            case "trace":
                self.narrating = bool(command.value)
            case "quit":
                simulation.end("quit")
            case _ if command.letter:
                yield from simulation.press(command)

    def _run_to(self, time_us: int) -> Steps:
        simulation = self.simulation
        if time_us < simulation.clock.now:
            asked, now = seconds_text(time_us / SECOND), seconds_text(simulation.t)
            raise InputError(f"time {asked} is in the past; it is now {now}")
        if time_us > MAX_SECONDS * SECOND:
            raise InputError(f"that is past the limit of {MAX_SECONDS:,} s")
        yield time_us
        self.waited_until = simulation.t
