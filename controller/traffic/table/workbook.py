"""The sheets of an .xlsx workbook, with each cell as a text file would have it."""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from typing import Any
from zipfile import ZipFile

from controller.config.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS
from controller.errors import InputError, quoted
from controller.traffic.table.sheet import Sheet, trimmed
from controller.traffic.times import MICROSECOND
from controller.traffic.wall_clock import WallClock

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

Cells = dict[str, dict[int, list[str]]]  # by sheet and row


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_OFFICE))


def workbook_sheets(data: bytes, name: str, wanted: str | None) -> dict[str, Sheet]:
    """The sheet with the wanted title, or else all that are not hidden."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise _too_large(f"{MAX_WORKBOOK_BYTES:,} bytes when unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles and the like
            sheets = _read(data, wanted)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except Exception:  # openpyxl checks little, so a broken file can raise anything
        raise InputError(
            f"{name}: not an .xlsx workbook, or one that is damaged or has a password; "
            "save it again as .xlsx or as CSV"
        ) from None
    return {
        title: Sheet(f"{name}, sheet {quoted(title)}", _filled(rows))
        for title, rows in sheets.items()
    }


def _filled(rows: dict[int, list[str]]) -> list[tuple[int, list[str]]]:
    """Without the empty columns to the left of the table."""
    filled = [(number, cells) for number, row in rows.items() if (cells := trimmed(row))]
    margin = min((next(i for i, cell in enumerate(row) if cell) for _, row in filled), default=0)
    return [(number, cells[margin:]) for number, cells in filled] if margin else filled


def _read(data: bytes, wanted: str | None) -> Cells:
    """openpyxl gives either a cell's formula or its saved value, so formulas take a second pass."""
    sheets: Cells = {}
    formulas = set()
    for title, row, column, cell in _cells(data, wanted, values=False):
        cells = sheets.setdefault(title, {}).setdefault(row, [])
        cells += [""] * (column - len(cells))
        cells.append(_text(cell))
        if cell.data_type == "f":
            formulas.add((title, row, column))
    results = {
        (title, row, column): _text(cell)
        for title, row, column, cell in (_cells(data, wanted, values=True) if formulas else ())
        if (title, row, column) in formulas
    }
    # A program that cannot calculate saves no value, or 0 for all. Then the formula stays in the
    # cell, so that its row is refused and not taken for an empty one or for time 0.
    if set(results.values()) - {"0", "00:00:00"} or len(results) == 1:
        for (title, row, column), text in results.items():
            sheets[title][row][column] = text
    return sheets


def _cells(data: bytes, wanted: str | None, values: bool) -> Iterator[tuple[str, int, int, Any]]:
    """Each cell that holds something, with its sheet, row and column."""
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)
    with closing(book):
        sheets: list[Any] = [each for each in book.worksheets if each.sheet_state == "visible"]
        if wanted is not None:
            sheets = [each for each in book.worksheets if each.title.lower() == wanted.lower()]
            if not sheets:
                titles = ", ".join(each.title for each in book.worksheets)
                raise InputError(f"no sheet {quoted(wanted)}; set traffic.sheet to one of {titles}")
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
    value = cell.value
    if isinstance(value, datetime):
        return _date_text(value, cell)
    if isinstance(value, timedelta) and value >= timedelta():
        return WallClock(0).text(value // MICROSECOND)
    if isinstance(value, float):
        return f"{value:.15g}"  # a spreadsheet shows no more digits
    if cell.data_type == "f" and not isinstance(value, str):
        return "=..."  # an array formula
    return "" if value is None else str(value).replace("\r\n", "\n").replace("\r", "\n")


def _date_text(value: datetime, cell: Any) -> str:
    # 24:10, in a cell that shows only the time of day, comes as one of the calendar's first days.
    since, in_1900 = value - cell.parent.parent.epoch, value.year == 1900
    if timedelta() <= since < timedelta(days=60):
        # Excel believes in 29 February 1900, and openpyxl makes up for that with a day.
        return WallClock(0).text((since - timedelta(days=in_1900)) // MICROSECOND)
    shows_time = "h" in cell.number_format.lower()
    return str(value if shows_time or value.time() != time() else value.date())
