"""Judge each bank's up-peak calculation against the figures that a set of criteria suggests."""

from typing import NamedTuple

from controller.analysis.calculation.results import BankResult, Results
from controller.config.criteria import CalculatedLimits, Criteria
from controller.config.schema import Config


class Calculated(NamedTuple):
    """A bank in pure up-peak. It has no figures if it carries nobody."""

    round_trip: float | None = None
    interval: float | None = None
    capacity_percent: float | None = None
    interval_at_demand: float | None = None  # with cars just full enough for the criteria
    meets: bool | None = None  # None if the criteria ask nothing


def calculated(config: Config, criteria: Criteria) -> dict[str, Calculated]:
    """Returns each bank's figures, and whether they meet the criteria's."""
    demand = criteria.calculated_demand
    return {
        bank: _judge(result, criteria.calculation, demand) if result else Calculated()
        for bank, result in Results.of(config, percent=demand).banks.items()
    }


def _judge(result: BankResult, limits: CalculatedLimits, demand: float | None) -> Calculated:
    full, meets = result.exact, []
    at_demand = result.at_demand.interval if demand and result.at_demand else None
    if limits.capacity_percent:
        meets.append(full.capacity_percent >= limits.capacity_percent)
    if limits.interval:
        # Cars with room to spare do not wait to fill, so the interval is judged at the demand.
        interval = at_demand if demand else full.interval
        meets.append(interval is not None and interval <= limits.interval)
    figures = full.round_trip, full.interval, full.capacity_percent, at_demand
    return Calculated(*figures, all(meets) if meets else None)
