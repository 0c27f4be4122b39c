"""Whom each bank carries in the up-peak, when all go from the entrances to their own floor."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import fsum
from statistics import fmean

from attrs import define, frozen

from controller.building.choice import (
    LITTLE_LOSS_S,
    Option,
    Service,
    annoyance,
    choose,
    on_stairs,
)
from controller.building.floors import entrance_shares
from controller.building.site import Population, Site
from controller.building.ways import Ride, Ways
from controller.config.schema import Config, Pattern, Period, Traffic, mix_and_demand, periods_of
from controller.kernel.time import SECOND

PEAK_WAIT_S = 60  # at a bank that can only just carry its people
ROUNDS = 200
LEAST_SHARE = 0.01  # of the people on a trip's main way; a share below that is dying out

RideCounts = Mapping[tuple[int, int], float]  # people, by the floors at which they get in and out
TripWays = list[list[str]]  # the ways of one trip, each by its banks


@frozen(kw_only=True)
class PeakDemand:
    percent: float  # of the population, in five minutes
    pattern: Pattern | None


@define
class _Share:
    """The people of one trip who take one way."""

    rides: Mapping[Ride, float]  # with the seconds of its cars' time that each person takes
    loss: float  # what the way costs more than their habit, beyond the little that nobody minds
    people: float = 0


def demand_of(config: Config) -> PeakDemand | None:
    """Returns the config's demand, if it has one. Of a profile, that is the up-peak's."""
    traffic, period = config.traffic, _peak_period(config.traffic)
    _, percent = mix_and_demand(traffic, period)
    if traffic.kind != "poisson" or not percent:
        return None
    return PeakDemand(percent=percent, pattern=period.pattern or traffic.pattern)


def _peak_period(traffic: Traffic) -> Period:
    """Returns the period in which most people come in: the up-peak."""

    def incoming_then_all(period: Period) -> tuple[float, float]:
        mix, demand = mix_and_demand(traffic, period)
        return demand * mix[0] / fsum(mix) if any(mix) else 0, demand

    return max(periods_of(traffic), key=incoming_then_all)


def _peak_entrances(site: Site) -> tuple[float, ...]:
    """Returns each floor's share of the people who come in during the up-peak."""
    config = site.config
    period = _peak_period(config.traffic)
    if period.entrances is None or config.traffic.kind != "poisson":
        return site.usual_entrances
    return entrance_shares(period.key("entrances"), period.entrances, site.floors)


def rides_by_bank(site: Site) -> dict[str, RideCounts]:
    """Returns each bank's rides, in a building with one population."""
    [rides] = rides_by_population(site, {}).values()
    return rides


def rides_by_population(
    site: Site, demands: Mapping[str, float]
) -> dict[Population, dict[str, RideCounts]]:
    """Returns their rides by bank. Those who only walk, or whom no way serves, are in no bank."""
    if not site.has_legs:
        return {each: {site.banks[0].name: dict(_trips(each.site))} for each in site.populations}
    trips: dict[Population, list[list[_Share]]] = {each: [] for each in site.populations}
    for each, own in trips.items():
        ways, weight = Ways(each.site), each.space * demands.get(each.name, 1)
        for ends, people in _trips(each.site):
            own.append(shares := _ways_by_lift(ways, *ends, weight))
            _divide(people, shares, [1] * len(shares))
    _even_out([trip for own in trips.values() for trip in own])
    return {each: _by_bank(site, own) for each, own in trips.items()}


def _by_bank(site: Site, trips: Sequence[Sequence[_Share]]) -> dict[str, RideCounts]:
    rides: dict[str, dict[tuple[int, int], float]] = {bank.name: {} for bank in site.banks}
    for share in (share for shares in trips for share in shares if share.people):
        for ride in share.rides:
            ends = ride.origin, ride.destination
            rides[ride.bank][ends] = rides[ride.bank].get(ends, 0) + share.people
    return dict(rides)


def choices(site: Site) -> list[TripWays]:
    """Returns the ways of each trip, without those that lose more than any wait could save."""
    if not site.has_legs:
        return [[[site.banks[0].name]]]
    ways = Ways(site)
    return [
        [
            [ride.bank for ride in way.rides]
            for way in _ways_by_lift(ways, *ends)
            if way.loss < annoyance(PEAK_WAIT_S)
        ]
        for ends, _ in _trips(site)
    ]


def people_bound_for(rides: RideCounts) -> dict[int, float]:
    """Counts the people by the floor at which they get out, from the bottom."""
    people: defaultdict[int, float] = defaultdict(float)
    for (_, floor), count in rides.items():
        people[floor] += count
    return dict(sorted(people.items()))


def _trips(site: Site) -> Iterator[tuple[tuple[int, int], float]]:
    total = fsum(entrances := _peak_entrances(site))
    for entrance, share in enumerate(entrances, 1):
        for floor, people in enumerate(site.population, 1):
            if share and people and floor != entrance:
                yield (entrance, floor), people * share / total


def _ways_by_lift(ways: Ways, origin: int, destination: int, weight: float = 1) -> list[_Share]:
    """Returns the habit, and the ways with little more walking: no design counts on stairs."""
    options = []
    for way in ways.between(ways.start_at(origin), destination):
        usual = [Service.of(ways.cars_for(ride)).usual_wait() for ride in way.rides]
        options.append(Option(way, usual, likely=[0] * len(usual), sure=usual))
    if not options or not (habit := choose(options, origin).way).rides:
        return []
    return [
        _Share(
            rides={ride: weight / Service.of(ways.cars_for(ride)).rate for ride in way.rides},
            loss=max(0, (way.cost_us - habit.cost_us) / SECOND - LITTLE_LOSS_S),
        )
        for way, *_ in options
        if way.rides and on_stairs(way, origin) <= on_stairs(habit, origin) + LITTLE_LOSS_S
    ]


def _even_out(trips: Sequence[Sequence[_Share]]) -> None:
    """Shifts each trip's people, round by round, to the ways whose banks have least to do.

    That is what comes of taking the sooner car. A trip's busiest way has the wait of a peak, and
    the others less in proportion. So a way gets nobody if it loses more than that wait would.
    """
    split = [(fsum(each.people for each in trip), trip) for trip in trips if len(trip) > 1]
    for _ in range(ROUNDS if split else 0):
        work: defaultdict[str, float] = defaultdict(float)  # by bank, in seconds
        for share in (share for shares in trips for share in shares):
            for ride, seconds in share.rides.items():
                work[ride.bank] += share.people * seconds
        for people, shares in split:
            busy = [fmean([work[ride.bank] for ride in share.rides]) for share in shares]
            waits = [annoyance(PEAK_WAIT_S) * each / max(busy) for each in busy]
            pairs = zip(shares, waits, strict=True)
            _divide(people, shares, [each.people / (wait + each.loss) for each, wait in pairs])
    for people, shares in split:
        least = LEAST_SHARE * max(share.people for share in shares)
        _divide(people, shares, [each.people if each.people >= least else 0 for each in shares])


def _divide(people: float, shares: Sequence[_Share], weights: Sequence[float]) -> None:
    total = fsum(weights)
    for share, weight in zip(shares, weights, strict=True):
        share.people = people * weight / total
