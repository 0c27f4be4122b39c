"""Rows of cells, from a text file or a workbook, and what a row of arrivals looks like."""

import re
from collections.abc import Iterable, Sequence

from attrs import frozen

from controller.config.floors import Floors
from controller.traffic.dates import DATE
from controller.traffic.times import DAYS_AND_CLOCK

Row = tuple[int, list[str]]  # its line, and its cells: stripped, and with no empty ones at the end

HEAD = 100  # rows; the table must begin within so many

_NUMERIC = re.compile(r"[+-]?[.,]?\d[\d\s:.,/+TZ-]*+([ap]m|e[+-]\d+)?", re.IGNORECASE)


@frozen
class Sheet:
    name: str  # for messages
    rows: Iterable[Row]  # the filled ones; they can be gone through more than once
    separator: str | None = None  # a workbook has none

    def place(self, line: int) -> str:
        return f"{self.name}, {'line' if self.separator else 'row'} {line}"


def trimmed(cells: Iterable[str]) -> list[str]:
    row = list(map(str.strip, cells))
    while row and not row[-1]:
        row.pop()
    return row


def cell_at(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


def looks_like_a_time(cell: str) -> bool:
    """Any number does."""
    return bool(_NUMERIC.fullmatch(cell) or DATE.match(cell) or DAYS_AND_CLOCK.fullmatch(cell))


def numbers_the_rows(cells: list[str]) -> bool:
    """Whole numbers, all different and with few gaps: rows may have been sorted or deleted."""
    numbers = {int(cell) for cell in cells if re.fullmatch(r"\d{1,9}", cell)}
    return len(numbers) == len(cells) > 0 and max(numbers) - min(numbers) < 1.5 * len(cells)


def looks_like_a_trip(cells: Sequence[str], floors: Floors) -> bool:
    """A time and two floors, in any order and among any other cells."""
    times = sum(map(looks_like_a_time, cells))
    named_floors = sum(cell in floors and not looks_like_a_time(cell) for cell in cells)
    return times >= 1 and times + named_floors >= 3
