"""Turns a text file or an .xlsx workbook into rows of cells, all of them strings."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from unicodedata import normalize
from zipfile import ZipFile

from attrs import frozen

from controller.config.files import decode
from controller.config.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS
from controller.errors import InputError, quoted
from controller.traffic.periods import start_and_end
from controller.traffic.times import CLOCK, DATE, DAYS_AND_CLOCK, MICROSECOND, NUMBER, WallClock

# Its line, and its cells: stripped, and with no empty ones at the end.
NumberedRow = tuple[int, list[str]]
# Tells whether cells hold the values of an arrival, as those of a title or a header do not.
IsData = Callable[[list[str]], bool]

HEAD = 100  # rows: the table must begin within so many, and they show what a column holds
_HEAD_BYTES = 100_000
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_NUMERIC = re.compile(
    r"[+-]?[.,]?\d([\d:.,/+TZ-]|\s\d{3}\b)*+(?<!,)(\s?[ap]\.?m\.?|e[+-]\d+)?", re.IGNORECASE
)
# A time may have spaces of its own. A date and the time beside it are one cell, as are their names.
_SPACED_CELL = re.compile(
    rf"""(?P<cell> "[^"]*" | (?:(?:{DATE.pattern}) ,? \s+)? {CLOCK.pattern} (?!\S)
        | (?:date|day) \s+ time (?!\S) | \S+ (?:\s [(\[] [\w:.]+ [)\]])? )""",
    re.VERBOSE | re.IGNORECASE,
)
# A strict workbook differs in its namespaces, and openpyxl knows only the usual ones.
_STRICT = re.compile(rb"purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)/")
_USUAL = rb"schemas.openxmlformats.org/\1/2006/"


@frozen
class InputSheet:
    name: str  # for messages
    rows: Callable[[], Iterable[NumberedRow]]  # the filled ones
    separator: str | None = None  # a workbook has none

    def place(self, line: int) -> str:
        return f"{self.name}, {self.line(line)}"

    def line(self, number: int) -> str:
        return f"line {number}" if self.separator else f"row {number}"


def sheets_of(
    data: bytes, path: Path, wanted: str | None, is_data: IsData
) -> dict[str, InputSheet]:
    """Returns a file's sheets by title: the `wanted` one, or all that are visible. Text has one."""
    if data.startswith((_ZIP, _OLD_OFFICE)):
        return _workbook_sheets(data, path, wanted)
    # Files that were joined end to end have a byte order mark in the middle.
    data = decode(data, path).replace("\ufeff", "").encode()
    separator = _separator(data[:_HEAD_BYTES].decode(errors="ignore"), is_data)
    return {
        "": InputSheet(str(path), partial(_text_rows, data, path, separator, is_data), separator)
    }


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


def _split(line: str, separator: str) -> list[str]:
    if separator != " ":
        return _trimmed(line.split(separator))
    if line.lstrip().startswith("#"):
        return [line.strip()] if line.strip(" \t\n#") else []
    return _trimmed(match["cell"].strip('"') for match in _SPACED_CELL.finditer(line))


def _trimmed(cells: Iterable[str]) -> list[str]:
    row = list(map(str.strip, cells))
    while row and not row[-1]:
        row.pop()
    return row


def _separator(head: str, is_data: IsData) -> str:
    """Returns the one that gives most rows of data. `csv.Sniffer` is misled by a title."""
    lines = [line for line in head.replace('"', "").splitlines() if line[:2] != "# "][:HEAD]
    # Commas come late, as they may be decimal commas; and spaces last, as any cell may hold one.
    rows = Counter(
        next((mark for mark in "\t;, " if is_data(_split(line, mark))), "") for line in lines
    )
    return max("\t;, ", key=lambda mark: (rows[mark], mark != " " and mark in head))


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
            cells = _trimmed(cells)
        if cells:
            yield number, cells
        number += length


def _workbook_sheets(data: bytes, path: Path, wanted: str | None) -> dict[str, InputSheet]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and the like
            sheets = _workbook_cells(data, wanted)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception:  # openpyxl checks little, so a broken file can raise anything
        raise InputError(
            f"{path}: not an .xlsx workbook, or one that is damaged or has a password; "
            "save it again as .xlsx or as CSV"
        ) from None
    return {
        title: InputSheet(f"{path}, sheet {quoted(title)}", _without_margin(rows).__iter__)
        for title, rows in sheets.items()
    }


def _without_margin(rows: dict[int, list[str]]) -> list[NumberedRow]:
    filled = [(number, cells) for number, row in rows.items() if (cells := _trimmed(row))]
    margin = min((next(i for i, cell in enumerate(row) if cell) for _, row in filled), default=0)
    return [(number, cells[margin:]) for number, cells in filled] if margin else filled


def _workbook_cells(data: bytes, wanted: str | None) -> dict[str, dict[int, list[str]]]:
    """Returns the cells by sheet and row. A formula that was never calculated stays as its text."""
    data, asks_to_calculate = _opened(data)
    sheets: dict[str, dict[int, list[str]]] = {}
    formulas = set()
    for title, row, column, cell in _filled_cells(data, wanted, values=False):
        cells = sheets.setdefault(title, {}).setdefault(row, [])
        cells += [""] * (column - len(cells))
        cells.append(_text(cell))
        if cell.data_type == "f":
            formulas.add((title, row, column))
    # openpyxl gives either a cell's formula or its saved value, so formulas take a second pass.
    results = {
        (title, row, column): _text(cell)
        for title, row, column, cell in (_filled_cells(data, wanted, True) if formulas else ())
        if (title, row, column) in formulas
    }
    # A program that cannot calculate saves 0 for all, and asks the next one to do it.
    placeholders = asks_to_calculate and set(results.values()) <= {"0", "00:00:00"}
    for (title, row, column), text in results.items():
        if not placeholders or _adds_up_to_zero(sheets[title][row][column]):
            sheets[title][row][column] = text
    return sheets


def _opened(data: bytes) -> tuple[bytes, bool]:
    """Returns the workbook in a form that openpyxl reads, and whether it has `fullCalcOnLoad`."""
    with ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise _too_large(f"{MAX_WORKBOOK_BYTES:,} bytes when unpacked")
        names = archive.namelist()
        book = b"".join(archive.read(name) for name in names if name.endswith("workbook.xml"))
        if _STRICT.search(book):
            with ZipFile(file := io.BytesIO(), "w") as usual:
                for name in names:
                    usual.writestr(name, _STRICT.sub(_USUAL, archive.read(name)))
            data = file.getvalue()
    # openpyxl's own `fullCalcOnLoad` is true where the file has none.
    return data, bool(re.search(rb'fullCalcOnLoad="(1|true)"', book))


def _adds_up_to_zero(formula: str) -> bool:
    """Whether it is a sum of plain numbers, such as =1-1, whose 0 is right whoever saved it."""
    terms = re.findall(r"[+-]?\d+(?:\.\d+)?", formula)
    return formula == "=" + "".join(terms) and not sum(map(Decimal, terms))


def _filled_cells(
    data: bytes, wanted: str | None, values: bool
) -> Iterator[tuple[str, int, int, Any]]:
    """Yields each cell that holds something, with its sheet, row and column."""
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)
    with closing(book):
        sheets: list[Any] = [each for each in book.worksheets if each.sheet_state == "visible"]
        if wanted is not None:
            sheets = [each for each in book.worksheets if each.title.lower() == wanted.lower()]
        if not sheets:
            titles = ", ".join(each.title for each in book.worksheets) or "none"
            missing = "that can be seen" if wanted is None else quoted(wanted)
            raise InputError(f"no sheet {missing}; set traffic.sheet to one of {titles}")
        room = MAX_WORKBOOK_CELLS
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs state a wrong size, and rows would be lost
            for number, row in enumerate(sheet.iter_rows(), 1):
                if (room := room - max(len(row), 1)) < 0:
                    raise _too_large(f"{MAX_WORKBOOK_CELLS:,} cells")
                for column, cell in enumerate(row):
                    if cell.value is not None or cell.data_type == "str":  # a formula gave ""
                        yield sheet.title, number, column, cell


def _too_large(limit: str) -> InputError:
    return InputError(f"larger than the limit of {limit}; save the arrivals as CSV")


def _text(cell: Any) -> str:
    """Writes a workbook's cell as a text file would have it."""
    value = cell.value
    if isinstance(value, datetime):
        # 24:10, in a cell that shows only the time of day, is one of the calendar's first days.
        since = value - cell.parent.parent.epoch
        if not timedelta() <= since < timedelta(days=60):
            shows_time = "h" in cell.number_format.lower()
            return str(value if shows_time or value.time() != time() else value.date())
        # Excel believes in 29 February 1900, and openpyxl makes up for that with a day.
        value = since - timedelta(days=1) if value.year == 1900 else since
    if isinstance(value, timedelta) and value >= timedelta():
        return WallClock(0).text(value // MICROSECOND)
    if isinstance(value, float):
        return f"{value:.15g}"  # a spreadsheet shows no more digits
    if cell.data_type == "f" and not isinstance(value, str):
        return "=..."  # an array formula
    return "" if value is None else str(value).replace("\r\n", "\n").replace("\r", "\n")
