"""The mix and the demand that hold in each period of Poisson traffic."""

from controller.config.schema import Pattern, Period, Traffic
from controller.errors import InputError

# Shares of incoming, outgoing and between floors; demand in % of the population per 5 minutes.
PATTERNS: dict[Pattern, tuple[tuple[float, ...], float]] = {
    "up_peak": ((85, 10, 5), 12),
    "lunch": ((45, 45, 10), 13),
    "down_peak": ((10, 85, 5), 12),
    "hotel": ((50, 50, 0), 12),
    "residential": ((50, 50, 0), 7),
}


def check_mix(key: str, mix: tuple[float, ...]) -> None:
    if len(mix) != 3 or not any(mix):
        raise InputError(f"{key}: expected three shares: incoming, outgoing, between floors")


def periods_of(traffic: Traffic) -> tuple[Period, ...]:
    return traffic.profile or (Period(at=0),)


def mix_and_demand(traffic: Traffic, period: Period) -> tuple[tuple[float, ...], float]:
    """The mix is as it was written: its shares need not add up to anything."""
    mix, demand = PATTERNS["up_peak"]
    has_matrix = period.matrix is not None or traffic.matrix is not None
    if has_matrix or (traffic.rates and not traffic.profile):
        demand = 0  # a matrix or rates bring only their own people, unless a demand is given
    for level in (traffic, period):
        if level.pattern is not None:
            mix, demand = PATTERNS[level.pattern]
        mix = mix if level.mix is None else level.mix
        demand = demand if level.demand is None else level.demand
    return mix, demand
