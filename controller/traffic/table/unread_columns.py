"""Columns that the run does not read, but whose cells look as if they should change it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from controller.config.floors import Floors
from controller.errors import InputError, quoted
from controller.traffic.dates import DAY_WITHOUT_A_YEAR
from controller.traffic.table.date_column import date_in
from controller.traffic.table.floor_columns import whole_number
from controller.traffic.table.header import Header
from controller.traffic.table.layout import Table
from controller.traffic.table.names import without_unit, words_of
from controller.traffic.table.sheet import cell_at, numbers_the_rows
from controller.traffic.table.time_column import TimeColumn
from controller.traffic.times import DAY, HOUR, ISO

# Small numbers may be anything, such as cars or bags. Only the name can tell.
_PEOPLE = re.compile(
    r"\b(count|people|pers|persons|passengers|pax|riders|occupants|size)\b|^(n|number|group)$"
)
_FLOORS = re.compile(r"\b(origin|from|dest|destination|to)\d*\b")
_SETTING_OUT = re.compile(
    r"(call|request|press|depart|board|spawn|creat)[a-z]*( at| time)?|tick|round"
)


def check_unread_columns(table: Table, header: Header, times: TimeColumn, floors: Floors) -> None:
    if header.is_passenger_table:
        return
    for index in header.others:
        column = _Column(table, header, times, index)
        if column.cells:
            column.check_for_days()
            column.check_for_the_arrival()
            column.check_for_people_floors_or_pm(floors)


class _Column:
    def __init__(self, table: Table, header: Header, times: TimeColumn, index: int) -> None:
        self._table, self._header, self._times, self._index = table, header, times, index
        self._name = header.names[index]
        self.cells = list(filter(None, table.sample(index)))

    def check_for_days(self) -> None:
        """If the time starts again at each new day, they are the rows' days, and no birthdays."""
        if self._table.keys.date is not None or self._times.tells_the_days_apart:
            return
        if not (self._index == self._header.date or _is_a_day(self.cells[0])):
            return
        sure = None
        for near, starts_again in self._changes_of_day():
            if not near and self.cells[0].isdigit():
                return  # badge numbers, or the like
            if not (sure := near and starts_again):
                break
        if sure is not None:
            name = quoted(self._name)
            self._table.doubt(
                f"the column {name} holds several days, and is not read; set traffic.columns.date "
                f'= {name} if the times start again each day, or "" if they alone are enough',
                ask=sure,
            )

    def _changes_of_day(self) -> Iterator[tuple[bool, bool]]:
        """For each, whether the new day is near the last, and whether the time starts again."""
        day_above: date | str = ""
        time_above = ""
        for _, cells in self._table.rows():
            day, time = _day(cell_at(cells, self._index)), cell_at(cells, self._header.time)
            if day and day_above and day != day_above:
                near = True
                if isinstance(day, date) and isinstance(day_above, date):
                    near = abs(day - day_above).days <= 31
                now, before = self._times.peek(time), self._times.peek(time_above)
                # A time past 24 hours has run on through the days, whatever the rows' order.
                yield near, bool(now and before and now[1] <= before[1] < DAY)
            day_above, time_above = day or day_above, time or time_above

    def check_for_the_arrival(self) -> None:
        """Nothing in a trip comes before the arrival, so an earlier time may be the real one."""
        if self._table.keys.time or (self.cells[0] in ("0", "1") and numbers_the_rows(self.cells)):
            return
        time_name = self._header.names[self._header.time]
        time_cells = self._table.sample(self._header.time)
        both = zip(time_cells, self._table.sample(self._index), strict=True)
        peek = self._times.peek
        rows = [(time, other) for a, b in both if (time := peek(a)) and (other := peek(b))]
        if not rows:
            return
        (kind, _), (other_kind, _) = rows[0]
        times, others = [time for (_, time), _ in rows], [other for _, (_, other) in rows]
        beside_a_stamp = kind.startswith("a date-time") and other_kind == "a clock time"
        if beside_a_stamp:
            times = [time % DAY for time in times]
        if not (kind == other_kind or beside_a_stamp) or not _runs_ahead(others, times):
            return
        if other_kind == "a clock time" and max(others) < HOUR <= min(times):
            return  # a wait, or another duration
        vague = "arrival" in words_of(time_name)  # it may be at the destination
        sets_out = bool(_SETTING_OUT.fullmatch(without_unit(words_of(self._name))))
        # A form stamps each answer as it is sent, in the local style; a log would write ISO.
        is_a_form = beside_a_stamp and ":" in time_cells[0] and not ISO.match(time_cells[0])
        if kind != "seconds" or vague or sets_out:
            name = quoted(self._name)
            self._table.doubt(
                f"{quoted(time_name)} is taken for the time of arrival, but {name} is earlier; "
                f"choose with a line such as traffic.columns.time = {name}",
                ask=is_a_form or (vague and sets_out),
            )

    def check_for_people_floors_or_pm(self, floors: Floors) -> None:
        words, unread = words_of(self._name), f"the column {quoted(self._name)} is not read"
        no_counts = not self._header.has_counts and self._table.keys.count is None
        if no_counts and _PEOPLE.search(words) and set(map(whole_number, self.cells)) != {1}:
            self._table.doubt(
                f"{unread}; if it holds each row's number of people, name it with "
                "traffic.columns.count"
            )
        elif _FLOORS.search(words) and all(cell in floors for cell in self.cells):
            self._table.doubt(f"{unread}; if it holds further trips, give each a row of its own")
        elif self._index != self._header.am_or_pm and _is_am_and_pm(self.cells):
            self._table.doubt(f"{unread}; if it belongs to the times, name it AM/PM")


def _day(cell: str) -> date | str:
    with suppress(InputError):
        return date_in(cell)
    return cell.lower()


def _is_a_day(cell: str) -> bool:
    if isinstance(day := _day(cell), date):
        return 1990 <= day.year < 2050
    return bool(DAY_WITHOUT_A_YEAR.fullmatch(cell))


def _runs_ahead(others: list[int], times: list[int]) -> bool:
    """Mostly earlier, and keeping pace, which a wait or a car's number does not."""
    earlier = sum(other < time for other, time in zip(others, times, strict=True))
    keeps_pace = 2 * (max(others) - min(others)) >= max(times) - min(times)
    return keeps_pace and 2 * earlier > len(times)


def _is_am_and_pm(cells: list[str]) -> bool:
    halves = {cell.lower().replace(".", "") for cell in cells}
    return "pm" in halves and halves <= {"am", "pm"}
