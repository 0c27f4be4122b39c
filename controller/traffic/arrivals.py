"""An arrival, a source of them, a compact list of them, and the draw of what it leaves open."""

from array import array
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise, starmap
from operator import le
from pathlib import Path
from typing import Protocol

from attrs import define, evolve, field

from controller.building.site import Site
from controller.errors import InputError, blaming
from controller.kernel.randomness import stream
from controller.kernel.time import microseconds
from controller.traffic.times import WallClock

Arrival = tuple[int, int, int]  # microseconds, origin, destination
Weights = tuple[float, ...]  # one per floor

IN_MEMORY = "arrivals"  # in messages, and in place of a file's name in a trace

# In place of a floor that a survey does not give. `drawn` puts in a real one.
ANY_ENTRANCE, ANY_HOME = 0xFFFE, 0xFFFF
_END_OF_CELL, _END_OF_ROW = b"\xff", b"\xfe"  # UTF-8 has neither byte


class Source(Protocol):
    """Arrivals in order of time. Unlike a generator, it can be copied when partly used."""

    def take(self) -> Arrival | None:
        """Returns the next one, or None after the last."""


@define
class OtherColumns:
    """The columns of a file that the run does not use, kept for the `--passengers` table.

    All cells lie in one block of bytes, a fraction of the size of as many strings.
    """

    names: list[str]
    _cells: bytearray = field(factory=bytearray, repr=False)

    def add(self, cells: Iterable[str]) -> int:
        """Stores a row, and returns the place at which to ask for it."""
        place = len(self._cells)
        self._cells += _END_OF_CELL.join(map(str.encode, cells)) + _END_OF_ROW
        return place

    def row(self, place: int) -> list[str]:
        row = self._cells[place : self._cells.index(_END_OF_ROW, place)]
        return [cell.decode() for cell in row.split(_END_OF_CELL)]

    def is_ascii(self) -> bool:
        cells = self._cells.translate(None, _END_OF_CELL + _END_OF_ROW)
        return cells.isascii() and all(map(str.isascii, self.names))


@define
class Arrivals:
    """A list of arrivals, in twelve bytes a person, so that millions fit."""

    times: "array[int]" = field(factory=lambda: array("q"))
    origins: "array[int]" = field(factory=lambda: array("H"))
    destinations: "array[int]" = field(factory=lambda: array("H"))
    # Each one's index in `Site.populations`. Empty where the config has no such table.
    populations: "array[int]" = field(factory=lambda: array("B"))
    # Empty unless something is left to draw. Then each comes up to so many microseconds later.
    spans: "array[int]" = field(factory=lambda: array("q"))
    entrances: frozenset[int] = frozenset()  # the floors that a survey names as such
    # What else their file said. Only the `--passengers` table asks.
    other_columns: OtherColumns | None = None
    places: "array[int]" = field(factory=lambda: array("q"))  # of each one's row in `other_columns`
    wall_clock: WallClock | None = None
    # The config has no duration, so whoever is put off at a full floor still comes, however late.
    sets_duration: bool = False

    def __len__(self) -> int:
        return len(self.times)

    def __iter__(self) -> Iterator[Arrival]:
        return zip(self.times, self.origins, self.destinations, strict=True)

    def add(self, time: int, origin: int, destination: int) -> None:
        self.times.append(time)
        self.origins.append(origin)
        self.destinations.append(destination)

    def population_of(self, index: int) -> int:
        return self.populations[index] if self.populations else 0

    def of_populations(self, indices: Sequence[int]) -> "Arrivals":
        if set(self.populations) <= set(indices):
            return self
        return self.chosen([n for n, own in enumerate(self.populations) if own in indices])

    def in_order(self) -> "Arrivals":
        """Sorts by time; equal times keep their order."""
        if all(starmap(le, pairwise(self.times))):
            return self
        return self.chosen(sorted(range(len(self)), key=self.times.__getitem__))

    def chosen(self, indices: Sequence[int]) -> "Arrivals":
        def of(values: "array[int]") -> "array[int]":
            return array(values.typecode, map(values.__getitem__, indices if values else ()))

        return evolve(
            self,
            times=of(self.times),
            origins=of(self.origins),
            destinations=of(self.destinations),
            populations=of(self.populations),
            spans=of(self.spans),
            places=of(self.places),
        )


def merged(files: Sequence[Arrivals]) -> Arrivals:
    """Returns the people of several files in order, without their other columns."""
    if len(files) == 1:
        return files[0]
    clock = next((file.wall_clock for file in files if file.wall_clock), None)
    everyone = Arrivals(wall_clock=clock, sets_duration=files[0].sets_duration)
    for file in files:
        everyone.times += file.times
        everyone.origins += file.origins
        everyone.destinations += file.destinations
        everyone.populations += file.populations
        everyone.entrances |= file.entrances
        if any(each.spans for each in files):
            everyone.spans += file.spans or array("q", [0]) * len(file)
    return everyone.in_order()


def used(weights: Weights) -> list[int]:
    return [floor for floor, weight in enumerate(weights, 1) if weight]


def without(weights: Weights, floor: int) -> Weights:
    return (*weights[: floor - 1], 0.0, *weights[floor:])


def drawn(arrivals: Arrivals, site: Site) -> Arrivals:
    """Draws the floors and moments that a file leaves open, for this config's seed.

    Returns the people who fall within the run, in order.
    """
    config = site.config
    if not arrivals.spans:
        return arrivals
    draws, people = [_Draw(arrivals, each.site) for each in site.populations], Arrivals()
    for index, (arrival, span) in enumerate(zip(arrivals, arrivals.spans, strict=True)):
        people.add(*draws[arrivals.population_of(index)].of(arrival, span))
    times, end = people.times, microseconds(config.duration or 0)
    order = sorted((i for i, time in enumerate(times) if 0 <= time <= end), key=times.__getitem__)
    return evolve(
        arrivals,
        times=times,
        origins=people.origins,
        destinations=people.destinations,
        spans=array("q"),
    ).chosen(order)


class _Draw:
    """Draws for one population."""

    def __init__(self, arrivals: Arrivals, site: Site) -> None:
        homes = site.population
        if not isinstance(site.config.building.population, tuple | Mapping):
            for floor in arrivals.entrances:  # a single number puts nobody on an entrance
                homes = without(homes, floor)
        self._site, self._random = site, stream(site.config.seed, "survey")
        self._weights = {ANY_ENTRANCE: site.usual_entrances, ANY_HOME: homes}
        self._sums: dict[tuple[int, int], list[float]] = {}

    def of(self, arrival: Arrival, span: int) -> Arrival:
        """Takes three numbers, used or not, so that to fill in one cell changes nobody else."""
        (time, origin, destination), random = arrival, self._random.random
        time += int(random() * span) // 1000 * 1000
        origin = self._floor(origin, destination, random())
        return time, origin, self._floor(destination, origin, random())

    def _floor(self, floor: int, other_end: int, chance: float) -> int:
        if floor not in self._weights:
            return floor
        if (sums := self._sums.get((floor, other_end))) is None:
            with blaming(Path(self._site.config.traffic.path or "").name or IN_MEMORY):
                choices = self._choices(floor, other_end)
            sums = self._sums[floor, other_end] = list(accumulate(choices))
        return bisect(sums, chance * sums[-1]) + 1

    def _choices(self, floor: int, other_end: int) -> Weights:
        """Returns the weights to draw by. What one seed could be refused for, all are."""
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
