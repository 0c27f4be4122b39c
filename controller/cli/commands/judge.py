import json
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from controller.building.site import Site
from controller.cli.commands.report import write_report
from controller.cli.options import (
    FILE,
    OUTPUT,
    cars_option,
    controller_option,
    json_option,
    lab_settings,
    override_options,
    port_option,
    program_option,
    rules_option,
)
from controller.cli.terminal import Exit, hint, warn
from controller.config.loading import load_config
from controller.config.schema import Config, RuleSet
from controller.errors import InputError, printable
from controller.lab.judge import ScenarioRun, TcpBench, scenarios_for, try_program
from controller.lab.scenarios import LabScenario
from controller.lab.verdict import (
    LabVerdict,
    ScenarioFiles,
    junit_xml,
    trial_line,
    verdict_json,
    verdict_text,
)
from controller.outputs import atomic_write, check_outputs, input_files
from controller.run.interrupts import interruptible

FAILURES = Path("judge-failures")
_EXITS = {"pass": Exit.FINE, "fail": Exit.FAILED, "inconclusive": Exit.INCONCLUSIVE}


@click.command("judge")
@click.argument("source", metavar="[CONFIG]", default="lab")
@rules_option(required=True)
@controller_option
@program_option
@cars_option
@port_option
@click.option("--only", multiple=True, metavar="NAME", help="A scenario, or a rule's scenarios.")
@click.option(
    "--jobs",
    type=click.IntRange(1, 64),
    metavar="N",
    help="Scenarios at once.  [default: all for one car with {port}, or else 1]",
)
@click.option(
    "--out",
    type=FILE,
    metavar="DIR",
    help=f"Keep every trace here; else failures go to {FAILURES}.",
)
@click.option("--junit", type=OUTPUT, help="Write JUnit XML, a test for each rule.")
@json_option
@override_options
@interruptible()
def command(
    source: str,
    rules: RuleSet,
    controller: str | None,
    program: str | None,
    cars: int | None,
    port: int,
    only: tuple[str, ...],
    jobs: int | None,
    out: Path | None,
    junit: Path | None,
    as_json: bool,
    overrides: dict[str, Any],
) -> int:
    """Try a lab controller in a suite of scenarios, and judge each rule.

    \b
    Examples:
      hoistway judge --rules ttk4235 --controller "./elevator {port}"
      hoistway judge --rules ttk4145 --program mine.py:Mine --cars 3
    """
    config = load_config(source, overrides | lab_settings(rules, program, cars))
    if config.lab is None:
        raise InputError(f"the {config.model} model has no motor to drive; leave CONFIG out")
    if bool(controller) == bool(config.lab.program):
        raise InputError("give either --controller COMMAND or --program FILE.py:Name")
    scenarios = scenarios_for(config, only)
    check_outputs([junit], input_files(config))
    if (folder := out or FAILURES).exists() and not folder.is_dir():
        raise InputError(f"--out: {folder} is a file, not a folder")
    warn(config.warnings)
    done: list[ScenarioRun] = []

    def show(trial: ScenarioRun) -> ScenarioRun:
        done.append(trial)
        hint(f"[{len(done)}/{len(scenarios)}] {trial_line(trial)}")
        return trial

    with TemporaryDirectory() as logs:
        if controller:
            jobs = _jobs(config, controller, scenarios, jobs)
            first_port = 0 if "{port}" in controller else port
            trials = TcpBench(config, controller, first_port, jobs, Path(logs), show).try_all(
                scenarios
            )
        else:
            with redirect_stdout(sys.stderr):  # its prints must not get into the verdict
                trials = [show(try_program(config, each)) for each in scenarios]
        verdict = LabVerdict(rules, trials)
        kept = [t for t in trials if not t.is_skipped and (out or t.failure or t.unfinished)]
        files = {trial.scenario.name: _keep(trial, folder) for trial in kept}
    if junit:
        with atomic_write(junit) as write:
            write(junit_xml(verdict, files))
    print(
        json.dumps(verdict_json(verdict, files), indent=2)
        if as_json
        else printable(verdict_text(verdict, files))
    )
    return _EXITS[verdict.word]


def _jobs(config: Config, controller: str, scenarios: list[LabScenario], jobs: int | None) -> int:
    """The cars of two scenarios would hear each other's broadcasts, so several go in turn."""
    has_port, count = "{port}" in controller, len(scenarios)
    if (jobs or 1) > 1 and not has_port:
        raise InputError("--jobs: side by side, each scenario needs its own {port} in the command")
    jobs = jobs or (count if has_port and len(Site.of(config).cars) == 1 else 1)
    how = "in turn" if jobs == 1 else "side by side"
    hint(f"Trying {count} scenario{'s' * (count > 1)} {how}, for up to a minute each.")
    return jobs


def _keep(trial: ScenarioRun, folder: Path) -> ScenarioFiles:
    folder.mkdir(parents=True, exist_ok=True)
    trace = folder / f"{trial.scenario.name}.jsonl"
    with atomic_write(trace) as write:
        write("".join(trial.trace))
    logs = [Path(shutil.copy(log, folder)) for log in trial.logs]
    page = None
    if trial.failure:
        write_report(trace, page := trace.with_suffix(".html"), trial.scenario.name, quietly=True)
    return ScenarioFiles(trace, page, logs)
