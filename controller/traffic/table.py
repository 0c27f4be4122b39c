"""Finds the table in a file: its sheet, its titles, its header and its rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice, takewhile
from pathlib import Path

from attrs import asdict

from controller.building.floors import Floors
from controller.config.schema import Columns, Traffic
from controller.errors import InputError, blaming, quoted
from controller.traffic.cells import (
    HEAD,
    InputSheet,
    NumberedRow,
    cell_at,
    is_a_time,
    numbers_the_columns,
    numbers_the_rows,
    text_sheet,
)
from controller.traffic.columns import (
    FORMS,
    PASSAGE_ROLES,
    PASSENGER_COLUMNS,
    TRIP_ROLES,
    ColumnFinder,
    candidates,
    columns_taken,
    is_passenger_table,
    passage,
    words_of,
)
from controller.traffic.periods import start_and_end
from controller.traffic.times import DATE, NUMBER

TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum|average)\b\W*", re.IGNORECASE)
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SPREADSHEET_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]|#{3,}")
_COMMENT_PREFIX = re.compile(r"^#[# ]*([a-z ]+: )?", re.IGNORECASE)  # such as `# Columns: `
_AND_SO_ON = re.compile(r"\b(pairs?|so on|etc)\b|^\.\.\.|^\[", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(r"\s+(?![\s(]|\[\S+\])")  # but not before a unit
_BETWEEN_CELLS = re.compile(r"\s*[,;\t|]\s*")
_TIME_OF_DAY = re.compile(r"\d[:.]\d\d|\d ?[ap]\.?m|^\d{4}$", re.IGNORECASE)
_NUMBERED = {"time": "0", "origin": "1", "destination": "2"}
_SURELY_SERIAL = 6  # rows; fewer may have different counts by chance

# How well a line would do as the header. A doubtful one lacks a column, and is refused: to take it
# for a title, and read the rows by position, could swap the floors.
_TITLE, _DOUBTFUL, _OF_A_SURVEY, _OF_TRIPS = range(4)


def open_table(data: bytes, path: Path, traffic: Traffic, floors: Floors) -> "ArrivalsTable":
    """Returns the file's table. Of a workbook's sheets, it takes the one most like arrivals."""
    if data.startswith((_ZIP, _OLD_OFFICE)):
        from controller.traffic.workbook import workbook_sheets  # openpyxl is slow to import

        sheets = workbook_sheets(data, path, None if traffic.sheet is None else str(traffic.sheet))
    else:
        sheets = {"": text_sheet(data, path, partial(_is_data, floors=floors))}
    tables = {
        title: ArrivalsTable(sheet, traffic.columns or Columns(), floors)
        for title, sheet in (sheets or {"": InputSheet(str(path), list)}).items()
    }
    best = max(table.merit for table in tables.values())
    title, *rivals = (title for title, table in tables.items() if table.merit == best)
    if rivals and any(best):
        raise InputError(
            f"{path}: the arrivals could be on sheet {' or '.join(map(quoted, [title, *rivals]))}; "
            f"choose with a line such as traffic.sheet = {quoted(title)}"
        )
    table = tables.pop(title)
    table.find_columns()
    for other in tables.values():
        if other.width:
            table.warnings.append(f"{other.sheet.name} is not read; traffic.sheet chooses one")
    return table


class ArrivalsTable:
    """A sheet's rows of arrivals. `find_columns` fills `names`, and `places` by role."""

    def __init__(self, sheet: InputSheet, keys: Columns, floors: Floors) -> None:
        self.sheet, self._floors = sheet, floors
        self.keys: dict[str, str] = asdict(keys, filter=lambda _, name: name is not None)
        self.names: list[str] = []
        self.places: dict[str, int] = {}
        self.units: list[str] = []  # the row under the header, if it is no row of arrivals
        self.warnings: list[str] = []
        self._first_line = 0
        self._head = list(islice(self.rows(), HEAD))
        self._widths = {n: len(cells) for n, cells in self._head if _is_data(cells, floors)}
        self.width = self._width_below(0)
        self._is_numbered = self._has_a_numbered_header()
        in_order = self._is_numbered and self._head[0][1][-1] == "2" and not self.keys
        self._finder = ColumnFinder(
            _NUMBERED if in_order else self.keys,
            self._mostly(passage),
            self._mostly(_TIME_OF_DAY.search),
        )
        # Of lines of equal rank, the last is the header.
        self._rank, self._header = max(self._possible_headers(), default=(_TITLE, (0, [])))

    @property
    def merit(self) -> tuple[int, bool]:
        """How much it is like a table of arrivals. A sheet of notes has none."""
        return self._rank if self._rank > _DOUBTFUL else _TITLE, self.width > 0

    @cached_property
    def is_a_survey(self) -> bool:
        return "origin" not in self.places

    @cached_property
    def has_counts_by_period(self) -> bool:
        return self.is_a_survey and ("direction" not in self.places or "count" in self.places)

    @property
    def needed(self) -> list[int]:
        """The columns without which a row is no arrival."""
        return [self.places[role] for role in (*TRIP_ROLES, *PASSAGE_ROLES) if role in self.places]

    @cached_property
    def is_plain(self) -> bool:
        """Whether it has just time, origin and destination, so that a row may have more pairs."""
        return len(self.names) <= 3 and [*map(self.places.get, TRIP_ROLES)] == [0, 1, 2]

    @property
    def is_passenger_table(self) -> bool:
        return is_passenger_table(self.names)

    @cached_property
    def others(self) -> list[int]:
        """The columns for `--passengers` to repeat. With a count, it would not read back."""
        used = [place for role, place in self.places.items() if role not in ("date", "am_or_pm")]
        first = len(PASSENGER_COLUMNS) if self.is_passenger_table else 0
        return [index for index in range(first, len(self.names)) if index not in used]

    @property
    def others_come_last(self) -> bool:
        others = [index for index in self.others if index or self.names[0]]  # an index has no gaps
        return others == list(range(len(self.names) - len(others), len(self.names)))

    @property
    def time_is_the_end(self) -> bool:
        """Whether a survey's only time is that at which a period ends."""
        name = cell_at(self.names, self.places["time"])
        says_so = re.search(r"\b(end|ending|until)\b|\bto$", f"{name.lower()} {words_of(name)}")
        return self.is_a_survey and bool(says_so)

    def columns_taken(self) -> str:
        return columns_taken(self.names or [""] * 3, self.places)

    def rows(self) -> Iterator[NumberedRow]:
        """Yields those below the header, without comments."""
        for row in self.sheet.rows():
            line, cells = row
            # Exports that were joined end to end repeat the header; but 0,1,2 may be a trip.
            if line < self._first_line or (cells == self.names and cells[0] != "0"):
                continue
            if not (cells[0][:1] in "#`" and self._is_comment(cells)):
                yield row

    def column(self, index: int) -> Iterator[str]:
        """Yields a column's filled cells."""
        rows = (cells for _, cells in self.rows() if not self.is_a_total(cells))
        return filter(None, (cell_at(cells, index) for cells in rows))

    def sample(self, index: int) -> list[str]:
        """Returns a column's first cells, filled or not: enough to tell what kind it holds."""
        return [cell_at(cells, index) for _, cells in self._head if not self.is_a_total(cells)]

    def warn(self, message: str) -> None:
        self.warnings.append(f"{self.sheet.name}: {message}")

    def refusal(self, message: str) -> InputError:
        return InputError(f"{self.sheet.name}: {message}")

    def is_a_total(self, cells: list[str]) -> bool:
        label = cells[0] or next(filter(None, cells))
        is_one = TOTAL.match(label) if len(cells) == 1 else TOTAL.fullmatch(label)
        return bool(is_one) and label not in self._floors

    def is_a_header(self, cells: list[str]) -> bool:
        return self._finder.is_a_header(cells)

    def _is_comment(self, cells: list[str]) -> bool:
        """`#` starts a comment, but may also head a column, or start an id such as `#12`."""
        first = cells[0]
        if first.startswith(("# ", "```")):  # the latter is the fence round a copied table
            return True
        is_a_cell = len(cells) > 1 and (first == "#" or _SPREADSHEET_ERROR.fullmatch(first))
        if is_a_cell or not first.startswith("#"):
            return False
        return not (self.places.get("time") and len(cells) > max(self.needed))

    # Which line is the header

    def _width_below(self, line: int) -> int:
        return max((width for n, width in self._widths.items() if n > line), default=0)

    def _mostly(self, fits: Callable[[str], object]) -> list[int]:
        """Returns the columns whose cells fit in most of the first rows that have a time."""
        rows = [cells for _, cells in self._head if any(map(is_a_time, cells))]
        rows = [cells for cells in rows if not self.is_a_total(cells)]
        counts = Counter(index for cells in rows for index, cell in enumerate(cells) if fits(cell))
        return sorted(index for index, count in counts.items() if 2 * count > len(rows))

    def _has_a_numbered_header(self) -> bool:
        """Whether the first row is 0,1,2 or the like, and surely no trip. Warns if it is either."""
        if len(self._head) < 2:
            return False
        (line, first), below = self._head[0], [cells for _, cells in self._head[1:]]
        if not (numbers_the_columns(first) and _is_data(below[0], self._floors)):
            return False
        if any(name in first for name in self.keys.values() if name):
            return True
        in_seconds = any(NUMBER.fullmatch(cells[0].replace(",", ".")) for cells in below)
        has_pairs = len(first) % 2 and all(cell in self._floors for cell in first[1:])
        if not (in_seconds and has_pairs):
            return len(first) == self._width_below(line)
        if self._width_below(line) <= len(first) and any(cells != first for cells in below):
            self.warnings.append(
                f"{self.sheet.place(line)}: read as a trip, though pandas writes such numbers "
                "over columns with no names; if it is a header, set traffic.columns = "
                "{time = 0, origin = 1, destination = 2}, or else put time,from,to above it"
            )
        return False

    def _possible_headers(self) -> Iterator[tuple[int, NumberedRow]]:
        """Yields the lines above the first arrival, and the comments there if none is a header."""
        if self._is_numbered:
            yield self._rank_of(self._head[0][1]) or _DOUBTFUL, self._head[0]
            return
        has_one = False
        for line, cells in self._head:
            if self._starts_the_data(cells) and (has_one or is_a_time(cells[0])):
                break
            # A title may name columns too, but with their values: Date, 2026-03-04, From, 07:00.
            if not any(map(DATE.match, cells)):
                names = self._names_in(cells, line)
                rank = self._rank_of(names) or self._rank_by_shape(names, cells)
                has_one = has_one or rank > _DOUBTFUL
                yield rank, (line, names)
        first = 0 if has_one else min(self._widths, default=0)
        above = takewhile(lambda row: row[0] < first, self.sheet.rows())
        for line, cells in [row for row in above if row[1][0].startswith("#")][-HEAD:]:
            names = self._names_in_a_comment(cells, line)
            # One that names only some columns is a remark, unless it puts them in other places.
            found = self._finder.choices(names)
            moved = any(set(found.get(role, [])) - {i} for i, role in enumerate(TRIP_ROLES))
            if rank := self._rank_of(names):
                yield rank, (line, names)
            elif moved and len(names) == self.width:
                yield _DOUBTFUL, (line, names)

    def _rank_of(self, names: list[str]) -> int:
        if not self.is_a_header(names):
            return _TITLE
        return _OF_TRIPS if "origin" in self._finder.choices(names) else _OF_A_SURVEY

    def _rank_by_shape(self, names: list[str], cells: list[str]) -> int:
        """Tells a title from a header whose names are not known, or not all."""
        if _is_data(cells, self._floors):
            return _TITLE
        known = sum(map(self._finder.is_known, names[:HEAD]))
        is_wide = len(names) >= 3 and self.sheet.separator != " " and len(cells) > 1
        return _DOUBTFUL if known >= 2 or is_wide or self.width in (0, len(cells)) else _TITLE

    def _names_in_a_comment(self, cells: list[str], line: int) -> list[str]:
        cells = [cell.strip('"') for cell in (_COMMENT_PREFIX.sub("", cells[0]), *cells[1:])]
        names = self._names_in(cells, line)
        names = list(takewhile(lambda name: not _AND_SO_ON.search(name), names))
        if len(names) < self.width and self.is_a_header(names[:3]):
            return names[:3]  # the rest is a remark, such as on further pairs
        return names

    def _names_in(self, cells: list[str], line: int) -> list[str]:
        """Returns the names on a line, which may have another separator than the rows below."""
        text, spaced = " ".join(cells)[:1000], self.sheet.separator == " "
        if len(cells) > 1 and not spaced:
            names = cells
        elif _BETWEEN_CELLS.search(text):
            names = _BETWEEN_CELLS.split(text)
        else:
            names = self._names_in_words(cells, self._width_below(line)) or [text]
        pairs = [word for name in names[1:] if (word := words_of(name).rstrip("0123456789 "))]
        in_pairs = len(pairs) > 2 and pairs == pairs[:2] * (len(pairs) // 2)
        if in_pairs and candidates("origin", names[1:2]):  # time, from, to, from2, to2, ...
            return names[:3]
        return names

    def _names_in_words(self, cells: list[str], width: int) -> list[str]:
        """Returns the names in a line such as `time from to`, and none for a sentence."""
        like_the_rows = len(cells) > 1  # and not a comment, or a line above rows with commas
        words = cells if like_the_rows else _BETWEEN_WORDS.split(cells[0][:1000])
        names = self._finder.joined(words[:HEAD], width)
        if like_the_rows and self.is_a_header(names[:width]):
            return names  # its last columns may be empty in every row
        # In `time in seconds`, the word `in` heads no counts.
        roles = [role for role, found in self._finder.choices(names).items() if found]
        if "in" in names[:-1] and "outgoing" not in roles and len(roles) < len(names):
            return []
        known = sum(map(self._finder.is_known, names))
        return names if len(names) == width or 2 * known > sum(map(bool, names)) else []

    def _starts_the_data(self, cells: list[str]) -> bool:
        """Whether a row is an arrival, if a bad one. A lone number is a title, as is `May 2026`."""
        return (len(cells) > 1 and is_a_time(cells[0])) or _is_data(cells, self._floors)

    # Which column is which

    def find_columns(self) -> None:
        line, names = self._header
        if self._rank == _TITLE:
            self._do_without_header()
            return
        with blaming(self.sheet.place(line)):
            self.names, self.places = names, self._finder.places(names)
        self._start_at(line + 1, [title for title in self._widths if title < line])
        self._take_units()
        self._check_contents()

    def _start_at(self, line: int, titles: list[int]) -> None:
        self.warnings += [f"{self.sheet.place(title)}: taken as a title" for title in titles]
        self._first_line = line
        self._head = list(islice(self.rows(), HEAD))

    def _take_units(self) -> None:
        line, cells = self._head[0] if self._head else (0, [])
        has_values = any(cell in self._floors or re.search(r"\d", cell) for cell in cells)
        if cells and not has_values and not self.is_a_header(cells):
            self.units = cells
            self.warnings.append(f"{self.sheet.place(line)}: taken as a row of units")
            self._start_at(line + 1, [])

    def _check_contents(self) -> None:
        """Looks for a column whose name fits its role, and whose cells do not."""
        if "count" in self.places and "count" not in self.keys and not self._holds_counts():
            del self.places["count"]
        if "direction" in self.places:
            words = {words_of(cell) for cell in self.sample(self.places["direction"])}
            if words and words <= {"up", "down"}:
                raise self.refusal(
                    "up and down are hall calls, which do not say where anyone went; add a column "
                    "of destinations, or name it with traffic.columns.destination. In a survey, "
                    "the direction says who came into the building and who left it"
                )
        for role, name in self.keys.items():
            if name and role not in self.places and not self.is_passenger_table:
                self.warn(f"traffic.columns.{role} has no effect, as the file holds trips")

    def _holds_counts(self) -> bool:
        """`Passengers` may also hold their names, their serial numbers, or nothing."""
        cells = list(islice(self.column(self.places["count"]), HEAD))
        numbers = list(filter(is_a_time, cells))
        # Three different counts come by chance, but seldom in rising order.
        if numbers_the_rows(numbers) and (len(numbers) > 3 or numbers == ["1", "2", "3"]):
            if len(numbers) >= _SURELY_SERIAL:
                return False
            name = quoted(self.names[self.places["count"]])
            raise self.refusal(
                f'the column {name} seems to number the rows; set traffic.columns.count = "" '
                f"if each row is one person, or = {name} if it holds numbers of people"
            )
        return 2 * len(numbers) >= len(cells) > 0

    def _do_without_header(self) -> None:
        """Reads by position: a time and pairs of floors; or a time, and IN or OUT."""
        self.places = {"time": 0, "origin": 1, "destination": 2}
        if not self._head:
            return
        if any(self.keys.values()):
            raise self.refusal("found no header with the names in traffic.columns; add one")
        line, first = next((r for r in self._head if self._starts_the_data(r[1])), self._head[0])
        self._start_at(line, [title for title, _ in self._head if title < line])
        passages = self._finder.with_passages
        has_floors = len(first) > 2 and first[1] in self._floors and first[2] in self._floors
        is_a_period = start_and_end(first[0])
        if not is_a_period and (has_floors or not passages):  # a floor may be called Entrance
            return
        if self.width > 2 or passages != [1]:
            raise InputError(f"{self.sheet.place(line)}: a survey needs a header. {FORMS}")
        self.names, self.places = ["", ""], {"time": 0, "direction": 1}


def _is_data(cells: list[str], floors: Floors) -> bool:
    """Whether a row has a time and another value: a number, a floor, or IN or OUT."""
    times = [cell for cell in cells if is_a_time(cell)]
    values = (cell in floors or passage(cell) for cell in cells if not is_a_time(cell))
    return len(times) > 1 or (len(times) == 1 and any(values))
