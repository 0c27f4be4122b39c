import json
import shutil
import sys
import time
from contextlib import redirect_stdout
from itertools import count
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
    only_option,
    override_options,
    port_option,
    program_option,
    rules_option,
    waive_option,
)
from controller.cli.terminal import Exit, hint, warn
from controller.config.loading import load_config
from controller.config.schema import Config, RuleSet
from controller.errors import InputError, printable
from controller.lab.bench import BenchPlan, TcpBench
from controller.lab.driver import FIRST_PORT
from controller.lab.hosts import Isolation
from controller.lab.judge import INTERRUPTED, LabTrial, scenarios_for, try_program
from controller.lab.ports import check_ports
from controller.lab.verdict import (
    VERDICT_FILE,
    LabVerdict,
    junit_xml,
    trial_text,
    verdict_json,
    verdict_text,
)
from controller.outputs import atomic_write, check_folder, check_outputs, input_files
from controller.text import capitalized

FAILURES = Path("judge-failures")
MOST_JOBS = 64
_EXITS = {"pass": Exit.FINE, "fail": Exit.FAILED, "inconclusive": Exit.INCONCLUSIVE}


@click.command("judge")
@click.argument("source", metavar="[CONFIG]", default="lab")
@rules_option(required=True)
@controller_option
@program_option
@cars_option
@port_option
@only_option
@waive_option
@click.option("--no-isolate", is_flag=True, help="Run the controller on this computer's network.")
@click.option(
    "--jobs",
    type=click.IntRange(1, MOST_JOBS),
    metavar="N",
    help="The most scenarios at once.  [default: as many as run without lag]",
)
@click.option(
    "--out",
    type=FILE,
    metavar="DIR",
    help=f"Keep every trace, and the verdict; else failures go to {FAILURES}.",
)
@click.option("--junit", type=OUTPUT, help="Write JUnit XML, a test for each rule.")
@click.option("--folder", type=FILE, default=".", hidden=True)  # where `grade` has the controller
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
    waive: tuple[str, ...],
    no_isolate: bool,
    jobs: int | None,
    out: Path | None,
    junit: Path | None,
    folder: Path,
    as_json: bool,
    overrides: dict[str, Any],
) -> int:
    """Try a lab controller in a suite of scenarios, and judge each rule.

    \b
    Examples:
      hoistway judge --rules ttk4235 --controller ./elevator
      hoistway judge --rules ttk4145 --program mine.py:Mine --cars 3
    """
    config = load_config(source, overrides | lab_settings(rules, program, cars, waive))
    if config.lab is None:
        raise InputError(f"the {config.model} model has no motor to drive; leave CONFIG out")
    if bool(controller) == bool(config.lab.program):
        raise InputError("give either --controller COMMAND or --program FILE.py:Name")
    trials = list(map(LabTrial, scenarios_for(config, only)))
    check_outputs([junit], input_files(config))
    check_folder("--out", kept := out or FAILURES)
    warn(config.warnings)
    done, told, began, status = count(1), set[str](), time.monotonic(), None

    def show(trial: LabTrial) -> None:
        hint(f"[{next(done)}/{len(trials)}] {trial_text(trial, told)}")

    with TemporaryDirectory() as logs:
        try:
            if controller:
                plan = _plan(config, controller, folder.resolve(), port, jobs, no_isolate, trials)
                TcpBench(config, plan, Path(logs), show).try_all(trials)
            else:
                with redirect_stdout(sys.stderr):  # its prints must not get into the verdict
                    for trial in trials:
                        show(try_program(config, trial))
        except KeyboardInterrupt:
            status = Exit.INTERRUPTED
        for trial in trials:
            is_telling = trial.failures or trial.unfinished not in (None, INTERRUPTED)
            if trial.seconds and (out or is_telling):
                _keep(trial, kept)
    verdict = LabVerdict.of(config, trials)
    document = json.dumps(verdict_json(verdict), indent=2)
    if junit:
        with atomic_write(junit) as write:
            write(junit_xml(verdict, time.monotonic() - began))
    if out and out.is_dir():
        with atomic_write(out / VERDICT_FILE) as write:
            write(document + "\n")
    print(document if as_json else printable(verdict_text(verdict)))
    return status or _EXITS[verdict.word]


def _plan(
    config: Config,
    controller: str,
    folder: Path,
    port: int,
    jobs: int | None,
    no_isolate: bool,
    trials: list[LabTrial],
) -> BenchPlan:
    """Decides where the controller runs, and how many scenarios can run at once."""
    check_ports(port, cars := len(Site.of(config).cars))
    has_port, has_hosts = "{port}" in controller, False
    flaw: str | None = "--no-isolate was given"
    if not no_isolate:
        has_hosts, flaw = Isolation.tried_in(folder)
        if flaw:
            hint(f"{capitalized(flaw)}.")
    if not has_hosts and (jobs or 1) > 1 and not has_port:
        raise InputError("--jobs: without isolation, each scenario needs {port} in the command")
    # Without isolation, scenarios with several cars would hear each other.
    are_apart = has_port and cars == 1 if no_isolate else not flaw
    jobs = jobs or (MOST_JOBS if are_apart else 1)
    if len(trials) > 1:
        how = "in turn" if jobs == 1 else "side by side"
        hint(f"Trying {len(trials)} scenarios {how}, for about half a minute each.")
    if has_hosts:
        return BenchPlan(controller, folder, port or FIRST_PORT, jobs, why_not_isolated=None)
    return BenchPlan(controller, folder, 0 if has_port else port, jobs, why_not_isolated=flaw)


def _keep(trial: LabTrial, folder: Path) -> None:
    """Writes a trial's trace and logs into the folder, with a playback if it failed."""
    folder.mkdir(parents=True, exist_ok=True)
    trial.trace_file = folder / f"{trial.scenario.name}.jsonl"
    with atomic_write(trial.trace_file) as write:
        write("".join(trial.trace))
    trial.logs = [Path(shutil.copy(log, folder)) for log in trial.logs]
    if trial.failures:
        trial.page = trial.trace_file.with_suffix(".html")
        write_report(trial.trace_file, trial.page, trial.scenario.name, quietly=True)
