"""Draws banks side by side: a column for each shaft and each hall, and a row for each floor."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from controller.building.site import Site
from controller.config.banks import SiteBank, SiteCar
from controller.observe.scene import CarScene, Scene

DOORS = {"closed": "[]", "opening": "<>", "open": "][", "closing": "><"}
ARROWS = {"up": "^", "down": "v", None: " "}
EMPTY, NO_DOOR = "      ", "  ::  "
PEOPLE_SHOWN, PEOPLE_SHOWN_BESIDE_OTHERS = 8, 3
FOLD_FROM = 4  # floors in an express zone

Positions = Mapping[int, tuple[float, ...]]  # by car: each deck's floor or half floor, lower first


class GridRow(NamedTuple):
    """One floor; or several that are folded; or, for a halted car, half-way between two."""

    low: float
    high: float

    @property
    def floors(self) -> range:
        return range(0) if self.low % 1 else range(int(self.low), int(self.high) + 1)


class Grid:
    def __init__(self, site: Site, banks: Sequence[SiteBank], scene: Scene, named: bool) -> None:
        self.banks, self.cars = banks, [car for bank in banks for car in bank.cars]
        self._floors, self._scene, self._named = site.floors, scene, named
        self._served = {b.name: {floor for place in b.places for floor in place} for b in banks}
        self.rows = list(_rows(set().union(*self._served.values()), max(b.decks for b in banks)))
        self._margin = max(len(self._floors.listed(row.floors)) for row in self.rows)
        self._people = PEOPLE_SHOWN if len(banks) == 1 else PEOPLE_SHOWN_BESIDE_OTHERS
        hall = len("| ^v ") + self._people + len(" 999")
        self._widths = [max(len(b.cars) * len(f"|{EMPTY}") + hall, len(_title(b))) for b in banks]
        self.width = self._margin + sum(1 + width for width in self._widths)
        self.width_to_buttons = self.width - self._people - len("  999")  # without the last queue
        self.most_rows_with_cars = min(len(self.rows), sum(car.decks for car in self.cars))

    def heading(self) -> list[str]:
        return [self._line("", map(_title, self.banks))] if self._named else []

    def draw(self, positions: Positions, rows: Iterable[GridRow] | None = None) -> list[str]:
        decks = self._decks(positions)
        rows = {*self.rows, *(row for row, _ in decks)} if rows is None else rows
        return [
            self._line(
                self._floors.listed(row.floors),
                (f"{self._shafts(b, row, decks)} {self._hall(b, row)}" for b in self.banks),
            )
            for row in sorted(rows, reverse=True)
        ]

    def busiest(self, positions: Positions, count: int) -> list[GridRow]:
        """Returns the rows with cars, then those with the longest queues, then with lit buttons."""
        with_cars = {row for row, _ in self._decks(positions)}

        def rank(row: GridRow) -> tuple[bool, int, bool, float]:
            halls = [self._scene.halls[bank.name, int(row.low)] for bank in self.banks]
            waiting = sum(len(hall.waiting) for hall in halls)
            return row in with_cars, waiting, any(hall.lit for hall in halls), row.low

        return sorted({*self.rows, *with_cars}, key=rank, reverse=True)[:count]

    @staticmethod
    def floors_in(rows: Iterable[GridRow]) -> int:
        return sum(len(row.floors) for row in rows)

    def _line(self, label: str, columns: Iterable[str]) -> str:
        padded = (text.ljust(width) for text, width in zip(columns, self._widths, strict=True))
        return " ".join([label.rjust(self._margin), *padded]).rstrip()

    def _decks(self, positions: Positions) -> dict[tuple[GridRow, int], str]:
        """Returns the picture of each deck, by its row and its car."""
        cells = {}
        for number in (car.number for car in self.cars):
            car, rows = self._scene.cars[number], [*map(self._row_at, positions[number])]
            if len(rows) > len(set(rows)):
                rows = self._two_rows(rows[0])
            for row, load in zip(rows, car.loads, strict=True):
                cells[row, number] = _deck(car, load)
        return cells

    def _row_at(self, position: float) -> GridRow:
        """Returns its row. A car that has halted within a fold needs none of its own."""
        for below, above in pairwise(self.rows):
            if below.low < below.high < position < above.low < above.high:
                return below
        rows = (row for row in self.rows if row.low <= position <= row.high)
        return next(rows, GridRow(position, position))

    def _two_rows(self, row: GridRow) -> list[GridRow]:
        """Returns both halves of a fold, for two decks that are in one half."""
        above = [each for each in self.rows if each > row]
        if above and above[0].low < above[0].high:
            return [row, above[0]]
        return [max(each for each in self.rows if each < row), row]

    def _shafts(self, bank: SiteBank, row: GridRow, decks: dict[tuple[GridRow, int], str]) -> str:
        cells = [decks.get((row, car.number)) or _shaft(car, row) for car in bank.cars]
        return "".join(
            ("|" if left or right else " ") + (right or EMPTY)
            for left, right in pairwise(["", *cells, ""])
        ).removesuffix(EMPTY)

    def _hall(self, bank: SiteBank, row: GridRow) -> str:
        if row.low not in self._served[bank.name]:
            return ""
        hall = self._scene.halls[bank.name, int(row.low)]
        buttons = "".join(ARROWS[way if way in hall.lit else None] for way in ("up", "down"))
        count = len(hall.waiting)
        more = f" {count}" if count > self._people else ""
        return f"{buttons} {'o' * min(count, self._people)}{more}"


def _rows(served: set[int], decks: int) -> Iterator[GridRow]:
    """Yields the rows from the bottom. An express zone is folded into one row for each deck."""
    for is_served, group in groupby(range(min(served), max(served) + 1), served.__contains__):
        floors = list(group)
        parts = len(floors) if is_served or len(floors) < FOLD_FROM else decks
        for start, end in pairwise(len(floors) * n // parts for n in range(parts + 1)):
            yield GridRow(floors[start], floors[end - 1])


def _title(bank: SiteBank) -> str:
    first, last = bank.cars[0].number, bank.cars[-1].number
    return f"{bank.name}: " + (f"car {first}" if first == last else f"cars {first} to {last}")


def _shaft(car: SiteCar, row: GridRow) -> str:
    """Returns a shaft's cell without its car, or nothing beyond the car's travel."""
    if not min(car.places) <= row.low <= max(car.places):
        return ""
    return NO_DOOR if row.floors and row.low not in car.places else EMPTY


def _deck(car: CarScene, load: int) -> str:
    left, right = DOORS[car.door][0], DOORS[car.door][1]
    flag = " " if car.mode == "normal" else "!"
    return f"{flag}{left}{min(load, 99):2}{right}{ARROWS[car.direction or car.lantern]}"
