"""Turns a table's rows into people, and keeps count of the rows that cannot be read."""

import re
from array import array
from bisect import insort
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from unicodedata import normalize

from attrs import evolve

from controller.building.floors import Floors
from controller.building.site import Site
from controller.config.limits import MAX_FLOORS, MAX_PEOPLE
from controller.config.schema import Config
from controller.errors import InputError, quoted
from controller.kernel.time import SECOND, microseconds
from controller.text import counted
from controller.traffic.arrivals import Arrivals, OtherColumns
from controller.traffic.cells import cell_at, is_a_time, whole_number
from controller.traffic.columns import words_of
from controller.traffic.table import ArrivalsTable
from controller.traffic.time_column import AmbiguityError, TimeColumn
from controller.traffic.times import DATE, MINUTE

Group = tuple[list[int], int]  # origins and destinations in turn, and how many make each trip

_BAD_ROWS_SHOWN = 20
_ONE_OR_A_THOUSAND = re.compile(r"[1-9]\d{0,2}[.,]000")


class RowReader:
    """Reads rows of trips. `read` fills `arrivals`, in the table's order."""

    def __init__(
        self, table: ArrivalsTable, config: Config, site: Site, takers: Sequence[int]
    ) -> None:
        """`takers` are the populations to which a row that names none may belong."""
        self._table, self._config, self._floors = table, config, site.floors
        self._site, self._takers = site, takers
        named = (index for index in table.others if words_of(table.names[index]) == "population")
        self._population_column = next(named, None)
        self._places, self._traits = table.places, config.traits
        self.times, self.arrivals = TimeColumn(table, config.traffic), Arrivals()
        if table.others:
            names = [table.names[index] or f"column_{index + 1}" for index in table.others]
            self.arrivals.other_columns = OtherColumns(names)
        self.zero = 0  # the time in the file at which the run begins
        self.end: int | None = None  # of the last period, if people are spread over periods
        self.bad_rows = 0
        self._first_bad_rows: list[tuple[int, str]] = []  # each with its line
        self._lines = array("q") if config.time_scale.is_discrete else None  # each person's
        self._row_times = array("q")
        self._oddities: dict[str, list[int]] = {}  # for a warning: its first line, and its count
        self._numbers: dict[str, int] = {}  # of the floors found, by cell
        self._unknown_floors: set[str] = set()

    def read(self) -> None:
        self._read_rows()
        self.times.check(self._row_times)
        for oddity, (line, count) in self._oddities.items():
            self._table.warn(f"{oddity} ({count:,} here, from {self._table.sheet.line(line)})")
        self.zero = self.times.zero(self._traits.first_time)
        self._drop_rows_off_the_ticks()
        self._skip_or_refuse_bad_rows()

    def spread_out(self) -> None:
        """Gives each arrival the span of `traffic.spread`, over which its moment is drawn."""
        times, spread = self.arrivals.times, self._config.traffic.spread
        # A run's own table must read back under that run's config, and not be spread again.
        is_drawn = self._table.is_passenger_table and any(time % MINUTE for time in times)
        if spread and times and not is_drawn:
            span = microseconds(spread)
            self.arrivals = evolve(self.arrivals, spans=array("q", [span]) * len(times))
            self.end = max(times) + span

    def _read_rows(self) -> None:
        table, date = self._table, self._places.get("date")
        ids_have_a_hash = all(cell.startswith("#") for cell in table.sample(0))
        for line, cells in table.rows():
            if not cells[0][:1].isdigit() and table.is_a_total(cells):
                self._note("rows of totals are left out", line)
                continue
            if date is not None:
                self.times.turn_to(day := cell_at(cells, date))
                if "".join(cells) == day and DATE.fullmatch(day):
                    continue  # it only heads that day's rows
            try:
                time, groups = self._row(cells, line)
                population = self._population(cells, groups, line)
            except AmbiguityError as error:
                raise InputError(f"{table.sheet.place(line)}: {error}") from None
            except InputError as error:
                self._add_bad_row(line, self._reason(cells, line, str(error)))
                continue
            if cells[0][:1] == "#" and not ids_have_a_hash:
                self._note("rows that start with # are read; a comment has a space after it", line)
            self._row_times.append(time)
            for floors, count in groups:
                self._add(time, floors, count, cells, line)
                if population is not None:
                    self.arrivals.populations.extend(repeat(population, count * len(floors) // 2))

    def _row(self, cells: list[str], line: int) -> tuple[int, list[Group]]:
        table, places = self._table, self._places
        if table.is_plain:
            floors = self._trip(cells[1:])
            return self.times.read(cells[0]), [(floors, 1)]
        if missing := len(table.names) - len(cells):
            # Between spaces an empty cell leaves no trace, and those to its right slide over.
            slides = table.sheet.separator == " " and not table.others_come_last
            if missing < 0 or slides:
                raise InputError(
                    f"the row has {len(cells)} cells, but the header has {len(table.names)}; "
                    "name every column, and put quotes round a cell that holds the separator"
                )
            if self._may_slide_unseen:
                self._note("short rows are taken to lack their last cells, and no others", line)
            cells = cells + [""] * missing
        am_or_pm = cells[places["am_or_pm"]] if "am_or_pm" in places else ""
        return self._whole_row(cells, line, am_or_pm)

    @cached_property
    def _may_slide_unseen(self) -> bool:
        """Whether, between spaces, another column's cell could pass for a missing floor."""
        table = self._table
        cells = (cell for index in table.others if index for cell in table.sample(index))
        return table.sheet.separator == " " and any(cell in self._floors for cell in cells)

    def _whole_row(self, cells: list[str], line: int, am_or_pm: str) -> tuple[int, list[Group]]:
        """Reads a row that has a cell for each name in the header."""
        places, count = self._places, self._count(cells)
        floors = self._trip([cells[places["origin"]], cells[places["destination"]]])
        return self.times.read(cells[places["time"]], am_or_pm), [(floors, count)]

    def _add(self, time: int, floors: list[int], count: int, cells: list[str], line: int) -> None:
        arrivals, people = self.arrivals, count * len(floors) // 2
        if len(arrivals.times) + people > MAX_PEOPLE:
            raise InputError(
                f"{self._table.sheet.place(line)}: more than the limit of {MAX_PEOPLE:,} "
                "people; split the file"
            )
        if people == 1:
            arrivals.add(time, floors[0], floors[1])
        else:
            arrivals.times.extend(array("q", [time]) * people)
            arrivals.origins.extend(array("H", floors[::2]) * count)
            arrivals.destinations.extend(array("H", floors[1::2]) * count)
        if arrivals.other_columns:
            others = [cell_at(cells, index) for index in self._table.others]
            arrivals.places.extend(array("q", [arrivals.other_columns.add(others)]) * people)
        if self._lines is not None:
            self._lines.extend(repeat(line, people))

    def _note(self, oddity: str, line: int) -> None:
        self._oddities.setdefault(oddity, [line, 0])[1] += 1

    def _population(self, cells: list[str], groups: list[Group], line: int) -> int | None:
        """Returns the index of the row's population, where the config has such a table."""
        if not self._config.populations:
            return None
        column = self._population_column
        if column is not None and (name := cell_at(cells, column)):
            return self._site.population_index(name.removeprefix("'"))
        if len(self._takers) == 1 or not groups:
            return self._takers[0]
        remedy = "name each row's in a column called population"
        if self._table.is_a_survey:
            raise AmbiguityError(
                f"these people could be of several populations; {remedy}, "
                "or make the file one population's own traffic"
            )
        self._note(f"a trip is taken to be of the population whose floors it joins; {remedy}", line)
        origin, destination = groups[0][0][:2]
        return self._site.likeliest_population(origin, destination, self._takers)

    # Floors and counts

    def _trip(self, cells: list[str]) -> list[int]:
        """Returns the origins and destinations, in turn."""
        if not cells or len(cells) % 2:
            raise InputError("half a pair: give each origin a destination, after the time")
        if "" in cells:
            raise InputError("half a pair: an origin or a destination is empty; fill it in")
        for cell in cells:  # before any is refused, so that the advice fits them all
            self._look_up(cell)
        floors = list(map(self._floor, cells))
        for origin, destination in zip(floors[::2], floors[1::2], strict=True):
            if origin == destination and not self._traits.same_floor_trips:
                name = self._floors.name(origin)
                raise InputError(
                    f"the origin and the destination are both floor {name}; change one"
                )
        return floors

    def _floor(self, cell: str) -> int:
        return self._look_up(cell) or self._floors.number(cell)  # which refuses it

    def _look_up(self, cell: str) -> int | None:
        if number := self._numbers.get(cell):
            return number
        # Spreadsheets write 3.0 for 3, and an apostrophe keeps a name from being a formula.
        whole = whole_number(cell)
        plain = normalize("NFKC", cell)  # without full-width letters or separate accents
        for name in (cell, cell if whole is None else str(whole), cell.removeprefix("'"), plain):
            if name in self._floors:
                return self._numbers.setdefault(cell, self._floors.number(name))
        if cell.isprintable() and len(self._unknown_floors) <= MAX_FLOORS:
            self._unknown_floors.add(cell)
        return None

    def _floor_advice(self) -> list[str]:
        """Returns the `building.floors` that would hold the floors that were not found, if any."""
        if not self._unknown_floors:
            return []
        count = len(self._floors)
        missing = [n for n in map(whole_number, self._unknown_floors) if n is not None]
        if missing and self._floors == Floors.of(count):
            low = min(1, *missing)
            # A file that counts from 0 has the same floors; one with basements has more.
            high = max(*missing, *self._numbers.values(), count - 1 if low == 0 else count)
            if high - low < MAX_FLOORS:
                line = f"building.floors = {high if low == 1 else list(range(low, high + 1))}"
                note = " (building.lobby is the bottom floor, unless you set it)" if low < 0 else ""
                return [f"If these floors exist, this would fit{note}:\n{line}"]
        example = 'building.floors = ["B1", "G", "1"]'
        return [f"If these floors exist, list all floors from the bottom, as in {example}."]

    def _count(self, cells: list[str]) -> int:
        if "count" not in self._places:
            return 1
        remedy = 'write one such as 2, or set traffic.columns.count = "" if each row is one person'
        return number_of_people(cells[self._places["count"]], remedy)

    # Bad rows

    def _add_bad_row(self, line: int, reason: str) -> None:
        self.bad_rows += 1
        insort(self._first_bad_rows, (line, reason))
        del self._first_bad_rows[_BAD_ROWS_SHOWN:]

    def _reason(self, cells: list[str], line: int, error: str) -> str:
        """Returns the likely cause of a bad row, where the first cell that failed hides it."""
        table = self._table
        if not any(map(is_a_time, cells)) and table.is_a_header(cells):
            # It is no row to skip: those below it may have their columns in another order.
            raise InputError(
                f"{table.sheet.place(line)}: another header starts here; "
                "give all rows the same columns, under one header at the top"
            )
        if self.bad_rows >= _BAD_ROWS_SHOWN:
            return error
        if not any(cell_at(cells, index) for index in table.needed):
            return "this row has no time and no floors; if it holds sums or a note, delete it"
        for cell in cells:
            if cell.startswith("=") and quoted(cell) in error:
                return (
                    f"{quoted(cell)} is a formula with no saved value; "
                    "open the file in a spreadsheet, calculate it, and save it again"
                )
        # Cells that no header names are read as further pairs of floors.
        has_words = any(cell not in self._floors and not is_a_time(cell) for cell in cells)
        if table.is_plain and len(cells) > 3 and (len(cells) % 2 == 0 or has_words):
            remedy = "have the header name" if table.names else "add a header that names"
            return (
                f"{error}. If a column holds labels, ids, dates, directions or notes, {remedy} "
                "every column, such as id, time, origin, destination"
            )
        return error

    def _drop_rows_off_the_ticks(self) -> None:
        """Counts the rows that a tick model cannot take as bad rows."""
        if self._lines is None:
            return
        model, first, taken, bad = self._traits.name, self._traits.first_time, set(), set()
        for time, line in zip(self.arrivals.times, self._lines, strict=True):
            tick, fraction = divmod(time - self.zero, SECOND)
            if fraction:
                reason = f"the {model} has no fractions of a tick; round the time"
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
                self._add_bad_row(line, reason)
        if bad:
            good = [index for index, line in enumerate(self._lines) if line not in bad]
            self.arrivals = self.arrivals.chosen(good)

    def _skip_or_refuse_bad_rows(self) -> None:
        """Warns of them, if they may be skipped. A file with nothing else is refused."""
        if not self.bad_rows:
            return
        table, total = self._table, counted(self.bad_rows, "bad row")
        lines = [f"{table.sheet.place(line)}: {reason}" for line, reason in self._first_bad_rows]
        if self.bad_rows > _BAD_ROWS_SHOWN:
            total += f" (the first {_BAD_ROWS_SHOWN} are shown)"
        if not self.arrivals:  # so the columns may be the cause
            lines += [f"{total}. Correct the file.", table.columns_taken()]
        elif not self._config.traffic.skip_bad_rows:
            lines.append(f"{total}. Correct the file, or set traffic.skip_bad_rows = true.")
        else:
            table.warnings += [*lines, f"{table.sheet.name}: skipped {total}"]
            table.warnings += self._floor_advice()
            return
        raise InputError("\n".join([*lines, *self._floor_advice()]))


def number_of_people(cell: str, remedy: str) -> int:
    """Reads a count. 1,000 is refused, as it may be one or a thousand."""
    count = whole_number(cell)
    if count is None or count < 0 or _ONE_OR_A_THOUSAND.fullmatch(cell):
        raise InputError(f"the count {quoted(cell)} is not a plain number of people; {remedy}")
    return count
