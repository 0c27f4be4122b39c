"""What the cases of a set of criteria make of a config: their traffic, and how long they run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from math import fsum
from pathlib import Path
from typing import Any, NamedTuple

from attrs import asdict, evolve, frozen

from controller.building.site import Population, Site
from controller.config.criteria import Case, Criteria, criteria_path, load_criteria
from controller.config.populations import ONLY_POPULATION
from controller.config.schema import Config, Period, Traffic, mix_and_demand, periods_of
from controller.errors import ArgumentError, InputError, blaming, quoted
from controller.observe.figures import meaning
from controller.outputs import input_files
from controller.run.inputs import read_inputs
from controller.studies.figures import check_bank_figure, path_of
from controller.studies.limits import Limit, without_patience
from controller.studies.study import CRITERIA_RUNS, StudyPlan
from controller.studies.variants import SizedBank, Variant, config_of, with_settings
from controller.traffic.generators import Attractions

_KEPT = ("group_size", "attractions")  # by every case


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
    without_patience: bool  # some people would give up, and here do not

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

    def feeders(self, bank: str) -> list[str]:
        """Returns the banks that bring a bank its people."""
        theirs = {name for banks in self.banks_of.values() if bank in banks for name in banks}
        return [name for name in SizedBank.of(self.variant, bank).feeders if name in theirs]

    def with_cars(self, counts: Mapping[str, int]) -> "Design":
        """Returns the design with so many cars in each of these banks."""
        variants = self.by_case
        for bank, count in counts.items():
            variants = [SizedBank.of(each, bank).with_cars(count) for each in variants]
        return evolve(self, by_case=[evolve(each, label=self.variant.label) for each in variants])


def designs_for(plan: StudyPlan, source: str | None) -> list[Design]:
    """Returns a checked design for each variant. `source` is for those who name no criteria."""
    plan.runs = plan.runs or CRITERIA_RUNS
    config = config_of(plan.origin, plan.overrides)
    config.require_seconds("criteria are in seconds")
    plan.input_files += input_files(config)  # even a survey that no case runs
    patient, site = without_patience(plan, config), Site.of(config)
    criteria_of, not_run = {}, list[str]()
    by_case: list[list[Variant]] = []
    asked: list[RunTimes] = []
    sources = _sources(plan, site, source)
    for people, own_source in sources.items():
        with _blaming(people, config):
            criteria = criteria_of[people.name] = load_criteria(own_source)
            plan.input_files.append(criteria_path(own_source))
        # Their own traffic runs in a case that asks for it, and beside the cases of others.
        runs_own = len(sources) > 1 or any(case.traffic == "own" for case in criteria.cases)
        _check_keys(plan, people, site, runs_own)
        for case in criteria.cases:
            place = f"the case {quoted(case.name)}"
            with _blaming(people, config), blaming(place):
                _check_case(plan, case, people)
            asked.append(times := _times_asked(plan, criteria, case, people))
            settings = _settings(case, people, site, with_settings(plan.overrides, patient), times)
            # What is wrong with the building shows in the first case, and is not that case's fault.
            with blaming(place) if by_case else nullcontext():
                by_case.append(plan.variants(settings))
            for variant in by_case[-1]:
                _check_times(plan, RunTimes.of(variant.inputs.config), times)
            with blaming(f"{own_source}: {place}"):
                _check_limits(case, by_case[-1][0])
        for part in _traffic_not_run(criteria, people.site.config.traffic):
            is_named = people.name != ONLY_POPULATION
            not_run.append(f"the {part.split(' ', 1)[1]} for {people.name}" if is_named else part)
        not_run += _neighbours_not_run(plan, criteria, people, site)
    return [
        Design(
            criteria_of=criteria_of,
            banks_of={p.name: p.banks for p in Site.of(variants[0].inputs.config).populations},
            by_case=variants,
            provisional=any(
                RunTimes.of(variant.inputs.config).fall_short_of(times)
                for variant, times in zip(variants, asked, strict=True)
            ),
            not_run=not_run,
            without_patience=bool(patient),
        )
        for variants in zip(*by_case, strict=True)
    ]


def _sources(plan: StudyPlan, site: Site, given: str | None) -> dict[Population, str]:
    """Returns the name of the criteria of each population that is judged."""
    has_table = bool(site.config.populations)
    takers = [
        each
        for each in site.populations
        if not each.criteria and (_has_demand(each.site.config.traffic) or not has_table)
    ]
    sources = {each: given if each in takers else each.criteria for each in site.populations}
    if not any(sources.values()):
        problem = "give a set, such as iso_office"
        if not takers:
            problem = "it judges only a population whose traffic has a pattern or a demand"
        if has_table:
            problem += (
                f"; or give each its own, as in populations.{site.populations[0].name}.criteria"
            )
        raise ArgumentError("criteria", problem)
    if given and not takers:
        load_criteria(given)  # a slip in its name is an error all the same
        plan.warn([f"{given} judges nobody: each population has its own criteria, or no demand"])
    return {each: source for each, source in sources.items() if source}


def _has_demand(traffic: Traffic) -> bool:
    periods = periods_of(traffic) if traffic.kind == "poisson" else ()
    return any(mix_and_demand(traffic, period)[1] for period in periods)


def _blaming(people: Population, config: Config) -> AbstractContextManager[None]:
    return blaming(f"populations.{people.name}") if config.populations else nullcontext()


def _traffic_key(people: Population, site: Site) -> str:
    """Returns the key at which a case sets their traffic, and nobody else's."""
    sharing = [each for each in site.populations if each.key("traffic") == "traffic"]
    may_name_others = site.config.traffic.kind == "file" and len(site.populations) > 1
    is_theirs = sharing == [people] and not may_name_others
    return "traffic" if is_theirs else f"populations.{people.name}.traffic"


def _is_within(key: str, table: str) -> bool:
    return f"{key}.".startswith(f"{table}.")


def _check_keys(plan: StudyPlan, people: Population, site: Site, runs_own: bool) -> None:
    """Refuses to vary what the cases set, and warns if the user has set it."""
    own, in_cases = people.key("traffic"), _traffic_key(people, site)
    for key in (axis.key for axis in plan.axes):
        if key.endswith(".criteria"):
            raise ArgumentError("vary", f"{key} cannot vary; make a study for each set")
        is_set = _is_within(key, own) or _is_within(key, in_cases) or _is_within(in_cases, key)
        if key == "drain" or (
            is_set and not key == f"{own}.group_size" == f"{in_cases}.group_size"
        ):
            raise ArgumentError("vary", f"the criteria set {key}; edit a copy of them")
    kept = tuple(f"{own}.{key}" for key in _KEPT)
    plan.warn(
        f"{key} has no effect, as the criteria set the traffic"
        for key in plan.overrides
        if key == "drain" or (_is_within(key, in_cases) and not (runs_own or key.startswith(kept)))
    )


def _check_case(plan: StudyPlan, case: Case, people: Population) -> None:
    config = people.site.config
    Attractions.of("attractions", case.attractions or {}, people.site)
    if case.traffic == "own" and config.traffic.kind == "none":
        raise InputError(f"{config.source} has no traffic of its own; add [traffic] to it")
    if case.demand and people.criteria and not any(people.site.population):
        raise InputError(
            "its demand is a share of their population, and they have none; "
            'give them one, or criteria with traffic = "own"'
        )
    if case.demand and case.demand < 1:
        plan.warn([f"the demand of {case.name} is {case.demand:g}%; for 12%, write 12"])


def _check_limits(case: Case, variant: Variant) -> None:
    for limits in case.alternatives:
        for name, value in limits.items():
            check_bank_figure(name, variant.blank)
            Limit(name, value)  # which checks what holds for any figure
            if meaning(path_of(name)).unit == "s" and not 0.1 <= value <= 3600:
                raise InputError(f"limits: {name} must be from 0.1 to 3,600 seconds, got {value:g}")


def _times_asked(plan: StudyPlan, criteria: Criteria, case: Case, people: Population) -> RunTimes:
    """Returns the criteria's times. A survey or a profile is asked for whole, however long."""
    if case.traffic != "own" or not _has_timetable(people):
        return RunTimes(criteria.duration, criteria.warm_up, criteria.cool_down)
    others = {key: value for key, value in plan.overrides.items() if key != "duration"}
    return RunTimes.of(read_inputs(config_of(plan.origin, others)).config)


def _settings(
    case: Case, people: Population, site: Site, given: Mapping[str, Any], asked: RunTimes
) -> dict[str, Any]:
    """Returns the overrides that put a population under a case. The user's own times stand."""
    duration = (site.config.duration or 0) if "duration" in given else asked.duration
    times, key = _time_settings(asked, duration), _traffic_key(people, site)
    if case.traffic != "own":
        given = {name: value for name, value in given.items() if not _is_within(name, key)}
    elif _has_timetable(people) and "duration" not in given:
        times = {}  # a file that sets its own duration also waits for those whom a floor put off
    traffic = _traffic_settings(case, people, site)
    return with_settings({**times, **given}, {"drain": True, **traffic})


def _check_times(plan: StudyPlan, times: RunTimes, asked: RunTimes) -> None:
    if times.warm_up + times.cool_down >= times.duration:
        raise InputError("nobody would be measured; give the runs a longer duration")
    if times != asked:
        text = "{:,g} s, of which the first {:,g} and the last {:,g} are not measured"
        plan.warn(
            [f"the runs last {text.format(*times)}; the criteria ask for {text.format(*asked)}"]
        )


def _has_timetable(people: Population) -> bool:
    """Whether their traffic runs from a start to an end. Any other is steady, and lasts at will."""
    traffic = people.site.config.traffic
    return traffic.kind == "file" or bool(traffic.profile)


def _time_settings(asked: RunTimes, duration: float) -> dict[str, Any]:
    """Returns the overrides for a duration. A shorter run measures the same share of itself."""
    share = duration / asked.duration if duration < asked.duration else 1
    return {
        "duration": duration,
        "statistics.warm_up": round(asked.warm_up * share, 3),
        "statistics.cool_down": round(asked.cool_down * share, 3),
    }


def _traffic_settings(case: Case, people: Population, whole: Site) -> dict[str, Any]:
    """Returns the overrides that give a population the traffic of a case.

    A mix and a demand say how many people travel. Where they go is a fact of the building, so the
    attractions and the entrances are those that the config has for the most similar period.
    """
    site, key = people.site, _traffic_key(people, whole)
    own = site.config.traffic
    if case.mix is None or case.demand is None:
        if case.attractions is None:
            return {}
        if key == people.key("traffic"):
            return {f"{key}.attractions": case.attractions}
        shared = asdict(own, filter=lambda field, value: value not in (None, field.default))
        return {key: shared | {"attractions": case.attractions}} if own.kind == "poisson" else {}
    period = _period_most_like(_flows(case.mix, case.demand), own)
    traffic: dict[str, Any] = {"kind": "poisson", "mix": list(case.mix), "demand": case.demand}
    if own.group_size > 1:
        traffic["group_size"] = own.group_size
    tables = (case.attractions, period.attractions, own.attractions)
    attractions = next((table for table in tables if table is not None), None)
    if attractions and any(case.mix[:2]):  # they draw only those who come and go
        traffic["attractions"] = attractions
    settings: dict[str, Any] = {key: traffic}
    table = f"populations.{people.name}" if whole.config.populations else "building"
    if period.entrances is not None:
        settings[f"{table}.entrances"] = period.entrances
    if period.entrances is not None or site.entrances != site.usual_entrances:
        settings[f"{table}.population"] = list(site.population)  # an idle car park stays empty
    return settings


def _neighbours_not_run(
    plan: StudyPlan, criteria: Criteria, people: Population, site: Site
) -> Iterator[str]:
    """Names those in the same banks who stay away from the cases, or whose peak they may miss."""
    runs_whole = _has_timetable(people) and all(case.traffic == "own" for case in criteria.cases)
    for other in site.populations:
        if other is people or not {*other.banks} & {*people.banks}:
            continue
        if other.site.config.traffic.kind == "none":
            key = f"populations.{other.name}.traffic"
            plan.warn([f"{other.name} stay away while others are judged; give them {key}"])
            yield f"any trips of {other.name} during the cases for {people.name}"
        elif _has_timetable(other) and not runs_whole:
            yield (
                f"the busiest time for {other.name} together with the cases for {people.name}, "
                "which run beside that timetable from its start"
            )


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
