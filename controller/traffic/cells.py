"""Turns a text file into rows of cells, and tells what kind of value a cell holds."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from attrs import frozen

from controller.config.files import decode
from controller.errors import InputError
from controller.traffic.periods import start_and_end
from controller.traffic.times import CLOCK, DATE, DAYS_AND_CLOCK, NUMBER

# Its line, and its cells: stripped, and with no empty ones at the end.
NumberedRow = tuple[int, list[str]]
# Tells whether cells hold the values of an arrival, as those of a title or a header do not.
IsData = Callable[[list[str]], bool]

HEAD = 100  # rows: the table must begin within so many, and they show what a column holds
_HEAD_LENGTH = 100_000  # characters
# Commas come late, as they may be decimal commas; and spaces last, as any cell may hold one.
_SEPARATORS = "\t;|, "

_NUMERIC = re.compile(
    r"[+-]?[.,]?\d([\d:.,/+TZ-]|\s\d{3}\b)*+(?<!,)(\s?[ap]\.?m\.?|e[+-]\d+)?", re.IGNORECASE
)
# A time may have spaces of its own. A date and the time beside it are one cell, as are their names.
_SPACED_CELL = re.compile(
    rf"""(?P<cell> "[^"]*"
        | (?: (?: {DATE.pattern} | \d+ \s days? ) ,? \s+ )? {CLOCK.pattern} (?:[+-][\d:]+)? (?!\S)
        | date \s+ time (?!\S) | \S+ (?:\s [(\[] [\w:.]+ [)\]])? )""",
    re.VERBOSE | re.IGNORECASE,
)


@frozen
class InputSheet:
    name: str  # for messages
    rows: Callable[[], Iterable[NumberedRow]]  # the filled ones
    separator: str | None = None  # a workbook has none

    def place(self, line: int) -> str:
        return f"{self.name}, {self.line(line)}"

    def line(self, number: int) -> str:
        return f"line {number}" if self.separator else f"row {number}"


def text_sheet(data: bytes, path: Path, is_data: IsData) -> InputSheet:
    # Files that were joined end to end have a byte order mark in the middle.
    text = decode(data, path).replace("\ufeff", "")
    head = [line for line in text[:_HEAD_LENGTH].splitlines() if line[:2] != "# "][:HEAD]
    if (separator := _separator(head, is_data)) == " ":
        text = _with_the_index_headed(text, head, is_data)
    data = text.encode()
    return InputSheet(str(path), partial(_text_rows, data, path, separator, is_data), separator)


def cell_at(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


def is_a_time(cell: str) -> bool:
    """Whether a cell looks like a time or a period. Any number does."""
    patterns = (_NUMERIC.fullmatch, DATE.match, DAYS_AND_CLOCK.fullmatch, start_and_end)
    return any(fits(cell) for fits in patterns)


def whole_number(cell: str) -> int | None:
    """Reads one, also as a spreadsheet may write it: 3.0, 3,00 or 3E+00."""
    text = normalize("NFKC", cell).replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if NUMBER.fullmatch(text) and abs(number := float(text)) < 1e15 and number.is_integer():
        return int(number)
    return None


def numbers_the_rows(cells: list[str]) -> bool:
    """Whether they are whole numbers, all different and with few gaps, in any order."""
    numbers = {int(cell) for cell in cells if re.fullmatch(r"\d{1,9}", cell)}
    return len(numbers) == len(cells) > 0 and max(numbers) - min(numbers) < 1.5 * len(cells)


def numbers_the_columns(cells: list[str]) -> bool:
    """Whether they are 0, 1, 2 and so on, as pandas heads columns that have no names."""
    names = list(filter(None, cells))
    return len(names) > 1 and names == list(map(str, range(len(names))))


def _split(line: str, separator: str) -> list[str]:
    if separator != " ":
        return trimmed(line.split(separator))
    if line.lstrip().startswith("# "):
        return [line.strip()]
    return trimmed(match["cell"].strip('"') for match in _SPACED_CELL.finditer(line))


def trimmed(cells: Iterable[str]) -> list[str]:
    """Strips the cells, and drops the empty ones at the end."""
    row = list(map(str.strip, cells))
    while row and not row[-1]:
        row.pop()
    return row


def _separator(head: list[str], is_data: IsData) -> str:
    """Returns the one that gives most rows of data. `csv.Sniffer` is misled by a title."""
    lines = [line.replace('"', "") for line in head]
    rows = Counter(
        next((mark for mark in _SEPARATORS if is_data(_split(line, mark))), "") for line in lines
    )
    return max(_SEPARATORS, key=lambda mark: (rows[mark], mark != " " and mark in "".join(head)))


def _with_the_index_headed(text: str, head: list[str], is_data: IsData) -> str:
    """Writes "" over each column of pandas' index, which between spaces leaves only an indent."""
    rows: list[str] = []  # those of data, below the line
    for line in reversed(head):
        cells = _split(line, " ")
        if is_data(cells) and not numbers_the_columns(cells):
            rows.append(line)
        elif cells and rows and line.startswith(" ") and not _has_stray_spaces(line, rows[::-1]):
            # The first row has every level of the index; those below may leave some out.
            levels = [_unnamed_cells(line, row) for row in rows]
            # What is left must still be a trip: a typed indent may line up by chance.
            if all(levels) and len(_split(rows[-1], " ")[levels[-1] :]) >= min(3, len(cells)):
                start_of_line = rf"(?<![^\r\n])(?={re.escape(line)})"
                return re.sub(start_of_line, '"" ' * levels[-1], text)
    return text


def _has_stray_spaces(header: str, rows: list[str]) -> bool:
    """Whether one space before the header, and one after each row, are better taken for slips.

    `to_csv` writes the same for an index and an empty last column, so only 0, 1, 2... is believed.
    A time that is taken for an index goes unseen, but one that is taken for a floor seldom does.
    """
    names, table = _split(header, " "), [_split(row, " ") for row in rows]
    fits = not header.startswith("  ") and all(len(cells) == len(names) for cells in table)
    return fits and any(cells[0] != str(number) for number, cells in enumerate(table))


def _unnamed_cells(header: str, row: str) -> int:
    """Counts the cells at the start of a row that stand before the first of the header's names."""
    names, cells = (list(_SPACED_CELL.finditer(line)) for line in (header, row))
    # `to_csv` writes one space after each cell, even an empty one.
    gaps = [_SPACED_CELL.sub("", line) for line in (header, row)]
    if gaps[0] == gaps[1] == " " * len(names) and cells[0].start() == 0:
        return 1
    # `to_string` makes its lines equally long, and ends each cell where its name ends.
    left = sum(cell.end() < names[0].start() for cell in cells)
    is_aligned = cells[left:] and cells[left].end() in (name.end() for name in names)
    return left if is_aligned and len(row) == len(header) else 0


def _text_rows(data: bytes, path: Path, separator: str, is_data: IsData) -> Iterator[NumberedRow]:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8")  # a StringIO takes four bytes a character
    dialect = csv.reader([], delimiter=separator, skipinitialspace=True).dialect
    number = 1
    for line in lines:
        length = 1  # of the row, in lines
        if '"' not in line or separator == " " or line.startswith("# "):
            cells = _split(line, separator)
        else:
            reader = csv.reader(chain([line], lines), dialect)
            try:
                cells, length = next(reader), reader.line_num
            except csv.Error as error:
                raise InputError(f"{path}, line {number}: {error}; is a quote left open?") from None
            # A stray quote, or two ditto marks, make one cell of the rows below.
            inside = (cell.replace("\n", separator) for cell in cells if "\n" in cell)
            if length > 1 and any(is_data(_split(text, separator)) for text in inside):
                raise InputError(
                    f"{path}, line {number}: a quote opens here, and the lines inside it look "
                    "like arrivals; close or delete the quote on this line"
                )
            cells = trimmed(cells)
        if cells:
            yield number, cells
        number += length
