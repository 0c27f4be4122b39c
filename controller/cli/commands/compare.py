"""`hoistway compare`: which variant is better, and by how much?"""

from typing import Any

import click

from controller.cli.study import run_study, study_options
from controller.report.comparison import comparison_document
from controller.studies.compare import Comparison


@click.command("compare")
@click.argument("origin", metavar="CONFIG")
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="KEY=A,B",
    help="A config key and its values. Repeat it for a grid.",
)
@click.option(
    "--figure",
    "figures",
    multiple=True,
    metavar="NAME",
    help="A summary figure to show in place of the usual ones. Repeatable.",
)
@click.option(
    "--scenarios",
    "key",
    metavar="KEY",
    help="A key of --vary. Each of its values gets a baseline of its own.",
)
@study_options
def command(figures: tuple[str, ...], key: str | None, **options: Any) -> int:
    """Run variants on the same people, and say which is better.

    The first variant is the baseline.

    \b
    Examples:
      hoistway compare office --vary dispatch.algorithm=eta,etd,mine.py:Mine
      hoistway compare office --vary elevators.speed=2.5,4 --figure energy_kwh --csv runs.csv
      hoistway compare office --vary traffic.pattern=up_peak,lunch --scenarios traffic.pattern \\
          --vary dispatch.algorithm=eta,etd
    """
    return run_study(lambda plan: Comparison(plan, figures, key), comparison_document, **options)
