"""Whether a file is a survey; and if so, its table."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from controller.config.floors import Floors
from controller.config.schema import Columns, Config
from controller.errors import InputError
from controller.traffic.survey.header import SURVEY_KEYS, has_ways, survey_columns, way_of
from controller.traffic.survey.layout import (
    SurveyTable,
    columns_with_ways,
    looks_like_a_survey_row,
    survey_header_row,
)
from controller.traffic.survey.periods import start_and_end
from controller.traffic.table.layout import Table
from controller.traffic.table.names import candidates, words_of
from controller.traffic.table.opening import Content, only_sheet
from controller.traffic.table.sheet import HEAD, Row, Sheet
from controller.traffic.table.text import HEAD_CHARACTERS, text_sheet


def open_survey(content: Content, name: str, config: Config, floors: Floors) -> SurveyTable | None:
    """None if the file does not look like a survey."""
    keys = config.traffic.columns or Columns()
    if isinstance(content, str):
        separator = _separator(content[:HEAD_CHARACTERS], floors)
        content = {"": text_sheet(content, name, floors, separator)}
    heads = {title: _head(sheet) for title, sheet in content.items()}
    if any(_names_trips(cells, keys) for head in heads.values() for _, cells in head):
        return None
    if not (titles := [title for title, head in heads.items() if _is_a_survey(head, keys)]):
        return None
    if not config.traits.uses("building.population"):
        raise InputError(
            f"{name}: this is a survey of who came in and went out, and the {config.model} model "
            "has no population to draw floors from; give each row an origin and a destination"
        )
    chosen = only_sheet(titles, name)
    table = SurveyTable(content[chosen], keys, floors)
    for title, head in heads.items():
        if title != chosen and any(looks_like_a_survey_row(cells) for _, cells in head):
            table.warnings.append(f"{content[title].name} is not read; traffic.sheet chooses one")
    return table


def survey_doubts(table: Table) -> Iterator[str]:
    """Signs that a table which was read as trips was meant as a survey."""
    read_as = "each row is read as a time, an origin and a destination"
    if table.header is None:
        for line, cells in _head(table.sheet):
            if _is_a_loose_header(cells, table.keys):
                yield (
                    f"{table.sheet.place(line)}: {read_as}; if the rows are counts, "
                    "make this line a plain header, such as time,in,out"
                )
                return
    elif not table.header.is_passenger_table:
        for key in SURVEY_KEYS:
            if getattr(table.keys, key):
                yield f"{table.sheet.name}: traffic.columns.{key} has no effect, as {read_as}"


def _separator(text: str, floors: Floors) -> str:
    """A survey may have only two columns, so the one that gives most rows of a survey is best."""

    def rows(separator: str) -> int:
        head = _head(text_sheet(text, "", floors, separator))
        return sum(looks_like_a_survey_row(cells) for _, cells in head)

    # Commas come late, as they may be decimal commas; and spaces last, as any cell may hold one.
    best = max("\t;,", key=lambda separator: (rows(separator), separator in text))
    return " " if not rows(best) and rows(" ") else best


def _head(sheet: Sheet) -> list[Row]:
    head: list[Row] = []
    with suppress(InputError):  # a broken quote is reported when the rows are read
        for row in islice(sheet.rows, HEAD):
            head.append(row)
    return head


def _names_trips(names: list[str], keys: Columns) -> bool:
    """Beside in and out, `from` and `to` are the ends of a period, unless there is a time too."""
    if keys.origin or keys.destination:
        return True
    origins, destinations = candidates("origin", names), candidates("destination", names)
    if not (origins and destinations):
        return False
    choices = survey_columns(names, keys)
    return not (has_ways(choices) and origins[0] in choices["time"])


def _is_a_survey(head: list[Row], keys: Columns) -> bool:
    if any(getattr(keys, key) for key in SURVEY_KEYS) and head:
        return True
    signs = (_is_a_loose_header(cells, keys) or _counts_people(cells, keys) for _, cells in head)
    return bool(survey_header_row(head, keys) or columns_with_ways(head) or any(signs))


def _counts_people(cells: list[str], keys: Columns) -> bool:
    """It cannot be read, but deserves the advice for a survey: `time,count`, or `Gate 1 in`."""
    choices = survey_columns(cells, keys)
    if len(cells) == 2 and choices["time"] and choices["count"]:
        return True
    ways = {way_of(word) for cell in cells for word in words_of(cell).split()}
    return bool(choices["time"] and {"in", "out"} <= ways) or (
        len(cells) > 1 and start_and_end(cells[0]) is not None
    )


def _is_a_loose_header(cells: list[str], keys: Columns) -> bool:
    """Such as `# time in out`, or `Zeit, In, Out`."""
    names = words_of(cells[0]).split() if len(cells) == 1 else cells
    choices = survey_columns(names, keys)
    return bool(choices["incoming"] and choices["outgoing"]) and len(names) > 2
