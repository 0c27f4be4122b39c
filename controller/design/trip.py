"""What one load of riders asks of a car, on average: its runs, its stops, and people passing.

Each rider's two floors are drawn by themselves, and the car stops at every floor that is drawn. So
it hops from one floor to another if both are drawn and none between, and it returns from the
highest to the lowest. Both chances follow from those of whole ranges of floors.

Both decks of a car have as many places. Those of the busier deck are all taken, and each of the
other's only by chance, so that the decks carry people in the proportion in which they come.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, repeat
from math import floor, fsum, prod
from operator import add, mul

from attrs import frozen

from controller.design.rides import RideCounts, people_bound_for

NEGLIGIBLE = 1e-13  # a chance


@frozen(kw_only=True)
class RoundTrip:
    riders: float  # of all decks
    runs: Mapping[tuple[int, int], float]  # how many, by two floors; one pair stands for all alike
    stops: float  # those to take people in, too
    stops_out: float  # those at which people get out
    farthest: float  # where it turns, counted along the floors for which anybody is bound
    passing: Mapping[int, float]  # how many stops, by the people who pass at the busiest deck

    @classmethod
    def of(cls, decks: Sequence[RideCounts], riders: float, levels: Sequence[float]) -> "RoundTrip":
        """Works it out for `riders` on the busier deck. All rides go the same way."""
        busiest = max(fsum(rides.values()) for rides in decks)
        decks = [{ends: people / busiest for ends, people in rides.items()} for rides in decks]
        floors = sorted({end for rides in decks for ends in rides for end in ends})
        shares = [_Shares(rides, floors) for rides in decks]
        at_stops = Counter(zip(*(each.at for each in shares), strict=True))
        passing: defaultdict[int, float] = defaultdict(float)
        for at_stop, count in at_stops.items():
            for people, chance in _passing(at_stop, riders):
                passing[people] += count * chance
        passed_by = (n * prod(1 - share for share in at) ** riders for at, n in at_stops.items())
        stops_out, farthest = _getting_out(decks, riders)
        return cls(
            riders=riders * fsum(share for rides in decks for share in rides.values()),
            runs=_pooled(_runs(shares, floors, riders), levels),
            stops=len(floors) - fsum(passed_by),
            stops_out=stops_out,
            farthest=farthest,
            passing=dict(passing),
        )


def _getting_out(decks: Sequence[RideCounts], riders: float) -> tuple[float, float]:
    """Returns what the trade calls S and H: the expected stops, and the farthest of them."""
    bound_for = [people_bound_for(rides) for rides in decks]
    origin, destination = next(iter(decks[0]))
    floors = sorted({each for deck in bound_for for each in deck}, reverse=destination < origin)
    shares = [[deck.get(each, 0) for each in floors] for deck in bound_for]
    elsewhere = [[1 - share for share in deck] for deck in shares]
    nearer = [list(accumulate(deck[:-1], initial=1 - fsum(deck))) for deck in shares]
    passed_by, not_reached = _for_all(elsewhere, riders), _for_all(nearer, riders)
    return len(floors) - fsum(passed_by), len(floors) - fsum(not_reached)


class _Shares:
    """The shares of one deck's places. Floors go by their index among those that are used."""

    def __init__(self, rides: RideCounts, floors: Sequence[int]) -> None:
        index = {each: n for n, each in enumerate(floors)}
        self._empty = 1 - fsum(rides.values())
        self._by_low_end: list[dict[int, float]] = [{} for _ in floors]
        at = [0.0] * len(floors)
        for ends, share in rides.items():
            low, high = sorted(index[end] for end in ends)
            self._by_low_end[low][high] = share
            at[low] += share
            at[high] += share
        self.at = [min(share, 1.0) for share in at]  # who get in or out at each floor

    def ranges(self) -> Iterator[tuple[list[float], list[float]]]:
        """Yields who has no end in each range of floors, and who both, by its lowest floor.

        The top floor comes first. Each list begins with the empty range, and then takes in one
        floor more at a time. An empty place counts in both lists.
        """
        both = [0.0]
        for low in reversed(range(len(self.at))):
            both = [0.0, *both]
            if own := self._by_low_end[low]:
                ending = map(own.get, range(low, len(self.at)), repeat(0.0))
                both = list(map(add, both, accumulate(ending, initial=0.0)))
            ends = accumulate(self.at[low:], initial=0.0)
            neither = [1 - some + twice for some, twice in zip(ends, both, strict=True)]
            yield neither, [self._empty + share for share in both]


def _runs(
    decks: Sequence[_Shares], floors: Sequence[int], riders: float
) -> Iterator[tuple[int, int, float]]:
    above = [1.0]
    for low, rows in enumerate(zip(*(deck.ranges() for deck in decks), strict=True)):
        # A hop needs a range with no stop, and the return a range with all: the sums are alike.
        nobody, everybody = (_for_all(each, riders) for each in zip(*rows, strict=True))
        here = list(map(add, nobody, everybody))
        origin, *targets = floors[-1 - low :]
        for n, target in enumerate(targets, 1):
            yield origin, target, above[n - 1] - above[n] - here[n] + here[n + 1]
        above = here


def _for_all(decks: Sequence[Sequence[float]], riders: float) -> list[float]:
    """Turns the chances for one place of each deck into those for all places."""
    chances = decks[0] if len(decks) == 1 else map(mul, *decks)
    return [chance**riders if chance > NEGLIGIBLE else 0.0 for chance in chances]


def _pooled(
    runs: Iterator[tuple[int, int, float]], levels: Sequence[float]
) -> dict[tuple[int, int], float]:
    """Adds up the runs over as many floors and metres, so that few flights need planning."""
    micrometres = [0, *(round(level * 1e6) for level in levels)]
    examples: dict[tuple[int, int], tuple[int, int]] = {}
    pooled: defaultdict[tuple[int, int], float] = defaultdict(float)
    for low, high, chance in runs:
        length = high - low, micrometres[high] - micrometres[low]
        pooled[examples.setdefault(length, (low, high))] += chance
    return dict(pooled)


def _passing(shares: Sequence[float], riders: float) -> Iterator[tuple[int, float]]:
    """Yields the chances of the most who pass at a deck. 13.1 riders are 14 on one trip in ten."""
    fewer = floor(riders)
    for whole, weight in ((fewer, 1 - (riders - fewer)), (fewer + 1, riders - fewer)):
        decks = [_binomial(whole, share) for share in shares] if weight else []
        at_most, before = [0.0] * len(decks), 0.0
        for people in sorted({people for deck in decks for people in deck}):
            at_most = [
                sum_ + deck.get(people, 0) for sum_, deck in zip(at_most, decks, strict=True)
            ]
            if people:
                yield people, weight * (prod(at_most) - before)
            before = prod(at_most)


def _binomial(count: int, share: float) -> dict[int, float]:
    """Returns the chances, from the likeliest outwards, so that no size of car overflows."""
    likeliest = min(floor((count + 1) * share), count)
    weights = {likeliest: 1.0}
    for n in range(likeliest, count):
        if weights[n] < NEGLIGIBLE:
            break
        weights[n + 1] = weights[n] * (count - n) * share / ((n + 1) * (1 - share))
    for n in range(likeliest, 0, -1):
        if weights[n] < NEGLIGIBLE:
            break
        weights[n - 1] = weights[n] * n * (1 - share) / ((count - n + 1) * share)
    total = fsum(weights.values())
    return {n: weight / total for n, weight in weights.items()}
