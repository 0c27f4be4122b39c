"""From a study's plan to the designs that a set of criteria is tried on."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from controller.config.criteria import Case, Criteria, criteria_path, load_criteria
from controller.config.schema import Config
from controller.config.site import Site
from controller.errors import InputError, blaming, quoted
from controller.simulation.inputs import read_inputs
from controller.studies.car_counts import SizedBank
from controller.studies.cases import (
    Times,
    has_timetable,
    time_settings,
    traffic_not_run,
    traffic_settings,
)
from controller.studies.plan import CRITERIA_RUNS, Plan
from controller.studies.variants import Variant, config_of, with_settings
from controller.traffic.generators import Attractions

_KEPT = ("traffic.group_size", "traffic.attractions")  # by every case


@frozen(kw_only=True)
class Design:
    """One variant of a building, under the traffic of each case."""

    by_case: Sequence[Variant]
    provisional: bool  # the runs of some case are shorter than the criteria ask
    not_run: Sequence[str]  # in words, what the cases leave out of the config's own traffic

    @property
    def variant(self) -> Variant:
        """For all that the cases share: the label, the settings, the floors and the lifts."""
        return self.by_case[0]

    def with_cars(self, counts: Mapping[str, int]) -> "Design":
        """`counts` are by bank."""
        variants = self.by_case
        for bank, count in counts.items():
            variants = [SizedBank.of(each, bank).with_cars(count) for each in variants]
        return evolve(self, by_case=[evolve(each, label=self.variant.label) for each in variants])


def designs_for(plan: Plan, source: str) -> tuple[Criteria, list[Design]]:
    """Returns the criteria that `source` names, and a checked design for each variant."""
    plan.runs = plan.runs or CRITERIA_RUNS
    criteria, config = load_criteria(source), config_of(plan.origin, plan.overrides)
    _check(plan, criteria, config)
    # No output may overwrite these, not even a survey that is not run.
    files = [criteria_path(source), *([Path(config.traffic.path)] if config.traffic.path else [])]
    asked = [_times_asked(plan, criteria, case, config) for case in criteria.cases]
    by_case: list[list[Variant]] = []
    for case, times in zip(criteria.cases, asked, strict=True):
        # What is wrong with the building shows in the first case, and is not that case's fault.
        with blaming(f"the case {quoted(case.name)}") if by_case else nullcontext():
            by_case.append(plan.variants(_settings(case, config, plan.overrides, times), *files))
        for variant in by_case[-1]:
            _check_times(plan, Times.of(variant.inputs.config), times)
    return criteria, [
        Design(
            by_case=variants,
            provisional=any(
                Times.of(variant.inputs.config).fall_short_of(times)
                for variant, times in zip(variants, asked, strict=True)
            ),
            not_run=list(traffic_not_run(criteria, config.traffic)),
        )
        for variants in zip(*by_case, strict=True)
    ]


def _check(plan: Plan, criteria: Criteria, config: Config) -> None:
    config.require_seconds("criteria are in seconds")
    for key in (axis.key for axis in plan.axes):
        if key == "drain" or (_is_traffic(key) and key != "traffic.group_size"):
            raise InputError(f"--vary {key}: the criteria set that; edit a copy of them")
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


def _times_asked(plan: Plan, criteria: Criteria, case: Case, config: Config) -> Times:
    """A survey or a profile is asked for whole, however short `--duration` makes the runs."""
    if case.traffic != "own" or not has_timetable(config.traffic):
        return Times(criteria.duration, criteria.warm_up, criteria.cool_down)
    others = {key: value for key, value in plan.overrides.items() if key != "duration"}
    return Times.of(read_inputs(config_of(plan.origin, others)).config)


def _settings(case: Case, config: Config, given: Mapping[str, Any], asked: Times) -> dict[str, Any]:
    """The overrides that put a config under a case. The user's own times stand."""
    times = time_settings(asked, (config.duration or 0) if "duration" in given else asked.duration)
    if case.traffic != "own":
        given = {key: value for key, value in given.items() if not _is_traffic(key)}
    elif has_timetable(config.traffic) and "duration" not in given:
        times = {}  # a file that sets its own duration also waits for those whom a floor put off
    return with_settings({**times, **given}, {"drain": True, **traffic_settings(case, config)})


def _check_times(plan: Plan, times: Times, asked: Times) -> None:
    if times.warm_up + times.cool_down >= times.duration:
        raise InputError("nobody would be measured; make the run longer, with --duration")
    if times != asked:
        text = "{:,g} s, of which the first {:,g} and the last {:,g} are not measured"
        plan.warn(
            [f"the runs last {text.format(*times)}; the criteria ask for {text.format(*asked)}"]
        )


def _is_traffic(key: str) -> bool:
    return key.partition(".")[0] == "traffic"
