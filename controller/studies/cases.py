"""What the cases of a set of criteria make of a config: their traffic, and how long they run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from math import fsum
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve, frozen

from controller.building.site import Site
from controller.config.criteria import Case, Criteria, criteria_path, load_criteria
from controller.config.schema import Config, Period, Traffic, mix_and_demand, periods_of
from controller.errors import ArgumentError, InputError, blaming, quoted
from controller.observe.figures import meaning
from controller.run.inputs import read_inputs
from controller.studies.figures import check_bank_figure, path_of
from controller.studies.limits import Limit
from controller.studies.study import CRITERIA_RUNS, StudyPlan
from controller.studies.variants import SizedBank, Variant, config_of, with_settings
from controller.text import listed
from controller.traffic.generators import Attractions

_KEPT = ("traffic.group_size", "traffic.attractions")  # by every case


class RunTimes(NamedTuple):
    """The length of a run, and what is not measured at either end, in seconds."""

    duration: float
    warm_up: float
    cool_down: float

    @classmethod
    def of(cls, config: Config) -> "RunTimes":
        return cls(config.duration or 0, config.statistics.warm_up, config.statistics.cool_down)

    @property
    def measured(self) -> float:
        return self.duration - self.warm_up - self.cool_down

    def fall_short_of(self, asked: "RunTimes") -> bool:
        return self.duration < asked.duration or self.measured < asked.measured


@frozen(kw_only=True)
class Design:
    """One variant of a building, under the traffic of each case."""

    criteria_of: Mapping[str, Criteria]  # by population, of those that are judged
    banks_of: Mapping[str, Sequence[str]]  # by population, those that it may ride in
    by_case: Sequence[Variant]  # in the order of `cases`
    provisional: bool  # the runs of some case are shorter than the criteria ask
    not_run: Sequence[str]  # in words, what the cases leave out of the config's own traffic

    @property
    def cases(self) -> list[tuple[str, Case]]:
        """Each with its population."""
        return [(name, case) for name, each in self.criteria_of.items() for case in each.cases]

    @property
    def judged_banks(self) -> list[str]:
        judged = {bank for name in self.criteria_of for bank in self.banks_of[name]}
        return [bank for bank in self.variant.blank.banks if bank in judged]

    @property
    def variant(self) -> Variant:
        """For all that the cases share: the label, the settings, the floors and the lifts."""
        return self.by_case[0]

    def with_cars(self, counts: Mapping[str, int]) -> "Design":
        """Returns the design with so many cars in each of these banks."""
        variants = self.by_case
        for bank, count in counts.items():
            variants = [SizedBank.of(each, bank).with_cars(count) for each in variants]
        return evolve(self, by_case=[evolve(each, label=self.variant.label) for each in variants])


def designs_for(plan: StudyPlan, source: str) -> list[Design]:
    """Returns a checked design for each variant, under the criteria that `source` names."""
    plan.runs = plan.runs or CRITERIA_RUNS
    criteria, config = load_criteria(source), config_of(plan.origin, plan.overrides)
    _check(plan, criteria, config)
    plan.input_files.append(criteria_path(source))
    if config.traffic.path:  # even a survey that no case runs
        plan.input_files.append(Path(config.traffic.path))
    asked = [_times_asked(plan, criteria, case, config) for case in criteria.cases]
    by_case: list[list[Variant]] = []
    for case, times in zip(criteria.cases, asked, strict=True):
        # What is wrong with the building shows in the first case, and is not that case's fault.
        with blaming(f"the case {quoted(case.name)}") if by_case else nullcontext():
            by_case.append(plan.variants(_settings(case, config, plan.overrides, times)))
        for variant in by_case[-1]:
            _check_times(plan, RunTimes.of(variant.inputs.config), times)
        with blaming(f"{source}: the case {quoted(case.name)}"):
            _check_limits(case, by_case[-1][0])
    return [
        Design(
            criteria_of={"main": criteria},
            banks_of={"main": list(variants[0].blank.banks)},
            by_case=variants,
            provisional=any(
                RunTimes.of(variant.inputs.config).fall_short_of(times)
                for variant, times in zip(variants, asked, strict=True)
            ),
            not_run=list(_traffic_not_run(criteria, config.traffic)),
        )
        for variants in zip(*by_case, strict=True)
    ]


def _check(plan: StudyPlan, criteria: Criteria, config: Config) -> None:
    config.require_seconds("criteria are in seconds")
    for key in (axis.key for axis in plan.axes):
        if key == "drain" or (_is_traffic(key) and key != "traffic.group_size"):
            raise ArgumentError("vary", f"the criteria set {key}; edit a copy of them")
    runs_own = any(case.traffic == "own" for case in criteria.cases)
    plan.warn(
        f"{key} has no effect, as the criteria set the traffic"
        for key in plan.overrides
        if key == "drain" or (_is_traffic(key) and not key.startswith(_KEPT) and not runs_own)
    )
    for case in criteria.cases:
        with blaming(f"the case {quoted(case.name)}"):
            Attractions.of("attractions", case.attractions or {}, Site.of(config))
            if case.traffic == "own" and config.traffic.kind == "none":
                raise InputError(f"{config.source} has no traffic of its own; add [traffic] to it")
        if case.demand and case.demand < 1:
            plan.warn([f"the demand of {case.name} is {case.demand:g}%; for 12%, write 12"])


def _check_limits(case: Case, variant: Variant) -> None:
    for limits in case.alternatives:
        for name, value in limits.items():
            check_bank_figure(name, variant.blank)
            Limit(name, value)  # which checks what holds for any figure
            if meaning(path_of(name)).unit == "s" and not 0.1 <= value <= 3600:
                raise InputError(f"limits: {name} must be from 0.1 to 3,600 seconds, got {value:g}")


def _times_asked(plan: StudyPlan, criteria: Criteria, case: Case, config: Config) -> RunTimes:
    """Returns the criteria's times. A survey or a profile is asked for whole, however long."""
    if case.traffic != "own" or not _has_timetable(config.traffic):
        return RunTimes(criteria.duration, criteria.warm_up, criteria.cool_down)
    others = {key: value for key, value in plan.overrides.items() if key != "duration"}
    return RunTimes.of(read_inputs(config_of(plan.origin, others)).config)


def _settings(
    case: Case, config: Config, given: Mapping[str, Any], asked: RunTimes
) -> dict[str, Any]:
    """Returns the overrides that put a config under a case. The user's own times stand."""
    times = _time_settings(asked, (config.duration or 0) if "duration" in given else asked.duration)
    if case.traffic != "own":
        given = {key: value for key, value in given.items() if not _is_traffic(key)}
    elif _has_timetable(config.traffic) and "duration" not in given:
        times = {}  # a file that sets its own duration also waits for those whom a floor put off
    return with_settings({**times, **given}, {"drain": True, **_traffic_settings(case, config)})


def _check_times(plan: StudyPlan, times: RunTimes, asked: RunTimes) -> None:
    if times.warm_up + times.cool_down >= times.duration:
        raise InputError("nobody would be measured; give the runs a longer duration")
    if times != asked:
        text = "{:,g} s, of which the first {:,g} and the last {:,g} are not measured"
        plan.warn(
            [f"the runs last {text.format(*times)}; the criteria ask for {text.format(*asked)}"]
        )


def _is_traffic(key: str) -> bool:
    return key.partition(".")[0] == "traffic"


def _has_timetable(traffic: Traffic) -> bool:
    """Whether it runs from a start to an end. Any other is steady, and lasts at will."""
    return traffic.kind == "file" or bool(traffic.profile)


def _time_settings(asked: RunTimes, duration: float) -> dict[str, Any]:
    """Returns the overrides for a duration. A shorter run measures the same share of itself."""
    share = duration / asked.duration if duration < asked.duration else 1
    return {
        "duration": duration,
        "statistics.warm_up": round(asked.warm_up * share, 3),
        "statistics.cool_down": round(asked.cool_down * share, 3),
    }


def _traffic_settings(case: Case, config: Config) -> dict[str, Any]:
    """Returns the overrides that give a config the traffic of a case.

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


def _traffic_not_run(criteria: Criteria, traffic: Traffic) -> Iterator[str]:
    """Names the parts of a config's own traffic that no case stands for."""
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
    """Goes by the share of traffic that they have in common, or a peak would be like any case."""

    def likeness(period: Period) -> float:
        own = _flows(*mix_and_demand(traffic, period))
        return _in_common(flows, own) / fsum(map(max, flows, own))

    return max(periods_of(traffic) if traffic.kind == "poisson" else [Period(at=0)], key=likeness)


def _flows(mix: Sequence[float], demand: float) -> list[float]:
    """Incoming, outgoing and between floors, each in % of the population in 5 minutes."""
    return [demand * share / (fsum(mix) or 1) for share in mix]


def _in_common(flows: Sequence[float], others: Sequence[float]) -> float:
    return round(fsum(map(min, flows, others)), 6)
