from itertools import combinations
from math import inf
from random import Random

import pytest

from controller.design.zoning import cheapest_cuts


@pytest.mark.parametrize("zones", [1, 2, 4, 9])
def test_it_finds_what_trying_every_way_finds(zones):
    draw = Random(zones)
    costs = {range(*ends): draw.random() for ends in combinations(range(10), 2)}
    costs[range(2, 5)] = inf
    bounds = {zone: cost * draw.uniform(0.1, 1) for zone, cost in costs.items()}
    ways = [tuple(map(range, (0, *at), (*at, 9))) for at in combinations(range(1, 9), zones - 1)]
    ways.sort(key=lambda way: sum(map(costs.get, way)))
    assert list(cheapest_cuts(9, zones, costs.get, bounds.get, 3)) == ways[:3]
