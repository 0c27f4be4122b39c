"""Judge each variant against the first, and find the best, figure by figure."""

from collections.abc import Mapping, Sequence
from math import comb, sqrt
from statistics import fmean, stdev

from attrs import frozen

from controller.studies.figures import better
from controller.studies.intervals import (
    CONFIDENCE,
    Estimate,
    differences,
    estimate,
    paired_difference,
)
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


@frozen
class Ranking:
    """Of the variants on one figure. They go by their index."""

    ranked: Sequence[int]  # those that have the figure in two runs or more
    best: Sequence[int]  # the one with the best mean, and then all that it does not clearly beat
    identical: bool  # the best are equal on every seed, so more runs would not part them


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


def rank(name: str, variants: Sequence[Mapping[int, float]]) -> Ranking | None:
    """From each variant's values by seed. None if there is no better side, or nobody to beat.

    Among many equal variants, luck alone gives one a clear lead over another. So the 5% chance of
    a false win is shared among all their pairs (Bonferroni). Two variants are one pair, and there
    the ranking agrees with `verdict`.
    """
    ranked = [index for index, values in enumerate(variants) if len(values) > 1]
    if better(name) is None or len(ranked) < 2:
        return None
    first, *others = sorted(
        ranked, key=lambda index: fmean(variants[index].values()), reverse=better(name) == "more"
    )
    allowed = (1 - CONFIDENCE) / comb(len(ranked), 2)
    tied, identical = [], []
    for index in others:
        # In the order of `compare`, as equal differences are judged by the baseline's scatter.
        baseline, later = (variants[each] for each in sorted((first, index)))
        said, beaten = verdict(name, later, baseline), "worse" if index > first else "better"
        if said != beaten or _chance_of_luck(later, baseline) > allowed:
            tied.append(index)
            identical.append(said == "identical")
    return Ranking(ranked, [first, *tied], bool(tied) and all(identical))


def _chance_of_luck(values: Mapping[int, float], others: Mapping[int, float]) -> float:
    """How often two equal variants would seem this far apart: the two-sided p-value."""
    import mpmath

    gaps = differences(values, others)
    if min(gaps) == max(gaps):  # a sign test, unless the seed makes no difference at all
        return 2 * 0.5 ** len(gaps) if len(set(others.values())) > 1 else 0
    t, freedom = fmean(gaps) * sqrt(len(gaps)) / stdev(gaps), len(gaps) - 1
    return float(mpmath.betainc(freedom / 2, 0.5, 0, freedom / (freedom + t**2), regularized=True))
