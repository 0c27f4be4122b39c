"""The cheapest ways to cut a row of floors into zones, when a zone's cost is slow to work out.

There are too many ways to list: 100 floors make 8 zones in 15 billion. So this is an A* search, in
which a zone is first given a quick lower bound, and its true cost only when it is on the most
promising way. The answer is the same as if every way had been tried.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from heapq import heappop, heappush
from math import inf

Cost = Callable[[range], float]  # of a zone, whose floors are counted from 0


def cheapest_cuts(
    floors: int, zones: int, cost: Cost, at_least: Cost, wanted: int
) -> Iterator[tuple[range, ...]]:
    """The best first. `at_least` is never more than `cost`, or else infinite to rule a zone out."""
    cost, at_least = cache(cost), cache(at_least)

    def next_zones(start: int, left: int) -> list[range]:
        """Each leaves a floor for every later zone, and the last goes to the top."""
        ends = [floors] if left == 1 else range(start + 1, floors - left + 2)
        return [zone for end in ends if at_least(zone := range(start, end)) < inf]

    @cache
    def rest_at_least(start: int, left: int) -> float:
        if not left:
            return 0
        ways = (at_least(z) + rest_at_least(z.stop, left - 1) for z in next_zones(start, left))
        return min(ways, default=inf)

    # Each entry is a way so far: the least that it can come to in the end; where its zones begin
    # and end; what they cost; and whether the last zone's cost is still to be added to that.
    heap: list[tuple[float, tuple[int, ...], float, bool]] = [(-inf, (0,), 0, False)]
    visits: Counter[tuple[int, int]] = Counter()
    while heap and visits[floors, 0] < wanted:
        _, cuts, spent, unpriced = heappop(heap)
        start, left = cuts[-1], zones + 1 - len(cuts)
        if visits[start, left] == wanted:  # enough cheaper ways have come this far
            continue
        if unpriced:
            spent += cost(range(*cuts[-2:]))
            heappush(heap, (spent + rest_at_least(start, left), cuts, spent, False))
            continue
        visits[start, left] += 1
        if not left:
            yield tuple(map(range, cuts, cuts[1:]))
            continue
        for zone in next_zones(start, left):
            least = spent + at_least(zone) + rest_at_least(zone.stop, left - 1)
            if least < inf:
                heappush(heap, (least, (*cuts, zone.stop), spent, True))
