import shlex
import time
from itertools import count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from controller.building.modes import MODES
from controller.building.switchboard import BUILDING_SWITCHES, CAR_SWITCHES
from controller.cli.options import FILE, override_options
from controller.cli.terminal import Exit, hint, printable, progress
from controller.config.loading import config_from, load_config
from controller.errors import InputError
from controller.simulation.wiring import load_algorithm

if TYPE_CHECKING:
    from controller.studies.fuzz.campaign import Findings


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
@override_options
def command(
    source: str | None, runs: int, jobs: int | None, out: Path, overrides: dict[str, Any]
) -> int:
    """Try random presses and faults; shrink a failure to a short script.

    Without CONFIG, the buildings are random too.

    \b
    Examples:
      hoistway fuzz --runs 2000
      hoistway fuzz office --set dispatch.algorithm=mine.py:Mine
    """
    from controller.studies.fuzz.campaign import fuzz

    config = load_config(source, overrides) if source else config_from({}, overrides, "--set")
    if config.ticks and not source:
        raise InputError(f"to fuzz a tick model, give its config: hoistway fuzz {config.model}")
    load_algorithm(config, None)
    if out.exists() and not out.is_dir():
        raise InputError(f"--out: {out} is a file, not a folder")
    overrides.pop("seed", None)  # it seeds the drawing, and each case draws its own

    began = time.monotonic()
    with progress("Fuzzing") as update:
        findings = fuzz(
            config if source else None,
            overrides,
            seed=config.seed,
            runs=runs,
            jobs=jobs,
            on_progress=lambda so_far: update(so_far.cases, runs),
        )
    hint(f"{findings.cases / (time.monotonic() - began):.0f} cases a second.")
    print(f"Tried {findings.cases:,} cases; {findings.reruns:,} were rerun in fresh processes.")
    if not config.ticks:
        _print_reach(findings)
    if findings.failure is None:
        print("No rule was broken.")
        return Exit.FINE
    # An earlier find is never overwritten; it may even be this run's input.
    pairs = ((out / f"case-{n}.toml", out / f"case-{n}.txt") for n in count(1))
    _write_failure(findings, *next(pair for pair in pairs if not any(map(Path.exists, pair))))
    return Exit.FAILED


def _print_reach(findings: "Findings") -> None:
    modes = [mode.name for mode in MODES[:-1]]
    for what, names in [("fault", CAR_SWITCHES + BUILDING_SWITCHES), ("mode", modes)]:
        counts = ", ".join(f"{name} {findings.reached[f'{what} {name}']}" for name in names)
        print(click.wrap_text(f"Cases that reached each {what}: {counts}.", subsequent_indent="  "))


def _write_failure(findings: "Findings", config: Path, script: Path) -> None:
    import tomli_w

    from controller.studies.fuzz.campaign import DOES_NOT_REPEAT
    from controller.studies.fuzz.twin import HASH_SEEDS

    assert findings.failure is not None
    case, problem = findings.failure
    show = shlex.join(["hoistway", str(config), "--script", str(script)])
    if problem == DOES_NOT_REPEAT:
        traces = {n: shlex.quote(str(config.with_suffix(f".{n}.jsonl"))) for n in HASH_SEEDS}
        runs = [f"PYTHONHASHSEED={n} {show} --quiet --trace {to}" for n, to in traces.items()]
        show = " && ".join([*runs, *(f"diff {a} {b}" for a, b in pairwise(traces.values()))])
    print(printable(f"\nFAILED: {problem}\n"))
    print("".join(f"    {line}\n" for line in case.script) or "    (no console line is needed)\n")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(tomli_w.dumps(case.config), encoding="utf-8")
    script.write_text("".join(f"{line}\n" for line in case.script), encoding="utf-8")
    print(printable(f"See it with:\n\n    {show}"))
