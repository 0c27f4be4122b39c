"""Find the rows of arrivals in a spreadsheet's export: separator, title, header and columns."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from attrs import define, field

from controller.errors import InputError

COLUMNS = {
    "time": ("time", "t", "arrival time", "arrival", "timestamp", "round", "tick"),
    "origin": ("origin", "from", "source", "start", "origin floor", "from floor"),
    "destination": ("destination", "to", "target", "dest", "destination floor", "to floor"),
}
# Other columns are passed over, but one of these looks as if it should change the result.
_TEMPTING_COLUMNS = ("date", "day", "people", "persons", "passengers", "count", "group size")
_SPREADSHEET_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]|#{3,}")
_STARTS_LIKE_A_TIME = re.compile(r"[+-]?[.,]?\d[\d\s:.,/+TZ-]*([ap]m)?", re.IGNORECASE)


@define
class Table:
    text: str
    separator: str = field(init=False)
    line: int = field(default=0, init=False)  # of the row last read
    title_lines: list[int] = field(factory=list, init=False)  # passed over with no header below
    unused_columns: list[str] = field(factory=list, init=False)
    _columns: list[int] | None = field(default=None, init=False)
    _width: int = field(default=0, init=False)

    def __attrs_post_init__(self) -> None:
        sample = self.text[:100_000].splitlines()[:100]

        def rows_split_by(separator: str) -> int:
            return sum(line.count(separator) >= 2 for line in sample)

        # Commas come last: with either of the others, they may be decimal commas.
        self.separator = max("\t;,", key=lambda each: (rows_split_by(each), each in self.text))

    def rows(self) -> Iterator[list[str]]:
        """The cells of each row of arrivals: a time, then origins and destinations in pairs."""
        rows, header_like = self._filled_rows(), None
        for cells in islice(rows, 100):
            if self._take_as_header(cells):
                self.title_lines = []
                break
            if _looks_like_data(cells):
                if header_like:
                    # To read by position could swap the floors or make a trip of two numbers.
                    self.line = header_like
                    raise InputError(
                        "a header must name time, origin and destination (or from, to)"
                    )
                yield cells
                break
            self.title_lines.append(self.line)
            header_like = self.line if len(cells) >= 3 else header_like
        else:
            if self.title_lines:
                self.line = self.title_lines[0]
                raise InputError(
                    "found neither a header (time, origin, destination) nor a row of a time and "
                    "two floors, separated by commas, semicolons or tabs"
                )
        yield from rows if self._columns is None else map(self._pick_columns, rows)

    def _filled_rows(self) -> Iterator[list[str]]:
        lines = io.StringIO(self.text, newline=None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        try:
            for row in reader:
                self.line = reader.line_num
                cells = [cell.strip() for cell in row]
                while cells and not cells[-1]:
                    cells.pop()
                if cells and (not cells[0].startswith("#") or self._is_data_column(cells)):
                    yield cells
        except csv.Error as error:
            self.line = reader.line_num
            raise InputError(f"not readable as a table: {error}") from None

    def _is_data_column(self, cells: list[str]) -> bool:
        """`#` starts a comment, but may also head a column or start a cell such as `#12`."""
        if len(cells) > 1 and _SPREADSHEET_ERROR.fullmatch(cells[0]):
            return True
        if self._columns is None:
            return cells[0] == "#"
        return self._columns[0] != 0 and len(cells) > max(self._columns)

    def _take_as_header(self, cells: list[str]) -> bool:
        names = [re.sub(r"\s*[(\[].*", "", cell).casefold().replace("_", " ") for cell in cells]
        found = {
            column: next((name for name in spellings if name in names), None)
            for column, spellings in COLUMNS.items()
        }
        missing = [column for column, name in found.items() if name is None]
        if len(missing) > 1:
            return False
        if missing:
            raise InputError(f"the header has no column named {missing[0]}")
        columns = [names.index(str(name)) for name in found.values()]
        if columns == [0, 1, 2] and names[1:] == names[1:3] * (len(names) // 2):
            return True  # the plain layout, in which a row may go on with more pairs
        for name in found.values():
            if names.count(str(name)) > 1:
                raise InputError(f"the header has two columns named {name}")
        self._columns, self._width = columns, len(cells)
        self.unused_columns = [name for name in _TEMPTING_COLUMNS if name in names]
        return True

    def _pick_columns(self, cells: list[str]) -> list[str]:
        assert self._columns is not None
        if len(cells) > self._width:
            raise InputError(f"the row has {len(cells)} cells, but the header has {self._width}")
        return [cells[column] if column < len(cells) else "" for column in self._columns]


def _looks_like_data(cells: list[str]) -> bool:
    telling = cells[:3] if len(cells) >= 3 else cells[:-1]  # a lone number is a title
    return any(map(_STARTS_LIKE_A_TIME.fullmatch, telling))
