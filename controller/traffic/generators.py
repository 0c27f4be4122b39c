"""Generated traffic: Poisson flows by pattern, profile, rate and matrix; and each floor's own.

`MergedSource` brings the people of all populations, and those of files, in order of time.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import accumulate
from math import fsum
from random import Random
from typing import Final, NamedTuple

from attrs import frozen
from mypy_extensions import mypyc_attr

from controller.building.floors import Floors, by_floor, entrance_shares
from controller.building.site import Site
from controller.config.limits import MAX_PEOPLE
from controller.config.schema import (
    Matrix,
    Period,
    Traffic,
    check_mix,
    mix_and_demand,
    periods_of,
)
from controller.errors import InputError, blaming, quoted
from controller.kernel.randomness import between, by_weight, other_than, stream
from controller.kernel.time import SECOND
from controller.traffic.arrivals import Arrival, Arrivals, Source, Weights, used, without
from controller.traffic.times import DAY, parse_time

_LISTED: Final = -1  # in place of a population's index, as a source


@mypyc_attr(serializable=True)
class Due:
    """An arrival, with its population's index, and its row if it is from a file."""

    def __init__(self, arrival: Arrival, population: int, row: int | None = None) -> None:
        self.time_us, self.floor, self.destination = arrival
        self.population, self.row = population, row


@mypyc_attr(serializable=True)
class MergedSource:
    def __init__(self, listed: Arrivals, generated: Mapping[int, Source]) -> None:
        """`generated` is by population."""
        self._listed, self._generated, self._rows = listed, generated, 0
        self._next: list[tuple[int, int, Due]] = []  # a heap, with each source's next arrival
        for source in (_LISTED, *generated):
            self._draw(source)

    def take(self) -> Due | None:
        if not self._next:
            return None
        _, source, due = heappop(self._next)
        self._draw(source)
        return due

    def _draw(self, source: int) -> None:
        listed, row = self._listed, self._rows
        if source != _LISTED:
            if arrival := self._generated[source].take():
                heappush(self._next, (arrival[0], source, Due(arrival, source)))
        elif row < len(listed):
            self._rows += 1
            arrival = listed.times[row], listed.origins[row], listed.destinations[row]
            due = Due(arrival, listed.population_of(row), row + 1)
            heappush(self._next, (due.time_us, source, due))


@mypyc_attr(serializable=True)
class PerFloorTraffic:
    """The three-floor building's traffic: each floor draws its own next arrival."""

    def __init__(self, seed: int, floors: range, gap: tuple[int, ...], population: int = 0) -> None:
        self.floors, self.population = floors, population
        self._shortest, self._longest = gap
        self._streams = {floor: stream(seed, f"floor/{floor}") for floor in floors}

    def draw(self, floor: int) -> tuple[int, int]:
        """Returns the microseconds until this floor's next person, and their destination."""
        random = self._streams[floor]
        gap = between(random, self._shortest, self._longest)
        return gap * SECOND, other_than(random, floor, len(self.floors))


@frozen
class Route:
    """Where one flow's people come from and go to. Nobody draws their own floor."""

    origins: Weights
    destinations: Weights


def route_between(origins: Weights, destinations: Weights) -> Route | None:
    """Returns None where nobody can travel, as between floors when only one is populated."""
    targets = used(destinations)
    if len(targets) == 1:  # nobody starts from the only possible destination
        origins = without(origins, targets[0])
    return Route(origins, destinations) if targets and any(origins) else None


class Attractions(NamedTuple):
    """Floors that draw people, such as a restaurant, in place of the entrances."""

    key: str
    share: float  # of the incoming and the outgoing trips, from 0 to 1
    back: Route | None  # in place of incoming
    there: Route | None  # in place of outgoing

    @classmethod
    def of(cls, key: str, table: Mapping[str, float], site: Site) -> "Attractions":
        weights, homes = by_floor(key, table, site.floors), site.population
        if (percent := round(fsum(weights), 6)) > 100:
            raise InputError(
                f"{key}: they take {percent:.10g}% of the trips in all; lower them to 100 or less "
                "(each floor of a range counts)"
            )
        back, there = route_between(weights, homes), route_between(homes, weights)
        if percent and any(homes) and not (back and there):
            raise InputError(
                f"{key}: no other floor has anyone to draw; name another floor, or add to "
                "building.population"
            )
        return cls(key, percent / 100, back, there)


@frozen
class Flow:
    """People at a steady rate. Flows are independent, so together they are Poisson too."""

    start: float
    end: float
    per_second: float
    route: Route
    key: str  # to blame, if no way serves it


@mypyc_attr(serializable=True)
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


@mypyc_attr(serializable=True)
class PoissonSource:
    """Checks the traffic keys at once, and makes the people only as they are asked for."""

    def __init__(self, site: Site) -> None:
        self._config = site.config
        self._periods = deque(enumerate(_flows_by_period(site)))  # those yet to begin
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
_UNUSED: Final = _Rate(0, Route((), ()))


def _flows_by_period(site: Site) -> Iterator[Flows]:
    config = site.config
    traffic, duration, floors = config.traffic, config.duration or 0, site.floors
    periods = periods_of(traffic)
    with blaming("traffic.profile"):
        starts = _start_times(periods, traffic.start)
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
    """Returns incoming, outgoing and interfloor rates; and the attractions' part of the two."""
    homes, (key, share, back, there) = site.population, attractions
    if demand and not any(homes):
        raise InputError("building.population: demand is a share of it, and it is 0")
    everyone = demand / 100 * fsum(homes) / 300
    incoming, outgoing, interfloor = (everyone * part for part in mix)
    usual = [
        _Rate(incoming * (1 - share), route_between(entrances, homes)),
        _Rate(outgoing * (1 - share), route_between(homes, entrances)),
        _Rate(interfloor, route_between(homes, homes)),
    ]
    return usual, [_Rate(incoming * share, back, key), _Rate(outgoing * share, there, key)]


def _from_rates(
    site: Site, entrances: Weights, rates: Iterable[tuple[float, Weights]], mix: Sequence[float]
) -> Iterator[_Rate]:
    """Yields each floor's rates to an entrance and to a home. `rates` have the floor's weights."""
    _, outgoing, interfloor = mix
    share_leaving = outgoing / (outgoing + interfloor) if outgoing or interfloor else 1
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
    """Returns a rate for each distinct row. Origins with the same row share it, for speed."""
    numbers, rates = range(1, len(floors) + 1), []
    for row, origins in _matrix_rows(key, matrix, floors):
        total = fsum(row)
        leaving = tuple(total - row[n - 1] if n in origins else 0.0 for n in numbers)
        if any(leaving):
            rates.append(_Rate(fsum(leaving) / 60, Route(leaving, row), key))
    return rates


def _matrix_rows(key: str, matrix: Matrix, floors: Floors) -> Iterator[tuple[Weights, set[int]]]:
    """Yields each row with its origins. Where entries name the same pair, the later wins."""
    cells: dict[str, dict[int, float]] = {}
    names_of: dict[int, list[str]] = {}  # by origin
    for name, row in matrix.items():
        with blaming(key):
            cells[name] = {n: rate for to, rate in row.items() for n in floors.span(to)}
            for origin in floors.span(name):
                names_of.setdefault(origin, []).append(name)
    alike: dict[tuple[str, ...], set[int]] = {}
    for origin, names in sorted(names_of.items()):
        alike.setdefault(tuple(names), set()).add(origin)
    for own, origins in alike.items():
        merged: dict[int, float] = {}
        for name in own:
            merged |= cells[name]
        yield tuple(merged.get(n, 0.0) for n in range(1, len(floors) + 1)), origins


def _start_times(periods: Sequence[Period], start: str | None) -> list[float]:
    """Returns the second at which each period begins. The clock runs on: 32:00 is tomorrow."""
    starts: list[float] = []
    for period in periods:
        if isinstance(period.at, str):
            start = start or period.at
            starts.append(_seconds_from(start, period.at, starts[-1] if starts else 0))
        else:
            starts.append(period.at)
    if starts != sorted(set(starts)):
        raise InputError("each period must begin after the one before; put them in order")
    return starts


def _seconds_from(start: str, at: str, previous: float) -> float:
    (zero_kind, zero), (kind, time) = parse_time(start), parse_time(at)
    if kind != "a clock time" or zero_kind != kind:
        raise InputError('write `at` in seconds, or it and `start` like "07:30"')
    if time < zero:
        # 02:00 after 22:00 is plainly the same night, but 07:00 after 08:00 may be a slip.
        time, before = time + DAY, zero + previous * SECOND
        if time < zero or (before < DAY and time - before > DAY / 2):
            raise InputError(
                f"the period at {quoted(at)} is before the start, {quoted(start)}; set an earlier "
                "traffic.start and put the periods in order, or add 24 hours for the next day"
            )
    return (time - zero) / SECOND
