"""A table's times. Much that one cell leaves open is decided by the whole column."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from unicodedata import normalize

from controller.config.schema import Traffic
from controller.errors import InputError, blaming, quoted
from controller.kernel.time import SECOND
from controller.traffic.dates import DATE
from controller.traffic.table.date_column import Dates
from controller.traffic.table.decimal_marks import DecimalMarks
from controller.traffic.table.header import Header
from controller.traffic.table.layout import Table
from controller.traffic.table.sheet import cell_at
from controller.traffic.table.time_doubts import check_clock_times, check_order, check_seconds
from controller.traffic.table.units import Notation
from controller.traffic.times import DAY, MICROSECOND, Time, TimeKind, parse_time, utc_offset
from controller.traffic.wall_clock import WallClock

_TWELVE_HOUR = re.compile(r"(0?[1-9]|1[0-2]):[\d:.,]+")


class TimeColumn:
    def __init__(self, table: Table, traffic: Traffic) -> None:
        self._table, self._start = table, traffic.start
        self._header = header = table.header or Header([])
        self._dates, self._marks = Dates(table, traffic), DecimalMarks(table.sheet)
        # Between commas, and in a workbook, one point in a number is beyond doubt.
        self._sure_points = 1 if table.sheet.separator in (",", None) else 0
        self._earliest: tuple[int, str] | None = None  # and as it was written

        labels = [cell_at(header.names, header.time), cell_at(table.units, header.time)]
        self._sample = list(filter(None, table.sample(header.time)))
        unit = "seconds" if header.is_passenger_table else traffic.time_unit
        self._notation = Notation.of(labels, self._sample, unit)
        kinds = Counter(time[0] for time in map(self.peek, self._sample) if time)
        self._usual_kind = max(kinds, key=kinds.__getitem__, default=None)
        self._kind: TimeKind | None = None  # with the row's date, if that is read
        self._reads_dates = self._needs_the_dates()

    def peek(self, cell: str) -> Time | None:
        """What the cell would be in this column. Unlike `read`, it leaves no trace."""
        with suppress(InputError):
            cell = self._notation.plain(cell)
            return parse_time(cell if ":" in cell else cell.replace(",", "."), self._notation.unit)
        return None

    def _needs_the_dates(self) -> bool:
        """Seconds usually run on through the days, and so does a clock that shows 24:10."""
        time, date = self._header.time, self._header.date
        if date is None or self._usual_kind not in ("a clock time", "seconds"):
            return False
        if len(self._dates.days) < 2:
            return bool(self._dates.days) and self._usual_kind == "a clock time"
        if self._table.keys.date or self._usual_kind == "seconds":
            return bool(self._table.keys.date)
        days_before_24: set[str] = set()
        day = ""
        for _, cells in self._table.rows():
            day = cell_at(cells, date) or day
            if day not in days_before_24:
                clock = self.peek(cell_at(cells, time))
                if clock and clock[1] < DAY:
                    days_before_24.add(day)
            if len(days_before_24) > 1:
                return True
        return not days_before_24

    @property
    def tells_the_days_apart(self) -> bool:
        counts_days = self._reads_dates and bool(self._dates.counted)
        return counts_days or self._kind not in ("seconds", "a clock time")

    def see_date(self, cell: str) -> None:
        self._dates.turn_to(cell)

    def read(self, cell: str, line: int, am_or_pm: str = "") -> int:
        if not cell.isascii():
            cell = normalize("NFKC", cell)  # full-width digits, and spaces of other widths
        if self._notation.layout:
            cell = self._notation.plain(cell)
        if am_or_pm and _TWELVE_HOUR.fullmatch(cell):
            cell = f"{cell} {am_or_pm}"
        if self._usual_kind == "a date-time" and self._is_midnight_in_a_workbook(cell):
            cell += " 00:00"
        if ":" not in cell:
            if not cell.replace(".", "", self._sure_points).isdigit():
                cell = self._marks.plain(cell, line)
        elif self._usual_kind != "a clock time":
            self._dates.prepare_for(cell)
        kind, time = parse_time(cell, self._notation.unit, self._dates.order)
        self._usual_kind = self._usual_kind or kind
        if kind != self._usual_kind:
            raise InputError(
                f"{quoted(cell)} is {kind}, but the usual time here is {self._usual_kind}; "
                "write all times in one way"
            )
        if self._reads_dates and (midnight := self._dates.midnight(time)) is not None:
            kind = "a clock time" if self._dates.counted else "a date-time"
            time += midnight
        self._kind = kind
        if self._earliest is None or time < self._earliest[0]:
            self._earliest = (time, cell)
        return time

    def _is_midnight_in_a_workbook(self, cell: str) -> bool:
        """There a date and its midnight are the same number."""
        return self._table.sheet.separator is None and bool(DATE.fullmatch(cell))

    def check(self, times: Sequence[int]) -> None:
        """Once all are read: ask or warn about whatever could be meant in two ways."""
        self._marks.check()
        if self._dates.question:
            raise InputError(self._dates.question)
        if not (times and self._sample):
            return
        if self._usual_kind == "seconds":
            check_seconds(self._table, times, self._sample, self._notation)
        elif self.tells_the_days_apart:
            check_order(self._table, times, self._notation, by_day=True)
        else:
            check_clock_times(self._table, times, self._sample, self._notation)

    def zero(self, first_time: int) -> int:
        """Where the run's time 0 lies. With no `traffic.start`, the earliest is at `first_time`."""
        if self._kind in (None, "seconds") or self._earliest is None:
            return 0
        earliest, text = self._earliest
        if self._start is None:
            return earliest - first_time * SECOND
        with blaming(f"{self._table.sheet.name}: traffic.start"):
            self._dates.prepare_for(self._start)
            if self._dates.question:
                raise InputError("write its date like 2026-03-04, or set traffic.date_order")
            kind, start = parse_time(self._start, order=self._dates.order)
            if kind == self._kind:
                return start
            if kind != "a clock time":
                raise InputError(
                    f"{quoted(self._start)} is {kind}, but each time here is {self._kind}; "
                    'write it in the same way, or like "07:30"'
                )
        # On the earliest row's date, and in its time zone.
        zoned = self._kind == "a date-time with a time zone"
        local = earliest + (utc_offset(text) // MICROSECOND if zoned else 0)
        return earliest - local % DAY + start

    def wall_clock(self, zero: int) -> WallClock | None:
        if self._kind is None or self._kind == "seconds" or self._earliest is None:
            return None
        return WallClock.like(self._earliest[1], self._kind, zero, self._dates.is_sure)
