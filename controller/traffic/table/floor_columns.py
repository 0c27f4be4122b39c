"""A table's floors, and the `building.floors` that would hold those which the building lacks."""

from unicodedata import normalize

from controller.config.floors import Floors
from controller.config.limits import MAX_FLOORS
from controller.errors import InputError
from controller.traffic.times import NUMBER

_TRIPS_TO_REMEMBER = 10_000


class FloorColumns:
    def __init__(self, floors: Floors, same_floor_trips: bool) -> None:
        self._floors, self._same_floor_trips = floors, same_floor_trips
        self._trips: dict[tuple[str, ...], list[int]] = {}
        self._alike = {_folded(name): number for number, name in enumerate(floors.names, 1)}
        self._known: dict[str, int] = {}
        self._missing: set[str] = set()

    def read(self, cells: tuple[str, ...]) -> list[int]:
        """Origins and destinations, in turn. A large file has the same few trips over and over."""
        if (floors := self._trips.get(cells)) is None:
            floors = self._checked(cells)
            if len(self._trips) < _TRIPS_TO_REMEMBER:
                self._trips[cells] = floors
        return floors

    def one(self, cell: str) -> int:
        return self._known.get(cell) or self._look_up(cell) or self._floors.number(cell)

    def _checked(self, cells: tuple[str, ...]) -> list[int]:
        if not cells or len(cells) % 2:
            raise InputError("half a pair: give each origin a destination, after the time")
        if "" in cells:
            raise InputError("half a pair: an origin or a destination is empty; fill it in")
        # Look up all before any is refused, so that the advice fits them all.
        found = [self._known.get(cell) or self._look_up(cell) for cell in cells]
        floors = [n or self._floors.number(cell) for n, cell in zip(found, cells, strict=True)]
        for origin, destination in zip(floors[::2], floors[1::2], strict=True):
            if origin == destination and not self._same_floor_trips:
                name = self._floors.name(origin)
                raise InputError(
                    f"the origin and the destination are both floor {name}; change one"
                )
        return floors

    def _look_up(self, cell: str) -> int | None:
        # Spreadsheets write 3.0 for 3, and an apostrophe keeps a name from being a formula.
        whole = whole_number(cell)
        for name in (cell, cell if whole is None else str(whole), cell.removeprefix("'")):
            if name in self._floors:
                return self._known.setdefault(cell, self._floors.number(name))
        if number := self._alike.get(_folded(cell)):
            return self._known.setdefault(cell, number)
        if cell.isprintable() and len(self._missing) <= MAX_FLOORS:
            self._missing.add(cell)
        return None

    def advice(self) -> str | None:
        """What to do about the floors that were not found."""
        if not self._missing:
            return None
        count = len(self._floors)
        missing = [n for n in map(whole_number, self._missing) if n is not None]
        if missing and self._floors == Floors.of(count):
            low, high = min(1, *missing), max(*missing, *self._known.values(), 1)
            # A file that counts from 0 has the same floors; one with basements has more.
            high = max(high, count - 1 if low == 0 else count)
            if high - low < MAX_FLOORS:
                line = f"building.floors = {high if low == 1 else list(range(low, high + 1))}"
                lobby = (
                    " (building.lobby is the bottom floor, unless you set it)" if low < 0 else ""
                )
                return f"If these floors exist, this would fit{lobby}:\n{line}"
        example = 'building.floors = ["B1", "G", "1"]'
        return f"If these floors exist, list all floors from the bottom, as in {example}."


def whole_number(cell: str) -> int | None:
    """Also as a spreadsheet may write it: 3.0, 3,00 or 3E+00."""
    text = _folded(cell).replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if NUMBER.fullmatch(text) and abs(number := float(text)) < 1e15 and number.is_integer():
        return int(number)
    return None


def _folded(name: str) -> str:
    """Without what only looks different: case, full-width digits, accents as separate marks."""
    return normalize("NFKC", name).casefold()
