import json
from pathlib import Path
from typing import Any

import click

from controller.cli.options import FILE, json_option, override_options
from controller.cli.terminal import Exit, warn
from controller.config.limits import MAX_PERIOD_SECONDS
from controller.config.loading import config_path
from controller.errors import blaming
from controller.outputs import check_inputs
from controller.report.demand import demand_document
from controller.report.document_text import to_text
from controller.traffic.survey import DemandSurvey, read_people, survey_config, surveyed


@click.command("survey")
@click.argument("path", metavar="FILE", type=FILE)
@click.argument("source", metavar="[CONFIG]", required=False)
@click.option(
    "--period",
    type=click.IntRange(60, MAX_PERIOD_SECONDS),
    metavar="S",
    help="Seconds in a period.  [default: 300, or the file's own if they are longer]",
)
@click.option("--population", metavar="NAME", help="Whom the file counts, if CONFIG has several.")
@override_options
@json_option
def command(
    path: Path,
    source: str | None,
    period: int | None,
    population: str | None,
    overrides: dict[str, Any],
    as_json: bool,
) -> int:
    """Show an arrivals file's demand, and write it as a profile.

    CONFIG gives the building and its population.

    \b
    Examples:
      hoistway survey turnstiles.csv office
      hoistway survey counts.xlsx --set building.floors=12 --set building.population=80
      hoistway survey turnstiles.csv office --period 900 --json
    """
    check_inputs(path, config_path(source) if source else None)
    config = survey_config(path, source, overrides)
    with blaming("--population"):
        people = surveyed(config, population)
    file = read_people(config, people)
    warn([*(f"{config.source}: {warning}" for warning in config.warnings), *file.warnings])
    with blaming(str(path)):
        survey = DemandSurvey(file.arrivals, config, people, period)
    if source is None and "building.population" not in overrides:
        warn(["the population is the default; name a CONFIG, or --set building.population"])
    document = demand_document(survey, config)
    print(json.dumps(survey.to_json(), indent=2) if as_json else to_text(document))
    return Exit.FINE
