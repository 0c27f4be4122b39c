"""Runs a trace again from what it holds, and finds the first event that differs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import frozen

from controller.building.site import Site
from controller.config.banks import plugins_named
from controller.config.loading import config_from
from controller.config.populations import reads_a_file
from controller.config.schema import Config
from controller.errors import InputError, PluginError, blaming, quoted
from controller.events.trace_file import TraceFile
from controller.events.types import SIGNALS, CommandGiven, Event, RunEnded
from controller.kernel.time import microseconds
from controller.run.inputs import Inputs, read_inputs
from controller.run.model import model_of
from controller.run.run import Run, RunnerName, Steps
from controller.traffic.arrivals import Arrivals
from controller.version import __version__


@frozen
class Difference:
    """The first event of a replay that is not the trace's. None is the lack of one."""

    line: int | None
    recorded: Event | None
    replayed: Event | None


class Replay:
    """After `run`, `difference` is the first one, and `matched` counts the events before it."""

    def __init__(self, trace: TraceFile, overrides: Mapping[str, Any]) -> None:
        self.matched = 0
        self.difference: Difference | None = None
        self._commands: list[tuple[int, Event]] = []  # and in the lab, the controllers' signals
        self._last: Event | None = None
        for line, self._last in trace.stored_events():
            if isinstance(self._last, CommandGiven) or self._last.event in SIGNALS:
                self._commands.append((line, self._last))
        self._trace = trace
        self._recorded = trace.stored_events()
        self.rerun = Run(_inputs(trace, overrides), history=False, warn=None)
        self.rerun.sinks.append(self._compare)
        self.warnings = [*trace.warnings, *self.rerun.inputs.warnings, *self._changes()]

    def run(self, runner: RunnerName) -> None:
        try:
            self.rerun.drive(self._steps(), runner)
        except PluginError:
            if not (isinstance(self._last, RunEnded) and self._last.reason == "plugin_failed"):
                raise
        if not self.difference and (missing := next(self._recorded, None)):
            self.difference = Difference(*missing, None)

    def _steps(self) -> Steps:
        run, last = self.rerun, self._last
        parser = run.model.parser()
        for line, event in self._commands:
            yield microseconds(event.t)
            if not isinstance(event, CommandGiven):
                yield from run.signal(event)
                continue
            with blaming(f"{self._trace.path}, line {line}"):
                if not (command := parser.parse(event.text)) or not command.letter:
                    raise InputError(f"{quoted(event.text)} does not change the building")
            yield from run.press(command)
        yield microseconds(last.t) if last else 0
        if isinstance(last, RunEnded):
            if last.reason in ("finished", "stalled"):
                yield from run.to_end()
            run.end(last.reason)

    def _compare(self, events: list[Event]) -> None:
        for replayed in filter(None, map(self._trace.as_stored, events)):
            if self.difference:
                self.rerun.interrupt()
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
        for plugin in self.rerun.plugins:
            if plugin.digest and plugin.digest not in str(header.get("files")):
                changes.append(f"{plugin.name} is not the file with which the trace was made")
        return list(dict.fromkeys(changes))


def _inputs(trace: TraceFile, overrides: Mapping[str, Any]) -> Inputs:
    config = config_from(trace.header["config"], overrides, str(trace.path))
    model = model_of(config)
    config = model.config_for_replay()
    for key, name in plugins_named(config).items():
        if name.startswith("<manual>:"):
            raise InputError(
                f"{trace.path} is of a manual run, whose answers a trace does not hold"
            )
        if name not in model.built_in and key not in overrides:
            raise InputError(
                f"{trace.path} was made with the plug-in {quoted(Path(name).name)}. "
                "Reading a trace never runs code; "
                f"if you trust it, name it with --set {key}=FILE.py:Name"
            )
    if not reads_a_file(config) or any(key.endswith("traffic.path") for key in overrides):
        return read_inputs(config)
    open_ended = trace.header.get("open_ended") is True and "duration" not in overrides
    arrivals = _recorded_arrivals(trace, config)
    return Inputs(config, arrivals, open_ended=open_ended, skipped_rows=trace.skipped_rows)


def _recorded_arrivals(trace: TraceFile, config: Config) -> Arrivals:
    arrivals, floors = Arrivals(), Site.of(config).floor_numbers
    for time, origin, destination in trace.arrivals():
        stays = origin == destination and not config.traits.same_floor_trips
        if stays or max(origin, destination) not in floors:
            raise InputError(f"{trace.path}, line 1: its arrivals do not fit the building")
        arrivals.add(time, origin, destination)
    arrivals.populations.extend(trace.populations())
    if list(config.populations)[: len(trace.config.populations)] != list(trace.config.populations):
        raise InputError(f"{trace.path}, line 1: its arrivals are of other populations")
    end = microseconds(config.duration or 0)
    return arrivals.chosen([n for n, time in enumerate(arrivals.times) if time <= end]).in_order()
