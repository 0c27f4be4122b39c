"""Means over runs, with Student's t intervals."""

from collections.abc import Collection, Mapping
from math import sqrt
from statistics import fmean, stdev

from attrs import frozen

CONFIDENCE = 0.95
DIGITS = 6  # as in a summary


@frozen
class Estimate:
    """There is no interval without scatter: from one run, or from runs that all agree."""

    runs: int
    mean: float | None = None
    low: float | None = None
    high: float | None = None


def estimate(values: Collection[float]) -> Estimate:
    if not values:
        return Estimate(0)
    runs, mean = len(values), fmean(values)
    if min(values) == max(values):
        return Estimate(runs, round(mean, DIGITS))
    from scipy.special import stdtrit  # scipy.stats has it too, but takes a second to import

    margin = float(stdtrit(runs - 1, (1 + CONFIDENCE) / 2)) * stdev(values) / sqrt(runs)
    return Estimate(runs, *(round(x, DIGITS) for x in (mean, mean - margin, mean + margin)))


def paired_difference(values: Mapping[int, float], baseline: Mapping[int, float]) -> Estimate:
    """Seed by seed, over the seeds that both have, so that the luck of the traffic cancels."""
    seeds = [seed for seed in values if seed in baseline]
    return estimate([round(values[seed] - baseline[seed], DIGITS) for seed in seeds])
