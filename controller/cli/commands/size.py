"""`hoistway size`: how many cars does the building need?"""

from typing import Any

import click

from controller.cli.options import workbook_option
from controller.cli.study import run_study, study_options
from controller.config.limits import MAX_CARS
from controller.errors import InputError, quoted
from controller.report.sizing import criteria_document, limits_document
from controller.studies.limits import Limit
from controller.studies.size import USUAL_MAX_CARS, LimitSizing
from controller.studies.size_to_criteria import CriteriaSizing
from controller.studies.study import StudyPlan
from controller.studies.variants import config_of

_EITHER = "give either --criteria, such as iso_office, or --limit, such as wait.mean=25"
_COUNT = click.IntRange(1, MAX_CARS)


@click.command("size")
@click.argument("origin", metavar="CONFIG")
@click.option("--bank", metavar="NAME", help="The bank to size.  [default with --criteria: all]")
@click.option("--criteria", metavar="NAME|FILE", help="A set of criteria, as for assess.")
@click.option(
    "--limit",
    "limit_texts",
    multiple=True,
    metavar="FIGURE=X",
    help="The most that a summary figure may be; the least, for one such as a capacity. "
    "With --bank it is that bank's. Repeatable.",
)
@click.option(
    "--vary", multiple=True, metavar="KEY=A,B", help="Size for each of these values. Repeatable."
)
@click.option("--min-cars", type=_COUNT, default=1, metavar="N", help="The fewest to try.")
@click.option(
    "--max-cars",
    type=_COUNT,
    metavar="N",
    help=f"The most.  [default: {USUAL_MAX_CARS}, or more in a large building]",
)
@workbook_option
@study_options
def command(
    criteria: str | None,
    limit_texts: tuple[str, ...],
    bank: str | None,
    min_cars: int,
    max_cars: int | None,
    **options: Any,
) -> int:
    """Find the fewest cars that meet a set of criteria, or your own limits.

    A count passes if the whole 95% confidence interval meets each limit, and no run saturates,
    strands people, turns them away or breaks a rule.

    \b
    Examples:
      hoistway size zoned_office --criteria iso_office --report lifts.html
      hoistway size office --limit wait.mean=25 --limit wait.p95=60
      hoistway size office --limit wait.mean=25 --vary elevators.speed=1.6,2.5 --min-cars 4
      hoistway size zoned_office --bank low --limit capacity_percent=15
    """
    among = bank, min_cars, max_cars

    def to_criteria(plan: StudyPlan) -> CriteriaSizing:
        if criteria is None and not config_of(plan.origin, plan.overrides).populations:
            raise InputError(_EITHER)
        return CriteriaSizing(plan, criteria, *among)

    if not limit_texts:
        return run_study(to_criteria, criteria_document, **options)
    if criteria is not None:
        raise InputError(_EITHER)
    return run_study(
        lambda plan: LimitSizing(plan, list(map(_limit, limit_texts)), *among),
        limits_document,
        **options,
    )


def _limit(text: str) -> Limit:
    name, _, number = text.partition("=")
    try:
        value = float(number)
    except ValueError:
        raise InputError(
            f"--limit {quoted(text)}: expected a figure and a number, such as wait.mean=25"
        ) from None
    return Limit(name.strip(), value)
