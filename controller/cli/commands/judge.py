import json
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from controller.building.site import Site
from controller.cli.frontend import write_report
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
from controller.lab.judge import LabTrial, TcpBench, scenarios_for, try_program
from controller.lab.scenarios import LabScenario
from controller.lab.verdict import LabVerdict, junit_xml, trial_line, verdict_json, verdict_text
from controller.outputs import atomic_write, check_outputs, input_files
from controller.text import counted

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
    done: list[LabTrial] = []

    def show(trial: LabTrial) -> LabTrial:
        done.append(trial)
        hint(f"[{len(done)}/{len(scenarios)}] {trial_line(trial)}")
        return trial

    with TemporaryDirectory() as logs:
        if controller:
            jobs = _jobs(config, controller, scenarios, jobs)
            first_port = 0 if "{port}" in controller else port
            bench = TcpBench(config, controller, first_port, jobs, Path(logs), show)
            trials = bench.try_all(scenarios)
        else:
            with redirect_stdout(sys.stderr):  # its prints must not get into the verdict
                trials = [show(try_program(config, each)) for each in scenarios]
        for trial in trials:
            if trial.trace and (out or trial.failure or trial.unfinished):
                _keep(trial, folder)
    verdict = LabVerdict(rules, trials)
    if junit:
        with atomic_write(junit) as write:
            write(junit_xml(verdict))
    if as_json:
        print(json.dumps(verdict_json(verdict), indent=2))
    else:
        print(printable(verdict_text(verdict)))
    return _EXITS[verdict.word]


def _jobs(config: Config, controller: str, scenarios: list[LabScenario], jobs: int | None) -> int:
    """Returns how many scenarios run at once. Those with several cars would hear each other."""
    has_port, count = "{port}" in controller, len(scenarios)
    if (jobs or 1) > 1 and not has_port:
        raise InputError("--jobs: side by side, each scenario needs its own {port} in the command")
    jobs = jobs or (count if has_port and len(Site.of(config).cars) == 1 else 1)
    how = "in turn" if jobs == 1 else "side by side"
    hint(f"Trying {counted(count, 'scenario')} {how}, for up to a minute each.")
    return jobs


def _keep(trial: LabTrial, folder: Path) -> None:
    """Writes a trial's trace and logs into the folder, with a playback if it failed."""
    folder.mkdir(parents=True, exist_ok=True)
    trial.trace_file = folder / f"{trial.scenario.name}.jsonl"
    with atomic_write(trial.trace_file) as write:
        write("".join(trial.trace))
    trial.logs = [Path(shutil.copy(log, folder)) for log in trial.logs]
    if trial.failure:
        trial.page = trial.trace_file.with_suffix(".html")
        write_report(trial.trace_file, trial.page, trial.scenario.name, quietly=True)
