"""Asking questions and playing ticks, for the `classic` programs."""

import io
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from controller.analysis.scene import Scene
from controller.analysis.summary_text import violation_text
from controller.cli.terminal import hint, warn
from controller.config.floors import Floors
from controller.config.limits import MAX_LINE_CHARACTERS
from controller.config.loading import load_config
from controller.config.schema import Config
from controller.errors import InputError, printable
from controller.kernel.time import SECOND
from controller.outputs import check_inputs, input_files
from controller.simulation.inputs import read_inputs
from controller.simulation.running import run
from controller.simulation.simulation import Simulation, Steps
from controller.trace.events import Event
from controller.trace.observer import Router


def read_answer(question: str) -> int | float | str:
    """Raises EOFError at the end of input."""
    print(question, end=" ", flush=True)
    line = sys.stdin.readline(MAX_LINE_CHARACTERS) if sys.stdin else ""
    if not (line and sys.stdin.isatty()):
        print()  # nobody has pressed Enter
    if not line:
        raise EOFError
    for number in (int, float):
        with suppress(ValueError):
            return number(line)
    return line.strip()


def read_number(question: str, most: int) -> int:
    while not (isinstance(answer := read_answer(question), int) and 0 <= answer <= most):
        print(f"Try again: expected a whole number from 0 to {most:,}.")
    return answer


class Dialog:
    """Each answer is checked as a config key, so the ranges are the config's own."""

    simulation: Simulation

    def __init__(self, name: str, overrides: dict[str, Any]) -> None:
        self._name, self.overrides = name, overrides
        self.config = load_config(name, overrides)
        check_inputs(*input_files(self.config))
        self.events: list[Event] = []  # since the last tick was shown
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")

    @property
    def floors(self) -> Floors:
        return self.simulation.site.floors

    def ask(
        self,
        question: str,
        key: str,
        at_least: int | None = None,
        check: Callable[[Config], object] | None = None,
    ) -> None:
        while True:
            answer = read_answer(question)
            try:
                if at_least and not (isinstance(answer, int) and answer >= at_least):
                    raise InputError(f"expected a whole number, at least {at_least}")
                config = load_config(self._name, self.overrides | {key: answer})
                if check:
                    check(config)
            except InputError as error:
                reason = str(error).removeprefix(f"{self._name}: ").removeprefix(f"{key}: ")
                print(f"Try again: {printable(reason)}.")
            else:
                self.config, self.overrides[key] = config, answer
                return

    def begin(self) -> Scene:
        self.simulation = Simulation(read_inputs(self.config))
        warn(self.simulation.inputs.warnings)
        scene = Scene(self.simulation.site)
        self.simulation.sinks += [self.events.extend, Router(scene, site=self.simulation.site)]
        return scene

    def play(self, ticks: Iterable[int], show: Callable[[int], object]) -> None:
        def steps() -> Steps:
            for tick in ticks:
                yield tick * SECOND
                show(tick)
                self.events.clear()

        run(self.simulation, steps(), "trio")

    def report_violations(self) -> bool:
        violations = self.simulation.summary().violations if hasattr(self, "simulation") else []
        for violation in violations:
            hint(violation_text(violation, self.floors))
        return bool(violations)
