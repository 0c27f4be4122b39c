"""`hoistway compare`: which variant is better, and by how much?"""

from typing import Any

import click

from controller.cli.study import run_study, study_options
from controller.config.loading import config_path, load_config
from controller.errors import InputError
from controller.outputs import check_inputs
from controller.report.comparison import comparison_document
from controller.report.options import options_document
from controller.studies.compare import Comparison
from controller.studies.options import config_axis
from controller.studies.study import StudyPlan


@click.command("compare")
@click.argument("origin", metavar="CONFIG")
@click.argument("others", metavar="[CONFIG]...", nargs=-1)
@click.option(
    "--vary",
    multiple=True,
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
def command(
    others: tuple[str, ...], figures: tuple[str, ...], key: str | None, **options: Any
) -> int:
    """Run variants on the same people, and say which is better.

    The first variant is the baseline. Each of several configs is a variant; with --vary, each is a
    scenario with a baseline of its own.

    \b
    Examples:
      hoistway compare existing.toml option_a.toml option_b.toml --report options.html
      hoistway compare office --vary dispatch.algorithm=eta,etd,mine.py:Mine
      hoistway compare office --vary elevators.speed=2.5,4 --figure energy_kwh --csv runs.csv
      hoistway compare office --vary traffic.pattern=up_peak,lunch --scenarios traffic.pattern \\
          --vary dispatch.algorithm=eta,etd
    """
    if not others and not options["vary"]:
        raise InputError("there is nothing to compare; give a second config, or --vary KEY=A,B")

    def study_of(plan: StudyPlan) -> Comparison:
        if others:
            check_inputs(*map(config_path, others))
            configs = [load_config(each, plan.overrides) for each in (options["origin"], *others)]
            plan.axes = [config_axis(configs), *plan.axes]
        return Comparison(plan, figures, key)

    is_of_options = others and not options["vary"]
    return run_study(
        study_of, options_document if is_of_options else comparison_document, **options
    )
