"""An arrival, and a compact list of them."""

from array import array
from collections.abc import Iterator
from itertools import pairwise

from attrs import define, field

Arrival = tuple[int, int, int]  # microseconds, origin, destination


@define
class Arrivals:
    """Twelve bytes a person, so that millions fit."""

    times: "array[int]" = field(factory=lambda: array("q"))
    origins: "array[int]" = field(factory=lambda: array("H"))
    destinations: "array[int]" = field(factory=lambda: array("H"))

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
        if all(earlier <= later for earlier, later in pairwise(self.times)):
            return self
        ordered = Arrivals()
        for index in sorted(range(len(self)), key=self.times.__getitem__):
            ordered.add(self.times[index], self.origins[index], self.destinations[index])
        return ordered

    def part(self, start: int, stop: int, shift: int = 0) -> "Arrivals":
        times = array("q", [time - shift for time in self.times[start:stop]])
        return Arrivals(times, self.origins[start:stop], self.destinations[start:stop])
