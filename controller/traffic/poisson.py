"""Poisson traffic from a building's population, by pattern, profile and rate per floor."""

from collections.abc import Iterator
from heapq import merge
from itertools import accumulate
from math import fsum
from operator import itemgetter
from random import Random

from attrs import frozen

from controller.config.limits import MAX_PEOPLE
from controller.config.schema import Config, Pattern, Period, Traffic
from controller.config.site import Site, blaming, by_floor
from controller.errors import InputError
from controller.kernel.randomness import stream
from controller.kernel.time import SECOND
from controller.traffic.arrivals import Arrival
from controller.traffic.times import DAY, parse_time

# Shares of incoming, outgoing and between floors; demand in % of the population per 5 minutes.
PATTERNS: dict[Pattern, tuple[tuple[float, ...], float]] = {
    "up_peak": ((85, 10, 5), 12),
    "lunch": ((45, 45, 10), 13),
    "down_peak": ((10, 85, 5), 12),
    "hotel": ((50, 50, 0), 12),
    "residential": ((50, 50, 0), 7),
}

Weights = tuple[float, ...]  # one per floor


@frozen
class Flow:
    """People at a steady rate. Flows are independent, so together they are Poisson too."""

    start: float
    end: float
    per_second: float
    origins: Weights
    destinations: Weights

    def arrivals(self, random: Random, group_size: float) -> Iterator[Arrival]:
        floors = range(1, len(self.origins) + 1)
        origins, destinations = list(accumulate(self.origins)), list(accumulate(self.destinations))
        t = self.start
        while (t := t + random.expovariate(self.per_second / group_size)) < self.end:
            [origin] = random.choices(floors, cum_weights=origins)
            if self.destinations[origin - 1]:
                [destination] = random.choices(floors, _without(self.destinations, origin))
            else:
                [destination] = random.choices(floors, cum_weights=destinations)
            arrival = (int(t * 1000) * 1000, origin, destination)
            yield arrival
            while random.random() >= 1 / group_size:  # geometric, with that mean
                yield arrival


def poisson_arrivals(config: Config, site: Site) -> Iterator[Arrival]:
    """Checks the traffic keys at once, and makes the people only as they are asked for."""
    periods = list(_flows_by_period(config, site))
    expected = fsum(flow.per_second * (flow.end - flow.start) for each in periods for flow in each)
    if expected > MAX_PEOPLE:
        raise InputError(f"traffic: about {expected:,.0f} people; the limit is {MAX_PEOPLE:,}")

    def arrivals() -> Iterator[Arrival]:
        for period, flows in enumerate(periods):
            sources = [
                flow.arrivals(
                    stream(config.seed, f"traffic/{period}/{index}"), config.traffic.group_size
                )
                for index, flow in enumerate(flows)
                if flow.per_second
            ]
            yield from merge(*sources, key=itemgetter(0))

    return arrivals()


def _flows_by_period(config: Config, site: Site) -> Iterator[list[Flow]]:
    traffic, duration = config.traffic, config.duration or 0
    periods = traffic.profile or (Period(at=0),)
    with blaming("traffic.profile"):
        starts = _start_times(traffic, periods)
    rates = by_floor("traffic.rates", traffic.rates, site.floors)
    for period, start, end in zip(periods, starts, [*starts[1:], duration], strict=True):
        mix, demand = _mix_and_demand(traffic, period)
        span = (min(start, duration), min(end, duration))
        everyone = demand / 100 * fsum(site.population) / 300
        homes, doors = site.population, site.entrances
        if demand and not any(homes):
            raise InputError("building.population: demand is a share of it, and it is 0")
        incoming, outgoing, between = mix
        flows = [
            _flow(span, everyone * incoming, doors, homes),
            _flow(span, everyone * outgoing, homes, doors),
            _flow(span, everyone * between, homes, homes),
        ]
        share_leaving = outgoing / (outgoing + between) if outgoing or between else 1
        for floor, per_minute in enumerate(rates, 1):
            here = tuple(float(other == floor) for other in site.floor_numbers)
            leaving = 0 if doors[floor - 1] else share_leaving
            flows.append(_flow(span, per_minute / 60 * leaving, here, doors))
            flows.append(_flow(span, per_minute / 60 * (1 - leaving), here, homes))
        # With one populated floor, say, there is no traffic between floors.
        possible = [flow for flow in flows if any(flow.origins)]
        if (demand or any(rates)) and not any(flow.per_second for flow in possible):
            raise InputError("building.population: people need a populated floor to travel to")
        yield possible


def _flow(span: tuple[float, float], rate: float, origins: Weights, destinations: Weights) -> Flow:
    """Nobody starts from a floor that is the only possible destination."""
    targets = [floor for floor, weight in enumerate(destinations, 1) if weight]
    if len(targets) == 1:
        origins = _without(origins, targets[0])
    return Flow(*span, rate, origins if targets else (), destinations)


def _without(weights: Weights, floor: int) -> Weights:
    return (*weights[: floor - 1], 0.0, *weights[floor:])


def _mix_and_demand(traffic: Traffic, period: Period) -> tuple[list[float], float]:
    mix, demand = PATTERNS["up_peak"]
    if traffic.rates and not traffic.profile:
        demand = 0  # rates alone mean just those people
    for level in (traffic, period):
        if level.pattern is not None:
            mix, demand = PATTERNS[level.pattern]
        mix = mix if level.mix is None else level.mix
        demand = demand if level.demand is None else level.demand
    if len(mix) != 3 or not any(mix):
        raise InputError("traffic.mix: expected three shares: incoming, outgoing, between floors")
    return [share / fsum(mix) for share in mix], demand


def _start_times(traffic: Traffic, periods: tuple[Period, ...]) -> list[float]:
    clock_times = [period.at for period in periods if isinstance(period.at, str)]
    starts = []
    for period in periods:
        if isinstance(period.at, str):
            kind, time = parse_time(period.at)
            zero_kind, zero = parse_time(traffic.start or clock_times[0])
            if kind != "a clock time" or zero_kind != kind:
                raise InputError('write `at` in seconds, or it and `start` like "07:30"')
            starts.append((time - zero) % DAY / SECOND)
        else:
            starts.append(period.at)
    if starts != sorted(set(starts)):
        raise InputError("each period must begin after the one before, and not before `start`")
    return starts
