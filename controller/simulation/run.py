"""`Run`: one run of a building, a step at a time. `simulate`, `Rig` and the command line use it."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any, Self

from controller.analysis.figures import Record, Summary
from controller.config.schema import Config
from controller.control.group.dispatcher import Answer
from controller.dispatch.answers import wrong_in_assignment
from controller.dispatch.view import View
from controller.errors import InputError, PluginError, blaming
from controller.kernel.inline_runner import InlineRunner
from controller.model.picture import Call
from controller.outputs import check_outputs, input_files, module_file, streamed
from controller.run.model import Manual
from controller.simulation.copying import duplicate
from controller.simulation.ctrl_c import ctrl_c_between_instants
from controller.simulation.inputs import Inputs, read_inputs
from controller.simulation.running import Runner, run
from controller.simulation.simulation import Simulation, Steps

FileName = str | os.PathLike[str]


class Run:
    """Time moves only when you say so, and equal calls give equal events.

    >>> run = Run(load_config("office"))
    >>> run.send("up 2")
    >>> run.advance(600)
    >>> summary = run.finish()

    `dispatcher` is an algorithm in place of `dispatch.algorithm`, and `arrivals` are rows of
    (seconds, origin, destination) in place of the config's traffic. With `manual`, you assign the
    calls: see `next_decision`. `trace` names a file to write, and `logger` is a structlog logger
    for the narration.
    """

    def __init__(
        self,
        config: Config,
        dispatcher: object = None,
        *,
        arrivals: Iterable[Any] | None = None,
        manual: bool = False,
        trace: FileName | None = None,
        logger: Any = None,
    ) -> None:
        self._begin(Simulation(checked_inputs(config, arrivals), dispatcher, bool(manual)))
        self._keep_history()
        self._connect(trace, logger)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """End the run where it is, if it has not ended, so that its trace is whole."""
        with self._files:
            self._simulation.end("quit")

    @property
    def now(self) -> float:
        return self._simulation.t

    @property
    def summary(self) -> Summary:
        return self._simulation.summary()

    @property
    def events(self) -> list[Any]:
        """Every event so far, with the field names of the trace."""
        return self._history.events

    @property
    def totals(self) -> Record:
        """Seconds `waited` and `ridden` by everyone so far, and `energy_kwh`."""
        return self._history.totals(self._simulation)

    @property
    def passengers(self) -> list[dict[str, Any]]:
        """A row for each person so far, with the columns of `--passengers`."""
        return self._history.passengers(self._simulation)

    def send(self, lines: str) -> str:
        """Carry out one or more console lines. The answer is what `status` and the like print.

        A wrong line raises `InputError`, after those before it have been carried out. In a manual
        run, lines that meet a decision wait for its answer.
        """
        self._check_not_ended()
        self._said.clear()
        self._drive(self._console.enter_all(lines))
        return "\n".join(self._said)

    def advance(self, time: float) -> None:
        """Run to this time, in seconds. A manual run stops sooner if a decision comes."""
        self._check_not_ended()
        self._check_no_decision("advance")
        with blaming("advance"):
            time_us = self._console.parser.time_us(str(time))
        self._drive(self._console.run_to(time_us))

    def finish(self) -> Summary:
        """Run on to the end, as after the last line of a script."""
        self.next_decision()
        self._check_no_decision("finish")
        return self.summary

    def next_decision(self) -> View | None:
        """Run until `assign` would be asked, and give its view; or to the end, and give None."""
        if self._simulation.ending in ("interrupted", "plugin_failed"):
            raise InputError(f"the run was cut short at {self.now:g} s, and cannot go on")
        if not self._simulation.ending:
            self._drive(self._simulation.finish())
        return self._decision

    def answer(self, assignment: Mapping[Call, int | None]) -> None:
        """Answer the open decision as `assign` would. A wrong answer leaves it open."""
        self._check_not_ended()
        if (view := self._decision) is None:
            raise RuntimeError(
                "no decision is open; in a run with manual=True, call next_decision() first"
            )
        if reason := wrong_in_assignment(assignment, view):
            raise InputError(f"the answer is {repr(assignment)[:300]}, but {reason}")
        self._drive(self._answer(Answer(assignment, view)))

    def fork(self) -> Self:
        """A copy that goes on exactly as this run would. It has no trace file and no logger."""
        self._check_not_busy()
        plugins = self._simulation.plugins
        recent = self._simulation.audit.recent_events  # an event never changes, so they are shared
        stand_ins: dict[int, object] = {id(self._files): ExitStack(), id(recent): recent.copy()}
        if self._keeps_history:
            stand_ins |= self._history.stand_ins()
        try:
            return duplicate(self, stand_ins, [each.file for each in plugins if each.file])
        except Exception as error:
            if not plugins:
                raise
            names = " or ".join(dict.fromkeys(each.name for each in plugins))
            raise PluginError(f"plug-in {names} cannot be copied for a fork: {error}") from error

    def __copy__(self) -> Self:
        return self.fork()

    def __deepcopy__(self, memo: object) -> Self:
        return self.fork()

    def _begin(self, simulation: Simulation) -> None:
        self._simulation, self._files = simulation, ExitStack()
        self._said: list[str] = []
        self._runner: InlineRunner | None = None
        self._busy = False
        self._keeps_history = False  # and has a console; an `OpenRun` may do without

    def _keep_history(self) -> None:
        from controller.simulation.console import Console
        from controller.simulation.history import History

        self._keeps_history = True
        self._console = Console(self._simulation, self._said.append)
        self._history = History(self._simulation)

    def _connect(self, trace: FileName | None, logger: Any) -> None:
        """To the program that made it: its warnings, its trace file and its logger."""
        simulation = self._simulation
        simulation.warn = warnings.warn
        for warning in simulation.warnings:
            warnings.warn(warning, stacklevel=3)
        if logger is not None and not hasattr(logger, "bind"):
            raise TypeError(f"expected a structlog logger, got {logger!r:.80}")
        if trace is not None:
            from controller.trace.rendering import json_lines

            instances = [plugin.instance for plugin in simulation.plugins]
            code = [module_file(getattr(each, "__module__", "")) for each in instances]
            check_outputs([Path(trace)], [*input_files(simulation.config), *code])
            write = self._files.enter_context(streamed(Path(trace)))
            write(simulation.trace_header())
            simulation.sinks.append(json_lines(write))
        if logger is not None:  # last, so that the trace is written even if it raises
            from controller.trace.rendering import log_to

            simulation.sinks.append(log_to(logger, simulation.site.floors))

    @property
    def _decision(self) -> View | None:
        return None if self._simulation.ending else self._simulation.clock.question

    def _answer(self, answer: Answer) -> Steps:
        self._simulation.clock.answer(answer)
        yield self._simulation.clock.now
        if self._keeps_history:
            yield from self._console.catch_up()

    def _drive(self, steps: Steps) -> None:
        self._check_not_busy()
        simulation, self._busy = self._simulation, True
        runner = self._runner = self._runner or InlineRunner(simulation.clock, simulation.publish)
        try:
            self._take(steps, runner)
        except InputError:
            raise
        except BaseException as error:  # some actor may be half-way through its turn
            simulation.end("plugin_failed" if isinstance(error, PluginError) else "interrupted")
            raise
        finally:
            self._busy = False
            if simulation.ending:
                self._files.close()

    def _take(self, steps: Steps, runner: InlineRunner) -> None:
        simulation = self._simulation
        # A manual run's calls are so short that the guard would make it a third slower.
        with nullcontext() if simulation.manual else ctrl_c_between_instants(simulation.clock):
            for limit in steps:
                runner.run_until(limit)

    def _check_not_ended(self) -> None:
        if self._simulation.ending:
            raise InputError("the run has ended; to try something else, fork it before its end")

    def _check_no_decision(self, method: str) -> None:
        if self._decision is not None:
            raise RuntimeError(
                f"cannot {method} while a decision is open; answer() what next_decision() gives"
            )

    def _check_not_busy(self) -> None:
        if self._busy:
            raise RuntimeError("a Run cannot be moved or forked by its own algorithm or logger")


class OpenRun(Run):
    """A `Run` with its cover off, for the product's own drivers.

    They need the inside, to choose the runner and to add outputs. A history and a console cost
    time and memory, so it has them only when asked.
    """

    def __init__(self, inputs: Inputs, algorithm: object = None, manual: Manual = False) -> None:
        self._begin(Simulation(inputs, algorithm, manual))

    @property
    def simulation(self) -> Simulation:
        return self._simulation

    keep_history = Run._keep_history
    connect = Run._connect

    def steps(self, lines: str) -> Steps:
        """What `send` does, for another runner to drive. `said` then has its answer."""
        self._said.clear()
        return self._console.enter_all(lines)

    @property
    def said(self) -> str:
        return "\n".join(self._said)

    def play(self, steps: Steps | None = None, runner: Runner = "inline") -> None:
        """To the end, or through steps that go there. A wrong line ends the run."""
        with self._files:
            run(self._simulation, steps or self._simulation.finish(), runner)


def checked_inputs(config: Config, arrivals: Iterable[Any] | None = None) -> Inputs:
    if not isinstance(config, Config):
        raise TypeError(f"expected a config from load_config(), got {config!r:.80}")
    return read_inputs(config, arrivals)
