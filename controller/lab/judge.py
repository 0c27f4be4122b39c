"""Play the scenarios: in virtual time for a program, and in real time for a controller."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import count
from math import inf
from pathlib import Path

import trio
from attrs import define, field, frozen

from controller.building.site import Site
from controller.config.loading import config_from, config_table
from controller.config.schema import Config
from controller.errors import InputError, PluginError, quoted, suggestion
from controller.interrupts import Guard
from controller.lab.driver import LOCALHOST
from controller.lab.ports import listen
from controller.lab.real_time import LabTime, Lag
from controller.lab.rules.monitor import LabFinding
from controller.lab.scenarios import FLOORS, SCENARIOS, LabScenario
from controller.lab.server import Controller, Server
from controller.lab.tester import Tester
from controller.run.model import model_of
from controller.run.real_time import Portions
from controller.run.run import Run

TRIES = 3  # of a scenario in which our own side lagged
HARMFUL_LAG_S = 0.2  # a car may then have run past a sensor, with effects long after
HIDING_LAG_S = 1  # so long a lag may have hidden a failure
NEAR_S = 4  # a shorter lag matters only to a time that is measured this soon after it
STAGGER_S = 0.4  # so that the controllers do not all start in the same moment


@define
class LabTrial:
    """One scenario, as it went."""

    scenario: LabScenario
    findings: list[LabFinding] = field(factory=list)
    remarks: list[tuple[int, str]] = field(factory=list)  # on the protocol, each after its car
    unfinished: str | None = "it was not run"
    never_connected: bool = False
    untested: set[str] = field(factory=set)
    shared_waits: list[tuple[float, float]] = field(factory=list)
    seconds: float = 0
    trace: list[str] = field(factory=list)  # its lines
    logs: list[Path] = field(factory=list)
    trace_file: Path | None = None  # if it is kept
    page: Path | None = None  # the playback of a failure

    @property
    def failure(self) -> LabFinding | None:
        return next((each for each in self.findings if each.breach.fails), None)


def scenarios_for(config: Config, only: Sequence[str]) -> list[LabScenario]:
    """Returns the scenarios that fit the config. `only` names some, or rules that they test."""
    assert config.lab is not None
    site = model_of(config).site  # which refuses a building that the lab cannot hold
    if len(site.floors) < FLOORS:
        raise InputError(f"the scenarios need {FLOORS} floors or more; start from the config lab")
    several = len(site.cars) > 1
    has = {"nothing": True, "several cars": several, "our wires": several and config.lab.program}
    fitting = [s for s in SCENARIOS if s.only_in in (None, config.lab.rules) and has[s.needs]]
    names = [scenario.name for scenario in fitting]
    for name in only:
        if not any(name in (each.name, *each.rules) for each in fitting):
            known = any(name in (each.name, *each.rules) for each in SCENARIOS)
            why = "is not tried with these rules, cars and controller" if known else "is unknown"
            raise InputError(
                f"--only: {quoted(name)} {why}; {suggestion('' if known else name, names)}"
            )
    return [each for each in fitting if not only or {each.name, *each.rules} & set(only)]


def _set_up(config: Config, scenario: LabScenario) -> tuple[Run, Tester, LabTrial]:
    """Makes the run of a scenario: with no traffic or random faults, and its cars in place."""
    site, table = Site.of(config), config_table(config)
    for key in ("traffic", "faults", "statistics"):
        table.pop(key, None)
    starts = [1] * len(site.cars)
    if scenario.needs != "nothing":
        starts[0] = len(site.floors)
    elif scenario.starts_between:
        starts = [2] * len(site.cars)
    settings = {
        "duration": 0,
        "drain": False,
        "elevators.start_floor": list(map(site.floors.name, starts)),
        "lab.start": "between" if scenario.starts_between else "at_floor",
    }
    run = Run(config_from(table, settings, config.source), history=False, warn=None)
    trial = LabTrial(scenario)
    run.trace_to(trial.trace.append)
    return run, Tester(run), trial


def _conclude(trial: LabTrial, tester: Tester) -> LabTrial:
    trial.findings = tester.monitor.findings
    trial.unfinished, trial.untested = tester.unfinished, tester.untested
    trial.shared_waits, trial.seconds = tester.shared_waits, tester.now
    trial.never_connected = not tester.has_met_all
    return trial


def try_program(config: Config, scenario: LabScenario) -> LabTrial:
    """Plays a scenario in virtual time, against the config's program."""
    run, tester, trial = _set_up(config, scenario)
    try:
        run.drive(tester.play(scenario.play))
    except PluginError as error:
        raise PluginError(f"in the scenario {scenario.name}, {error}") from None
    return _conclude(trial, tester)


@frozen
class TcpBench:
    """Plays scenarios in real time, against a controller that it starts anew for each."""

    config: Config
    command: str
    port: int  # the first; 0 for any that is free
    jobs: int
    logs: Path  # a folder
    on_done: Callable[[LabTrial], object]

    def try_all(self, scenarios: Sequence[LabScenario]) -> list[LabTrial]:
        try:
            return trio.run(self._try_all, scenarios)
        except BaseExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _try_all(self, scenarios: Sequence[LabScenario]) -> list[LabTrial]:
        trials = [LabTrial(scenario) for scenario in scenarios]
        room = trio.Semaphore(self.jobs)

        async def take_turn(index: int) -> None:
            trials[index] = await self._try_until_trusted(scenarios[index])
            self.on_done(trials[index])
            room.release()

        scope, token = trio.CancelScope(), trio.lowlevel.current_trio_token()
        with Guard(lambda: token.run_sync_soon(scope.cancel)), scope:
            async with trio.open_nursery() as nursery:
                for index in range(len(scenarios)):
                    await room.acquire()
                    if any(map(_stops_the_suite, trials)):
                        break
                    nursery.start_soon(take_turn, index)
                    await trio.sleep(STAGGER_S)
        return trials

    async def _try_until_trusted(self, scenario: LabScenario) -> LabTrial:
        for tries in count(1):
            trial, lags = await self._try(scenario)
            if not (lag := harmful_lag(trial, lags)):
                break
            if tries == TRIES:
                trial.findings.clear()
                trial.unfinished = (
                    f"this computer was too busy: hoistway itself lagged in {TRIES} tries, last by "
                    f"{lag.seconds:.2f} s; end other programs, or try --jobs 1"
                )
                break
        return trial

    async def _try(self, scenario: LabScenario) -> tuple[LabTrial, Sequence[Lag]]:
        # In a thread, so that the labs that are running are not kept waiting.
        run, tester, trial = await trio.to_thread.run_sync(_set_up, self.config, scenario)
        trial.logs = [self.logs / f"{scenario.name}-car-{n}.log" for n in run.site.cars]
        with ExitStack() as stack:
            listeners = listen(LOCALHOST, self.port, len(trial.logs))
            for listener in listeners:
                stack.enter_context(listener)
            time = LabTime(run, Portions(tester.play(scenario.play)).up_to)
            controller = Controller(self.command, lambda car: trial.logs[car - 1])
            server = Server(
                time, listeners, controller, lambda *remark: trial.remarks.append(remark)
            )
            tester.missing = lambda: next(iter(server.missing.values()), None)
            await server.run()
        return _conclude(trial, tester), [lag for lag in time.lags if lag.until > tester.met_at]


def harmful_lag(trial: LabTrial, lags: Sequence[Lag]) -> Lag | None:
    """Returns the longest lag that may have caused a failure, or hidden one."""
    if not (trial.failure or trial.unfinished):
        return max((lag for lag in lags if lag.seconds > HIDING_LAG_S), default=None)
    near = trial.failure.t - NEAR_S if trial.failure else inf
    return max(
        (lag for lag in lags if lag.seconds > HARMFUL_LAG_S or lag.until > near), default=None
    )


def _stops_the_suite(trial: LabTrial) -> bool:
    """Whether each further scenario would take its longest, only to say the same."""
    unserved = trial.failure and trial.failure.breach.rule == "service"
    return bool(unserved or trial.never_connected)
