"""A document's tables as a workbook, in which numbers are numbers and text is text."""

import io
from collections.abc import Sequence

from attrs import evolve
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from controller.report.document import (
    DEFAULT_NOTE,
    Cell,
    Document,
    Shown,
    Table,
    bare,
    project_texts,
    with_details,
)
from controller.studies.intervals import Estimate

FIRST_WIDTH, WIDTH = 40, 20  # characters


def to_workbook(document: Document) -> bytes:
    book = Workbook()
    book.remove(book.worksheets[0])
    project = [["Title", document.title], *map(list, project_texts(document.config).items())]
    notes = [*document.verdicts, *document.cautions, *document.notices, *document.notes]
    cover = Table(document.kind, [], project, notes)
    record = [*document.warnings, *document.advice, f"Made with: {document.command}"]
    appendix = Table("For the engineer", [], [], record)
    results = with_details(filter(None, [cover, document.summary, *document.tables, appendix]))
    _fill(book.create_sheet("Results"), list(results))
    _fill(book.create_sheet("Inputs"), [*document.inputs, Table(DEFAULT_NOTE, [], [])])
    if calculation := document.calculation:
        _fill(book.create_sheet("Calculation"), [calculation])
    book.save(file := io.BytesIO())
    return file.getvalue()


def _with_margins(table: Table) -> Table:
    """Adds a column "±" after each one of estimates, as a cell can hold only their mean."""
    heads, rows = list(table.heads), [list(row) for row in table.rows]
    body = [row for row in rows if row[1:]]
    for column in reversed(range(len(heads))):
        cells = [bare(row[column]) for row in body]
        margins = [cell.margin if isinstance(cell, Estimate) else None for cell in cells]
        if any(margins):
            heads.insert(column + 1, "±")
            for row, margin in zip(body, margins, strict=True):
                row.insert(column + 1, margin)
    return evolve(table, heads=heads, rows=rows)


def _fill(sheet: Worksheet, tables: Sequence[Table]) -> None:
    number = 0

    def add(row: Sequence[Cell], digits: int | None = None, bold: bool = False) -> None:
        nonlocal number
        number += 1
        for column, each in enumerate(row, 1):
            cell, value = sheet.cell(number, column), bare(each)
            places, sign = (each.digits, each.sign) if isinstance(each, Shown) else (digits, "")
            if isinstance(value, Estimate):
                value = value.mean
            if isinstance(value, str):
                cell.value = "".join(
                    c if c.isprintable() or c == "\n" else " " for c in value + sign
                )
                cell.data_type, cell.number_format = "s", "@"  # or "=1+1" would be a formula
            else:
                cell.value = value
                if isinstance(value, float) and places is not None:
                    cell.number_format = f"{0:.{places}f}"
                if sign:
                    cell.number_format += f'"{sign}"'
            cell.font = Font(bold=bold)
            if len(row) > 1:
                side = "left" if column == 1 else "right"
                cell.alignment = Alignment(horizontal=side, vertical="top", wrap_text=True)

    for table in map(_with_margins, tables):
        add([table.title], bold=True)
        if table.heads:
            add(table.heads, bold=True)
        for row in table.rows:
            add(row, table.digits)
        for line in (*table.notes, *table.listing.splitlines()):
            add([line])
        add([])
    for column in range(1, sheet.max_column + 1):
        width = FIRST_WIDTH if column == 1 else WIDTH
        sheet.column_dimensions[get_column_letter(column)].width = width
