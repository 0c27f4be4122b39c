"""From a study's plan to the designs that a set of criteria is tried on."""

from collections.abc import Iterator

from attrs import evolve

from controller.analysis.summary_text import listed
from controller.config.criteria import Criteria, criteria_path, load_criteria
from controller.config.schema import Config, Traffic
from controller.config.site import Site
from controller.errors import InputError, blaming, quoted
from controller.studies.assess import Assessment, overruled, settings_for
from controller.studies.plan import CRITERIA_RUNS, Plan
from controller.studies.variants import Variant, config_of
from controller.traffic.poisson import PoissonSource


def plan_assessment(plan: Plan, source: str) -> Assessment:
    criteria, [design] = designs_for(plan, source)
    samples = 3 * len(criteria.cases)  # each at its own demand, and at the two of the margins
    return Assessment.of(criteria, design, plan.seeds([design], samples))


def designs_for(plan: Plan, source: str) -> tuple[Criteria, list[Variant]]:
    plan.runs = plan.runs or CRITERIA_RUNS
    criteria, config = load_criteria(source), config_of(plan.origin, plan.overrides)
    if config.ticks:
        raise InputError(
            f'{config._source}: criteria are in seconds, and need model = "collective"'
        )
    for key in (axis.key for axis in plan.axes):
        if overruled(key):
            raise InputError(f"--vary {key}: the criteria set that; edit a copy of them")
    plan.warn(
        f"{key} has no effect, as the criteria set the traffic"
        for key in filter(overruled, plan.overrides)
    )
    if left_out := _particular_traffic(config.traffic):
        plan.warn([f"the criteria set the traffic, so these are left out: {listed(left_out)}"])
    variants = plan.variants(settings_for(criteria, config, plan.overrides), criteria_path(source))
    for case in criteria.cases:
        if case.demand < 1:
            plan.warn([f"the demand of {case.name} is {case.demand:g}%; for 12%, write 12"])
    for config in (variant.inputs.config for variant in variants):
        if config.statistics.warm_up + config.statistics.cool_down >= (config.duration or 0):
            raise InputError("nobody would be measured; make the run longer, with --duration")
        for case in criteria.cases[1:]:  # the variant was checked with the first
            with blaming(f"the case {quoted(case.name)}"):
                traffic = evolve(config.traffic, mix=case.mix, demand=case.demand)
                PoissonSource(evolve(config, traffic=traffic), Site.of(config))
        plan.warn(_other_times(config, criteria))
    return criteria, variants


def _other_times(config: Config, criteria: Criteria) -> Iterator[str]:
    times = config.duration, config.statistics.warm_up, config.statistics.cool_down
    if times != (asked := (criteria.duration, criteria.warm_up, criteria.cool_down)):
        text = "{:,g} s, of which the first {:,g} and the last {:,g} are not measured"
        yield f"the runs last {text.format(*times)}; the criteria ask for {text.format(*asked)}"


def _particular_traffic(traffic: Traffic) -> list[str]:
    """What a reader could take to be part of the building, and so of its assessment."""
    keys = [f"traffic.{key}" for key in ("rates", "attractions", "matrix") if getattr(traffic, key)]
    return keys + [
        f"a period's {key}"
        for key in ("entrances", "attractions", "matrix")
        if any(getattr(period, key) for period in traffic.profile)
    ]
