"""From a survey's rows to people, with stand-ins for the floors that it does not give."""

import re
from array import array

from attrs import evolve

from controller.building.site import Site
from controller.config.floors import Floors
from controller.config.schema import Config
from controller.errors import InputError, blaming, quoted
from controller.kernel.time import SECOND, microseconds
from controller.traffic.arrivals import ANY_ENTRANCE, ANY_HOME, Arrivals
from controller.traffic.survey import doubts, periods
from controller.traffic.survey.header import Way, way_of
from controller.traffic.survey.layout import SurveyTable
from controller.traffic.table.header import Header
from controller.traffic.table.trips import TOTAL, Group, Trips, number_of_people

_REFUSED = re.compile(r"(access |entry |exit |card )?(denied|rejected|refused)\b", re.IGNORECASE)
_THOUSANDS = re.compile(r"([1-9]\d{0,2})(?:(,)|[\s'])(\d{3})")
_NOBODY = ("", "-", "\N{EN DASH}")


class Passages(Trips):
    def __init__(self, table: SurveyTable, config: Config, floors: Floors) -> None:
        super().__init__(table, config, floors)
        self._survey, self._columns, self._site = table, table.header, Site.of(config)
        self._entrances: set[int] = set()
        self._lengths: dict[int, int] = {}  # of the periods that rows give, by their start
        self._counted_at: set[int] = set()  # the times of the other rows of counts
        self._empty_counts = 0
        self._shift = 0  # from a row's time back to the start of its period

    def _named_row(self, header: Header, cells: list[str], line: int) -> tuple[int, list[Group]]:
        columns, cells = self._columns, self._padded(header, cells)
        for cell in map(cells.__getitem__, self._others):
            if _REFUSED.match(cell):
                raise InputError(f"the row says {quoted(cell)}, so nobody passed; delete it")
            if columns.has_counts and (TOTAL.fullmatch(cell) or cell.lower() == "all"):
                raise InputError(f"the row says {quoted(cell)}, so it holds sums; delete it")
        counts, entrance = self._counts(cells), self._entrance(cells)
        home = self._home(cells, entrance)
        time = self._time(cells, line)
        if entrance != ANY_ENTRANCE:
            self._entrances.add(entrance)
        trips = {"in": [entrance, home], "out": [home, entrance]}
        return time, [(trips[way], count) for way, count in counts if count]

    def _counts(self, cells: list[str]) -> list[tuple[Way, int]]:
        columns = self._columns
        if columns.direction is not None:
            if not (way := way_of(cell := cells[columns.direction])):
                raise InputError(f"the direction {quoted(cell)} is not known; write IN or OUT")
            return [(way, 1 if columns.count is None else self._count(cells[columns.count]))]
        return [
            ("in", self._people(cells, columns.incoming)),
            ("out", self._people(cells, columns.outgoing)),
        ]

    def _people(self, cells: list[str], index: int | None) -> int:
        if index is None:
            return 0
        if (cell := cells[index]) in _NOBODY:
            self._empty_counts += 1
            return 0
        # Between commas, a comma in a number is no decimal mark. A point may always be one.
        if (parts := _THOUSANDS.fullmatch(cell)) and parts[2] in (
            self._survey.sheet.separator,
            None,
        ):
            cell = parts[1] + parts[3]
        if (count := number_of_people(cell)) is None:
            raise InputError(
                f"the count {quoted(cell)} is not a plain number of people; "
                "write one such as 12 or 1200"
            )
        return count

    def _entrance(self, cells: list[str]) -> int:
        if (index := self._columns.entrance) is None or not cells[index]:
            return ANY_ENTRANCE
        floor = self.floors.one(cells[index])
        may_be_a_gate = cells[index].isdigit() and not self._survey.keys.entrance
        if may_be_a_gate and not self._site.entrances[floor - 1]:
            raise InputError(
                f"entrance {cells[index]} may be a floor or a gate; add the floor to "
                'building.entrances, or set traffic.columns.entrance = "" for gates'
            )
        return floor

    def _home(self, cells: list[str], entrance: int) -> int:
        if (index := self._columns.floor) is None or not cells[index]:
            return ANY_HOME
        floor, site = self.floors.one(cells[index]), self._site
        only_an_entrance = site.entrances[floor - 1] and not site.population[floor - 1]
        if floor == entrance or (only_an_entrance and entrance == ANY_ENTRANCE):
            raise InputError(
                f"the home floor {site.floors.name(floor)} is an entrance; delete the row if it "
                "needs no car, or name the column with traffic.columns.entrance if it says where "
                "the turnstile is"
            )
        return floor

    def _time(self, cells: list[str], line: int) -> int:
        columns, end = self._columns, self._survey.ends.get(line)
        if end is None and columns.end is not None and columns.end != columns.time:
            end = cells[columns.end]
        am_or_pm = "" if columns.am_or_pm is None else cells[columns.am_or_pm]
        time = self.times.read(cells[columns.time], line, am_or_pm)
        if end is None:
            if self._lengths or self._survey.ends:
                raise InputError("this period has no end, as others have; write it like theirs")
            if columns.has_counts:
                self._counted_at.add(time)
            return time
        until = self.times.peek(end)
        length = periods.length_of(time, until[1] if until else None, end)
        if am_or_pm:  # it tells only the start's half of the day
            raise InputError("write AM or PM in the period itself, as in 1:00-1:05 PM")
        if self._lengths.setdefault(time, length) != length:
            raise InputError("another period has this start and another end; correct or delete one")
        return time

    def read(self) -> None:
        super().read()
        doubts.check_unread_columns(self._survey, self._names)
        doubts.check_for_running_totals(self._survey)
        if self._empty_counts:
            self._survey.doubt(f"empty counts are taken for 0 ({self._empty_counts:,} here)")
        if self.bad_rows.count and not (self._config.traffic.skip_bad_rows and self.arrivals):
            return  # they are the first thing to mend, and may be why the periods look uneven
        with blaming(self._survey.sheet.name):
            self._find_the_periods()

    def _find_the_periods(self) -> None:
        spread, times = self._config.traffic.spread, self._counted_at
        if self._lengths:
            self._lengths = periods.without_gaps(self._lengths, self._text)
            if spread is not None:
                self._survey.doubt("traffic.spread has no effect, as the rows give their periods")
        elif spread is not None:
            self._lengths = dict.fromkeys(times or self.arrivals.times, microseconds(spread))
        elif times and not periods.are_moments(times):
            self._lengths = dict.fromkeys(times, periods.step_of(times, self._text))
        if self._columns.end == self._columns.time and not self._survey.ends:
            self._shift = max(self._lengths.values(), default=0)
        if times or spread is None:
            doubts.check_for_gaps(self._survey, self._lengths, self._text)

    def _text(self, time: int) -> str:
        clock = self.times.wall_clock(0)
        return clock.text(time) if clock else f"{time / SECOND:.10g} s"

    def zero(self) -> int:
        from_the_first_row = self._config.traffic.start is None and self.times.wall_clock(0)
        return super().zero() - (self._shift if from_the_first_row else 0)

    def spread_out(self) -> tuple[Arrivals, int | None]:
        times, lengths, shift = self.arrivals.times, self._lengths, self._shift
        arrivals = evolve(
            self.arrivals,
            times=array("q", (time - shift for time in times)) if shift else times,
            spans=array("q", (lengths.get(time, 0) for time in times)),
            entrances=frozenset(self._entrances),
        )
        return arrivals, max((t + length - shift for t, length in lengths.items()), default=None)
