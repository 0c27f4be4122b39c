from pathlib import Path

import click

from controller.cli.options import FILE
from controller.cli.outputs import check_outputs
from controller.cli.terminal import Exit, hint, warn


@click.command("report")
@click.argument("trace", type=FILE)
@click.option("--out", type=FILE, metavar="FILE", required=True, help="The HTML file to write.")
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


def write_report(trace: Path, out: Path, title: str) -> None:
    from controller.report.remembered_trace import RememberedTrace
    from controller.report.run_page import run_page

    file = RememberedTrace.open(trace)
    page = run_page(file, title)
    warn(file.warnings)
    # A file's name need not be valid Unicode, and it is the title.
    out.write_text(page, encoding="utf-8", errors="backslashreplace", newline="\n")
    hint(f"Wrote {out}; open it in a browser.")
