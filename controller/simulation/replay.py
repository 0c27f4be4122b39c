"""Run a trace again from what it holds, and find the first event that differs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from controller.config.banks import algorithms_named
from controller.config.loading import config_from
from controller.config.models import MODELS
from controller.config.schema import Config
from controller.config.site import Site
from controller.errors import InputError, PluginError, blaming, quoted
from controller.kernel.time import microseconds
from controller.run.model import model_of
from controller.simulation.inputs import Inputs, read_inputs
from controller.simulation.running import Runner, run
from controller.simulation.simulation import Simulation, Steps
from controller.trace.events import SIGNALS, CommandGiven, Event, RunEnded
from controller.trace.file import TraceFile
from controller.traffic.arrivals import Arrivals
from controller.version import __version__


@frozen
class Difference:
    line: int | None
    recorded: Event | None
    replayed: Event | None


class Replay:
    def __init__(self, trace: TraceFile, overrides: Mapping[str, Any]) -> None:
        self.matched = 0
        self.difference: Difference | None = None
        self._commands: list[tuple[int, Event]] = []  # and in the lab, the controllers' signals
        self._last: Event | None = None
        for line, self._last in trace.numbered_events():
            if isinstance(self._last, CommandGiven) or self._last.event in SIGNALS:
                self._commands.append((line, self._last))
        self._trace, self._recorded = trace, trace.numbered_events()
        self.simulation = Simulation(_inputs(trace, overrides))
        self.simulation.sinks.append(self._compare)
        self.warnings = [*trace.warnings, *self.simulation.inputs.warnings, *self._changes()]

    def run(self, runner: Runner) -> None:
        try:
            run(self.simulation, self._steps(), runner)
        except PluginError:
            if not (isinstance(self._last, RunEnded) and self._last.reason == "plugin_failed"):
                raise
        if not self.difference and (missing := next(self._recorded, None)):
            self.difference = Difference(*missing, None)

    def _steps(self) -> Steps:
        simulation, last = self.simulation, self._last
        parser = simulation.model.parser()
        for line, event in self._commands:
            yield microseconds(event.t)
            if not isinstance(event, CommandGiven):
                yield from simulation.signal(event)
                continue
            with blaming(f"{self._trace.path}, line {line}"):
                if not (command := parser.parse(event.text)) or not command.letter:
                    raise InputError(f"{quoted(event.text)} does not change the building")
            yield from simulation.press(command)
        yield microseconds(last.t) if last else 0
        if isinstance(last, RunEnded):
            if last.reason in ("finished", "stalled"):
                yield from simulation.finish()
            simulation.end(last.reason)

    def _compare(self, events: list[Event]) -> None:
        for replayed in events:
            if self.difference:
                self.simulation.clock.interrupted = True
                return
            line, recorded = next(self._recorded, (None, None))
            if recorded == replayed:
                self.matched += 1
            elif recorded or isinstance(self._last, RunEnded):
                self.difference = Difference(line, recorded, replayed)

    def _changes(self) -> list[str]:
        header, changes = self._trace.header, []
        if (version := header.get("version")) != __version__:
            changes.append(f"the trace is from version {quoted(version)}; this is {__version__}")
        for plugin in self.simulation.plugins:
            if plugin.digest and plugin.digest not in str(header.get("files")):
                changes.append(f"{plugin.name} is not the file with which the trace was made")
        return list(dict.fromkeys(changes))


def _inputs(trace: TraceFile, overrides: Mapping[str, Any]) -> Inputs:
    config = config_from(trace.header["config"], overrides, str(trace.path), recorded=True)
    built_in = model_of(config).built_in
    if config.lab:  # what its controllers did is in the trace
        config = evolve(config, lab=evolve(config.lab, program=None))
    for key, name in () if config.lab else algorithms_named(config).items():
        if name.startswith("<manual>:"):
            raise InputError(
                f"{trace.path} is of a manual run, whose answers a trace does not hold"
            )
        if built_in and name not in built_in and key not in overrides:
            raise InputError(
                f"{trace.path} was made with the plug-in {quoted(Path(name).name)}. "
                "Reading a trace never runs code; "
                f"if you trust it, name it with --set {key}=FILE.py:Name"
            )
    if config.traffic.kind != "file" or "traffic.path" in overrides:
        return read_inputs(config)
    open_ended = trace.header.get("open_ended") is True and "duration" not in overrides
    arrivals = _recorded_arrivals(trace, config)
    return Inputs(config, arrivals, open_ended=open_ended, skipped_rows=trace.skipped_rows)


def _recorded_arrivals(trace: TraceFile, config: Config) -> Arrivals:
    arrivals, floors = Arrivals(), Site.of(config).floor_numbers
    try:
        for t, origin, destination in trace.header["arrivals"]:
            if origin not in floors or destination not in floors or t < 0:
                raise ValueError
            if origin == destination and not MODELS[config.model].same_floor_trips:
                raise ValueError
            if t <= config.duration:
                arrivals.add(microseconds(t), origin, destination)
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{trace.path}, line 1: its arrivals do not fit the building") from None
    return arrivals.in_order()
