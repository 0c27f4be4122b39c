from collections.abc import Sequence
from pathlib import Path

import click

from controller.cli.options import FILE, OUTPUT
from controller.cli.terminal import Exit, hint, warn
from controller.outputs import atomic_write, check_outputs, keep_earlier


@click.command("report")
@click.argument("trace", type=FILE)
@click.option("--out", type=OUTPUT, required=True, help="The HTML file to write.")
def command(trace: Path, out: Path) -> int:
    """Turn a trace into one HTML page that works offline.

    It has the figures, a playback of the building, charts, and the longest waits explained.

    \b
    Examples:
      hoistway office --quiet --trace run.jsonl
      hoistway report run.jsonl --out run.html
    """
    check_outputs([out], [trace])
    write_report(trace, out, title=trace.name)
    return Exit.FINE


def write_report(
    trace: Path,
    out: Path,
    title: str,
    cut_short: bool = False,
    warnings: Sequence[str] | None = None,
    quietly: bool = False,
) -> None:
    """`warnings` are those that the run gave. A trace does not record them."""
    from controller.report.run_facts import RememberedTrace
    from controller.report.run_page import run_page

    file = RememberedTrace.open(trace)
    if warnings is None:  # those about the config can be found again
        warnings = file.config.warnings
    page = run_page(file, title, warnings)
    warn(file.warnings)
    with atomic_write(out) as write:
        write(page)
        if cut_short:
            keep_earlier(out, hint)
    if not quietly:
        hint(f"Wrote {out}; open it in a browser.")
