"""Turns a table's rows into people, with stand-ins for the floors that a survey does not give."""

import re
from array import array
from bisect import insort
from collections import Counter
from functools import cached_property
from itertools import repeat
from math import fsum
from unicodedata import normalize

from attrs import evolve

from controller.building.floors import Floors
from controller.building.site import Site
from controller.config.limits import MAX_FLOORS, MAX_PEOPLE
from controller.config.schema import Config
from controller.errors import InputError, blaming, quoted
from controller.kernel.time import SECOND, microseconds
from controller.traffic import periods
from controller.traffic.arrivals import ANY_ENTRANCE, ANY_HOME, Arrivals, OtherColumns
from controller.traffic.cells import cell_at, is_a_time, whole_number
from controller.traffic.columns import passage
from controller.traffic.table import TOTAL, ArrivalsTable
from controller.traffic.time_column import AmbiguityError, TimeColumn
from controller.traffic.times import DATE, MINUTE

Group = tuple[list[int], int]  # origins and destinations in turn, and how many make each trip

BAD_ROWS_SHOWN = 20
_TRIPS_TO_REMEMBER = 10_000
_REFUSED = re.compile(r"(access |entry |exit |card )?(denied|rejected|refused)\b", re.IGNORECASE)
_THOUSANDS = re.compile(r"([1-9]\d{0,2})(?:(,)|[\s'])(\d{3})")
_ONE_OR_A_THOUSAND = re.compile(r"[1-9]\d{0,2}[.,]000")
_NO_COUNTS = 'set traffic.columns.count = "" if each row is one person'
_SURELY_RISING = 8  # periods; fewer may be the rise to a peak


class RowReader:
    """`read` fills `arrivals`, in the table's order, and counts the bad rows."""

    def __init__(self, table: ArrivalsTable, config: Config, floors: Floors) -> None:
        self._table, self._config, self._floors = table, config, floors
        self._places, self._traits = table.places, config.traits
        self.times, self.arrivals = TimeColumn(table, config.traffic), Arrivals()
        if table.others:
            names = [table.names[index] or f"column_{index + 1}" for index in table.others]
            self.arrivals.other_columns = OtherColumns(names)
        self.bad_rows = 0
        self.first_bad_rows: list[tuple[int, str]] = []  # each with its line
        self._lines = array("q") if config.time_scale.is_discrete else None  # each person's
        self._row_times = array("q")
        self._oddities: dict[str, list[int]] = {}  # for a warning: its first line, and its count
        self._trips: dict[tuple[str, ...], list[int]] = {}  # a large file repeats a few
        self._numbers: dict[str, int] = {}  # of the floors found, by cell
        self._unknown_floors: set[str] = set()
        # Of a survey:
        self._entrances: set[int] = set()
        self._lengths: periods.Lengths = {}
        self._counts: dict[str, Counter[int]] = {"in": Counter(), "out": Counter()}  # by time

    def read(self) -> None:
        table, date = self._table, self._places.get("date")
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
            except AmbiguityError as error:
                raise InputError(f"{table.sheet.place(line)}: {error}") from None
            except InputError as error:
                self._add_bad_row(line, self._reason(cells, line, str(error)))
                continue
            if cells[0][:1] == "#" and not self._all_have_a_hash:
                self._note("rows that start with # are read; a comment has a space after it", line)
            self._row_times.append(time)
            for floors, count in groups:
                self._add(time, floors, count, cells, line)
        self.times.check(self._row_times)
        for oddity, (line, count) in self._oddities.items():
            table.warn(f"{oddity} ({count:,} here, from {table.sheet.line(line)})")

    def _row(self, cells: list[str], line: int) -> tuple[int, list[Group]]:
        table, places = self._table, self._places
        if table.is_plain:
            floors = self._trip(tuple(cells[1:]))
            return self.times.read(cells[0]), [(floors, 1)]
        if missing := len(table.names) - len(cells):
            # Between spaces an empty cell leaves no trace, and those to its right slide over.
            slides = table.sheet.separator == " " and not table.others_come_last
            if missing < 0 or slides:
                raise InputError(
                    f"the row has {len(cells)} cells, but the header has {len(table.names)}; "
                    "name every column, and put quotes round a cell that holds the separator"
                )
            cells = cells + [""] * missing
        am_or_pm = cells[places["am_or_pm"]] if "am_or_pm" in places else ""
        if table.is_a_survey:
            return self._survey_row(cells, line, am_or_pm)
        count = self._count(cells)
        floors = self._trip((cells[places["origin"]], cells[places["destination"]]))
        time = self.times.read(cells[places["time"]], am_or_pm)
        if not count:
            self._note("rows with a count of 0 bring nobody", line)
        return time, [(floors, count)]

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

    @cached_property
    def _all_have_a_hash(self) -> bool:
        return all(cell.startswith("#") for cell in self._table.column(0))

    # Floors and counts

    def _trip(self, cells: tuple[str, ...]) -> list[int]:
        """Returns the origins and destinations, in turn."""
        if floors := self._trips.get(cells):
            return floors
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
        if len(self._trips) < _TRIPS_TO_REMEMBER:
            self._trips[cells] = floors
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

    def floor_advice(self) -> list[str]:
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
        remedy = f"write one such as 2, or {_NO_COUNTS}"
        return _number_of_people(cells[self._places["count"]], remedy)

    # Surveys

    @cached_property
    def _site(self) -> Site:
        return Site.of(self._config)

    def _survey_row(self, cells: list[str], line: int, am_or_pm: str) -> tuple[int, list[Group]]:
        table, places = self._table, self._places
        for cell in map(cells.__getitem__, table.others):
            if _REFUSED.match(cell):
                raise InputError(f"the row says {quoted(cell)}, so nobody passed; delete it")
            if table.has_counts_by_period and (TOTAL.fullmatch(cell) or cell.lower() == "all"):
                raise InputError(f"the row says {quoted(cell)}, so it holds sums; delete it")
        if "direction" not in places:
            roles = {"in": "incoming", "out": "outgoing"}.items()
            counts = {way: self._people(cells[places[r]], line) for way, r in roles if r in places}
        elif way := passage(cell := cells[places["direction"]]):
            counts = {way: self._count(cells)}
        else:
            raise InputError(
                f"the direction {quoted(cell)} is not known; write IN for someone who came into "
                "the building, and OUT for someone who left it"
            )
        entrance = self._entrance(cells)
        home, time = self._home(cells, entrance), self._start(cells, am_or_pm)
        if entrance != ANY_ENTRANCE:
            self._entrances.add(entrance)
        if table.has_counts_by_period:
            for each, count in counts.items():
                self._counts[each][time] += count
        trips = {"in": [entrance, home], "out": [home, entrance]}
        return time, [(trips[each], count) for each, count in counts.items() if count]

    def _people(self, cell: str, line: int) -> int:
        if cell in ("", "-", "\N{EN DASH}"):
            self._note("empty counts are taken for 0", line)
            return 0
        # Between commas, a comma in a number is no decimal mark. A point may always be one.
        parts = _THOUSANDS.fullmatch(cell)
        if parts and parts[2] in (self._table.sheet.separator, None):
            cell = parts[1] + parts[3]
        return _number_of_people(cell, "write one such as 12 or 1200")

    def _entrance(self, cells: list[str]) -> int:
        if "entrance" not in self._places or not (cell := cells[self._places["entrance"]]):
            return ANY_ENTRANCE
        floor = self._floor(cell)
        may_be_a_gate = cell.isdigit() and "entrance" not in self._table.keys
        if may_be_a_gate and not self._site.entrances[floor - 1]:
            raise InputError(
                f"entrance {cell} may be a floor or a gate; add the floor to "
                'building.entrances, or set traffic.columns.entrance = "" for gates'
            )
        return floor

    def _home(self, cells: list[str], entrance: int) -> int:
        if "floor" not in self._places or not (cell := cells[self._places["floor"]]):
            return ANY_HOME
        floor, site = self._floor(cell), self._site
        only_an_entrance = site.entrances[floor - 1] and not site.population[floor - 1]
        if floor == entrance or (only_an_entrance and entrance == ANY_ENTRANCE):
            raise InputError(
                f"the home floor {site.floors.name(floor)} is an entrance; delete the row if it "
                "needs no car, or name the column with traffic.columns.entrance if it says where "
                "the turnstile is"
            )
        return floor

    def _start(self, cells: list[str], am_or_pm: str) -> int:
        """Returns the row's time, and notes the length of its period, if it gives one."""
        start = cells[self._places["time"]]
        end = cells[self._places["end"]] if "end" in self._places else None
        if self.times.has_ranges:
            start, end = periods.start_and_end(start) or (start, end)
        time = self.times.read(start, am_or_pm)
        if end is None:
            if self.times.has_ranges:
                raise InputError("this period has no end, as others have; write it like theirs")
            return time
        if am_or_pm:  # it tells only the start's half of the day
            raise InputError("write AM or PM in the period itself, as in 1:00-1:05 PM")
        until = self.times.peek(end)
        length = periods.length_of(time, until[1] if until else None, end)
        if self._lengths.setdefault(time, length) != length:
            raise InputError("another period has this start and another end; correct or delete one")
        return time

    def spread_out(self) -> tuple[Arrivals, int, int | None]:
        """Gives each arrival the span over which it is drawn, if any is.

        Also returns by how much they were moved back, and the end of the last span.
        """
        table, arrivals, spread = self._table, self.arrivals, self._config.traffic.spread
        if table.is_a_survey:
            with blaming(table.sheet.name):
                lengths = self._periods()
            self._check_for_running_totals()
        else:
            # A run's own table must read back under that run's config, and not be spread again.
            drawn = table.is_passenger_table and any(time % MINUTE for time in arrivals.times)
            if not spread or drawn:
                return arrivals, 0, None
            lengths = dict.fromkeys(arrivals.times, microseconds(spread))
        shift = (
            max(lengths.values(), default=0) if table.time_is_the_end and not self._lengths else 0
        )
        arrivals = evolve(
            arrivals,
            times=array("q", (time - shift for time in arrivals.times))
            if shift
            else arrivals.times,
            spans=array("q", (lengths.get(time, 0) for time in arrivals.times)),
            entrances=frozenset(self._entrances),
        )
        return arrivals, shift, max((t + span - shift for t, span in lengths.items()), default=None)

    def _periods(self) -> periods.Lengths:
        spread, counted = self._config.traffic.spread, self._table.has_counts_by_period
        lengths: periods.Lengths = {}
        if self._lengths:
            lengths = periods.as_written(self._lengths, self.times.text)
            if spread is not None:
                self._table.warn("traffic.spread has no effect, as the rows give their periods")
        elif spread is not None:
            lengths = dict.fromkeys(self._row_times, microseconds(spread))
        elif counted and self._row_times:
            lengths = periods.from_row_to_row(set(self._row_times), self.times.text)
        for warning in periods.gap_warnings(lengths, self.times.text) if counted else ():
            self._table.warn(warning)
        return lengths

    def _check_for_running_totals(self) -> None:
        """Warns of a turnstile that gives its counters' readings, and not the people since."""
        ways = [[counts[time] for time in sorted(counts)] for counts in self._counts.values()]
        steps = max(len(set(counts)) for counts in ways)
        too_many = max(map(sum, ways)) > fsum(self._site.population)
        rises_for_long = steps >= (_SURELY_RISING // 2 if too_many else _SURELY_RISING)
        if rises_for_long and all(counts == sorted(counts) for counts in ways):
            self._table.warn(
                "the counts never fall; if they are running totals, "
                "replace each by its difference from the one before"
            )

    # Bad rows

    def _add_bad_row(self, line: int, reason: str) -> None:
        self.bad_rows += 1
        insort(self.first_bad_rows, (line, reason))
        del self.first_bad_rows[BAD_ROWS_SHOWN:]

    def _reason(self, cells: list[str], line: int, error: str) -> str:
        """Returns the likely cause of a bad row, where the first cell that failed hides it."""
        table = self._table
        if not any(map(is_a_time, cells)) and table.is_a_header(cells):
            # It is no row to skip: those below it may have their columns in another order.
            raise InputError(
                f"{table.sheet.place(line)}: another header starts here; "
                "give all rows the same columns, under one header at the top"
            )
        if self.bad_rows >= BAD_ROWS_SHOWN:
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

    def drop_rows_off_the_ticks(self, zero: int) -> None:
        """Counts the rows that a tick model cannot take as bad rows."""
        if self._lines is None:
            return
        model, first, taken, bad = self._traits.name, self._traits.first_time, set(), set()
        for time, line in zip(self.arrivals.times, self._lines, strict=True):
            tick, fraction = divmod(time - zero, SECOND)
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


def _number_of_people(cell: str, remedy: str) -> int:
    """Reads a count. 1,000 is refused, as it may be one or a thousand."""
    count = whole_number(cell)
    if count is None or count < 0 or _ONE_OR_A_THOUSAND.fullmatch(cell):
        raise InputError(f"the count {quoted(cell)} is not a plain number of people; {remedy}")
    return count
