"""Floor names. People read and write these; all inside uses numbers from 1."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from attrs import field, frozen

from controller.config.limits import MAX_FLOORS
from controller.config.schema import FloorName
from controller.errors import InputError, blaming, quoted


@frozen
class Floors:
    """The names of a building's floors, from the bottom. Case does not tell them apart."""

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


def by_floor(
    key: str, table: Mapping[str, float], floors: Floors, default: float = 0.0
) -> tuple[float, ...]:
    """Returns a value for each floor. Where the table's ranges overlap, the later one wins."""
    with blaming(key):
        numbered = {floor: value for name, value in table.items() for floor in floors.span(name)}
    return tuple(numbered.get(floor, default) for floor in range(1, len(floors) + 1))


def entrance_shares(key: str, table: Mapping[str, float], floors: Floors) -> tuple[float, ...]:
    """Returns each floor's share of the people who come and go."""
    if not any(shares := by_floor(key, table, floors)):
        raise InputError(f"{key}: at least one share must be above 0")
    return shares
