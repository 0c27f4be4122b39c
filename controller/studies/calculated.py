"""Judge each bank's up-peak calculation against the figures that a set of criteria suggests."""

from collections.abc import Mapping, Sequence
from math import fsum
from typing import NamedTuple

from controller.analysis.calculation.demand import Choice, choices
from controller.analysis.calculation.results import Results
from controller.config.criteria import Criteria
from controller.config.schema import Config


class Calculated(NamedTuple):
    """A bank in pure up-peak. It has no figures if it carries nobody."""

    round_trip: float | None = None
    interval: float | None = None  # both intervals count the cars that its people can take instead
    capacity_percent: float | None = None
    interval_at_demand: float | None = None  # with cars just full enough for the criteria
    meets: bool | None = None  # None if the criteria ask nothing
    shares_with: tuple[str, ...] = ()  # the banks that some of its people can take instead


def calculated(config: Config, criteria: Criteria) -> dict[str, Calculated]:
    """Returns each bank's figures, and whether they meet the criteria's."""
    demand, limits = criteria.calculated_demand, criteria.calculation
    results = Results.of(config, percent=demand)
    used = {bank: result for bank, result in results.banks.items() if result}
    trips = [[w for w in trip if used.keys() >= {*w}] for trip in choices(config, results.site)]
    when_full = {bank: result.exact.interval for bank, result in used.items()}
    at_demand = {
        bank: result.at_demand.interval
        for bank, result in used.items()
        if demand and result.at_demand and result.at_demand.interval
    }

    def judge(bank: str) -> Calculated:
        full, meets = used[bank].exact, []
        instead = [_instead_of(bank, trip, when_full) for trip in trips if _takes(bank, trip)]
        interval, lighter = (_interval(bank, instead, each) for each in (when_full, at_demand))
        if limits.capacity_percent:
            meets.append(full.capacity_percent >= limits.capacity_percent)
        if limits.interval:
            # Cars with room to spare do not wait to fill, so the interval is judged at the demand.
            judged = lighter if demand else interval
            meets.append(judged is not None and judged <= limits.interval)
        figures = full.round_trip, interval, full.capacity_percent, lighter
        others = tuple(name for name in used if any(name in each for each in instead))
        return Calculated(*figures, all(meets) if meets else None, others)

    return {bank: judge(bank) if bank in used else Calculated() for bank in results.banks}


def _takes(bank: str, trip: Choice) -> bool:
    return any(bank in way for way in trip)


def _instead_of(bank: str, trip: Choice, intervals: Mapping[str, float]) -> set[str]:
    """Returns, for each way that does without the bank, the least frequent bank in its place."""
    along = {name for way in trip if bank in way for name in way}
    in_place = ([name for name in way if name not in along] for way in trip)
    return {max(names, key=lambda name: intervals[name]) for names in in_place if names}


def _interval(
    bank: str, instead: Sequence[set[str]], intervals: Mapping[str, float]
) -> float | None:
    """Returns the seconds between cars, for those of its people who have fewest to choose from."""
    if bank not in intervals:
        return None
    rates = (fsum(1 / intervals[n] for n in (bank, *each) if n in intervals) for each in instead)
    return round(1 / min(rates, default=1 / intervals[bank]), 6)
