"""`hoistway fuzz`: can random presses and faults break a rule?"""

import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from controller import shell
from controller.cli.options import (
    FILE,
    cars_option,
    lab_settings,
    override_options,
    program_option,
    rules_option,
)
from controller.cli.terminal import Exit, hint, progress, warn
from controller.config.loading import config_from, load_config
from controller.config.schema import Config
from controller.errors import InputError, printable
from controller.outputs import check_folder, check_inputs, input_files
from controller.run.model import model_of
from controller.studies.fuzz.campaign import DOES_NOT_REPEAT, FuzzTally, fuzz
from controller.studies.fuzz.case import HASH_SEEDS, reachable


@click.command("fuzz")
@click.argument("source", metavar="[CONFIG]", required=False)
@click.option(
    "--runs",
    type=click.IntRange(1, 10_000_000),
    default=500,
    metavar="N",
    help="Cases to try.  [default: 500]",
)
@click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Processes.  [default: all cores]"
)
@click.option(
    "--out",
    type=FILE,
    default="fuzz-failures",
    metavar="DIR",
    help="Where a failure goes.  [default: fuzz-failures]",
)
@program_option
@rules_option()
@cars_option
@override_options
def command(
    source: str | None,
    runs: int,
    jobs: int | None,
    out: Path,
    program: str | None,
    rules: str | None,
    cars: int | None,
    overrides: dict[str, Any],
) -> int:
    """Try random presses and faults; shrink a failure to a short script.

    Without CONFIG, the buildings are random too.

    \b
    Examples:
      hoistway fuzz --runs 2000
      hoistway fuzz office --set dispatch.algorithm=mine.py:Mine
      hoistway fuzz --program mine.py:Mine --rules ttk4145 --cars 3
    """
    overrides |= lab_settings(rules, program, cars)
    source = source or ("lab" if program or rules else None)
    config = load_config(source, overrides) if source else config_from({}, overrides, "--set")
    if not (source or config.traits.uses("banks")):  # the buildings that it draws have some
        raise InputError(f"to fuzz a tick model, give its config: hoistway fuzz {config.model}")
    if config.lab and not (config.lab.program and config.lab.rules):
        raise InputError("to fuzz in the lab, give both --program FILE.py:Name and --rules")
    model_of(config).load_plugins()
    check_inputs(*input_files(config))
    check_folder("--out", out)
    overrides.pop("seed", None)  # it seeds the drawing, and each case draws its own

    began = time.monotonic()
    with progress("Fuzzing") as update:
        tally = fuzz(
            config if source else None,
            overrides,
            seed=config.seed,
            runs=runs,
            jobs=jobs,
            on_progress=lambda so_far: update(so_far.cases, runs),
        )
    warn(sorted(tally.warnings))
    hint(f"{tally.cases / (time.monotonic() - began):.1f} cases a second.")
    if tally.failure is None:
        _print_tally(tally, config)
        print("No rule was broken.")
        return Exit.FINE
    case, problem = tally.failure
    try:  # the files first: a reader of stdout that has gone must not cost them
        saved = case.save(out)
    finally:
        _print_tally(tally, config)
        print(printable(f"\nFAILED: {problem}\n"))
        print("".join(f"    {line}\n" for line in case.script or ["(no console line is needed)"]))
    print(printable(f"See it with:\n\n    {_command_to_see(problem, *saved)}"))
    return Exit.FAILED


def _print_tally(tally: FuzzTally, config: Config) -> None:
    forks = f", and {tally.forks:,} forked" if tally.forks else ""
    print(f"Tried {tally.cases:,} cases; {tally.reruns:,} were rerun in fresh processes{forks}.")
    for what, names in reachable(config).items():
        counts = ", ".join(f"{name} {tally.reached[f'{what} {name}']}" for name in names)
        print(click.wrap_text(f"Cases that reached each {what}: {counts}.", subsequent_indent="  "))


def _command_to_see(problem: str, config: Path, script: Path) -> str:
    """Returns the command that shows a failure: a run, or runs whose traces differ."""
    show = shell.join(["hoistway", str(config), "--script", str(script)])
    if problem != DOES_NOT_REPEAT:
        return show
    traces = {n: shell.join([str(config.with_suffix(f".{n}.jsonl"))]) for n in HASH_SEEDS}
    runs = {n: f"{show} --quiet --trace {trace}" for n, trace in traces.items()}
    pairs = [f"{a} {b}" for a, b in pairwise(traces.values())]
    if shell.WINDOWS:
        steps = [f"$env:PYTHONHASHSEED={n}; {run}" for n, run in runs.items()]
        return "; ".join([*steps, "$env:PYTHONHASHSEED=$null", *(f"fc.exe {p}" for p in pairs)])
    steps = [f"PYTHONHASHSEED={n} {run}" for n, run in runs.items()]
    return " && ".join([*steps, *(f"diff {pair}" for pair in pairs)])
