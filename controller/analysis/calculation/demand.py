"""Whom each bank carries when everyone goes from the entrances to their own floor."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import fsum

from controller.analysis.calculation.peak import peak_entrances
from controller.config.schema import Config
from controller.config.site import Site
from controller.model.layout import Layout
from controller.model.messages import Leg, Ride
from controller.model.ways import ON_FOOT, Point, Ways

Rides = Mapping[tuple[int, int], float]  # people, by the floors at which they get in and out


def rides_by_bank(config: Config, site: Site) -> dict[str, Rides]:
    """Those who walk all the way, or whom no way serves, are in no bank."""
    rides: dict[str, defaultdict[tuple[int, int], float]]
    rides = {bank.name: defaultdict(float) for bank in site.banks}
    ways = _AllWays(config.building, site, Layout.of(config, site)) if site.has_legs else None
    for entrance, people in _by_entrance(config, site):
        if ways is None:
            rides[site.banks[0].name] |= {(entrance, floor): n for floor, n in people.items()}
            continue
        for leg, count in ways.spread(entrance, people):
            if isinstance(leg, Ride):
                rides[leg.bank][leg.origin, leg.destination] += count
    return {name: dict(each) for name, each in rides.items()}


def people_bound_for(rides: Rides) -> dict[int, float]:
    """By the floor at which they get out, from the bottom."""
    people: defaultdict[int, float] = defaultdict(float)
    for (_, floor), count in rides.items():
        people[floor] += count
    return dict(sorted(people.items()))


def _by_entrance(config: Config, site: Site) -> Iterator[tuple[int, dict[int, float]]]:
    total = fsum(entrances := peak_entrances(config, site))
    for entrance, share in enumerate(entrances, 1):
        if share:
            coming = enumerate((people * share / total for people in site.population), 1)
            yield entrance, {floor: n for floor, n in coming if n and floor != entrance}


class _AllWays(Ways):
    def spread(self, origin: int, people: Mapping[int, float]) -> Iterator[tuple[Leg, float]]:
        """How many of these people, by destination, `draw` sends along each leg on average."""
        reached = self._search(origin)
        passing: defaultdict[Point, float] = defaultdict(float)
        a_walk_away = {floor for place in self._places[origin].values() for floor in place}
        for floor, count in people.items():
            ends = [
                end for bank in (ON_FOOT, *self._places[floor]) if (end := (floor, bank)) in reached
            ]
            if ends and floor not in a_walk_away:
                least = min(reached[end].cost_us for end in ends)
                choices = {
                    e: len(reached[e].last_steps) for e in ends if reached[e].cost_us == least
                }
                for end, steps in choices.items():
                    passing[end] += count * steps / sum(choices.values())
        # Backwards, so that a point has all of its people before it passes them on.
        for point in sorted(reached, key=lambda point: -reached[point].cost_us):
            last_steps = reached[point].last_steps if passing[point] else []
            for before, legs in last_steps:
                passing[before] += (count := passing[point] / len(last_steps))
                yield from ((leg, count) for leg in legs)
