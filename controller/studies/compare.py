"""Judge each variant against the first, figure by figure."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from attrs import frozen

from controller.studies.figures import better
from controller.studies.intervals import Estimate, differences, estimate, paired_difference
from controller.studies.runs import Sample

# Whole-number figures can differ by the same amount twice by luck. Six times in one direction
# is the least that a sign test accepts at 95%.
EQUAL_DIFFERENCES_THAT_CONVINCE = 6
# A run that does not drain always leaves some on their way, and a slower lift a few more.
UNSERVED_TOLERANCE = 0.05  # of all the people
_DISQUALIFYING = ("people stranded", "violations", "failed runs")


@frozen(kw_only=True)
class Comparison:
    estimate: Estimate
    difference: Estimate | None  # None for the baseline
    verdict: str
    flags: tuple[str, ...]  # its own, and the baseline's


def compare(samples: Sequence[Sample], name: str) -> list[Comparison]:
    """One for each sample, in their order."""
    first, *others = samples
    own = estimate(first.values(name).values())
    baseline = Comparison(
        estimate=own, difference=None, verdict="baseline", flags=tuple(first.flags)
    )
    return [baseline, *(judge(sample, first, name) for sample in others)]


def judge(sample: Sample, baseline: Sample, name: str) -> Comparison:
    """The two are "not comparable" if the lead may come from people who were not served."""
    values, others = sample.values(name), baseline.values(name)
    said, doubts = verdict(name, values, others), []
    flags, inherited = sample.flags, [flag for flag in baseline.flags if flag not in sample.flags]
    if said == "better":
        doubts = handicaps(sample, baseline)
        flags += doubts
    elif said == "worse":
        doubts = handicaps(baseline, sample)
        inherited += doubts
    if not doubts and said in ("better", "worse", "identical"):
        so_far = verdict(name, sample.with_unfinished(name), baseline.with_unfinished(name))
        doubts = [] if so_far == said else ["unfinished times"]
        flags += doubts
    return Comparison(
        estimate=estimate(values.values()),
        difference=paired_difference(values, others),
        verdict="not comparable" if doubts else said,
        flags=tuple(dict.fromkeys([*flags, *(f"baseline: {flag}" for flag in inherited)])),
    )


def handicaps(sample: Sample, rival: Sample) -> list[str]:
    """Why `sample` cannot beat `rival`, whatever its figures."""
    reasons = [flag for flag in sample.flags if flag in _DISQUALIFYING]
    own, others = (each.values("people.turned_away") for each in (sample, rival))
    if sample.turned_away and others and (not rival.turned_away or _exceeds(own, others, by=0)):
        reasons.append("people turned away")
    if not reasons and _exceeds(sample.unserved, rival.unserved, by=UNSERVED_TOLERANCE):
        reasons.append("more people unserved")
    return reasons


def exclusions(samples: Sequence[Sample]) -> dict[int, list[str]]:
    """By index, the variants that cannot be best on any figure, and why.

    A doubt is enough to void a lead. But this may leave another the winner, so it takes proof.
    """
    fullest = min(samples, key=lambda each: fmean(each.unserved.values() or [1]))
    excluded = {}
    for index, sample in enumerate(samples):
        proved = verdict("unserved", sample.unserved, fullest.unserved) == "worse"
        if reasons := [r for r in handicaps(sample, fullest) if proved or r in _DISQUALIFYING]:
            excluded[index] = reasons
    return excluded


def _exceeds(values: Mapping[int, float], others: Mapping[int, float], by: float) -> bool:
    """On average, and either on every seed or beyond the interval."""
    gaps = differences(values, others)
    gap = estimate(gaps)
    return (gap.mean or 0) > by and (min(gaps) > 0 or (gap.low or 0) > 0)


def verdict(name: str, values: Mapping[int, float], baseline: Mapping[int, float]) -> str:
    difference = paired_difference(values, baseline)
    if difference.mean is None:
        return "no data"
    if difference.runs == 1:
        return "too few runs"
    if difference.low is not None and difference.high is not None:
        if difference.low <= 0 <= difference.high:
            return "too close to call"
    elif difference.mean == 0:
        return "identical"
    elif len(set(baseline.values())) > 1 and difference.runs < EQUAL_DIFFERENCES_THAT_CONVINCE:
        return "too close to call"
    if (aim := better(name)) is None:
        return "higher" if difference.mean > 0 else "lower"
    return "better" if (difference.mean > 0) == (aim == "more") else "worse"
