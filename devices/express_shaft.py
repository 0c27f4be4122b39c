"""The shaft of a car that does not stop at every floor of the building."""

from dataclasses import dataclass
from sys import maxsize

from devices.shaft import Direction, Flight, Shaft


@dataclass(frozen=True, eq=False)
class FloorMap:
    """A bank counts only the floors at which it stops, so an express zone is one tall gap."""

    floors: tuple[int, ...]  # the building's number for each of the bank's floors

    def in_building(self, position: float) -> float:
        below = min(max(int(position), 1), len(self.floors) - 1)
        low, high = self.floors[below - 1 : below + 1]
        return low + (position - below) * (high - low)

    def in_bank(self, position: float) -> float:
        below = max(1, sum(floor <= position for floor in self.floors[:-1]))
        low, high = self.floors[below - 1 : below + 1]
        return below + (position - low) / (high - low)


@dataclass(frozen=True, eq=False)
class ExpressShaft(Shaft):
    whole: Shaft  # the same shaft, in the building's floors
    floor_map: FloorMap
    blind: frozenset[int]  # the bank's floors at which this shaft has no door

    def flight(self, origin: float, target: int) -> Flight:
        flight = self.whole.flight(*self._in_building(origin, target))
        return Flight(flight.duration_us, -maxsize) if target in self.blind else flight

    def position(self, origin: float, target: int, elapsed_us: int) -> float:
        position = self.whole.position(*self._in_building(origin, target), elapsed_us)
        return self.floor_map.in_bank(position)

    def at_full_speed_us(self, origin: float, target: float) -> int:
        return self.whole.at_full_speed_us(*map(self.floor_map.in_building, (origin, target)))

    def landing_from(self, position: float, direction: Direction) -> int:
        landing = super().landing_from(position, direction)
        while landing in self.blind:
            landing += 1 if direction == "up" else -1
        return landing

    def _in_building(self, origin: float, target: int) -> tuple[float, int]:
        return self.floor_map.in_building(origin), self.floor_map.floors[target - 1]
