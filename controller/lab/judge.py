"""Chooses the scenarios, sets one up, and plays it in virtual time. `bench.py` does real time."""

from collections.abc import Sequence
from pathlib import Path

from attrs import define, field

from controller.building.site import Site
from controller.config.loading import config_from, config_table
from controller.config.schema import Config
from controller.errors import InputError, PluginError, quoted, suggestion
from controller.kernel.randomness import stream
from controller.lab.rules.delays import Delays, excuse_for
from controller.lab.rules.monitor import LabFinding
from controller.lab.scenarios import FLOORS, RULES, SCENARIOS, LabScenario, rules_of
from controller.lab.tester import Tester
from controller.run.model import model_of
from controller.run.run import Run

HIDING_S = 1  # so long a delay may have hidden a failure
INTERRUPTED = "the judge was interrupted"


@define
class LabTrial:
    """One scenario, as it went."""

    scenario: LabScenario
    findings: list[LabFinding] = field(factory=list)
    remarks: list[tuple[int, str]] = field(factory=list)  # on the protocol, each after its car
    unfinished: str | None = INTERRUPTED  # why; the verdict is then no pass
    disturbed: bool = True  # it is unfinished by Ctrl-C or a busy computer, not by the controller
    skipped: str | None = None  # why it is not for this controller; that costs no pass
    doubt: str | None = None  # the delay for which it cannot be trusted
    repeats: list[set[str]] = field(factory=list)  # the rules that failed in each
    never_connected: bool = False
    untested: dict[str, str] = field(factory=dict)  # by rule: why
    shared_waits: list[tuple[float, float]] = field(factory=list)
    seconds: float = 0
    trace: list[str] = field(factory=list)  # its lines
    logs: list[Path] = field(factory=list)
    trace_file: Path | None = None  # if it is kept
    page: Path | None = None  # the playback of a failure

    @classmethod
    def not_played(
        cls, scenario: LabScenario, *, unfinished: str | None = None, skipped: str | None = None
    ) -> "LabTrial":
        return cls(scenario, unfinished=unfinished, disturbed=False, skipped=skipped)

    @property
    def failures(self) -> list[LabFinding]:
        return [each for each in self.findings if each.fails]

    @property
    def failed_rules(self) -> set[str]:
        return {each.breach.rule for each in self.failures}


def scenarios_for(config: Config, only: Sequence[str]) -> list[LabScenario]:
    """Returns the scenarios that fit the config. `only` names some, or rules that they test."""
    assert config.lab is not None
    site = model_of(config).site  # which refuses a building that the lab cannot hold
    if len(site.floors) < FLOORS:
        raise InputError(f"the scenarios need {FLOORS} floors or more; start from the config lab")
    fitting = [
        each
        for each in SCENARIOS
        if each.only_in in (None, config.lab.rules)
        and (each.needs == "nothing" or len(site.cars) > 1)
    ]
    names = [scenario.name for scenario in fitting]
    for name in only:
        if not any(name in (each.name, *each.rules) for each in fitting):
            known = any(name in (each.name, *each.rules) for each in SCENARIOS)
            why = "is not tried with these rules and cars" if known else "is unknown"
            raise InputError(
                f"--only: {quoted(name)} {why}; {suggestion('' if known else name, names)}"
            )
    return [each for each in fitting if not only or {each.name, *each.rules} & set(only)]


def left_out(config: Config, chosen: Sequence[LabScenario]) -> dict[str, str]:
    """Returns the rules that these scenarios cannot pass, each with the reason."""
    assert config.lab is not None and config.lab.rules is not None
    fitting, reasons = scenarios_for(config, ()), {}
    for rule in rules_of(config.lab.rules):
        own = [each for each in SCENARIOS if each.play in RULES[rule].tested_by]
        if not any(each.only_in in (None, config.lab.rules) for each in own):
            reasons[rule] = f"the rules {config.lab.rules} do not judge it"
        elif not any(each in fitting for each in own):
            reasons[rule] = "it needs several cars; give --cars 3"
        elif not any(each in chosen for each in own):
            reasons[rule] = "--only left it out"
    return reasons


def set_up(config: Config, trial: LabTrial) -> tuple[Run, Tester]:
    """Makes the run of a scenario: with no traffic or random faults, and its cars in place."""
    site, table, scenario = Site.of(config), config_table(config), trial.scenario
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
    run.trace_to(trial.trace.append)
    return run, Tester(run, stream(config.seed, f"judge/{scenario.name}"))


def conclude(trial: LabTrial, run: Run, tester: Tester) -> None:
    """Fills in how the scenario went, even if it was cut short."""
    findings = [] if tester.skipped else tester.monitor.findings
    trial.findings = [each for each in findings if not each.excuse]
    trial.unfinished = tester.unfinished if run.ending == "finished" else INTERRUPTED
    trial.skipped, trial.untested = tester.skipped, tester.untested
    trial.shared_waits, trial.seconds = tester.shared_waits, tester.now
    trial.never_connected = not tester.has_met_all
    excuses = (each.excuse for each in findings if each.excuse)
    trial.doubt = next(excuses, None) or _doubt(trial, tester.monitor.delays)
    trial.disturbed = run.ending != "finished" or bool(trial.doubt)


def _doubt(trial: LabTrial, delays: Delays) -> str | None:
    """Returns the delay that may have kept a scenario from its end, or hidden a failure in it."""
    if trial.failures:
        return None
    if (trial.unfinished or trial.skipped) and delays.excuse:
        return delays.excuse
    longest = delays.longest
    return excuse_for(longest) if longest and longest.seconds > HIDING_S else None


def try_program(config: Config, trial: LabTrial) -> LabTrial:
    """Plays a scenario in virtual time, against the config's program."""
    run, tester = set_up(config, trial)
    try:
        run.drive(tester.play(trial.scenario.play))
    except PluginError as error:
        raise PluginError(f"in the scenario {trial.scenario.name}, {error}") from None
    conclude(trial, run, tester)
    return trial
