"""Where things go in the diagram of the banks and in the charts. Both are plain SVG, to print."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil, floor, log10

from attrs import frozen

from controller.config.banks import SiteCar
from controller.config.models import UNLIMITED
from controller.config.site import Site
from controller.report.client.document import Plot

DIAGRAM_HEIGHT = 300  # pixels, at most
FLOOR_HEIGHT = 18
LABEL_HEIGHT = 11
WIDEST_SCALE = 3  # times the limit: a saturated case would flatten the rest


@frozen
class Shaft:
    """The cars of a bank that serve the same floors."""

    bank: str
    cars: int
    decks: int
    kind: str  # their size and speed, as far as they share them
    stretches: Sequence[tuple[float, float]]  # top and height of each run of floors that they serve

    @property
    def travel(self) -> tuple[float, float]:
        return self.stretches[-1][0], sum(self.stretches[0])


@frozen
class Diagram:
    height: float
    shafts: Sequence[Shaft]
    labels: Sequence[tuple[float, str]]


def diagram(site: Site) -> Diagram:
    count = len(site.floors)
    step = min(FLOOR_HEIGHT, DIAGRAM_HEIGHT / count)
    shafts, ends = [], [site.lobby, count, *(bank.lobby for bank in site.banks), 1]
    for bank in site.banks:
        for floors in dict.fromkeys(tuple(car.places) for car in bank.cars):
            runs = list(_runs(floors))
            ends += [end for run in runs for end in (run[-1], run[0])]
            cars = [car for car in bank.cars if tuple(car.places) == floors]
            stretches = [((count - run[-1]) * step, len(run) * step) for run in runs]
            shafts.append(Shaft(bank.name, len(cars), bank.decks, _kind(cars), stretches))
    # Lobbies come first, then the ends of the zones, and a name that has no room is left out.
    named: list[int] = []
    for each in [*ends, *site.floor_numbers] if step >= LABEL_HEIGHT else ends:
        if all(abs(each - other) * step >= LABEL_HEIGHT for other in named):
            named.append(each)
    labels = [((count - each + 0.5) * step, site.floors.name(each)) for each in named]
    return Diagram(count * step, shafts, labels)


def _kind(cars: Sequence[SiteCar]) -> str:
    (size, *other_sizes), (speed, *other_speeds) = (
        {car.size.capacity for car in cars},
        {car.motion.speed for car in cars},
    )
    parts = [f"{size * cars[0].decks} people"] * (not other_sizes and size != UNLIMITED)
    return ", ".join([*parts, f"{speed:g} m/s"] if speed and not other_speeds else parts)


def _runs(floors: Sequence[int]) -> Iterator[list[int]]:
    for _, run in groupby(enumerate(floors), lambda pair: pair[1] - pair[0]):
        yield [each for _, each in run]


@frozen
class Scale:
    ticks: Sequence[float]

    @classmethod
    def of(cls, plot: Plot) -> "Scale":
        values = [x for mark in plot.marks for x in (mark.value, mark.high) if x]
        most = max([*values, *(1.1 * limit for limit in plot.limits)], default=1) or 1
        if any(plot.limits):
            most = min(most, WIDEST_SCALE * max(plot.limits))
        power = 10.0 ** floor(log10(most / 5))
        step = next(n * power for n in (1, 2, 5, 10) if most / (n * power) <= 6)
        return cls([n * step for n in range(ceil(most / step) + 1)])

    def at(self, value: float) -> str:
        return f"{100 * min(max(value / self.ticks[-1], 0), 1):.2f}%"

    def holds(self, value: float) -> bool:
        return value <= self.ticks[-1]
