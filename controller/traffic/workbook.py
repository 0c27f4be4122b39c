"""Turns the sheets of an .xlsx workbook into rows of cells, as a text file would have them."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from controller.config.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS
from controller.errors import InputError, quoted
from controller.traffic.cells import InputSheet, NumberedRow, trimmed
from controller.traffic.times import MICROSECOND, WallClock

# A strict workbook differs in its namespaces, and openpyxl knows only the usual ones.
_STRICT = re.compile(rb"purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)/")
_USUAL = rb"schemas.openxmlformats.org/\1/2006/"


def workbook_sheets(data: bytes, path: Path, wanted: str | None) -> dict[str, InputSheet]:
    """Returns the sheets by title: the `wanted` one, or all that are visible and not empty."""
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
    filled = [(number, cells) for number, row in rows.items() if (cells := trimmed(row))]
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
