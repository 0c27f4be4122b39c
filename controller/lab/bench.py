"""Plays the scenarios in real time, as many at once as this computer can bear without lag."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from math import inf
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import trio
from attrs import define, field

from controller.building.site import Site
from controller.config.schema import Config
from controller.interrupts import run_until_interrupted
from controller.lab import hosts
from controller.lab.driver import LOCALHOST
from controller.lab.judge import LabTrial, conclude, set_up
from controller.lab.model import plant_of
from controller.lab.ports import listen
from controller.lab.real_time import LabTime, timer_grain_s
from controller.lab.scenarios import LabScenario
from controller.lab.server import Controller, Server
from controller.lab.tester import Tester
from controller.run.real_time import Portions
from controller.run.run import Run, Steps
from controller.text import counted

TRIES = 3  # of a scenario that a delay has spoiled, and of one that has failed
MOST_LATENESS_S = 0.0015  # of a tick, on average; with more, no further scenario is started
SETTLING_S = 0.3  # after a scenario's start, for its load to show in the lateness
MOST_LOG_BYTES = 1_000_000
NO_SERVICE = "it was not tried, as the controller leaves calls unanswered"


class BenchPlan(NamedTuple):
    """How to run a controller."""

    command: str
    folder: Path  # in which it runs
    port: int  # the first; without isolation, 0 for any that is free
    jobs: int  # the most scenarios at once
    why_not_isolated: str | None


@define
class TcpBench:
    """Tries a controller, which it starts anew for each scenario."""

    config: Config
    plan: BenchPlan
    logs: Path  # a folder
    on_done: Callable[[LabTrial], object]
    _trials: list[LabTrial] = field(factory=list)
    _times: list[LabTime] = field(factory=list)  # of the scenarios that are running
    _running: int = 0
    _door: trio.StrictFIFOLock = field(factory=trio.StrictFIFOLock)
    _failed_rules: set[str] = field(factory=set)
    _stopped_by: LabTrial | None = None
    _cars_can_share: bool = True  # one host
    _grain_s: float = field(factory=timer_grain_s)

    def try_all(self, trials: list[LabTrial]) -> None:
        """Fills the list as the scenarios end, so that it holds what was found after Ctrl-C too."""
        self._trials = trials
        run_until_interrupted(self._try_all)

    async def _try_all(self) -> None:
        scenarios = [each.scenario for each in self._trials]
        may_share = any(each.needs != "a network" for each in scenarios)
        if may_share and len(Site.of(self.config).cars) > 1 and not self.plan.why_not_isolated:
            await self._try(probe := LabTrial(LabScenario(_start_together, 2)), trio.Event())
            self._cars_can_share = not probe.unfinished
        order = list(range(len(scenarios)))
        if self.plan.jobs > 1:
            order.sort(key=lambda index: -scenarios[index].seconds)
        async with trio.open_nursery() as nursery:
            for index in order:
                if scenarios[index].needs == "a network" and (why := self.plan.why_not_isolated):
                    self._skip(index, f"it needs a host for each car, and {why}")
                else:
                    nursery.start_soon(self._judge, index, begun := trio.Event(), nursery)
                    await begun.wait()

    def _skip(self, index: int, why: str) -> None:
        self._trials[index] = LabTrial.not_played(self._trials[index].scenario, skipped=why)
        self.on_done(self._trials[index])

    async def _judge(self, index: int, begun: trio.Event, nursery: trio.Nursery) -> None:
        """Tries a scenario and tells how it went. One that shows a new fault is repeated."""
        if not await self._try_until_trusted(index, begun):
            return
        trial = self._trials[index]
        if _stops_the_suite(trial):
            self._stopped_by = trial
        self.on_done(trial)
        if not trial.failed_rules <= self._failed_rules:
            self._failed_rules |= trial.failed_rules
            for _ in range(TRIES - 1):
                nursery.start_soon(self._repeat, trial)

    async def _try_until_trusted(self, index: int, begun: trio.Event) -> bool:
        """Tries again after a delay, and at last alone. Returns False if the suite has stopped."""
        scenario = self._trials[index].scenario
        for tries in range(1, TRIES + 1):
            async with self._turn(alone=tries == TRIES) as has_started:
                begun.set()
                if stopper := self._stopped_by:
                    self._trials[index].unfinished = stopper.unfinished or NO_SERVICE
                    self._trials[index].disturbed = stopper.disturbed
                    return False
                try:
                    await self._try(trial := LabTrial(scenario), has_started)
                finally:  # a failure before the delay stands, even if it does not come again
                    if trial.failed_rules >= self._trials[index].failed_rules:
                        self._trials[index] = trial
            if not trial.doubt:
                break
            attempts = counted(tries, "attempt")
            trial.unfinished = f"this computer was too busy in {attempts}: {trial.doubt}"
            trial.skipped = None
        return True

    async def _repeat(self, trial: LabTrial) -> None:
        async with self._turn(alone=False) as has_started:
            await self._try(again := LabTrial(trial.scenario), has_started)
        if again.failures or not (again.doubt or again.unfinished):
            trial.repeats.append(again.failed_rules)

    @asynccontextmanager
    async def _turn(self, alone: bool) -> AsyncIterator[trio.Event]:
        """Waits for room. The next in line waits until the event is set, and a moment more."""

        async def hold_the_door(task_status: trio.TaskStatus[None]) -> None:
            async with self._door:
                while self._running and (alone or not self._has_room()):  # noqa: ASYNC110
                    await trio.sleep(0.1)
                self._running += 1
                task_status.started()
                await has_started.wait()  # as a start may take much CPU, to compile
                await trio.sleep(inf if alone else SETTLING_S)

        has_started = trio.Event()
        async with trio.open_nursery() as nursery:
            await nursery.start(hold_the_door)
            yield has_started
            self._running -= 1
            nursery.cancel_scope.cancel()

    def _has_room(self) -> bool:
        is_late = any(time.lateness_s > MOST_LATENESS_S for time in self._times)
        return self._running < self.plan.jobs and not is_late

    async def _try(self, trial: LabTrial, has_started: trio.Event) -> None:
        def play(t: Tester) -> Steps:
            yield from t.until_connected()
            has_started.set()
            yield from trial.scenario.play(t)

        # In a thread, so that the labs that are running are not kept waiting.
        run, tester = await trio.to_thread.run_sync(set_up, self.config, trial)
        logs = Path(mkdtemp(dir=self.logs))
        trial.logs = [logs / f"{trial.scenario.name}-car-{n}.log" for n in run.site.cars]
        controller = Controller(self.plan.command, self.plan.folder, trial.logs, MOST_LOG_BYTES)
        try:
            async with self._places(run, trial.scenario) as places:
                time = LabTime(run, Portions(tester.play(play)).up_to, self._grain_s)
                server = Server(time, places, controller, lambda *it: trial.remarks.append(it))
                tester.missing = lambda: next(iter(server.missing.values()), None)
                self._times.append(time)
                await server.run()
                self._times.remove(time)
        finally:
            conclude(trial, run, tester)

    def _places(
        self, run: Run, scenario: LabScenario
    ) -> AbstractAsyncContextManager[list[hosts.Place]]:
        cars, port, folder = len(run.site.cars), self.plan.port, self.plan.folder
        if self.plan.why_not_isolated:
            return hosts.on_this_computer(listen(LOCALHOST, port, cars))
        if self._cars_can_share and scenario.needs != "a network":
            return hosts.on_one_host(cars, port, folder)
        return hosts.on_a_host_each(cars, port, folder, plant_of(run).network)


def _start_together(t: Tester) -> Steps:
    """Finds the controllers that need a host each, as they all take the same port."""
    yield from t.wait(1)
    yield from t.until_connected()


def _stops_the_suite(trial: LabTrial) -> bool:
    """Whether each further scenario would take its longest, only to say the same."""
    unserved = any(f.breach.rule == "service" and not f.breach.minor for f in trial.failures)
    return unserved or trial.never_connected
