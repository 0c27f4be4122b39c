"""From a table's rows to people."""

import re
from array import array
from functools import cached_property
from itertools import repeat

from attrs import evolve

from controller.config.floors import Floors
from controller.config.limits import MAX_PEOPLE
from controller.config.schema import Config
from controller.errors import InputError, quoted
from controller.kernel.time import SECOND, microseconds
from controller.traffic.arrivals import Arrivals
from controller.traffic.dates import DATE
from controller.traffic.other_columns import OtherColumns
from controller.traffic.table.bad_rows import BadRows
from controller.traffic.table.floor_columns import FloorColumns, whole_number
from controller.traffic.table.header import Header
from controller.traffic.table.layout import Table
from controller.traffic.table.rounding import in_whole_minutes
from controller.traffic.table.sheet import cell_at, looks_like_a_time
from controller.traffic.table.time_column import TimeColumn
from controller.traffic.table.unread_columns import check_unread_columns

TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum|average)\b\W*", re.IGNORECASE)
_ONE_OR_A_THOUSAND = re.compile(r"[1-9]\d{0,2}[.,]000")
_NO_COUNTS = 'set traffic.columns.count = "" if each row is one person'
_FORMULA = "is a formula with no saved value; open the file in a spreadsheet and save it again"

Group = tuple[list[int], int]  # origins and destinations in turn, and how many make each trip


class Trips:
    """`read` fills `arrivals`, in the table's order, and `bad_rows`."""

    def __init__(self, table: Table, config: Config, floors: Floors) -> None:
        self.arrivals, self.bad_rows = Arrivals(), BadRows(table.sheet)
        self.warnings = table.warnings
        self._table, self._config, self._names = table, config, floors
        self._traits, self._in_ticks = config.traits, config.time_scale.is_discrete
        self.times = TimeColumn(table, config.traffic)
        self.floors = FloorColumns(floors, self._traits.same_floor_trips)
        self._header = None if table.header is None or table.header.is_plain else table.header
        self._others = self._header.others if self._header else []
        if self._header and self._others:
            names = [self._header.names[i] or f"column_{i + 1}" for i in self._others]
            self.arrivals.other_columns = OtherColumns(names)
        self._lines = array("q")  # each person's, in a tick model
        self._rows_of_nobody = 0
        self._lines_with_a_hash = array("q")

    def read(self) -> None:
        header = self._header
        for line, cells in self._table.rows():
            if header and header.date is not None:
                self.times.see_date(date := cell_at(cells, header.date))
                if "".join(cells) == date and DATE.fullmatch(date):
                    continue  # it only heads that day's rows
            try:
                # Its sums may look like a trip, or like floors that the building lacks.
                if TOTAL.fullmatch(cells[0]) and cells[0] not in self._names:
                    raise InputError(_a_total(cells[0]))
                if header:
                    time, groups = self._named_row(header, cells, line)
                else:
                    groups = [(self.floors.read(tuple(cells[1:])), 1)]
                    time = self.times.read(cells[0], line)
            except InputError as error:
                self._refuse_a_second_header(cells, line)
                self.bad_rows.add(line, self._reason(cells, str(error)))
                continue
            if cells[0].startswith("#"):
                self._lines_with_a_hash.append(line)
            for floors, count in groups:
                self._add(time, floors, count, cells, line)
        self._raise_doubts()

    def _add(self, time: int, floors: list[int], count: int, cells: list[str], line: int) -> None:
        arrivals, people = self.arrivals, count * len(floors) // 2
        if len(arrivals.times) + people > MAX_PEOPLE:
            raise InputError(
                f"{self._table.sheet.place(line)}: more than the limit of {MAX_PEOPLE:,} "
                "people; split the file"
            )
        if people == 1:
            arrivals.add(time, floors[0], floors[1])
        elif people == 0:
            self._rows_of_nobody += 1
        else:
            arrivals.times.extend(array("q", [time]) * people)
            arrivals.origins.extend(array("H", floors[::2]) * count)
            arrivals.destinations.extend(array("H", floors[1::2]) * count)
        if arrivals.other_columns:
            others = [cell_at(cells, index) for index in self._others]
            arrivals.places.extend(array("q", [arrivals.other_columns.add(others)]) * people)
        if self._in_ticks:
            self._lines.extend(repeat(line, people))

    def zero(self) -> int:
        """The time in `arrivals` at which the run begins."""
        return self.times.zero(self._traits.first_time)

    def spread_out(self) -> tuple[Arrivals, int | None]:
        """The arrivals with their spans, if they have any, and then the end of the last span."""
        arrivals, span = self.arrivals, microseconds(self._config.traffic.spread or 0)
        from_a_run = self._header and self._header.is_passenger_table
        # A run's own table must read back under that run's config, not be spread a second time.
        if not (span and arrivals) or (from_a_run and not in_whole_minutes(arrivals.times)):
            return arrivals, None
        spans = array("q", [span]) * len(arrivals)
        return evolve(arrivals, spans=spans), max(arrivals.times) + span

    def _raise_doubts(self) -> None:
        if self._header and self.arrivals:
            check_unread_columns(self._table, self._header, self.times, self._names)
        self.times.check(self.arrivals.times)
        hashes = self._lines_with_a_hash
        if hashes and not all(cell.startswith("#") for cell in self._table.column(0)):
            self._table.doubt(
                f"rows that start with # are read ({len(hashes):,} here, from line {hashes[0]}); "
                "to make one a comment, put a space after the #"
            )
        if self._rows_of_nobody:
            self._table.doubt(
                f"rows with a count of 0 bring nobody ({self._rows_of_nobody:,} here); {_NO_COUNTS}"
            )

    def _refuse_a_second_header(self, cells: list[str], line: int) -> None:
        """It is no row to skip: the rows below it may have their columns in another order."""
        if any(map(looks_like_a_time, cells)):
            return
        if self._table.is_a_header(cells):
            raise InputError(
                f"{self._table.sheet.place(line)}: another header starts here; "
                "give all rows the same columns, under one header at the top"
            )

    def drop_rows_off_the_ticks(self, zero: int) -> None:
        """Those that a tick model cannot take are bad rows too."""
        model, first, taken, bad = self._config.model, self._traits.first_time, set(), set()
        for time, line in zip(self.arrivals.times, self._lines, strict=True):
            tick, fraction = divmod(time - zero, SECOND)
            if fraction:
                reason = f"the {model} model has no fractions of a tick; round the time"
            elif tick < first:
                reason = f"tick {tick} is before the first, which is {first}; make it later"
            elif tick in taken:
                reason = f"a second request in step {tick}; this model takes one a step"
            else:
                if self._traits.one_arrival_per_tick:
                    taken.add(tick)
                continue
            if line not in bad:
                bad.add(line)
                self.bad_rows.add(line, reason)
        if bad:
            good = [index for index, line in enumerate(self._lines) if line not in bad]
            self.arrivals = self.arrivals.chosen(good)

    def _named_row(self, header: Header, cells: list[str], line: int) -> tuple[int, list[Group]]:
        cells = self._padded(header, cells)
        count = 1 if header.count is None else self._count(cells[header.count])
        floors = self.floors.read((cells[header.origin], cells[header.destination]))
        am_or_pm = "" if header.am_or_pm is None else cells[header.am_or_pm]
        return self.times.read(cells[header.time], line, am_or_pm), [(floors, count)]

    def _padded(self, header: Header, cells: list[str]) -> list[str]:
        if missing := len(header.names) - len(cells):
            # Between spaces an empty cell leaves no trace, and those to its right slide over.
            if missing < 0 or (self._table.sheet.separator == " " and not header.others_come_last):
                raise InputError(
                    f"the row has {len(cells)} cells, but the header has {len(header.names)}; "
                    "name every column, and put quotes round a cell that holds the separator"
                )
            return cells + [""] * missing
        return cells

    def _count(self, cell: str) -> int:
        if not cell and self._no_count_is_above_one:
            return 1
        if (count := number_of_people(cell)) is None:
            raise InputError(
                f"the count {quoted(cell)} is not a plain number of people; write one such as 2, "
                f"or {_NO_COUNTS}"
            )
        return count

    @cached_property
    def _no_count_is_above_one(self) -> bool:
        counts = self._table.column(self._header.count or 0) if self._header else ()
        return all(whole_number(cell) == 1 for cell in counts)

    def _reason(self, cells: list[str], error: str) -> str:
        """The likely cause, where the first cell that failed does not show it."""
        if total := next(filter(TOTAL.match, cells[:3]), None):
            return _a_total(total)
        header = self._table.header or Header([])
        if not any(cell_at(cells, i) for i in header.trip_columns):
            return "this row has no time and no floors; if it holds sums or a note, delete it"
        for cell in cells:
            if "\n" in cell and quoted(cell) in error:
                return "a quote opens here and takes in the next line; write the cell's value out"
            if cell.startswith("=") and quoted(cell) in error:
                return f"{quoted(cell)} {_FORMULA}"
        # Cells that no header names are read as further pairs of floors.
        odd_one_out = len(cells) % 2 == 0 or not looks_like_a_time(cells[0])
        if self._header is None and len(cells) > 3 and (odd_one_out or self._has_words(cells[1:])):
            remedy = "have the header name" if self._table.header else "add a header that names"
            return (
                f"{error}. If a column holds labels, ids, dates, directions or notes, {remedy} "
                "every column, such as id, time, origin, destination"
            )
        return error

    def _has_words(self, cells: list[str]) -> bool:
        return any(cell not in self._names and not looks_like_a_time(cell) for cell in cells)


def number_of_people(cell: str) -> int | None:
    """None also for 1,000, which may be one or a thousand."""
    count = whole_number(cell)
    return None if count is None or count < 0 or _ONE_OR_A_THOUSAND.fullmatch(cell) else count


def _a_total(label: str) -> str:
    return f"this is a {quoted(label)} row, not an arrival; delete it"
