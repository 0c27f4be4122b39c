"""From an arrivals file to its table. In a workbook, that means choosing the sheet."""

from itertools import islice

from controller.config.floors import Floors
from controller.config.schema import Columns, Traffic
from controller.errors import InputError, quoted
from controller.traffic.table.layout import Table, header_row
from controller.traffic.table.sheet import HEAD, Sheet, looks_like_a_trip
from controller.traffic.table.text import text_sheet

Content = str | dict[str, Sheet]  # a text file's text, or a workbook's sheets by title


def open_table(content: Content, name: str, traffic: Traffic, floors: Floors) -> Table:
    keys = traffic.columns or Columns()
    if isinstance(content, str):
        return Table(text_sheet(content, name, floors), keys, floors)
    if not (sheets := content):
        return Table(Sheet(name, []), keys, floors)
    heads = {title: list(islice(sheet.rows, HEAD)) for title, sheet in sheets.items()}
    with_header = [title for title, head in heads.items() if header_row(head, keys, floors)]
    with_trips = [
        title
        for title, head in heads.items()
        if any(looks_like_a_trip(cells, floors) for _, cells in head)
    ]
    chosen = only_sheet(with_header or with_trips or list(sheets)[:1], name)
    table = Table(sheets[chosen], keys, floors)
    for title in with_trips:
        if title != chosen:
            table.warnings.append(f"{sheets[title].name} is not read; traffic.sheet chooses one")
    return table


def only_sheet(titles: list[str], name: str) -> str:
    if len(titles) > 1:
        raise InputError(
            f"{name}: the arrivals could be on sheet {' or '.join(map(quoted, titles))}; "
            f"choose with a line such as traffic.sheet = {quoted(titles[0])}"
        )
    return titles[0]
