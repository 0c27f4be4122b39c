"""The rows of a text file, whose cells are separated by commas, semicolons, tabs or spaces."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from controller.config.floors import Floors
from controller.errors import InputError
from controller.traffic.dates import DATE
from controller.traffic.table.sheet import HEAD, Row, Sheet, looks_like_a_trip, trimmed
from controller.traffic.times import CLOCK

MAX_LINES_IN_A_ROW = 200
HEAD_CHARACTERS = 100_000  # enough to hold the first rows

# A time may have spaces of its own. A date and the time beside it are one cell, as are their names.
_SPACED_CELL = re.compile(
    rf"""(?P<cell> "[^"]*" | (?:(?:{DATE.pattern}) ,? \s+)? {CLOCK.pattern} (?!\S)
        | (?:date|day) \s+ time (?!\S) | \S+ (?:\s \( \w+ \))? )""",
    re.VERBOSE | re.IGNORECASE,
)


def text_sheet(text: str, name: str, floors: Floors, separator: str | None = None) -> Sheet:
    separator = separator or _separator(text, floors)
    return Sheet(name, _Rows(text, name, separator, floors), separator)


def _separator(text: str, floors: Floors) -> str:
    head = text[:HEAD_CHARACTERS].splitlines()[:HEAD]
    sample = [line for line in head if not line.startswith("# ")]

    def trips(lines: list[str], separator: str) -> int:
        rows = (_split(line.replace('"', ""), separator) for line in lines)
        return sum(looks_like_a_trip(cells, floors) for cells in rows)

    def merit(separator: str) -> tuple[int, int, bool]:
        lines_split = sum(line.count(separator) >= 2 for line in sample)
        return trips(sample, separator), lines_split, separator in text

    # Commas come last: with either of the others, they may be decimal commas.
    best = max("\t;,", key=merit)
    spaced = [line for line in sample if line.count(best) < 2]
    return " " if not trips(sample, best) and trips(spaced, " ") else best


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        if line.lstrip().startswith("#"):
            return [line.strip()] if line.strip(" \t\n#") else []
        return trimmed(match["cell"].strip('"') for match in _SPACED_CELL.finditer(line))
    return trimmed(line.split(separator))


class _Rows:
    def __init__(self, text: str, name: str, separator: str, floors: Floors) -> None:
        self._data = text.encode()  # a StringIO would take four bytes a character
        self._name, self._separator, self._floors = name, separator, floors
        self._dialect = csv.reader([], delimiter=separator, skipinitialspace=True).dialect

    def __iter__(self) -> Iterator[Row]:
        lines, ahead = io.TextIOWrapper(io.BytesIO(self._data), "utf-8"), deque[str]()
        separator, number = self._separator, 1
        while line := ahead.popleft() if ahead else lines.readline():
            length = 1  # of the row, in lines
            if '"' not in line or separator == " ":
                cells = _split(line, separator)
            else:
                try:
                    cells = next(csv.reader([line.rstrip("\n") + "\n"], self._dialect))
                    if cells[-1].endswith("\n"):  # so its quote is still open
                        ahead.extend(islice(lines, MAX_LINES_IN_A_ROW - len(ahead)))
                        cells, length = self._with_open_quote(line, cells, ahead)
                except (csv.Error, InputError) as error:
                    raise InputError(f"{self._name}, line {number}: {error}") from None
                cells = trimmed(cells)
            if cells:
                yield number, cells
            number += length

    def _with_open_quote(
        self, line: str, cells: list[str], ahead: deque[str]
    ) -> tuple[list[str], int]:
        """The row's cells, and its length in lines. Takes its further lines out of `ahead`."""
        if not line.lstrip().startswith("# "):
            reader = csv.reader([line, *ahead], self._dialect, strict=True)
            with suppress(csv.Error):
                whole = next(reader)
                self._check_for_swallowed_rows(whole)
                for _ in range(reader.line_num - 1):
                    ahead.popleft()
                return whole, reader.line_num
        # The quote is never closed. It is a slip, and must not swallow the rows below.
        return [*cells[:-1], *cells[-1].split(self._separator)], 1

    def _check_for_swallowed_rows(self, cells: list[str]) -> None:
        """Two slips, or two ditto marks, make a well-formed cell of the rows between them."""
        for column, cell in enumerate(cells):
            first, *inner = (each.split(self._separator) for each in cell.split("\n"))
            if inner and len(inner[-1]) <= column:  # too short to be a row with a quote here
                inner.pop()
            if inner and not looks_like_a_trip(cells[:column], self._floors):
                inner.append(cells[:column] + first)  # the quote may hide its own line's trip
            if any(looks_like_a_trip(trimmed(each), self._floors) for each in inner):
                raise InputError(
                    "a quote opens here, and the lines inside it look like arrivals; "
                    "close or delete the quote on this line"
                )
