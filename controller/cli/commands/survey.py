import json
from math import fsum
from pathlib import Path
from typing import Any

import click
from attrs import evolve

from controller.building.site import Site
from controller.cli.options import FILE, json_option, override_options
from controller.cli.survey_text import survey_text
from controller.cli.terminal import Exit, warn
from controller.config.limits import MAX_PERIOD_SECONDS
from controller.config.loading import config_from, config_path, config_table, load_config
from controller.config.schema import Config
from controller.errors import InputError, blaming, printable
from controller.kernel.time import SECOND, microseconds
from controller.outputs import check_inputs
from controller.simulation.inputs import read_inputs
from controller.traffic.arrivals import Arrivals
from controller.traffic.routes import used
from controller.traffic.survey.demand import BETWEEN, Count, Demand, demand_of
from controller.traffic.survey.peaks import peaks_of
from controller.traffic.survey.profile_text import config_text, population_under, profile_of

_USUAL_PERIOD = 300 * SECOND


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
        survey = _survey(_demand(inputs.arrivals, config, period), config)
    if source is None and "building.population" not in overrides:
        warn(["the population is the default; name a CONFIG, or --set building.population"])
    print(json.dumps(survey, indent=2) if as_json else printable(survey_text(survey)))
    return Exit.FINE


def _config(path: Path, source: str | None, overrides: dict[str, Any]) -> Config:
    """The config's own start and duration are left out, as they would cut the file."""
    overrides = overrides | {"traffic.path": path}
    config = load_config(source, overrides) if source else config_from({}, overrides, "--set")
    if not config.traits.uses("building.population"):
        raise InputError(f"the {config.model} model has no population; name another config")
    start = config.traffic.start if "traffic.start" in overrides else None
    return evolve(
        config,
        duration=config.duration if "duration" in overrides else None,
        traffic=evolve(config.traffic, start=start),
        statistics=Config().statistics,
    )


def _demand(arrivals: Arrivals, config: Config, period: int | None) -> Demand:
    own = min(arrivals.spans, default=0)
    length = period * SECOND if period else max(own, _USUAL_PERIOD)
    return demand_of(
        arrivals,
        Site.of(config),
        length,
        end=microseconds(config.duration) if config.duration else None,
        on_the_clock=config.traffic.start is None and own < length,
    )


def _survey(demand: Demand, config: Config) -> dict[str, Any]:
    site = Site.of(config)
    if not (population := population_under(demand, config)):
        raise InputError("demand is a share of building.population, and that is 0; set it")
    if len(used(site.population)) < 2 and any(count.ways[BETWEEN] for count in demand.counts):
        raise InputError("trips between floors need two populated ones; set building.population")
    profile = profile_of(demand, site, population)
    # A profile that would not load, such as for a population far too small, is refused here.
    config_from(config_table(config) | {"traffic": {"profile": profile}}, {}, "its profile")

    def figures(count: Count) -> dict[str, Any]:
        incoming, outgoing, between = (round(each, 6) for each in count.ways)
        return {
            "at": demand.at(count.start),
            "people": round(count.people, 6),
            "incoming": incoming,
            "outgoing": outgoing,
            "between": between,
            "demand": round(100 * count.in_5_minutes / population, 6),
            "mix": [round(share, 6) for share in count.mix],
        }

    return {
        "people": round(fsum(count.people for count in demand.counts), 6),
        "population": population,
        "period": demand.counts[0].length / SECOND,
        "periods": list(map(figures, demand.counts)),
        "peaks": [{"name": name, **figures(count)} for name, count in peaks_of(demand)],
        "profile": profile,
        "config": config_text(demand, profile, population),
    }
