"""What a case of a set of criteria makes of a config: its traffic, and how long it runs."""

from collections.abc import Iterator, Sequence
from math import fsum
from pathlib import Path
from typing import Any, NamedTuple

from controller.config.criteria import Case, Criteria
from controller.config.schema import Config, Period, Traffic, mix_and_demand, periods_of
from controller.config.site import Site
from controller.text import listed


class Times(NamedTuple):
    """Of a run, in seconds."""

    duration: float
    warm_up: float
    cool_down: float

    @classmethod
    def of(cls, config: Config) -> "Times":
        return cls(config.duration or 0, config.statistics.warm_up, config.statistics.cool_down)

    @property
    def measured(self) -> float:
        return self.duration - self.warm_up - self.cool_down

    def fall_short_of(self, asked: "Times") -> bool:
        return self.duration < asked.duration or self.measured < asked.measured


def has_timetable(traffic: Traffic) -> bool:
    """Such traffic runs from its start to its end. Any other is steady, and lasts at will."""
    return traffic.kind == "file" or bool(traffic.profile)


def time_settings(asked: Times, duration: float) -> dict[str, Any]:
    """A shorter run, for a first look, measures the same share of itself."""
    share = duration / asked.duration if duration < asked.duration else 1
    return {
        "duration": duration,
        "statistics.warm_up": round(asked.warm_up * share, 3),
        "statistics.cool_down": round(asked.cool_down * share, 3),
    }


def traffic_settings(case: Case, config: Config) -> dict[str, Any]:
    """The overrides that give a config the traffic of a case.

    A mix and a demand say how many people travel. Where they go is a fact of the building, so the
    attractions and the entrances are those that the config has for the most similar period.
    """
    if case.mix is None or case.demand is None:
        return {} if case.attractions is None else {"traffic.attractions": case.attractions}
    own, site = config.traffic, Site.of(config)
    period = _period_most_like(_flows(case.mix, case.demand), own)
    traffic: dict[str, Any] = {"kind": "poisson", "mix": list(case.mix), "demand": case.demand}
    if own.group_size > 1:
        traffic["group_size"] = own.group_size
    tables = (case.attractions, period.attractions, own.attractions)
    attractions = next((table for table in tables if table is not None), None)
    if attractions and any(case.mix[:2]):  # they draw only those who come and go
        traffic["attractions"] = attractions
    settings: dict[str, Any] = {"traffic": traffic}
    if period.entrances is not None:
        settings["building.entrances"] = period.entrances
    if period.entrances is not None or site.entrances != site.usual_entrances:
        settings["building.population"] = list(site.population)  # an idle car park stays empty
    return settings


def traffic_not_run(criteria: Criteria, traffic: Traffic) -> Iterator[str]:
    """In words, the parts of a config's own traffic that no case stands for."""
    if any(case.traffic == "own" for case in criteria.cases) or traffic.kind == "none":
        return
    if traffic.kind == "file":
        yield f"the survey or trips in {Path(traffic.path or '').name}"
        return
    if traffic.kind == "per_floor":
        yield "its arrivals on each floor"
        return
    if traffic.profile:
        yield "its profile"
    elif traffic.pattern or traffic.demand:
        mix, demand = mix_and_demand(traffic, Period(at=0))
        cases = [
            _flows(each.mix, each.demand) for each in criteria.cases if each.mix and each.demand
        ]
        if all(_in_common(_flows(mix, demand), flows) < round(demand, 6) for flows in cases):
            yield f"its demand of {demand:g}% in a mix of {'/'.join(f'{n:g}' for n in mix)}"
    if traffic.rates:
        yield "its rates by floor"
    if traffic.matrix:
        yield "its matrix"


def not_run_text(parts: Sequence[str]) -> str:
    return (
        f"The config's own traffic was not run, so the verdict does not cover {listed(parts)}. "
        'A case with traffic = "own" runs it.'
    )


def _period_most_like(flows: Sequence[float], traffic: Traffic) -> Period:
    """By the share of their traffic that they have in common, or a peak would be like any case."""

    def likeness(period: Period) -> float:
        own = _flows(*mix_and_demand(traffic, period))
        return _in_common(flows, own) / fsum(map(max, flows, own))

    return max(periods_of(traffic) if traffic.kind == "poisson" else [Period(at=0)], key=likeness)


def _flows(mix: Sequence[float], demand: float) -> list[float]:
    """Incoming, outgoing and between floors, each in % of the population in 5 minutes."""
    return [demand * share / (fsum(mix) or 1) for share in mix]


def _in_common(flows: Sequence[float], others: Sequence[float]) -> float:
    return round(fsum(map(min, flows, others)), 6)
