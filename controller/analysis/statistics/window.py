"""The part of a run that is measured, and its worst five minutes."""

from collections import defaultdict
from collections.abc import Iterable
from math import inf

from controller.analysis.figures import mean
from controller.config.schema import Config

PERIOD_S = 300


def measured_window(config: Config) -> tuple[float, float]:
    cool_down = config.statistics.cool_down
    return config.statistics.warm_up, (config.duration or 0) - cool_down if cool_down else inf


def worst_period(periods: Iterable[int], times: Iterable[float]) -> float | None:
    """The highest mean of the times in any one period."""
    by_period = defaultdict(list)
    for period, time in zip(periods, times, strict=True):
        by_period[period].append(time)
    return max((mean(each) or 0.0 for each in by_period.values()), default=None)
