"""`hoistway make-test`: turn a recording into a pytest file."""

import os
import re
import warnings
from pathlib import Path

import click

from controller import shell
from controller.building.site import Site
from controller.cli.options import FILE, OUTPUT
from controller.cli.terminal import warn
from controller.config.files import SHIPPED, read_text
from controller.config.limits import MAX_SCRIPT_BYTES
from controller.config.loading import load_config
from controller.config.schema import Config
from controller.errors import InputError, blaming, printable
from controller.outputs import atomic_write, check_inputs, check_outputs, input_files
from controller.run.pytest_file import MOST_EVENTS, WATCHED, PytestFile
from controller.run.recording import read_command_line
from controller.run.run import Run


@click.command("make-test")
@click.argument("recording", type=FILE)
@click.option("--out", type=OUTPUT, help="[default: test_RECORDING.py]")
def command(recording: Path, out: Path | None) -> None:
    """Turn a recording into a pytest file.

    It runs the recording again, with the config and the plug-ins that its first line names. The
    test expects the events of that run.

    \b
    Example:
      hoistway make-test mine.txt
    """
    check_inputs(recording)
    lines = read_text(recording, MAX_SCRIPT_BYTES).splitlines()
    out = out or Path("test_" + re.sub(r"\W", "_", recording.stem.removeprefix("test_")) + ".py")
    with blaming(f"{recording}, line 1"):
        source, settings = read_command_line(lines[0] if lines else "")
        config = load_config(source, settings)
    check_outputs([out], [recording, *input_files(config)])
    if out.is_file():  # it may have been edited; and pytest would trip over a test_x.old-1.py
        raise InputError(f"{out} exists already; delete it, or choose another name with --out")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        run = Run(config)
        commands = _play(run, lines, recording)
        violations = len(run.finish().violations)
    warn(str(each.message) for each in caught)
    test = PytestFile(
        config=source,
        settings=settings,
        commands=commands,
        events=[event for event in run.events if event.event in WATCHED],
        floors=Site.of(config).floors,
        violations=violations,
        folder=_way_here(out) if _has_own_files(config) else None,
    )
    with atomic_write(out) as write:
        write(test.text)
    if violations:
        warn(["the run breaks a rule, and the test expects that it does"])
    if len(test.events) > MOST_EVENTS:
        warn([f"the test lists the first {MOST_EVENTS:,} events, and only counts the rest"])
    print(printable(f"Wrote {out}. Run it with: {shell.join(['pytest', str(out)])}"))


def _play(run: Run, lines: list[str], recording: Path) -> list[str]:
    """Returns the lines that were carried out: like a script, it stops at `quit`."""
    played = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            with blaming(f"{recording}, line {number}"):
                run.send(line)
            played.append(line)
            if run.events and run.events[-1].event == "run_ended":
                break
    return played


def _has_own_files(config: Config) -> bool:
    return any(path and not path.is_relative_to(SHIPPED) for path in input_files(config))


def _way_here(test: Path) -> str:
    """Returns the path from the test to the working folder, so that both can be moved together."""
    try:
        return Path(os.path.relpath(Path.cwd(), test.parent.resolve())).as_posix()
    except ValueError:  # they are on different drives
        return str(Path.cwd())
