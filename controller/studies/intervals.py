"""Means over runs, with Student's t intervals."""

from collections.abc import Collection, Mapping
from functools import cache
from math import sqrt
from statistics import NormalDist, fmean, stdev
from typing import Any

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

    @property
    def lower_end(self) -> float | None:
        """The mean, where there is no interval."""
        return self.mean if self.low is None else self.low

    @property
    def upper_end(self) -> float | None:
        """The mean, where there is no interval."""
        return self.mean if self.high is None else self.high

    @property
    def margin(self) -> float | None:
        """Half the width of the interval."""
        return None if self.high is None or self.mean is None else self.high - self.mean


def estimate(values: Collection[float]) -> Estimate:
    if not values:
        return Estimate(0)
    runs, mean = len(values), fmean(values)
    if min(values) == max(values):
        return Estimate(runs, round(mean, DIGITS))
    margin = critical_t(runs - 1) * stdev(values) / sqrt(runs)
    return Estimate(runs, *(round(x, DIGITS) for x in (mean, mean - margin, mean + margin)))


@cache
def critical_t(degrees_of_freedom: int) -> float:
    """Returns the bound within which Student's t lies with a chance of CONFIDENCE."""
    import mpmath

    def chance_within(t: Any) -> Any:
        x = t**2 / (degrees_of_freedom + t**2)
        return mpmath.betainc(0.5, degrees_of_freedom / 2, 0, x, regularized=True)

    normal = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)  # its limit, and a start for the search
    return float(mpmath.findroot(lambda t: chance_within(t) - CONFIDENCE, normal))


def differences(values: Mapping[int, float], baseline: Mapping[int, float]) -> list[float]:
    """Subtracts seed by seed, where both have a value, so that the traffic's luck cancels."""
    return [round(values[seed] - baseline[seed], DIGITS) for seed in values if seed in baseline]


def paired_difference(values: Mapping[int, float], baseline: Mapping[int, float]) -> Estimate:
    return estimate(differences(values, baseline))
