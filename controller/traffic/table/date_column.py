"""A table's dates: the order of their day and month, and a column of dates beside the times."""

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from itertools import chain, groupby, pairwise

from controller.config.schema import DateOrder, Traffic
from controller.errors import InputError, quoted
from controller.traffic.dates import DATE, days_between, needs_an_order, parse_date
from controller.traffic.table.layout import Table
from controller.traffic.table.sheet import cell_at
from controller.traffic.times import DAY, SPREADSHEET_EPOCH, midnight


class Dates:
    def __init__(self, table: Table, traffic: Traffic) -> None:
        self.order = traffic.date_order  # None until a date needs it
        self.is_sure = True  # false if the order is open, which does not change this run
        self.question: str | None = None  # set if the order is open, and changes the run
        self._table, self._start = table, traffic.start or ""
        self._day, self._time_above = "", 0  # the last date written, and the last time on it

    @cached_property
    def days(self) -> set[str]:
        """The different cells in the column of dates, without labels such as `Total`."""
        header = self._table.header
        if header is None or header.date is None:
            return set()
        time, day = header.time, header.date
        rows = ((cell_at(cells, day), cell_at(cells, time)) for _, cells in self._table.rows())
        return {day.lower() for day, time in rows if day and (time or DATE.match(day))}

    @cached_property
    def counted(self) -> dict[str, int]:
        """Several days such as Mon, 4-Mar or 2, counted from 0. Empty unless they come in order."""
        header = self._table.header
        if header is None or header.date is None or len(self.days) < 2:
            return {}
        cells = map(str.lower, self._table.column(header.date))
        counted: dict[str, int] = {}
        for above, day in pairwise(day for day, _ in groupby(cells) if day in self.days):
            gap = days_between(above, day)
            if gap is None or gap < 1 or day in counted:
                return {}
            counted[day] = counted.setdefault(above, 0) + gap
        return counted

    def turn_to(self, cell: str) -> None:
        """For every row, good or bad: a date may be written, or merged, once for all its rows."""
        if cell:
            self._day, self._time_above = cell, 0

    def midnight(self, time_of_day: int) -> int | None:
        """When the row's day began. None if the file has one day, and that is not a date."""
        one_day = len(self.days) == 1
        # One day's rows may be in any order, but 00:02 below 23:58 is on the next.
        goes_back = self._time_above - time_of_day > (DAY / 2 if one_day else 0)
        if goes_back or not (self._day or one_day):
            raise InputError("the date is empty, and the rows above do not show it; fill it in")
        self._time_above = time_of_day if self._day else 0
        cell = min(self.days) if one_day else self._day
        if cell.lower() in self.counted:
            return self.counted[cell.lower()] * DAY
        self.prepare_for(cell)
        try:
            return midnight(date_in(cell, self.order))
        except InputError as error:
            if one_day:
                return None
            raise InputError(
                f'{error} (with traffic.columns.date = "", all rows would fall on one day)'
            ) from None

    def prepare_for(self, cell: str) -> None:
        """At the first date such as 04/03/2026, let all the dates decide the order."""
        if self.order is not None or not needs_an_order(cell):
            return
        header = self._table.header
        times = self._table.column(header.time if header else 0)
        cells = chain(times, self.days, [self._start])
        texts = {match[0] for match in map(DATE.match, cells) if match}
        day_first, month_first = _readings(texts, "day_first"), _readings(texts, "month_first")
        self.order = "month_first" if len(month_first) > len(day_first) else "day_first"
        # With the year last, 26-03-04 and 26-03-05 would lie a year apart.
        year_first = _readings({f"20{text}" for text in texts}, "day_first")
        year_last = month_first if self.order == "month_first" else day_first
        if len(year_first) == len(texts) and _span(year_first) < _span(year_last) / 2:
            self.question = (
                f"{self._table.sheet.name}: dates such as {quoted(min(texts))} seem to start with "
                "the year; write it with four digits, like 2026-03-04"
            )
            return
        dotted = all("." in text for text in texts if needs_an_order(text))
        if len(month_first) != len(day_first) or dotted:  # with dots, the day comes first
            return
        # If the other order moves every date alike, the arrivals are the same.
        shifts = {
            day - month_first[text] if text in month_first else None
            for text, day in day_first.items()
        }
        self.is_sure = shifts <= {timedelta()}
        if len(shifts) > 1 or None in shifts:
            self.question = (
                f"{self._table.sheet.name}: the rows do not show whether dates such as "
                f"{quoted(min(filter(needs_an_order, texts)))} have the day or the month first; "
                'set traffic.date_order = "day_first" or "month_first"'
            )


def date_in(cell: str, order: DateOrder | None = None) -> date:
    """Of a cell in a column of dates, which may also be 46084, 20260304 or a date-time."""
    if number := re.fullmatch(r"(\d{5})([.,]\d+)?", cell):
        return SPREADSHEET_EPOCH + timedelta(days=int(number[1]))
    if digits := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", cell):
        cell = "-".join(digits.groups())
    return parse_date(day[0] if (day := DATE.match(cell)) else cell, order)


def _span(readings: dict[str, date]) -> timedelta:
    days = readings.values()
    return max(days) - min(days) if days else timedelta()


def _readings(texts: set[str], order: DateOrder) -> dict[str, date]:
    readings = {}
    for text in texts:
        with suppress(InputError):
            readings[text] = parse_date(text, order)
    return readings
