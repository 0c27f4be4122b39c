"""Find the table in a sheet: its title, its header, and its rows of arrivals."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, takewhile

from attrs import astuple, evolve

from controller.config.floors import Floors
from controller.config.schema import Columns
from controller.errors import InputError, blaming, quoted
from controller.traffic.table.header import NEEDED, Header, needed_columns_in
from controller.traffic.table.names import with_words_joined
from controller.traffic.table.sheet import (
    HEAD,
    Row,
    Sheet,
    cell_at,
    looks_like_a_time,
    looks_like_a_trip,
    numbers_the_rows,
)

_SPREADSHEET_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]|#{3,}")
_COMMENT_PREFIX = re.compile(r"^[# ]*([a-z ]+: )?", re.IGNORECASE)  # such as `# Columns: `
_AND_SO_ON = re.compile(r"\b(pairs?|so on|etc)\b|^\.\.\.|^\[", re.IGNORECASE)
_SURELY_SERIAL = 6  # rows; fewer may have different counts by chance
_HEADER_HINT = "a header must name time, origin and destination (or from, to)"


class Table:
    def __init__(self, sheet: Sheet, keys: Columns, floors: Floors) -> None:
        self.sheet, self.keys = sheet, keys
        self.header: Header | None = None
        self.units: list[str] = []  # the row under the header, if it is no row of arrivals
        self.warnings: list[str] = []
        self._first_line = 0
        self._find_header(list(islice(self.rows(), HEAD)), floors)

    def _find_header(self, head: list[Row], floors: Floors) -> None:
        if row := header_row(head, self.keys, floors) or self._commented_header(head):
            self._take_header(row, head, floors)
        elif head:
            self._do_without_header(head, floors)

    def rows(self) -> Iterator[Row]:
        """Those below the header, without comments."""
        names = self.header.names if self.header else None
        for row in self.sheet.rows:
            line, cells = row
            if line < self._first_line:
                continue
            # Exports that were joined end to end repeat the header.
            if cells != names and not (cells[0][:1] in "#`" and self._is_comment(cells)):
                yield row

    def column(self, index: int) -> Iterator[str]:
        """Its filled cells."""
        return (cells[index] for _, cells in self.rows() if index < len(cells) and cells[index])

    def sample(self, index: int) -> list[str]:
        """The column's first cells, filled or not: enough to tell what kind it holds."""
        return [cell_at(cells, index) for _, cells in self._first_rows]

    @cached_property
    def _first_rows(self) -> list[Row]:
        return list(islice(self.rows(), HEAD))

    def is_a_header(self, names: list[str]) -> bool:
        return needed_columns_in(names, self.keys) == len(NEEDED)

    def doubt(self, message: str, ask: bool = False) -> None:
        """Ask if the plain reading is very likely wrong. If it may well be right, only warn."""
        if ask:
            raise InputError(f"{self.sheet.name}: {message}")
        self.warnings.append(f"{self.sheet.name}: {message}")

    def _is_comment(self, cells: list[str]) -> bool:
        """`#` starts a comment, but may also head a column or start a cell such as `#12`."""
        first, header = cells[0], self.header
        if first.startswith(("# ", "```")):  # the latter is the fence round a copied table
            return True
        if not first.startswith("#") or (len(cells) > 1 and _SPREADSHEET_ERROR.fullmatch(first)):
            return False
        if header is None or header.is_plain:
            return first != "#"
        has_a_trip = len(cells) > max(header.trip_columns)
        starts_with_an_id = has_a_trip and header.time > 0
        return not starts_with_an_id

    def _commented_header(self, head: list[Row]) -> Row | None:
        """NumPy writes `# origin,destination,time`. Unlike a sentence, it fits the rows below."""
        first_line, width = head[0][0] if head else 0, width_of(head)
        for line, cells in reversed(list(takewhile(lambda r: r[0] < first_line, self.sheet.rows))):
            names = [_COMMENT_PREFIX.sub("", cells[0]), *cells[1:]]
            if spaced := len(names) == 1:  # whatever separates the cells below
                names = with_words_joined(names[0].split(), width)
            names = list(takewhile(lambda name: not _AND_SO_ON.search(name), names))
            # Between separators, the last columns may be empty.
            fits = len(names) == width if spaced else len(names) >= width
            if (fits or len(names) == 3) and self.is_a_header(names):
                return line, names
        return None

    def _take_header(self, row: Row, head: list[Row], floors: Floors) -> None:
        line, names = row
        self._warn_of_titles(
            (n, cells) for n, cells in head if n < line and looks_like_a_trip(cells, floors)
        )
        with blaming(self.sheet.place(line)):
            width = width_of([each for each in head if each[0] > line])
            header = self.header = self._header_of(names, width)
        self._first_line = line + 1
        line, cells = next(self.rows(), (0, []))
        if cells and not any(cell in floors or re.search(r"\d", cell) for cell in cells):
            self.units, self._first_line = cells, line + 1
            self.warnings.append(f"{self.sheet.place(line)}: taken as a row of units")
        guessed = None if self.keys.count else header.count
        if guessed is not None and not self._holds_counts(guessed, header.names[guessed]):
            self.header = evolve(header, count=None)

    def _header_of(self, names: list[str], width: int) -> Header:
        """`width` is that of the rows below."""
        spaced = self.sheet.separator == " "
        return Header.of(with_words_joined(names, width) if spaced else names, self.keys)

    def _holds_counts(self, index: int, name: str) -> bool:
        """`Passengers` may also hold their names, their serial numbers, or nothing."""
        cells = list(islice(self.column(index), HEAD))
        numbers = list(filter(looks_like_a_time, cells))
        serial = numbers_the_rows(numbers)
        if serial and len(numbers) >= _SURELY_SERIAL:
            return False  # `unread_columns` warns of it
        if serial and len(numbers) >= (3 if numbers == sorted(numbers, key=int) else 4):
            self.doubt(
                f"the column {quoted(name)} seems to number the rows; "
                'set traffic.columns.count = "" if each row is one person, '
                f"or traffic.columns.count = {quoted(name)} if it holds numbers of people",
                ask=True,
            )
        return 2 * len(numbers) >= len(cells) > 0

    def _do_without_header(self, head: list[Row], floors: Floors) -> None:
        titles = list(takewhile(lambda row: not self._starts_the_data(row[1], floors), head))
        if len(titles) == len(head):
            raise InputError(
                f"{self.sheet.place(head[0][0])}: found neither a header nor a row of a time and "
                "two floors; write rows such as 07:30:05, 1, 4"
            )
        self._first_line, first = head[len(titles)]
        if any(astuple(self.keys)):
            raise InputError(
                f"{self.sheet.name}: found no header with the names in traffic.columns; "
                "correct them, or add the header"
            )
        for line, cells in reversed(titles):
            # To read under it by position could swap the floors or make a trip of two numbers.
            if len(cells) == len(first) if self.sheet.separator == " " else len(cells) >= 3:
                raise InputError(
                    f"{self.sheet.place(line)}: {_HEADER_HINT}; rename the columns, or name them "
                    "with traffic.columns.time, .origin and .destination"
                )
        self._warn_of_titles(titles)

    def _warn_of_titles(self, titles: Iterable[Row]) -> None:
        self.warnings += [f"{self.sheet.place(line)}: taken as a title" for line, _ in titles]

    def _starts_the_data(self, cells: list[str], floors: Floors) -> bool:
        telling = cells[:3] if len(cells) >= 3 else cells[:-1]  # a lone number is a title
        if self.sheet.separator == " ":  # and here so is `Survey in 2026`
            telling = telling[:1]
        return any(map(looks_like_a_time, telling)) or looks_like_a_trip(cells, floors)


def header_row(head: list[Row], keys: Columns, floors: Floors) -> Row | None:
    """Of the rows above the first trip, the last that names the most columns: at least two."""
    above = takewhile(lambda row: not looks_like_a_trip(row[1], floors), head)
    named = [(needed_columns_in(cells, keys), (line, cells)) for line, cells in above]
    most, row = max(named, default=(0, None))
    if most < len(NEEDED):
        # A title with a date and hours looks like a trip, but it starts with a word.
        for line, cells in takewhile(lambda row: not looks_like_a_time(row[1][0]), head):
            if needed_columns_in(cells, keys) == len(NEEDED):
                return line, cells
    return row if most >= 2 else None


def width_of(rows: list[Row]) -> int:
    return max((len(cells) for _, cells in rows), default=0)
