"""How full the cars get, and how often they leave, when people come at the config's demand."""

from collections.abc import Callable, Sequence
from math import fsum
from typing import Literal

from attrs import frozen

from controller.analysis.calculation.banks import BankPeak, bank_peak
from controller.analysis.calculation.demand import Rides
from controller.config.cars import SiteCar
from controller.config.demand import mix_and_demand, periods_of
from controller.config.schema import Config, Pattern, Period

TOLERANCE = 1e-7  # of the demand
MAX_STEPS = 50


@frozen(kw_only=True)
class Demand:
    percent: float  # of the population, in five minutes
    pattern: Pattern | None


@frozen(kw_only=True)
class AtDemand:
    """`light`: the cars keep up with one rider each. `overloaded`: not even when full."""

    state: Literal["light", "carried", "overloaded"]
    people: float  # who come in five minutes
    riders: float | None = None  # on one trip, of all decks
    load_percent: float | None = None  # of full cars
    round_trip: float | None = None
    interval: float | None = None


def demand_of(config: Config) -> Demand | None:
    """In a profile, that of the period in which most people come in: it is the up-peak."""
    traffic = config.traffic

    def incoming_then_all(period: Period) -> tuple[float, float]:
        mix, demand = mix_and_demand(traffic, period)
        return demand * mix[0] / fsum(mix) if any(mix) else 0, demand

    period = max(periods_of(traffic), key=incoming_then_all)
    _, percent = mix_and_demand(traffic, period)
    if traffic.kind != "poisson" or not percent:
        return None
    return Demand(percent=percent, pattern=period.pattern or traffic.pattern)


def at_demand(
    cars: Sequence[SiteCar], rides: Rides, levels: tuple[float, ...], percent: float
) -> AtDemand:
    """The load at which the capacity equals the demand. Unlike cars fill to the same share."""
    people = percent / 100 * fsum(rides.values())

    def filled_to(share: float) -> BankPeak:
        return bank_peak(cars, rides, levels, lambda car: max(1, share * car.size.capacity))

    full = filled_to(1)
    if full.capacity < round(people, 6):
        return AtDemand(state="overloaded", people=round(people, 6))
    peak = filled_to(least := 1 / max(car.size.capacity for car in cars))
    light = peak.capacity >= round(people, 6)
    if not light:
        peak = _carrying(people, filled_to, (least, peak), (1, full))
    return AtDemand(
        state="light" if light else "carried",
        people=round(people, 6),
        riders=peak.working.riders,
        load_percent=round(100 * peak.working.riders / full.working.riders, 6),
        round_trip=peak.round_trip,
        interval=peak.interval,
    )


def _carrying(
    people: float, filled_to: Callable[[float], BankPeak], *ends: tuple[float, BankPeak]
) -> BankPeak:
    """Finds the share between the two ends, by the Illinois kind of false position.

    That takes under ten steps where halving takes 25, and in a tall building a step is slow.
    """
    (old, old_spare), (new, new_spare) = ((share, peak.capacity - people) for share, peak in ends)
    peak = ends[-1][1]
    for _ in range(MAX_STEPS):
        if abs(new_spare) <= max(TOLERANCE * people, 1e-6):  # a capacity has six decimals
            break
        share = new - new_spare * (new - old) / (new_spare - old_spare)
        peak = filled_to(share)
        spare = peak.capacity - people
        old, old_spare = (new, new_spare) if spare * new_spare < 0 else (old, old_spare / 2)
        new, new_spare = share, spare
    return peak
