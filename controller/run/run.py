"""`Run`: a world, its plug-ins, those who hear its events, and the loop that turns its clock.

Only `Run.drive` turns the clock. All else that moves a run (a script, a lab scenario, a replay)
gives it `Steps`: a generator that yields a time, and goes on when the clock has got there. So each
is written once, for both runners and for real time.
"""

import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, get_args

from attrs import evolve, frozen

from controller.config.schema import Config
from controller.dispatch.answers import Answer, wrong_in_assignment
from controller.dispatch.view import View
from controller.errors import InputError, PluginError, blaming, quoted
from controller.events.observer import Sink
from controller.events.rendering import WriteText, json_lines, log_to
from controller.events.types import CommandGiven, Ending, Event, RunEnded
from controller.interrupts import Guard
from controller.kernel.inline_runner import InlineRunner
from controller.kernel.time import SECOND
from controller.observe.figures import Record, Summary
from controller.observe.statistics.passengers import passenger_rows
from controller.outputs import check_outputs, input_files, module_file, streamed
from controller.run.commands import Command
from controller.run.console import Console, Script, check_time
from controller.run.copying import duplicate
from controller.run.inputs import Inputs, read_inputs, trace_header
from controller.run.model import Manual, model_of
from controller.run.narration import Narration
from controller.signals.reports import Call
from controller.traffic.arrivals import drawn

if TYPE_CHECKING:
    from controller.kernel.trio_runner import TrioRunner

Steps = Iterator[int]  # times, in microseconds
RunnerName = Literal["trio", "inline"]
FileName = str | os.PathLike[str]
T = TypeVar("T")


def python_warning(text: str) -> None:
    """Warns in the name of the first caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("controller."):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, stacklevel=level)


def _kept(part: T | None) -> T:
    if part is None:
        raise RuntimeError("this run was made with history=False")
    return part


class _History(list[Event]):
    """A class of its own, as pickle allows no stand-in for a plain list."""


class Run:
    """One run of a building. Time moves only when you say so, and equal calls give equal events.

    >>> run = Run(load_config("office"))
    >>> run.send("up 2")
    >>> run.advance(600)
    >>> summary = run.finish()

    `dispatcher` is an algorithm in place of `dispatch.algorithm`, and `arrivals` are rows of
    (seconds, origin, destination) in place of the config's traffic. With `manual`, you assign the
    calls: see `next_decision`. `trace` names a file to write, and `logger` is a structlog logger
    for the narration.

    hoistway's own drivers may give `Inputs` that they have read, take the warnings with `warn`,
    and do without the `history` that `send`, `advance`, `events` and `passengers` need.
    """

    def __init__(
        self,
        config: Config | Inputs,
        dispatcher: object = None,
        *,
        arrivals: Iterable[Any] | None = None,
        manual: Manual = False,
        trace: FileName | None = None,
        logger: Any = None,
        history: bool = True,
        warn: Callable[[str], object] | None = python_warning,
    ) -> None:
        if not isinstance(config, Config | Inputs):
            raise TypeError(f"expected a config from load_config(), got {config!r:.80}")
        inputs = read_inputs(config, arrivals) if isinstance(config, Config) else config
        self.model = model_of(inputs.config)
        self.config, self.site = inputs.config, self.model.site
        if inputs.arrivals:  # not drawn when they are read, as a study reads once for all seeds
            inputs = evolve(inputs, arrivals=drawn(inputs.arrivals, self.site))
        self.inputs = inputs
        self.plugins = self.model.load_plugins(dispatcher, inputs.recipes)
        if manual:
            self.world = self.model.manual_world(inputs, self.plugins, manual)
        else:
            self.world = self.model.world(inputs, self.plugins)
        self.clock = self.world.clock
        self.audit = self.model.audit(inputs.skipped_rows)

        self.observers: list[Sink] = [self.audit.feed]  # plain data, which a fork copies
        self.sinks: list[Sink] = []  # files and the like, which a fork goes without
        self.on_finding: Callable[[str], object] | None = None  # for what cannot wait for the end
        self.warnings: list[str] = []  # so far
        self.event_count = 0
        self.ending: Ending | None = None

        self._manual, self._has_own_dispatcher = manual, dispatcher is not None
        self._warn, self._files = warn, ExitStack()
        self._is_moving, self._is_aborted = False, False
        self._history: _History | None = None
        self._script: Script | None = None
        if history:
            self._history, self._script = _History(), Script(Console(self))
            self.observers.append(self._history.extend)
        self._note_warnings(inputs.warnings)
        self._connect(trace, logger)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        """Ends the run where it is, if it has not ended, so that its trace is whole."""
        with self._files:
            self.end("bad_input" if isinstance(error, InputError) else "quit")

    # What it knows.

    @property
    def now(self) -> float:
        return self.clock.now / SECOND

    @property
    def summary(self) -> Summary:
        self._check_has_figures()
        return self.audit.summary(self.now)

    @property
    def events(self) -> list[Any]:
        """Every event so far, with the field names of the trace."""
        return _kept(self._history)

    @property
    def totals(self) -> Record:
        """Seconds `waited` and `ridden` by everyone so far, and `energy_kwh`."""
        self._check_has_figures()
        return Record(
            waited=self.audit.statistics.waiting.seconds(self.now),
            ridden=self.audit.statistics.riding.seconds(self.now),
            energy_kwh=self.audit.energy_kwh(self.now),
        )

    @property
    def passengers(self) -> list[dict[str, Any]]:
        """A row for each person so far, with the columns of `--passengers`."""
        self._check_has_figures()
        return passenger_rows(self.site, self.events)

    @property
    def script(self) -> Script:
        """The player of the lines that are sent."""
        return _kept(self._script)

    @property
    def decision(self) -> View | None:
        """The view at which a manual run waits for an answer."""
        return None if self.ending else self.clock.question

    # A step at a time.

    def send(self, lines: str) -> str:
        """Carries out one or more console lines, and returns what `status` and the like print.

        A wrong line raises `InputError`, after those before it have been carried out. In a manual
        run, lines that meet a decision wait for its answer.
        """
        self._check_not_ended()
        with self.script.console.collecting() as said:
            self.drive(self.script.send(lines))
        return "\n".join(said)

    def advance(self, time: float) -> None:
        """Runs to this time, in seconds. A manual run stops sooner if a decision comes."""
        self._check_not_ended()
        self._check_no_decision("advance")
        with blaming("advance"):
            time_us = self.script.console.parser.time_us(str(time))
        check_time(time_us, self.clock.now)
        self.drive([time_us])

    def finish(self) -> Summary:
        """Runs on to the end, as after the last line of a script."""
        self.next_decision()
        self._check_no_decision("finish")
        return self.summary

    def next_decision(self) -> View | None:
        """Runs until `assign` would be asked, and returns its view; or to the end, and None."""
        if self.ending in ("interrupted", "plugin_failed"):
            raise InputError(f"the run was cut short at {self.now:g} s, and cannot go on")
        self.drive(self.to_end())
        return self.decision

    def answer(self, assignment: Mapping[Call, int | None]) -> None:
        """Answers the open decision as `assign` would. A wrong answer leaves it open."""
        self._check_not_ended()
        if (view := self.decision) is None:
            raise RuntimeError(
                "no decision is open; in a run with manual=True, call next_decision() first"
            )
        if reason := wrong_in_assignment(assignment, view):
            raise InputError(f"the answer is {repr(assignment)[:300]}, but {reason}")
        self.drive(self.give(assignment))

    # Copies.

    def fork(self) -> Self:
        """Returns a copy that goes on exactly as this run would, with no trace file or logger."""
        return self.fork_inside(self)

    def fork_inside(self, holder: T) -> T:
        """Returns a copy of something that holds this run, and perhaps some of its observers."""
        self._check_not_moving()
        recent = self.audit.recent_events  # an event never changes, so they are shared
        stand_ins: dict[int, object] = {id(recent): recent.copy()}
        if self._history is not None:
            stand_ins[id(self._history)] = _History(self._history)
        return duplicate(holder, stand_ins, self.plugins)

    def __copy__(self) -> Self:
        return self.fork()

    def __deepcopy__(self, memo: object) -> Self:
        return self.fork()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"sinks": [], "_files": ExitStack()}

    # Outputs.

    def _connect(self, trace: FileName | None, logger: Any) -> None:
        """Opens a trace file, and narrates to a structlog logger. Either may be None."""
        if logger is not None and not hasattr(logger, "bind"):
            raise TypeError(f"expected a structlog logger, got {logger!r:.80}")
        if trace is not None:
            modules = [getattr(each.instance, "__module__", "") for each in self.plugins]
            check_outputs([Path(trace)], [*input_files(self.config), *map(module_file, modules)])
            self.trace_to(self._files.enter_context(streamed(Path(trace))))
        if logger is not None:  # last, so that the trace is written even if it raises
            self.sinks.append(Narration(self.model, log_to(logger), everything=True))

    def trace_to(self, write: WriteText) -> None:
        """Writes the header now, and the events as they come."""
        given = self.plugins[0].name if self._has_own_dispatcher else None
        write(trace_header(self.inputs, self.plugins, given, bool(self._manual)))
        self.sinks.append(json_lines(write))

    def publish(self) -> None:
        """Hands the clock's new events to the observers and the sinks."""
        if events := self.clock.take_events():
            self.event_count += len(events)
            for sink in self.observers + self.sinks:
                sink(events)
            self._note_warnings()
        for finding in self.audit.advance(self.now):
            if self.on_finding:
                self.on_finding(finding)

    def _note_warnings(self, others: Iterable[str] = ()) -> None:
        for text in [*others, *(text for plugin in self.plugins for text in plugin.warnings)]:
            if text not in self.warnings:
                self.warnings.append(text)
                if self._warn:
                    self._warn(text)

    # Steps.

    def press(self, command: Command) -> Steps:
        """Carries out a command that changes the building, and lets it settle."""
        assert command.letter is not None
        self.clock.events.append(CommandGiven(self.now, "command", command.text))
        self.world.disturb(*command.letter)
        yield self.clock.now

    def signal(self, event: Event) -> Steps:
        """Carries out what a controller outside has done, and lets it settle."""
        self.world.signal(event)
        yield self.clock.now

    def to_next_event(self) -> Steps:
        """Goes on until something happens, as the console's `step` does."""
        before = self.event_count
        while before == self.event_count and self.decision is None:
            if (due := self.clock.next_due) is None or self.world.goes_on_until() is None:
                return
            yield due

    def to_end(self) -> Steps:
        """Goes on until the run is over, or a decision comes."""
        yield self.clock.now
        while not self.ending and self.decision is None:
            if (until := self.world.goes_on_until()) is None:
                self.end("stalled" if self.world.stalled else "finished")
            else:
                yield until

    def give(self, assignment: Mapping[Call, int | None]) -> Steps:
        """Answers the open decision, unchecked, and lets it settle."""
        self.clock.answer(Answer(assignment, self.clock.question))
        yield self.clock.now
        if self._script:
            yield from self._script.play_waiting()

    # Turning the clock.

    def drive(self, steps: Iterable[int], runner: RunnerName = "inline") -> None:
        """Takes the clock to each of these times, unless the run ends first."""
        if runner == "trio":
            import trio  # it takes a tenth of a second, which a quiet run saves

            with Guard(self.interrupt):
                trio.run(self._drive_in_tasks, steps)
            return
        inline = InlineRunner(self.clock, self.publish)
        with self._moving():
            for limit in self._while_going(steps):
                inline.run_until(limit)

    async def drive_async(self, steps: Iterable[int], runner: "TrioRunner") -> None:
        """Does as `drive`, with the tasks of `open_runner`. If it is cancelled, time just stops."""
        with self._moving():
            try:
                for limit in self._while_going(steps):
                    await runner.run_until(limit)
            finally:
                if runner.is_turning:  # the tasks themselves have been ended
                    self._abort()

    def open_runner(self) -> AbstractAsyncContextManager["TrioRunner"]:
        """Starts a trio task for each actor, and one for the clock."""
        from controller.kernel.trio_runner import open_runner

        return open_runner(self.clock, self.publish)

    def interrupt(self) -> None:
        """Asks the run to end between two instants. It may be called at any moment."""
        self.clock.interrupted = True

    def end(self, reason: Ending) -> None:
        """Gives the trace its last line. Only the first call counts."""
        if self.ending is None:
            with Guard(self.interrupt):
                self.ending = reason
                self.clock.events.extend(self.world.scheduler.turn_away_the_rest(self.now))
                self.clock.events.append(RunEnded(self.now, "run_ended", reason))
                self.publish()

    async def _drive_in_tasks(self, steps: Iterable[int]) -> None:
        async with self.open_runner() as runner:
            await self.drive_async(steps, runner)

    def _while_going(self, steps: Iterable[int]) -> Steps:
        for limit in steps:
            if self.ending:
                return
            yield limit
            if self.clock.interrupted:
                return

    @contextmanager
    def _moving(self) -> Iterator[None]:
        """Holds Ctrl-C back, and ends the run on any error but wrong input."""
        self._check_not_moving()
        try:
            with Guard(self.interrupt):
                self._is_moving = True
                try:
                    yield
                except InputError:
                    raise
                except Exception as error:
                    self.end("plugin_failed" if isinstance(error, PluginError) else "interrupted")
                    raise
                except (KeyboardInterrupt, SystemExit):  # one that the guard did not hold back
                    self._abort()
                    raise
                finally:
                    self._is_moving = False
        finally:
            if self.clock.interrupted:  # out here, as the guard may set it in its last moment
                self.end("interrupted")
            if self.ending:
                self._files.close()

    def _abort(self) -> None:
        """Ends the run in the middle of an instant. Events may be lost, so no last line follows."""
        self.ending, self._is_aborted = "interrupted", True

    def _check_has_figures(self) -> None:
        if self._is_aborted:
            raise RuntimeError(
                f"the run has no figures: it was stopped in the middle of the instant at "
                f"{self.now:g} s, as by a second Ctrl-C"
            )

    def _check_not_ended(self) -> None:
        if self.ending:
            raise InputError("the run has ended; to try something else, fork it before its end")

    def _check_no_decision(self, method: str) -> None:
        if self.decision is not None:
            raise RuntimeError(
                f"cannot {method} while a decision is open; answer() what next_decision() gives"
            )

    def _check_not_moving(self) -> None:
        if self._is_moving:
            raise RuntimeError("a Run cannot be moved or forked by its own algorithm or logger")


@frozen
class Result:
    """What `simulate` returns."""

    summary: Summary


def simulate(
    config: Config,
    dispatcher: object = None,
    *,
    script: str = "",
    trace: FileName | None = None,
    logger: Any = None,
    runner: RunnerName = "inline",
) -> Result:
    """Runs a building to the end.

    `dispatcher` is an algorithm for the config's model, in place of `dispatch.algorithm`.
    `script` holds console lines, `trace` names a file to write, and `logger` is a structlog logger
    for the narration. Both runners give the same result; the inline one is faster, and also works
    inside an event loop.
    Raises `InputError` or `PluginError`. The trace is not touched until the config, its files and
    the script have been checked.
    """
    if runner not in get_args(RunnerName):
        raise InputError(f"runner is trio or inline, not {quoted(runner)}")
    run = Run(config, dispatcher, history=False)
    steps = run.to_end()
    if script:
        player = Script(Console(run, print))
        player.load(script.splitlines(), "script")
        steps = player.play()
    with Guard(run.interrupt, patient=False), run:  # after Ctrl-C nobody gets the figures
        run._connect(trace, logger)
        run.drive(steps, runner)
    return Result(run.summary)
