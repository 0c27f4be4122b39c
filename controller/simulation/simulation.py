"""The inside of a `Run`: a world, its algorithm, and those who hear its events.

It never turns the clock itself: its methods yield the times to run to, so that the same logic
serves both runners.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve

from controller.analysis.audit import Audit
from controller.analysis.figures import Summary
from controller.analysis.monitor.service import service_bound
from controller.config.loading import config_table
from controller.config.sections import with_algorithms_renamed
from controller.config.site import Site
from controller.dispatch.protocol import near_misses
from controller.dispatch.recipes import without_folder
from controller.kernel.time import SECOND, microseconds
from controller.model.addresses import LAB
from controller.model.lab import Signal
from controller.simulation.building import Manual
from controller.simulation.inputs import Inputs
from controller.simulation.wiring import load_algorithms, make_actors, tick_model
from controller.simulation.world import World
from controller.trace.events import CommandGiven, Ending, Event, RunEnded
from controller.trace.observer import Sink
from controller.traffic.survey.drawing import drawn

if TYPE_CHECKING:
    from controller.analysis.monitor.lab.monitor import Finding
    from controller.simulation.commands import Command

Steps = Iterator[int]  # times, in microseconds, to which a runner must take the clock

# A run gives up after this many times the monitor's service bound, so the monitor speaks first.
PATIENCE = 1.25
LONG_QUEUE = 1000


class Simulation:
    def __init__(self, inputs: Inputs, algorithm: object = None, manual: Manual = False) -> None:
        self.config, self.site = inputs.config, Site.of(inputs.config)
        if inputs.arrivals:  # not drawn when they are read, as a study reads once for all seeds
            inputs = evolve(inputs, arrivals=drawn(inputs.arrivals, self.config, self.site))
        self.inputs = inputs
        self.algorithms = load_algorithms(self.config, algorithm, inputs.recipes)  # by bank
        file_times_us = inputs.arrivals.times if inputs.arrivals else ()
        self.audit = Audit(self.config, self.site, file_times_us, inputs.skipped_rows)
        self.observers: list[Sink] = [self.audit.feed]  # plain data, which a fork copies
        self.sinks: list[Sink] = []  # files and the like, which a fork goes without
        banks = () if self.config.ticks else self.site.banks
        patience = PATIENCE * max(
            (service_bound(self.config, self.site, b) for b in banks), default=0
        )
        actors = make_actors(inputs, self.site, self.algorithms, manual)
        self.world: World
        if self.config.lab:
            from controller.simulation.lab_world import LabWorld

            self.world = LabWorld(self.config, actors)
        else:
            self.world = World(self.config, actors, microseconds(patience))
        self.clock = self.world.clock
        self.warn: Callable[[str], object] = lambda text: None  # of what shows only in the run
        self.tell: Callable[[Finding], object] = lambda finding: None  # in the lab, at once
        self._findings_told = 0
        model = tick_model(self.config) if self.config.ticks else None
        if model and any(model.lists_everyone(each.name) for each in self.algorithms.values()):
            self.observers.append(self._warn_of_long_queue)
        self._warned: set[str] = set()
        self.ending: Ending | None = None
        self.published = 0  # events so far
        self.manual = manual
        given = [] if algorithm is None else self.algorithms.values()
        self._given_name = next((each.name for each in given), None)  # it replaces the config's

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"sinks": []}

    @property
    def warnings(self) -> list[str]:
        """About its config, its files and its plug-in."""
        plugins = () if self.config.ticks or self.config.lab else self.algorithms.values()
        slips = [f"{each.name} {text}" for each in plugins for text in near_misses(each.instance)]
        return [*self.inputs.warnings, *dict.fromkeys(slips)]

    @property
    def _is_blocked(self) -> bool:
        """Whether the clock cannot go on: it has been interrupted, or waits for an answer."""
        return self.clock.interrupted or self.clock.question is not None

    @property
    def t(self) -> float:
        return self.clock.now / SECOND

    def summary(self, cut_off: bool = False) -> Summary:
        """With `cut_off`, a time that has not ended counts as far as it has got."""
        statistics = self.audit.statistics.cut_off(self.t) if cut_off else self.audit.statistics
        if not self.config.ticks:
            return self.audit.summary(self.t, statistics=statistics)
        from controller.classic.ticks import ticks_played

        ticks = ticks_played(self.config, self.t)
        classic = tick_model(self.config).figures(statistics.totals, ticks)
        return self.audit.summary(self.t, classic, statistics)

    def trace_header(self) -> str:
        """Names lose their folders, so that equal input gives equal bytes anywhere."""
        from controller.trace.file import header_line

        table = config_table(with_algorithms_renamed(self.config, self._name_in_trace))
        files, rows = {}, None
        if path := self.config.traffic.path:
            table["traffic"]["path"] = Path(path).name
        if self.config.lab and self.config.lab.program:
            table["lab"]["program"] = without_folder(self.config.lab.program)
        if self.inputs.arrivals_digest:
            files[table["traffic"]["path"]] = self.inputs.arrivals_digest
        if self.inputs.arrivals is not None:
            rows = [(time / SECOND, *floors) for time, *floors in self.inputs.arrivals]
        for plugin in self.algorithms.values():
            if plugin.digest:
                files[plugin.name.rpartition(":")[0]] = plugin.digest
        # It matters only where floors can be full, so other traces do without it.
        open_ended = self.inputs.open_ended and self.config.building.floor_capacity is not None
        return header_line(table, files, rows, open_ended, self.inputs.skipped_rows)

    def _name_in_trace(self, algorithm: str) -> str:
        name = self._given_name or without_folder(algorithm)
        return f"<manual>:{name}" if self.manual else name

    def press(self, command: "Command") -> Steps:
        """Carry out a command that changes the building, and let it settle."""
        assert command.letter is not None
        self.clock.events.append(CommandGiven(self.t, "command", command.text))
        self.world.disturb(*command.letter)
        yield self.clock.now

    def signal(self, event: Event) -> Steps:
        """In the lab: something that a controller does."""
        self.clock.inject(LAB, Signal(event))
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

    def _warn_of_long_queue(self, events: list[Event]) -> None:
        if self.audit.statistics.people().waiting > LONG_QUEUE:
            self._warn_once(
                f"over {LONG_QUEUE:,} people are waiting, and the {self.config.model} model lists "
                "them all at every step, so the run gets ever slower; use less traffic or more cars"
            )

    def _warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.warn(text)

    def publish(self) -> None:
        if events := self.clock.take_events():
            self.published += len(events)
            for sink in self.observers + self.sinks:
                sink(events)
            for plugin in self.algorithms.values():
                for warning in plugin.warnings:
                    self._warn_once(warning)
        if lab := self.audit.lab:  # a controller also breaks rules by doing nothing
            lab.advance(self.t)
            for finding in lab.findings[self._findings_told :]:
                self._findings_told += 1
                self.tell(finding)
