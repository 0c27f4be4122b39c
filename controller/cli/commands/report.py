"""`hoistway report`: the page of a run, from its trace."""

from pathlib import Path

import click

from controller.cli.frontend import write_report
from controller.cli.options import FILE, OUTPUT
from controller.cli.terminal import Exit
from controller.outputs import check_outputs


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
