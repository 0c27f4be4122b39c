"""Floor names and ranges of them. People read and write these; all inside uses numbers from 1."""

import re
from collections.abc import Iterable
from itertools import groupby

from attrs import evolve, field, frozen

from controller.config.limits import MAX_FLOORS
from controller.config.schema import Building, Config, FloorName
from controller.errors import InputError, blaming, quoted

# In `building.floors`, where a range makes names: 1..24, B3..B1, L1..12 and -2..5.
_RANGE = re.compile(r"(\D*?)(-?\d{1,9}) *\.\. *\1?(-?\d{1,9})")


@frozen
class Floors:
    names: tuple[str, ...]
    _numbers: dict[str, int] = field(init=False, repr=False)

    @_numbers.default
    def _index(self) -> dict[str, int]:
        return {name.casefold(): number for number, name in enumerate(self.names, 1)}

    @classmethod
    def of(cls, floors: int | tuple[FloorName, ...]) -> "Floors":
        count = floors if isinstance(floors, int) else len(floors)
        if not 2 <= count <= MAX_FLOORS:
            raise InputError(f"a building has from 2 to {MAX_FLOORS} floors, not {quoted(count)}")
        given = range(1, count + 1) if isinstance(floors, int) else floors
        named = cls(tuple(str(name).strip() for name in given))
        for number, name in enumerate(named.names, 1):
            if not (name.isprintable() and 1 <= len(name) <= 60):
                raise InputError(f"{quoted(name)} is no name: use 1 to 60 printable characters")
            if named.number(name) != number:
                raise InputError(f"two floors are called {quoted(name)}")
        return named

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._numbers

    def name(self, number: int) -> str:
        return self.names[number - 1]

    def number(self, name: FloorName) -> int:
        try:
            return self._numbers[str(name).strip().casefold()]
        except KeyError:
            names = self.names if len(self) <= 8 else (*self.names[:5], "...", self.names[-1])
            known = ", ".join(names)
            raise InputError(f"there is no floor {quoted(name)}; the floors are {known}") from None

    def span(self, name: FloorName) -> range:
        """Returns one floor, or for "A..B" all from A to B, unless a floor has that name."""
        first, dots, last = (text := str(name).strip()).partition("..")
        ends = sorted(map(self.number, (first, last) if dots and text not in self else (name,)))
        return range(ends[0], ends[-1] + 1)

    def listed(self, numbers: Iterable[int], through: str = "..") -> str:
        """Returns such a text as "G, 13..24"."""
        ends = (run if len(run) == 1 else (run[0], run[-1]) for run in consecutive(numbers))
        return ", ".join(through.join(map(self.name, each)) for each in ends)


def consecutive(numbers: Iterable[int]) -> list[list[int]]:
    """Groups floors into runs without a gap, from the bottom."""
    runs = groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])
    return [[number for _, number in run] for _, run in runs]


def with_ranges_spelt_out(config: Config) -> Config:
    """Replace each range in `building.floors` by its names.

    A floor may really be called "1..3", so it stays one if another key treats it as one.
    """
    building, start = config.building, config.elevators.start_floor
    if not isinstance(names := building.floors, tuple) or key_that_counts_names(building):
        return config
    singled_out = [building.lobby, building.recall_floor, building.alternate_floor]
    singled_out += start if isinstance(start, tuple) else [start]
    plain = _folded(names)
    floors: list[FloorName] = []
    for name in names:
        with blaming("building.floors"):
            spelt_out = _spelt_out(name, MAX_FLOORS - len(floors))
        repeats = spelt_out and _folded(spelt_out) <= plain
        floors += spelt_out if spelt_out and not (repeats or name in singled_out) else [name]
    return evolve(config, building=evolve(building, floors=tuple(floors)))


def is_range(name: FloorName) -> bool:
    """Returns whether it has the form of a range in `building.floors`, as "G..10" has not."""
    return bool(_RANGE.fullmatch(str(name).strip()[:100]))


def key_that_counts_names(building: Building) -> str | None:
    """Returns a key whose list fits only if each entry of `building.floors` is one floor."""
    names, heights, population = building.floors, building.floor_height, building.population
    if isinstance(names, tuple) and isinstance(heights, tuple) and len(heights) == len(names) - 1:
        return "building.floor_height"
    if isinstance(names, tuple) and isinstance(population, tuple) and len(population) == len(names):
        return "building.population"
    return None


def _folded(names: Iterable[FloorName]) -> set[str]:
    return {str(name).strip().casefold() for name in names}


def _spelt_out(name: FloorName, room: int) -> list[str]:
    if not (match := _RANGE.fullmatch(str(name).strip()[:100])):
        return []
    prefix, first, last = match[1], int(match[2]), int(match[3])
    if abs(last - first) >= room:
        raise InputError(f"{quoted(name)} takes it past the limit of {MAX_FLOORS} floors")
    step = 1 if last >= first else -1
    width = max(len(end) if end.startswith("0") else 1 for end in (match[2], match[3]))
    return [f"{prefix}{number:0{width}}" for number in range(first, last + step, step)]
