"""One run.

It never turns the clock itself: its methods yield the times to run to, so that the same logic
serves both runners.
"""

from collections.abc import Iterator
from pathlib import Path

from controller.analysis.audit import Audit
from controller.analysis.figures import Summary
from controller.building.addresses import DISPATCHER, SWITCHBOARD
from controller.building.messages import Disturbed
from controller.classic.models import TICK_MODELS
from controller.classic.ticks import ticks_played
from controller.config.loading import config_table
from controller.config.site import Site
from controller.kernel.clock import Clock
from controller.kernel.time import SECOND, microseconds
from controller.simulation.commands import Command
from controller.simulation.inputs import Inputs
from controller.simulation.wiring import load_algorithm, make_actors
from controller.trace.events import CommandGiven, Ending, Event, RunEnded
from controller.trace.file import header_line
from controller.trace.observer import Sink

Steps = Iterator[int]  # times, in microseconds, to which a runner must take the clock

PATIENCE_IN_SERVICE_BOUNDS = 1.25


class Simulation:
    def __init__(self, inputs: Inputs, algorithm: object = None) -> None:
        self.inputs, self.config = inputs, inputs.config
        self.site = Site.of(self.config)
        self.algorithm = load_algorithm(self.config, algorithm)
        self.audit = Audit(self.config, self.site)
        self.sinks: list[Sink] = [self.audit.feed]
        self.clock = Clock(make_actors(inputs, self.site, self.algorithm), self._publish)
        self.duration_us = microseconds(self.config.duration or 0)
        self.ending: Ending | None = None
        self.published = 0  # events so far

    @property
    def t(self) -> float:
        return self.clock.now / SECOND

    def summary(self) -> Summary:
        if not self.config.ticks:
            return self.audit.summary(self.t)
        figures, totals = TICK_MODELS[self.config.model].figures, self.audit.statistics.totals
        return self.audit.summary(self.t, figures(totals, ticks_played(self.config, self.t)))

    def trace_header(self) -> str:
        """Names lose their folders, so that equal input gives equal bytes anywhere."""
        table, files, rows = config_table(self.config), {}, None
        if path := self.config.traffic.path:
            table["traffic"]["path"] = Path(path).name
        if self.inputs.arrivals is not None:
            files[table["traffic"]["path"]] = self.inputs.arrivals_digest
            rows = [(time / SECOND, *floors) for time, *floors in self.inputs.arrivals]
        if plugin := self.algorithm:
            table["dispatch"]["algorithm"] = plugin.name
            if plugin.digest:
                files[plugin.name.rpartition(":")[0]] = plugin.digest
        return header_line(table, files, rows)

    def press(self, command: Command) -> Steps:
        """Carry out a command that changes the building, and let it settle."""
        assert command.letter is not None
        self.clock.events.append(CommandGiven(self.t, "command", command.text))
        self.clock.inject_note(DISPATCHER, Disturbed())
        self.clock.inject(*command.letter)
        yield self.clock.now

    def step(self) -> Steps:
        published = self.published
        while published == self.published and not self.clock.interrupted:
            if (due := self.clock.next_due) is None or self.goes_on_until() is None:
                return
            yield due

    def goes_on_until(self) -> int | None:
        """A later time that the run is sure to reach, or None if it is over."""
        if self.clock.now < self.duration_us:
            return self.duration_us
        due, service = self.clock.next_due, self.audit.service
        if due is None or service is None or not self.config.drain:
            return None
        # A random fault's repair is worth waiting for only while something is left undone.
        if service.outstanding and self.clock.expects_mail(lambda to: to == SWITCHBOARD):
            return due
        if not self.clock.expects_mail(lambda to: to != SWITCHBOARD):
            return None
        progress = max(service.last_progress, self.config.duration or 0)
        patience = PATIENCE_IN_SERVICE_BOUNDS * service.bound
        return due if due / SECOND <= progress + patience else None

    def finish(self) -> Steps:
        yield self.clock.now
        while not (self.ending or self.clock.interrupted):
            if (until := self.goes_on_until()) is None:
                service = self.audit.service
                stalled = self.config.drain and service and service.outstanding
                self.end("stalled" if stalled else "finished")
            else:
                yield until
        self.end("interrupted")

    def end(self, reason: Ending) -> None:
        """Only the first call counts."""
        if self.ending is None:
            self.ending = reason
            self.clock.events.append(RunEnded(self.t, "run_ended", reason))
            self.clock.flush()

    def _publish(self, events: list[Event]) -> None:
        if events:
            self.published += len(events)
            for sink in self.sinks:
                sink(events)
