"""The config text that generates a file's demand: as many people in each period, on average."""

import json
from collections.abc import Iterable, Mapping
from math import fsum
from typing import Any

from attrs import evolve

from controller.building.site import Site
from controller.config.schema import Config, Period, Traffic
from controller.kernel.time import SECOND
from controller.traffic.routes import used
from controller.traffic.survey.demand import Demand


def population_under(demand: Demand, config: Config) -> float:
    """Once the text is pasted in: its entrances may take the place of populated floors."""
    floors = Site.of(config).floors
    names = {floors.name(floor): 1.0 for count in demand.counts for floor in count.entrances}
    traffic = Traffic(kind="poisson", profile=(Period(at=0, entrances=names or None),))
    return fsum(Site.of(evolve(config, traffic=traffic)).population)


def profile_of(demand: Demand, site: Site, population: float) -> list[dict[str, Any]]:
    """Its last period has no demand, so that a longer run brings nobody more."""
    usual = _percent({floor: site.usual_entrances[floor - 1] for floor in used(site.entrances)})
    periods: list[dict[str, Any]] = []
    above = None
    for count in demand.counts:
        period: dict[str, Any] = {"demand": _short(100 * count.in_5_minutes / population)}
        if count.people:
            period["mix"] = list(map(_short, count.mix))
        if count.entrances and (shares := _percent(count.entrances)) != usual:
            period["entrances"] = {site.floors.name(floor): shares[floor] for floor in shares}
        if period != above:
            periods.append({"at": demand.at(count.start), **period})
        above = period
    last = demand.counts[-1]
    closing = [{"at": demand.at(last.start + last.length), "demand": 0}] if last.people else []
    return periods + closing


def config_text(demand: Demand, profile: list[dict[str, Any]], population: float) -> str:
    """With dotted keys and no `[traffic]` line, which would take in the keys below it."""
    last = demand.counts[-1]
    start = [] if demand.clock is None else [f"traffic.start = {_toml(demand.at(0))}"]
    lines = [
        "# Paste this at the top of a config, in place of its duration and its [traffic].",
        f"# Demand is % of a population of {_toml(population)} in 5 minutes.",
        f"duration = {_toml((last.start + last.length) / SECOND)}",
        *start,
        "traffic.profile = [",
        *(f"    {_toml(period)}," for period in profile),
        "]",
    ]
    return "\n".join(lines) + "\n"


def _percent(weights: Mapping[int, float]) -> dict[int, float]:
    total = fsum(weights.values())
    return {floor: _short(100 * weights[floor] / total) for floor in sorted(weights)}


def _short(number: float) -> float:
    return float(f"{number:.4g}")


def _toml(value: str | float | Mapping[str, Any] | Iterable[float]) -> str:
    """On one line, which tomli_w does not offer for a table."""
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int | float):
        return f"{value:.15g}"
    if isinstance(value, Mapping):
        keys = [key if key.isascii() and key.isalnum() else _toml(key) for key in value]
        pairs = (f"{key} = {_toml(each)}" for key, each in zip(keys, value.values(), strict=True))
        return f"{{{', '.join(pairs)}}}"
    return f"[{', '.join(map(_toml, value))}]"
