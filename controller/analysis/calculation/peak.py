"""The period of a config's traffic that the calculation is for."""

from math import fsum

from controller.config.schema import Config, Period, Traffic, mix_and_demand, periods_of
from controller.config.site import Site, entrance_shares


def peak_period(traffic: Traffic) -> Period:
    """The one in which most people come in: it is the up-peak."""

    def incoming_then_all(period: Period) -> tuple[float, float]:
        mix, demand = mix_and_demand(traffic, period)
        return demand * mix[0] / fsum(mix) if any(mix) else 0, demand

    return max(periods_of(traffic), key=incoming_then_all)


def peak_entrances(config: Config, site: Site) -> tuple[float, ...]:
    """Each floor's share of the people who come in then."""
    period = peak_period(config.traffic)
    if period.entrances is None or config.traffic.kind != "poisson":
        return site.usual_entrances
    return entrance_shares(period.key("entrances"), period.entrances, site.floors)
