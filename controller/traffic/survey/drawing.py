"""Draw what a file leaves open: each person's floors, and their moment within their period."""

from array import array
from bisect import bisect
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path

from attrs import evolve

from controller.building.site import Site
from controller.config.schema import Config
from controller.errors import InputError, blaming
from controller.kernel.randomness import stream
from controller.kernel.time import microseconds
from controller.traffic.arrivals import ANY_ENTRANCE, ANY_HOME, Arrivals
from controller.traffic.routes import Weights, used, without


def drawn(arrivals: Arrivals, config: Config, site: Site) -> Arrivals:
    """The people of this config's seed: in order, within the run, and with nothing left open."""
    if not arrivals.spans:
        return arrivals
    random, people = stream(config.seed, "survey").random, Arrivals()
    with blaming(Path(config.traffic.path or "").name):
        floors = _Floors(arrivals, config, site)
        # Three numbers each, used or not, so that to fill in one cell changes nobody else.
        for (time, origin, destination), span in zip(arrivals, arrivals.spans, strict=True):
            time += int(random() * span) // 1000 * 1000
            origin = floors.draw(origin, destination, random())
            people.add(time, origin, floors.draw(destination, origin, random()))
    times, end = people.times, microseconds(config.duration or 0)
    order = sorted((i for i, time in enumerate(times) if 0 <= time <= end), key=times.__getitem__)
    return evolve(
        arrivals,
        times=times,
        origins=people.origins,
        destinations=people.destinations,
        spans=array("q"),
    ).chosen(order)


class _Floors:
    def __init__(self, arrivals: Arrivals, config: Config, site: Site) -> None:
        homes = site.population
        if not isinstance(config.building.population, tuple | Mapping):
            for floor in arrivals.entrances:  # a single number puts nobody on an entrance
                homes = without(homes, floor)
        self._site = site
        self._weights = {ANY_ENTRANCE: site.usual_entrances, ANY_HOME: homes}
        self._sums: dict[tuple[int, int], list[float]] = {}

    def draw(self, floor: int, other_end: int, chance: float) -> int:
        if floor not in self._weights:
            return floor
        if (sums := self._sums.get((floor, other_end))) is None:
            sums = self._sums[floor, other_end] = list(accumulate(self._choices(floor, other_end)))
        return bisect(sums, chance * sums[-1]) + 1

    def _choices(self, floor: int, other_end: int) -> Weights:
        """Whatever could be refused is refused on every seed, not only on one that draws it."""
        weights, others = self._weights[floor], [other_end]
        if other_end in self._weights:
            others = used(self._weights[other_end])
        if len(others) == 1:  # nobody travels to their own floor
            weights = without(weights, others[0])
        if not (others and any(weights)):
            raise InputError(
                "a floor cannot be drawn, as everyone needs an entrance and another floor that "
                "is populated; check building.population and building.entrances"
            )
        self._site.check_trips(used(weights), others)
        return weights
