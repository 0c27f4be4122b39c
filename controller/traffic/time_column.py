"""Reads a table's times. What one cell leaves open, the header or the whole column decides."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from itertools import chain, groupby, pairwise
from unicodedata import normalize

from controller.config.schema import DateOrder, Traffic
from controller.errors import InputError, blaming, quoted
from controller.kernel.time import SECOND
from controller.traffic.cells import cell_at
from controller.traffic.columns import words_of
from controller.traffic.periods import start_and_end
from controller.traffic.table import ArrivalsTable
from controller.traffic.times import (
    DATE,
    DAY,
    HOUR,
    MICROSECOND,
    UNITS,
    ParsedTime,
    TimeKind,
    WallClock,
    date_in,
    days_between,
    midnight,
    needs_an_order,
    parse_date,
    parse_time,
    since_midnight,
    utc_offset,
)

# How a header may say that clock times are written, and the sign of it there.
_LAYOUTS = {
    "hh:mm": r"\b(h+|hrs?|hours?):m",
    "mm:ss": r"\b(m+|mins?|minutes?):s",
    "hhmm": r"\bhh?mm\b",
    "hhmmss": r"\bhh?mmss\b",
    "hh.mm": r"\bhh?\.mm\b",
}
_UNIT_IN_A_REMARK = re.compile(r"(?:in )?(\w+)\.?(?: (?:after|since|past|from) .*)?")
_NO_UNIT = re.compile(r"(\b|\d ?)[ap] m\b|\d ?\w+")  # 8 a.m., 100 ms
_MINUTES_AND_SECONDS = re.compile(r"(\d{1,5}):(\d\d)([.,]\d+)?")
_TWELVE_HOUR = re.compile(r"(.+[\sT])?(0?[1-9]|1[0-2])(:[\d:.,]+)?")
_CLOCK_IN_FULL = re.compile(r"([01]\d|2[0-3])(([0-5]\d){1,2}|[.,][0-5]\d)")
# The layouts that look like seconds, and what a time in each has to show to raise the doubt:
# an hour from 5 on, or decimals other than a half.
_WITHOUT_COLONS = {
    "hhmm": re.compile(r"([5-9]|\d\d)\d\d(\.0)?"),
    "hhmmss": re.compile(r"([5-9]|\d\d)\d{4}(\.0)?"),
    "hh.mm": re.compile(r"\d+[.,](\d\d|[1-4])"),
}
_DECIMAL = re.compile(r"[+-]?\d*+([.,])\d*+([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SURELY_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,'\s])\d{3}(?:\1\d{3})*+(?:(?!\1)[.,]\d++)?")


class AmbiguityError(InputError):
    """A row shows that the whole file could be meant in two ways, so it is no row to skip."""


class TimeColumn:
    def __init__(self, table: ArrivalsTable, traffic: Traffic) -> None:
        self._table, self._traffic, self._index = table, traffic, table.places["time"]
        self._sample = list(filter(None, table.sample(self._index)))
        # By the majority, as one time in a time zone, such as 04:30-05:00, may look like a period.
        ranges = list(filter(None, map(start_and_end, self._sample)))
        self.has_ranges = table.is_a_survey and 2 * len(ranges) > len(self._sample)
        if self.has_ranges:
            self._sample = [start for start, _ in ranges]
        if "am_or_pm" in table.places:  # beside it, 7 is an hour
            self._sample = [_with_am_or_pm(cell, "AM") for cell in self._sample]
        self._read_the_label()
        times = list(filter(None, map(self.peek, self._sample)))
        kinds = Counter(kind for kind, _ in times)
        self._usual_kind = max(kinds, key=kinds.__getitem__, default=None)
        self._kind: TimeKind | None = None  # with the row's date, if that is read
        self._earliest: tuple[int, str] | None = None  # and as it was written
        self.spans_days = False  # whether the times tell the days apart; `check` finds out
        self._sure_of_date = True  # false if day and month could swap, and change nothing
        self._day, self._time_above = "", 0  # the last date written, and the last time on it
        if self._usual_kind == "seconds":  # they usually run on through the days
            self._reads_dates = "date" in table.keys and len(self._days) > 1
        elif self._usual_kind == "a clock time":
            self._reads_dates = bool(self._days)
        else:  # pandas and databases give a time of day a date in 1899, 1900 or 1970
            self._reads_dates = all(time < DAY for _, time in times) and len(self._days) > 1

    def _read_the_label(self) -> None:
        """Takes the unit of numbers, or the layout of clock times: `Time (min)`, `time (hhmm)`."""
        table, sample = self._table, self._sample
        labels = [cell_at(row, self._index)[:100] for row in (table.names, table.units)]
        label = " ".join(labels).casefold().replace("_", " ")
        self._remark = "".join(re.findall(r"[(\[]([^)\]]*)", label)) or labels[1].strip("-:")
        named = _UNIT_IN_A_REMARK.fullmatch(self._remark.casefold())
        words = [named[1]] if named else _NO_UNIT.sub("", words_of(labels[0])).split()
        units = (unit for word in words for unit in UNITS if re.fullmatch(UNITS[unit], word))
        given = "seconds" if table.is_passenger_table else self._traffic.time_unit
        self._unit = given or next(units, None)
        layouts = [layout for layout, sign in _LAYOUTS.items() if re.search(sign, label)]
        # Only seconds have fractions, so 30:05.2 has no hours.
        fractions = sum(bool(m and m[3]) for m in map(_MINUTES_AND_SECONDS.fullmatch, sample))
        if 2 * fractions > len(sample):
            layouts.append("mm:ss")
        self._layout = next(iter(layouts), None)

    @property
    def _has_dates(self) -> bool:
        return self._reads_dates or self._usual_kind not in ("seconds", "a clock time")

    def turn_to(self, day: str) -> None:
        """Notes a row's date, even a bad row's: it may be written once for all rows below."""
        if day:
            self._day, self._time_above = day, 0

    def peek(self, cell: str) -> ParsedTime | None:
        """Returns what a cell would be in this column. Unlike `read`, it leaves no trace."""
        with suppress(InputError):
            cell = _with_colons(cell, self._layout)
            return parse_time(cell if ":" in cell else cell.replace(",", "."), self._unit)
        return None

    def read(self, cell: str, am_or_pm: str = "") -> int:
        if not cell.isascii():
            cell = normalize("NFKC", cell)  # full-width digits, and spaces of other widths
        if self._layout:
            cell = _with_colons(cell, self._layout)
        if am_or_pm[:1] not in "aApP":
            raise InputError(f"{quoted(am_or_pm)} is neither AM nor PM")
        if am_or_pm and self._usual_kind != "seconds":
            cell = _with_am_or_pm(cell, am_or_pm)
        in_a_workbook = self._table.sheet.separator is None
        if in_a_workbook and self._usual_kind == "a date-time" and DATE.fullmatch(cell):
            cell += " 00:00"  # there a date and its midnight are the same number
        order = None
        if ":" not in cell:
            cell = self._with_a_point(cell)
        elif self._usual_kind != "a clock time":
            order = self._order_for(cell)
        kind, time = parse_time(cell, self._unit, order)
        self._usual_kind = self._usual_kind or kind
        if kind != self._usual_kind:
            raise InputError(
                f"{quoted(cell)} is {kind}, but the usual time here is {self._usual_kind}; "
                "write all times in one way"
            )
        if self._reads_dates and kind == "a date-time":
            time %= DAY
        if self._reads_dates and (start_of_day := self._start_of_day(time)) is not None:
            kind = "a clock time" if self._counted_days else "a date-time"
            time += start_of_day
        self._kind = kind
        if self._earliest is None or time < self._earliest[0]:
            self._earliest = (time, cell)
        return time

    def zero(self, first_time: int) -> int:
        """Returns the run's time 0. With no `traffic.start`, the earliest is at `first_time`."""
        if self._kind in (None, "seconds") or self._earliest is None:
            return 0
        (earliest, text), given = self._earliest, self._traffic.start
        if given is None:
            return earliest - first_time * SECOND
        with blaming(f"{self._table.sheet.name}: traffic.start"):
            kind, start = parse_time(given, order=self._order_for(given))
            if kind == self._kind:
                return start
            if kind != "a clock time":
                raise InputError(
                    f"{quoted(given)} is {kind}, but each time here is {self._kind}; "
                    'write it in the same way, or like "07:30"'
                )
        # On the earliest row's date, and in its time zone.
        zoned = self._kind == "a date-time with a time zone"
        local = earliest + (utc_offset(text) // MICROSECOND if zoned else 0)
        return earliest - local % DAY + start

    def wall_clock(self, zero: int) -> WallClock | None:
        if self._kind is None or self._kind == "seconds" or self._earliest is None:
            return None
        return WallClock.like(self._earliest[1], self._kind, zero, self._sure_of_date)

    def text(self, time: int) -> str:
        clock = self.wall_clock(0)
        return clock.text(time) if clock else f"{time / SECOND:.10g} s"

    # Numbers

    def _with_a_point(self, cell: str) -> str:
        """Rewrites a number with a decimal point and no separators, and leaves other cells."""
        if _MAYBE_THOUSANDS.fullmatch(cell):
            if cell[-4] != self._decimal_mark:
                raise AmbiguityError(
                    f"{quoted(cell)} could be a decimal or have a thousands separator; "
                    "write times without thousands separators, and with one decimal mark"
                )
        elif grouped := _SURELY_THOUSANDS.fullmatch(cell):
            cell = cell.replace(grouped[1], "")
        return cell.replace(",", ".") if "," in cell and _DECIMAL.fullmatch(cell) else cell

    @cached_property
    def _decimal_mark(self) -> str:
        """That of the first time which shows it, as 1,5 does and 1,234 does not; or the usual."""
        for cell in self._table.column(self._index):
            if not _MAYBE_THOUSANDS.fullmatch(cell) and (decimal := _DECIMAL.fullmatch(cell)):
                return decimal[1]
        return "," if self._table.sheet.separator == ";" else "."

    # Dates

    @cached_property
    def _days(self) -> list[str]:
        """The column of dates in lower case, without repeats in a row or labels such as `Total`."""
        if (index := self._table.places.get("date")) is None:
            return []
        rows = ((cell_at(row, index), cell_at(row, self._index)) for _, row in self._table.rows())
        days = (day.lower() for day, time in rows if day and (time or DATE.match(day)))
        return [day for day, _ in groupby(days)]

    @cached_property
    def _counted_days(self) -> dict[str, int]:
        """Several days such as Mon, 4-Mar or 2, counted from 0. Empty unless they come in order."""
        counted: dict[str, int] = {}
        for above, day in pairwise(self._days):
            gap = days_between(above, day)
            if gap is None or gap < 1 or day in counted:
                return {}
            counted[day] = counted.setdefault(above, 0) + gap
        return counted

    def _start_of_day(self, time: int) -> int | None:
        """Returns when the row's day began; None if the file has one day, and that is no date."""
        one_day = len(self._days) == 1
        # One day's rows may be in any order, but 00:02 below 23:58 is on the next.
        goes_back = self._time_above - time > (DAY / 2 if one_day else 0)
        if goes_back or not (self._day or one_day):
            raise InputError("the date is empty, and the rows above do not show it; fill it in")
        self._time_above = time if self._day else 0
        day = self._days[0] if one_day else self._day
        if time >= DAY and not one_day and "date" not in self._table.keys:
            name = quoted(self._table.names[self._table.places["date"]])
            raise AmbiguityError(
                "the time is past 24:00, so the clock may count from the first day; set "
                f'traffic.columns.date = "" if it does, or = {name} if it counts from each'
            )
        if day.lower() in self._counted_days:
            return self._counted_days[day.lower()] * DAY
        order = self._order_for(day)
        try:
            return midnight(date_in(day, order))
        except InputError as error:
            if one_day:
                return None
            raise InputError(
                f'{error} (with traffic.columns.date = "", all rows would fall on one day)'
            ) from None

    def _order_for(self, cell: str) -> DateOrder | None:
        return self._traffic.date_order or (self._order if needs_an_order(cell) else None)

    @cached_property
    def _order(self) -> DateOrder:
        """That of day and month in dates such as 04/03/2026, as all the dates show it."""
        cells = chain(self._table.column(self._index), self._days, [self._traffic.start or ""])
        texts = {match[0] for match in map(DATE.match, cells) if match}
        day_first, month_first = _readings(texts, "day_first"), _readings(texts, "month_first")
        in_doubt = sorted(filter(needs_an_order, texts))
        example = quoted(in_doubt[0] if in_doubt else "")
        # With the year last, 26-03-04 and 26-03-05 would lie a year apart.
        numbers = [re.findall(r"\d+", text) for text in in_doubt]
        if len({last for *_, last in numbers if len(last) == 2}) > len(
            {first for first, *_ in numbers}
        ):
            raise AmbiguityError(
                f"dates such as {example} seem to start with the year; "
                "write it with four digits, like 2026-03-04"
            )
        if len(month_first) > len(day_first):
            return "month_first"
        if len(month_first) < len(day_first) or all("." in text for text in in_doubt):
            return "day_first"
        # If the other order moves every date alike, the arrivals are the same.
        shifts = {day - month_first.get(text, date.min) for text, day in day_first.items()}
        if len(shifts) > 1 or day_first.keys() != month_first.keys():
            raise AmbiguityError(
                f"the rows do not show whether dates such as {example} have the day or the month "
                'first; set traffic.date_order = "day_first" or "month_first"'
            )
        self._sure_of_date = not any(shifts)
        return "day_first"

    # Signs that the times were meant in another way

    def check(self, times: Sequence[int]) -> None:
        """Warns or refuses. `times` are those of the rows, in the file's order."""
        if not (times and self._sample):
            return
        self.spans_days = max(times) >= DAY
        if self._usual_kind == "seconds":
            self._check_numbers(times)
        elif self._may_be_a_stopwatch(times):
            self._table.warn(
                f"times such as {quoted(self._sample[-1])} are read as hours and minutes; head "
                "their column `time (mm:ss)` if they are a stopwatch's, or else `time (hh:mm)`"
            )
        else:
            self._check_order(times)

    def _may_be_a_stopwatch(self, times: Sequence[int]) -> bool:
        """Whether times such as 35:47 start near 0, or run far past a day."""
        if self._layout or self._has_dates or self._table.has_counts_by_period:
            return False
        two_parts = all(re.fullmatch(r"\d+:\d\d", cell) for cell in self._sample)
        return two_parts and (times[0] < HOUR or max(times) >= 30 * HOUR)

    def _check_numbers(self, times: Sequence[int]) -> None:
        """Asks what numbers count, if they do not look like what they would be taken for."""
        table = self._table
        if self._unit in (None, "hours") and not self._traffic.time_unit:
            self._check_for_clocks_without_colons()
        if self._remark and not self._unit:  # it may be tenths, or the time since the row above
            raise table.refusal(
                f"{quoted(self._remark)} is no known unit; "
                'say what the times count with a line such as traffic.time_unit = "seconds"'
            )
        if not self._unit and _may_be_days(times):
            raise table.refusal(
                f"times such as {quoted(self._sample[-1])} look like a spreadsheet's days; "
                'set traffic.time_unit = "days" if they are, or "seconds"'
            )

    def _check_for_clocks_without_colons(self) -> None:
        """Looks for 1730 or 17.30: numbers that are all times of day in one layout."""
        table, cells = self._table, list(filter(self.peek, self._sample))
        unit = self._unit or "seconds"
        # Seconds have no zero in front, and many of them would not all end below 60.
        are_many = len(set(cells)) >= 20
        in_full = all(map(_CLOCK_IN_FULL.fullmatch, cells))
        is_sure = in_full and (are_many or any(cell[0] == "0" for cell in cells))
        for layout, sign in _WITHOUT_COLONS.items():
            example = next(filter(sign.fullmatch, cells), None)
            clocks = [since_midnight(_with_colons(cell, layout)) for cell in cells]
            if not example or any(clock is None or clock >= DAY + HOUR for clock in clocks):
                continue
            message = (
                f"times such as {quoted(example)} look like clock times; if they are, head their "
                f'column `time ({layout})`, or else set traffic.time_unit = "{unit}"'
            )
            if is_sure or "am_or_pm" in table.places:
                raise table.refusal(message)
            if are_many or (clocks[0] or 0) >= 5 * HOUR:  # seconds start near 0, and a day later
                table.warn(f"{message}. They are read as {unit}")

    def _check_order(self, times: Sequence[int]) -> None:
        """Looks for a clock that wraps at noon or midnight: a far jump back in sorted rows."""
        far = HOUR / 2 if self._layout == "mm:ss" else 6 * HOUR
        jumps = [
            (above, time)
            for above, time in pairwise(times)
            if above - time > far and (not self._has_dates or above // DAY == time // DAY)
        ]
        in_no_order = len(jumps) > 1 + len(times) // 20
        latest_first = 2 * sum(above > time for above, time in pairwise(times)) > len(times)
        if not jumps or in_no_order or latest_first:
            return
        above, time = jumps[0]
        turn, clock = DAY // 2 if above % DAY < 13 * HOUR else DAY, WallClock(0)
        message = (
            f"the clock goes back from {clock.text(above % DAY)} to {clock.text(time % DAY)}; if "
            f"that row is later, write {clock.text(time % DAY + turn)} and so on, or give its date "
            "or AM and PM; if it is earlier, sort the rows by time"
        )
        # Rows may be in any order, but no survey is sorted so that only a wrap would continue it.
        step = max(HOUR, max(later - earlier for earlier, later in pairwise(times)))
        if self._table.is_a_survey and time < times[0] and time + turn - above <= step:
            raise self._table.refusal(message)
        self._table.warn(message)


def _with_colons(cell: str, layout: str | None) -> str:
    """Rewrites a time in this layout with hours and colons, and leaves other cells."""
    if layout == "mm:ss" and (time := _MINUTES_AND_SECONDS.fullmatch(cell)):
        hours, minutes = divmod(int(time[1]), 60)
        return f"{hours}:{minutes:02}:{time[2]}{time[3] or ''}"
    # A spreadsheet drops zeros: 0730 becomes 730, and 07.30 becomes 7.3. pandas may add .0.
    if layout in ("hhmm", "hhmmss") and (digits := cell.removesuffix(".0")).isdigit():
        return ":".join(re.findall("..?", digits.zfill(len(layout))))
    if layout == "hh.mm" and re.fullmatch(r"\d+([.,]\d+)*", cell):
        hour, *rest = re.split("[.,]", cell)
        return ":".join([hour, *(part.ljust(2, "0") for part in rest or ["0"])])
    return cell


def _with_am_or_pm(cell: str, half: str) -> str:
    return f"{cell} {half}" if _TWELVE_HOUR.fullmatch(cell) else cell


def _readings(texts: set[str], order: DateOrder) -> dict[str, date]:
    readings = {}
    for text in texts:
        with suppress(InputError):
            readings[text] = parse_date(text, order)
    return readings


def _may_be_days(times: Sequence[int]) -> bool:
    """Whether numbers may be a spreadsheet's: 0.31637731 for 07:35:35, 46084.31637731 with a date.

    Taken for seconds, such numbers crowd into a moment, and have more digits than any stopwatch.
    """
    first, last = min(times) / SECOND, max(times) / SECOND
    dated = 30_000 <= first <= last < 60_000 and last - first < 366  # a year from 1982 to 2064
    if any(time % 1000 for time in times):  # more than three decimals
        return dated or 0 <= first <= last < 2
    return dated and 0 < last - first < 1
