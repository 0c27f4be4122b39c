"""Poisson traffic from a building's population, by pattern and profile; and by rate or matrix."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import accumulate
from math import fsum
from random import Random
from typing import NamedTuple

from attrs import frozen

from controller.building.site import Site, by_floor, entrance_shares
from controller.config.floors import Floors
from controller.config.limits import MAX_PEOPLE
from controller.config.schema import (
    Config,
    Matrix,
    Period,
    Traffic,
    check_mix,
    mix_and_demand,
    periods_of,
)
from controller.errors import InputError, blaming
from controller.kernel.randomness import by_weight, stream
from controller.traffic.arrivals import Arrival
from controller.traffic.attractions import Attractions
from controller.traffic.matrix import matrix_routes
from controller.traffic.profile import start_times
from controller.traffic.routes import Route, Weights, route_between, used, without


@frozen
class Flow:
    """People at a steady rate. Flows are independent, so together they are Poisson too."""

    start: float
    end: float
    per_second: float
    route: Route
    key: str  # to blame, if no way serves it


class _FlowSource:
    def __init__(self, flow: Flow, random: Random, group_size: float) -> None:
        self._flow, self._random, self._group_size = flow, random, group_size
        self._origins = list(accumulate(flow.route.origins))
        self._destinations = list(accumulate(flow.route.destinations))
        self._t = flow.start
        self._last: Arrival | None = None

    def take(self) -> Arrival | None:
        flow, random = self._flow, self._random
        if self._last and random.random() >= 1 / self._group_size:  # geometric, with that mean
            return self._last
        self._t += random.expovariate(flow.per_second / self._group_size)
        if self._t >= flow.end:
            return None
        weights = flow.route.destinations
        origin, sums = by_weight(random, self._origins), self._destinations
        if weights[origin - 1]:
            sums = list(accumulate(without(weights, origin)))
        destination = by_weight(random, sums)
        self._last = (int(self._t * 1000) * 1000, origin, destination)
        return self._last


# By number among the possible routes. The number names the flow's random stream, so to change the
# routes' order would bring other people for every seed. New kinds of route go last.
Flows = dict[int, Flow]


class PoissonSource:
    """Checks the traffic keys at once, and makes the people only as they are asked for."""

    def __init__(self, config: Config, site: Site) -> None:
        self._config = config
        self._periods = deque(enumerate(_flows_by_period(config, site)))  # those yet to begin
        flows = [flow for _, period in self._periods for flow in period.values()]
        expected = fsum(flow.per_second * (flow.end - flow.start) for flow in flows)
        if expected > MAX_PEOPLE:
            raise InputError(f"traffic: about {expected:,.0f} people; the limit is {MAX_PEOPLE:,}")
        for route, key in {flow.route: flow.key for flow in flows if site.has_legs}.items():
            with blaming(key):
                site.check_trips(used(route.origins), used(route.destinations))
        # A heap of each flow's next arrival: by time, and then by the flow's number.
        self._next: list[tuple[int, int, Arrival, _FlowSource]] = []

    def take(self) -> Arrival | None:
        while not self._next and self._periods:
            period, flows = self._periods.popleft()
            for number, flow in flows.items():
                random = stream(self._config.seed, f"traffic/{period}/{number}")
                self._draw(number, _FlowSource(flow, random, self._config.traffic.group_size))
        if not self._next:
            return None
        _, number, arrival, source = heappop(self._next)
        self._draw(number, source)
        return arrival

    def _draw(self, number: int, source: _FlowSource) -> None:
        if arrival := source.take():
            heappush(self._next, (arrival[0], number, arrival, source))


class _Rate(NamedTuple):
    """A flow, before it has its times."""

    per_second: float
    route: Route | None  # None where nobody can travel
    key: str = "traffic"  # to blame


# It brings nobody, but takes up a number in `Flows`. Sharing it keeps a tall building with a long
# profile quick to start.
_UNUSED = _Rate(0, Route((), ()))


def _flows_by_period(config: Config, site: Site) -> Iterator[Flows]:
    traffic, duration, floors = config.traffic, config.duration or 0, site.floors
    periods = periods_of(traffic)
    with blaming("traffic.profile"):
        starts = start_times(periods, traffic.start)
    rates = by_floor("traffic.rates", traffic.rates, floors)
    alone = [tuple(float(n == floor) for n in site.floor_numbers) for floor in site.floor_numbers]
    usual_attractions = Attractions.of("traffic.attractions", traffic.attractions or {}, site)
    usual_matrix = _from_matrix("traffic.matrix", traffic.matrix or {}, floors)
    for period, start, end in zip(periods, starts, [*starts[1:], duration], strict=True):
        entrances, attractions, matrix = site.usual_entrances, usual_attractions, usual_matrix
        if period.entrances is not None:
            entrances = entrance_shares(period.key("entrances"), period.entrances, floors)
        if period.attractions is not None:
            attractions = Attractions.of(period.key("attractions"), period.attractions, site)
        if period.matrix is not None:
            matrix = _from_matrix(period.key("matrix"), period.matrix, floors)
        mix, demand = _shares_and_demand(traffic, period)
        usual, drawn = _from_demand(site, entrances, attractions, mix, demand)
        streams = [
            *usual,
            *_from_rates(site, entrances, zip(rates, alone, strict=True), mix),
            *drawn,
        ]
        possible = [each for each in (*streams, *matrix) if each.route]
        if (demand or any(rates)) and not any(each.per_second and each.route for each in streams):
            raise InputError("building.population: people need a populated floor to travel to")
        end = min(end, duration)
        yield {
            number: Flow(start, end, rate, route, key)
            for number, (rate, route, key) in enumerate(possible)
            if route and start < end and rate / traffic.group_size
        }


def _shares_and_demand(traffic: Traffic, period: Period) -> tuple[list[float], float]:
    mix, demand = mix_and_demand(traffic, period)
    check_mix("traffic.mix" if period.mix is None else period.key("mix"), mix)
    return [share / fsum(mix) for share in mix], demand


def _from_demand(
    site: Site, entrances: Weights, attractions: Attractions, mix: Sequence[float], demand: float
) -> tuple[list[_Rate], list[_Rate]]:
    """Incoming, outgoing and between floors; and what the attractions draw from the first two."""
    homes, (key, share, back, there) = site.population, attractions
    if demand and not any(homes):
        raise InputError("building.population: demand is a share of it, and it is 0")
    everyone = demand / 100 * fsum(homes) / 300
    incoming, outgoing, between = (everyone * part for part in mix)
    usual = [
        _Rate(incoming * (1 - share), route_between(entrances, homes)),
        _Rate(outgoing * (1 - share), route_between(homes, entrances)),
        _Rate(between, route_between(homes, homes)),
    ]
    return usual, [_Rate(incoming * share, back, key), _Rate(outgoing * share, there, key)]


def _from_rates(
    site: Site, entrances: Weights, rates: Iterable[tuple[float, Weights]], mix: Sequence[float]
) -> Iterator[_Rate]:
    """From each floor, to an entrance and to a home. Each rate comes with that floor's weights."""
    _, outgoing, between = mix
    share_leaving = outgoing / (outgoing + between) if outgoing or between else 1
    homes = site.population
    entrance_floors, home_floors = used(entrances), used(homes)
    for floor, (per_minute, here) in enumerate(rates, 1):
        leaving = 0 if site.entrances[floor - 1] else share_leaving
        per_second, only_here = per_minute / 60, [floor]
        if entrance_floors != only_here:
            yield _Rate(per_second * leaving, Route(here, entrances)) if per_second else _UNUSED
        if home_floors and home_floors != only_here:
            yield _Rate(per_second * (1 - leaving), Route(here, homes)) if per_second else _UNUSED


def _from_matrix(key: str, matrix: Matrix, floors: Floors) -> list[_Rate]:
    return [_Rate(rate, route, key) for rate, route in matrix_routes(key, matrix, floors)]
