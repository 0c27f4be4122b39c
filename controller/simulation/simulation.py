"""The inside of a `Run`: a world, its algorithm, and those who hear its events.

It never turns the clock itself: its methods yield the times to run to, so that the same logic
serves both runners.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from attrs import evolve

from controller.analysis.figures import Summary
from controller.config.banks import with_algorithms_renamed
from controller.config.loading import config_table
from controller.dispatch.plugins import without_folder
from controller.kernel.time import SECOND
from controller.run.model import Manual, model_of
from controller.simulation.commands import Command
from controller.simulation.inputs import Inputs
from controller.trace.events import CommandGiven, Ending, Event, RunEnded
from controller.trace.observer import Sink
from controller.traffic.arrivals import drawn

Steps = Iterator[int]  # times, in microseconds, to which a runner must take the clock


class Simulation:
    def __init__(self, inputs: Inputs, algorithm: object = None, manual: Manual = False) -> None:
        self.model = model_of(inputs.config)
        self.config, self.site = inputs.config, self.model.site
        if inputs.arrivals:  # not drawn when they are read, as a study reads once for all seeds
            inputs = evolve(inputs, arrivals=drawn(inputs.arrivals, self.config, self.site))
        self.inputs = inputs
        self.plugins = self.model.load_plugins(algorithm)
        file_times_us = inputs.arrivals.times if inputs.arrivals else ()
        self.audit = self.model.audit(file_times_us, inputs.skipped_rows)
        self.observers: list[Sink] = [self.audit.feed]  # plain data, which a fork copies
        self.sinks: list[Sink] = []  # files and the like, which a fork goes without
        if manual:
            self.world = self.model.manual_world(inputs, self.plugins, manual)
        else:
            self.world = self.model.world(inputs, self.plugins)
        self.clock = self.world.clock
        slips = dict.fromkeys(text for plugin in self.plugins for text in plugin.warnings)
        self.warnings = [*inputs.warnings, *slips]  # about its config, its files and its plug-in
        self.warn: Callable[[str], object] = lambda text: None  # of what shows only in the run
        self.tell: Callable[[str], object] = lambda text: None  # a finding that cannot wait
        self._warned = set(slips)
        self.ending: Ending | None = None
        self.published = 0  # events so far
        self.manual = manual
        given = [] if algorithm is None else self.plugins
        self._given_name = next((each.name for each in given), None)  # it replaces the config's

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"sinks": []}

    @property
    def _is_blocked(self) -> bool:
        """Whether the clock cannot go on: it has been interrupted, or waits for an answer."""
        return self.clock.interrupted or self.clock.question is not None

    @property
    def t(self) -> float:
        return self.clock.now / SECOND

    def summary(self, cut_off: bool = False) -> Summary:
        """With `cut_off`, a time that has not ended counts as far as it has got."""
        return self.audit.summary(self.t, cut_off)

    def trace_header(self) -> str:
        """Names lose their folders, so that equal input gives equal bytes anywhere."""
        from controller.trace.file import header_line

        table = config_table(with_algorithms_renamed(self.config, self._name_in_trace))
        files, rows = {}, None
        if path := self.config.traffic.path:
            table["traffic"]["path"] = Path(path).name
        if self.inputs.arrivals_digest:
            files[table["traffic"]["path"]] = self.inputs.arrivals_digest
        if self.inputs.arrivals is not None:
            rows = [(time / SECOND, *floors) for time, *floors in self.inputs.arrivals]
        for plugin in self.plugins:
            if plugin.digest:
                files[plugin.name.rpartition(":")[0]] = plugin.digest
        # It matters only where floors can be full, so other traces do without it.
        open_ended = self.inputs.open_ended and self.config.building.floor_capacity is not None
        return header_line(table, files, rows, open_ended, self.inputs.skipped_rows)

    def _name_in_trace(self, algorithm: str) -> str:
        name = self._given_name or without_folder(algorithm)
        return f"<manual>:{name}" if self.manual else name

    def press(self, command: Command) -> Steps:
        """Carry out a command that changes the building, and let it settle."""
        assert command.letter is not None
        self.clock.events.append(CommandGiven(self.t, "command", command.text))
        self.world.disturb(*command.letter)
        yield self.clock.now

    def signal(self, event: Event) -> Steps:
        """Carry out what a controller outside has done, and let it settle."""
        self.world.signal(event)
        yield self.clock.now

    def step(self) -> Steps:
        published = self.published
        while published == self.published and not self._is_blocked:
            if (due := self.clock.next_due) is None or self.world.goes_on_until() is None:
                return
            yield due

    def finish(self) -> Steps:
        yield self.clock.now
        while not (self.ending or self._is_blocked):
            if (until := self.world.goes_on_until()) is None:
                self.end("stalled" if self.world.stalled else "finished")
            else:
                yield until
        if self.clock.interrupted:
            self.end("interrupted")

    def end(self, reason: Ending) -> None:
        """Only the first call counts."""
        if self.ending is None:
            self.ending = reason
            self.clock.events.append(RunEnded(self.t, "run_ended", reason))
            self.publish()

    def _warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.warn(text)

    def publish(self) -> None:
        if events := self.clock.take_events():
            self.published += len(events)
            for sink in self.observers + self.sinks:
                sink(events)
            for plugin in self.plugins:
                for warning in plugin.warnings:
                    self._warn_once(warning)
        for finding in self.audit.advance(self.t):
            self.tell(finding)
