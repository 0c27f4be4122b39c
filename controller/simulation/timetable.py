"""A script in a live run: its lines act at their times, and the clock is not hurried to them."""

from collections import deque
from collections.abc import Iterable

from attrs import evolve

from controller.errors import InputError, blaming
from controller.kernel.time import SECOND, seconds_text
from controller.simulation.commands import Command
from controller.simulation.console import Console
from controller.simulation.simulation import Steps


class Timetable:
    def __init__(self, console: Console, lines: Iterable[str], source: str) -> None:
        """A wrong line is refused now, and not after minutes of real time."""
        self._console, self._commands = console, deque[tuple[int, Command]]()
        time_us = 0
        for number, line in enumerate(lines, 1):
            with blaming(f"{source}, line {number}"):
                if not (command := console.parser.parse(line)):
                    continue
                if command.at_us is not None and command.at_us < time_us:
                    reached = seconds_text(time_us / SECOND)
                    raise InputError(f"that time is in the past; earlier lines go on to {reached}")
            time_us = command.at_us or time_us
            if command.word == "wait":
                time_us, command = time_us + int(command.value), evolve(command, value=0)
            self._commands.append((time_us, evolve(command, at_us=None)))

    @property
    def next_us(self) -> int | None:
        return self._commands[0][0] if self._commands else None

    def run_to(self, goal_us: int) -> Steps:
        """A line whose time was skipped, as by a typed `wait`, acts now."""
        simulation, clock = self._console.simulation, self._console.simulation.clock
        while self._commands and self._commands[0][0] <= goal_us:
            time_us, command = self._commands.popleft()
            yield max(time_us, clock.now)
            yield from self._console.perform(command)
            if simulation.ending or clock.interrupted:
                return
        yield max(goal_us, clock.now)
