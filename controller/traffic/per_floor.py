"""The three-floor building's traffic: each floor draws its own next arrival."""

from controller.kernel.randomness import between, other_than, stream
from controller.kernel.time import SECOND


class PerFloorTraffic:
    def __init__(self, seed: int, floors: range, gap: tuple[int, ...]) -> None:
        self.floors = floors
        self._shortest, self._longest = gap
        self._streams = {floor: stream(seed, f"floor/{floor}") for floor in floors}

    def draw(self, floor: int) -> tuple[int, int]:
        """Microseconds until this floor's next person, and where they are going."""
        random = self._streams[floor]
        gap = between(random, self._shortest, self._longest)
        return gap * SECOND, other_than(random, floor, len(self.floors))
