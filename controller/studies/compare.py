"""Judge each variant against the first, figure by figure."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from controller.studies.figures import better
from controller.studies.intervals import Estimate, estimate, paired_difference
from controller.studies.runs import Sample

# Whole-number figures can differ by the same amount twice by luck. Six times in one direction
# is the least that a sign test accepts at 95%.
EQUAL_DIFFERENCES_THAT_CONVINCE = 6


@frozen(kw_only=True)
class Comparison:
    estimate: Estimate
    difference: Estimate | None  # None for the baseline
    verdict: str
    flags: tuple[str, ...]  # its own, and the baseline's


def compare(samples: Sequence[Sample], name: str) -> list[Comparison]:
    """One for each sample, in their order."""
    first, *others = samples
    baseline = first.values(name)
    comparisons = [
        Comparison(
            estimate=estimate(baseline.values()),
            difference=None,
            verdict="baseline",
            flags=tuple(first.flags),
        )
    ]
    for sample in others:
        values = sample.values(name)
        inherited = [f"baseline: {flag}" for flag in first.flags if flag not in sample.flags]
        comparisons.append(
            Comparison(
                estimate=estimate(values.values()),
                difference=paired_difference(values, baseline),
                verdict=verdict(name, values, baseline),
                flags=(*sample.flags, *inherited),
            )
        )
    return comparisons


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
