"""`hoistway assess`: is this design good enough?"""

from typing import Any

import click
from attrs import asdict

from controller.cli.criteria.document import document_of
from controller.cli.criteria.words import assessment_json, findings_of
from controller.cli.options import workbook_option
from controller.cli.studies.client_files import client_files
from controller.cli.studies.study import Study, study_options
from controller.cli.terminal import Exit
from controller.studies.assess import plan_assessment


@click.command("assess")
@click.argument("origin", metavar="CONFIG")
@click.option(
    "--criteria",
    "name",
    required=True,
    metavar="NAME|FILE",
    help="iso_office, iso_hotel, iso_residential, bco_office, or a file of your own.",
)
@workbook_option
@study_options
def command(name: str, **options: Any) -> int:
    """Judge each bank in each case of a set of criteria.

    The criteria set the traffic, or ask for the config's own. The exit status is 1 if the design
    fails.

    \b
    Examples:
      hoistway assess office --criteria iso_office
      hoistway assess zoned_office --criteria bco_office --report lifts.html --workbook lifts.xlsx
    """
    study = Study.of(options)
    assessment = plan_assessment(study, name)

    study.run(assessment.run)

    findings = findings_of(assessment, ["assess", "--criteria", name])
    head = {"criteria": asdict(assessment.criteria), "seeds": list(assessment.seeds)}
    files = client_files(
        lambda: document_of(assessment, study.command_line(findings), study.warnings(findings))
    )
    status = study.finish(findings, head | assessment_json(assessment, study.source), *files)
    return status or (Exit.FINE if assessment.passes else Exit.FAILED)
