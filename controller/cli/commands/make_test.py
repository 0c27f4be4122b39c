"""`hoistway make-test`: turn a recording into a pytest file."""

import re
from pathlib import Path

import click

from controller import shell
from controller.cli.options import FILE, OUTPUT
from controller.cli.terminal import warn
from controller.errors import printable
from controller.outputs import check_inputs
from controller.run.recording import write_test


@click.command("make-test")
@click.argument("recording", type=FILE)
@click.option("--out", type=OUTPUT, help="[default: test_RECORDING.py]")
def command(recording: Path, out: Path | None) -> None:
    """Turn a recording into a pytest file.

    It runs the recording again, with the config and the plug-ins that its first line names. The
    test runs on a Rig, under pytest-trio, and expects the events of that run.

    \b
    Example:
      hoistway make-test mine.txt
    """
    check_inputs(recording)
    out = out or Path("test_" + re.sub(r"\W", "_", recording.stem.removeprefix("test_")) + ".py")
    write_test(recording, out, lambda text: warn([text]))
    print(printable(f"Wrote {out}. Run it with: {shell.join(['pytest', str(out)])}"))
