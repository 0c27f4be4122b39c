"""`hoistway assess`: is this design good enough?"""

from typing import Any

import click

from controller.cli.options import workbook_option
from controller.cli.study import run_study, study_options
from controller.report.assessment import assessment_document
from controller.studies.assess import Assessment


@click.command("assess")
@click.argument("origin", metavar="CONFIG")
@click.option(
    "--criteria",
    metavar="NAME|FILE",
    help="iso_office, iso_hotel, iso_residential, bco_office, or a file of your own. "
    "A population that names its own keeps them.",
)
@workbook_option
@study_options
def command(criteria: str | None, **options: Any) -> int:
    """Judge each bank in each case of a set of criteria.

    The criteria set the traffic, or ask for the config's own. The exit status is 1 if the design
    fails.

    \b
    Examples:
      hoistway assess office --criteria iso_office
      hoistway assess zoned_office --criteria bco_office --report lifts.html --workbook lifts.xlsx
    """
    return run_study(lambda plan: Assessment.of(plan, criteria), assessment_document, **options)
