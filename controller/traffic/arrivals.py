"""An arrival, a source of them, and a compact list of them."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, starmap
from operator import le
from typing import TYPE_CHECKING, Protocol

from attrs import define, evolve, field

from controller.traffic.other_columns import OtherColumns

if TYPE_CHECKING:
    from controller.traffic.wall_clock import WallClock

Arrival = tuple[int, int, int]  # microseconds, origin, destination

# In place of a floor that a survey does not give. `survey/drawing.py` puts in a real one.
ANY_ENTRANCE, ANY_HOME = 0xFFFE, 0xFFFF


class Source(Protocol):
    """Arrivals in order of time. Unlike a generator, it can be copied when partly used."""

    def take(self) -> Arrival | None:
        """The next one, or None after the last."""


@define
class Arrivals:
    """Twelve bytes a person, so that millions fit."""

    times: "array[int]" = field(factory=lambda: array("q"))
    origins: "array[int]" = field(factory=lambda: array("H"))
    destinations: "array[int]" = field(factory=lambda: array("H"))
    # Empty unless something is left to draw. Then each comes up to so many microseconds later.
    spans: "array[int]" = field(factory=lambda: array("q"))
    entrances: frozenset[int] = frozenset()  # the floors that a survey names as such
    # What else their file said. Only the `--passengers` table asks.
    other_columns: OtherColumns | None = None
    places: "array[int]" = field(factory=lambda: array("q"))  # of each one's row in `other_columns`
    wall_clock: "WallClock | None" = None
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

    def in_order(self) -> "Arrivals":
        """By time; equal times keep their order."""
        if all(starmap(le, pairwise(self.times))):
            return self
        return self.chosen(sorted(range(len(self)), key=self.times.__getitem__))

    def chosen(self, indices: Sequence[int]) -> "Arrivals":
        return self._with_each(
            lambda values: array(
                values.typecode, map(values.__getitem__, indices if values else ())
            )
        )

    def part(self, start: int, stop: int, shift: int) -> "Arrivals":
        """A stretch of them, `shift` microseconds earlier."""
        part = self._with_each(lambda values: values[start:stop])
        return (
            evolve(part, times=array("q", (time - shift for time in part.times))) if shift else part
        )

    def _with_each(self, change: Callable[["array[int]"], "array[int]"]) -> "Arrivals":
        return evolve(
            self,
            times=change(self.times),
            origins=change(self.origins),
            destinations=change(self.destinations),
            spans=change(self.spans),
            places=change(self.places),
        )


@define
class ListedSource:
    arrivals: Arrivals
    _taken: int = 0

    def take(self) -> Arrival | None:
        listed, index = self.arrivals, self._taken
        if index == len(listed.times):
            return None
        self._taken += 1
        return listed.times[index], listed.origins[index], listed.destinations[index]
