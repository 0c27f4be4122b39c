"""`hoistway size`: how many cars does the building need?"""

from typing import Any

import click

from controller.cli.options import workbook_option
from controller.cli.sizing.to_criteria import size_to_criteria
from controller.cli.sizing.to_limits import size_to_limits
from controller.cli.studies.study import study_options
from controller.config.limits import MAX_CARS
from controller.errors import InputError
from controller.studies.car_counts import USUAL_MAX_CARS

_COUNT = click.IntRange(1, MAX_CARS)


@click.command("size")
@click.argument("origin", metavar="CONFIG")
@click.option("--criteria", metavar="NAME|FILE", help="A set of criteria, as for assess.")
@click.option(
    "--limit",
    "limit_texts",
    multiple=True,
    metavar="FIGURE=X",
    help="The most that a summary figure may be; the least, for one such as a capacity. "
    "With --bank it is that bank's. Repeatable.",
)
@click.option("--bank", metavar="NAME", help="The bank to size.  [default with --criteria: all]")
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
    if (criteria is None) == (not limit_texts):
        raise InputError(
            "give either --criteria, such as iso_office, or --limit, such as wait.mean=25"
        )
    if criteria is not None:
        return size_to_criteria(criteria, bank, min_cars, max_cars, options)
    return size_to_limits(limit_texts, bank, min_cars, max_cars, options)
