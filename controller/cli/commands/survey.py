import json
from pathlib import Path
from typing import Any

import click
from attrs import evolve

from controller.cli.options import FILE, json_option, override_options
from controller.cli.terminal import Exit, warn
from controller.config.limits import MAX_PERIOD_SECONDS
from controller.config.loading import config_from, config_path, load_config
from controller.config.schema import Config
from controller.errors import InputError, blaming, printable
from controller.outputs import check_inputs
from controller.run.inputs import read_inputs
from controller.traffic.survey import DemandSurvey


@click.command("survey")
@click.argument("path", metavar="FILE", type=FILE)
@click.argument("source", metavar="[CONFIG]", required=False)
@click.option(
    "--period",
    type=click.IntRange(60, MAX_PERIOD_SECONDS),
    metavar="S",
    help="Seconds in a period.  [default: 300, or the file's own if they are longer]",
)
@override_options
@json_option
def command(
    path: Path, source: str | None, period: int | None, overrides: dict[str, Any], as_json: bool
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
    config = _config(path, source, overrides)
    inputs = read_inputs(config)
    warn(inputs.warnings)
    if not inputs.arrivals:
        raise InputError(f"{path}: there is nobody to count")
    with blaming(str(path)):
        survey = DemandSurvey(inputs.arrivals, config, period)
    if source is None and "building.population" not in overrides:
        warn(["the population is the default; name a CONFIG, or --set building.population"])
    print(json.dumps(survey.as_json(), indent=2) if as_json else printable(survey.text()))
    return Exit.FINE


def _config(path: Path, source: str | None, overrides: dict[str, Any]) -> Config:
    """Loads the config without its own start and duration, which would cut the file."""
    overrides = overrides | {"traffic.path": path}
    config = load_config(source, overrides) if source else config_from({}, overrides, "--set")
    if not config.traits.uses("building.population"):
        raise InputError(f"the {config.traits.name} has no population; name another config")
    start = config.traffic.start if "traffic.start" in overrides else None
    return evolve(
        config,
        duration=config.duration if "duration" in overrides else None,
        traffic=evolve(config.traffic, start=start),
        statistics=Config().statistics,
    )
