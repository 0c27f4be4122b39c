"""Reads the arrivals of a run, from a file or from rows in memory, for all five models."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from math import ceil, gcd
from numbers import Real
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from controller.building.floors import Floors
from controller.config.limits import MAX_PEOPLE, MAX_SECONDS
from controller.config.schema import Config
from controller.errors import InputError, quoted
from controller.kernel.time import SECOND, microseconds
from controller.text import counted
from controller.traffic.arrivals import Arrival, Arrivals
from controller.traffic.cells import cell_at, numbers_the_rows, whole_number
from controller.traffic.columns import without_unit, words_of
from controller.traffic.people import BAD_ROWS_SHOWN, RowReader
from controller.traffic.table import ArrivalsTable, open_table
from controller.traffic.time_column import TimeColumn
from controller.traffic.times import DAY, DAY_WITHOUT_A_YEAR, HOUR, MINUTE, date_in

IN_MEMORY = "arrivals"  # in messages, and in place of a file's name in a trace

_CROWD = 5  # people at one instant
_USUAL_PERIODS_S = (300, 600, 900)
# Small numbers may be anything, such as cars or bags. Only a column's name can tell.
_PEOPLE = r"\b(count|people|pers|persons|passengers|pax|riders|occupants|size)\b|^(n|number|group)$"
_FLOORS = r"\b(origin|from|dest|destination|to)\d*\b"
_SETTING_OUT = r"(call|request|press|depart|board|spawn|creat)[a-z]*( at| time)?|tick|round"
_SUMS_OR_LABELS = (
    r"total|sum|net|occupan|inside|cumul|^$"
    r"|\b(date|day|id|row|index|badge|card|reader|gate|turnstile|lane|door)\b"
)


@frozen
class ArrivalsFile:
    arrivals: Arrivals  # those within the run, in order
    duration: float  # the config's, or else one that covers the file
    skipped_rows: int
    warnings: tuple[str, ...]


def read_arrivals(data: bytes, path: Path, config: Config) -> ArrivalsFile:
    floors = Floors.of(config.building.floors)
    table = open_table(data, path, config.traffic, floors)
    if table.is_a_survey and not config.traits.uses("building.population"):
        raise InputError(
            f"{path}: this is a survey of who came in and went out, and the {config.traits.name} "
            "has no population to draw floors from; give each row an origin and a destination"
        )
    rows = RowReader(table, config, floors)
    rows.read()
    if rows.arrivals and not table.is_passenger_table:
        for index in table.others:
            _check_unread_column(table, index, rows.times, floors)
    zero = rows.times.zero(config.traits.first_time)
    rows.drop_rows_off_the_ticks(zero)
    _skip_or_refuse(rows, table, config)
    everyone, shift, end = rows.spread_out()
    if config.traffic.start is None and rows.times.wall_clock(zero):
        zero -= shift
    may_spread = config.traits.uses("traffic.spread") and config.traffic.spread is None
    if may_spread and not any(everyone.spans):
        _check_for_rounded_times(table, everyone)
    everyone = evolve(everyone, wall_clock=rows.times.wall_clock(zero))
    file = _within_the_run(everyone, zero, str(path), config, end)
    return evolve(file, skipped_rows=rows.bad_rows, warnings=(*table.warnings, *file.warnings))


def read_rows(rows: Iterable[Any], config: Config) -> ArrivalsFile:
    """Reads rows of seconds, origin and destination."""
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise InputError(f"{IN_MEMORY}: expected a list of rows; for a file, set traffic.path")
    floors, arrivals = Floors.of(config.building.floors), Arrivals()
    for index, row in enumerate(rows):
        if index == MAX_PEOPLE:
            raise InputError(f"{IN_MEMORY}: more people than the limit of {MAX_PEOPLE:,}")
        try:
            arrivals.add(*_arrival(row, floors, config))
        except InputError as error:
            raise InputError(f"{IN_MEMORY}[{index}]: {error}") from None
    if config.traits.one_arrival_per_tick and len(set(arrivals.times)) < len(arrivals):
        raise InputError(f"{IN_MEMORY}: the {config.traits.name} takes one arrival in a tick")
    return _within_the_run(arrivals, 0, IN_MEMORY, config)


def _arrival(row: Any, floors: Floors, config: Config) -> Arrival:
    traits = config.traits
    is_row = hasattr(row, "__len__") and not isinstance(row, str | dict)
    if len(cells := list(row) if is_row else []) != 3:
        hint = "" if is_row else "; of a DataFrame, pass frame.values"
        raise InputError(f"expected (seconds, origin, destination), got {quoted(row)}{hint}")
    seconds, *names = cells
    if not isinstance(seconds, Real) or not traits.first_time <= float(seconds) <= MAX_SECONDS:
        allowed = f"from {traits.first_time} to {MAX_SECONDS:,}"
        raise InputError(f"expected seconds {allowed}, got {quoted(seconds)}")
    time = microseconds(float(seconds))
    if time % config.time_scale.step_us:
        raise InputError(f"the {config.traits.name} has no fractions of a tick")
    # In an array with fractions of a second, floor 5 has become 5.0.
    origin, destination = (
        floors.number(f"{float(name):.15g}" if isinstance(name, Real) else name) for name in names
    )
    if origin == destination and not traits.same_floor_trips:
        raise InputError("a person needs two different floors")
    return time, origin, destination


def _within_the_run(
    everyone: Arrivals, zero: int, name: str, config: Config, latest: int | None = None
) -> ArrivalsFile:
    """Keeps those who come during the run, which begins at their time `zero`.

    `latest` is the end of their last period, if they are spread over periods.
    """
    everyone = everyone.in_order()
    warnings = [] if everyone else [f"{name} holds no arrivals"]
    if latest is None:
        latest = everyone.times[-1] if everyone else zero
    duration = (
        _covering(latest - zero, name, config) if config.duration is None else config.duration
    )
    end = zero + microseconds(duration - config.traits.last_tick_before_duration)
    first, last = bisect_left(everyone.times, zero), bisect_right(everyone.times, end)
    times, spans, partly = everyone.times, everyone.spans, 0
    if any(spans):
        # Of a period that the run cuts, the draw decides who is in time.
        while first and times[first - 1] + spans[first - 1] > zero:
            first -= 1
        last = bisect_left(times, end)
        partly = sum(not zero <= times[i] <= end - spans[i] for i in range(first, last))
    outside = {
        "before the start": first,
        "after the end": len(everyone) - last,
        "in a period that is cut by the start or end": partly,
    }
    for when, count in outside.items():
        if count:
            warnings.append(f"{name}: {count} of {len(everyone)} arrivals are {when} of the run")
    arrivals = evolve(everyone.part(first, last, shift=zero), sets_duration=config.duration is None)
    return ArrivalsFile(arrivals, duration, 0, tuple(warnings))


def _covering(latest: int, name: str, config: Config) -> float:
    duration = ceil(max(0, latest) / SECOND) + config.traits.last_tick_before_duration
    if duration > (limit := config.time_scale.longest):
        raise InputError(
            f"{name}: its times span more than the limit of {limit:,} s; "
            "look for a wrong date, or set a duration"
        )
    return float(duration)


def _skip_or_refuse(rows: RowReader, table: ArrivalsTable, config: Config) -> None:
    """Warns of the bad rows, if they may be skipped. A file with nothing else is refused."""
    if not rows.bad_rows:
        return
    lines = [f"{table.sheet.place(line)}: {reason}" for line, reason in rows.first_bad_rows]
    total = counted(rows.bad_rows, "bad row")
    if rows.bad_rows > BAD_ROWS_SHOWN:
        total += f" (the first {BAD_ROWS_SHOWN} are shown)"
    if config.traffic.skip_bad_rows and rows.arrivals:
        table.warnings += [*lines, f"{table.sheet.name}: skipped {total}", *rows.floor_advice()]
        return
    skip = ", or set traffic.skip_bad_rows = true" if rows.arrivals else ""
    lines.append(f"{total}. Correct the file{skip}.")
    if not rows.arrivals:  # so the columns may be the cause
        lines.append(table.columns_taken())
    raise InputError("\n".join([*lines, *rows.floor_advice()]))


def _check_for_rounded_times(table: ArrivalsTable, arrivals: Arrivals) -> None:
    """Warns of times in whole minutes that bring people in crowds which never were."""
    if any(time % MINUTE for time in arrivals.times):
        return
    people = Counter(arrivals.times)
    # A file that is all crowds, at a few times, has bursts that were meant.
    is_meant = len(people) <= 3 and min(people.values(), default=_CROWD) >= _CROWD
    if not is_meant and (crowd := max(people.values())) >= _CROWD:
        step = gcd(*(time - arrivals.times[0] for time in people)) // SECOND
        table.warn(
            f"all times are whole minutes, so up to {crowd:,} people come at one instant; "
            "if the times were rounded, set traffic.spread = "
            f"{step if step in _USUAL_PERIODS_S else 60}, or else 0"
        )


def _check_unread_column(
    table: ArrivalsTable, index: int, times: TimeColumn, floors: Floors
) -> None:
    """Warns of a column that the run does not read, but that looks as if it should change it."""
    if not (cells := list(filter(None, table.sample(index)))):
        return
    holds_days = index == table.places.get("date") or _is_a_day(cells[0])
    if holds_days and "date" not in table.keys and not times.tells_the_days_apart:
        _check_for_days(table, index, times)
    if "time" not in table.keys and not (cells[0] in ("0", "1") and numbers_the_rows(cells)):
        _check_for_an_earlier_time(table, index, times)
    if index not in table.places.values() and (remedy := _remedy(table, index, cells, floors)):
        table.warn(f"the column {quoted(table.names[index])} is not read; {remedy}")


def _remedy(table: ArrivalsTable, index: int, cells: list[str], floors: Floors) -> str | None:
    """Returns what to do if an unread column holds what it seems to."""
    words, roles = words_of(table.names[index]), {*table.places, *table.keys}
    numbers, are_floors = set(map(whole_number, cells)), all(cell in floors for cell in cells)
    is_a_label = re.search(_SUMS_OR_LABELS, words)
    if {cell.lower().replace(".", "") for cell in cells} in ({"pm"}, {"am", "pm"}):
        return "if it belongs to the times, name it AM/PM"
    if table.is_a_survey and "floor" not in table.keys:
        may_be_homes = "direction" in roles and "floor" not in roles and not is_a_label
        if re.search(f"floor|level|storey|{_FLOORS}", words) or (may_be_homes and are_floors):
            return (
                "if it holds home floors or entrances, name it with traffic.columns.floor or "
                ".entrance"
            )
    if table.is_a_survey and "direction" not in table.places:
        if None in numbers or is_a_label:
            return None
        return (
            "if it counts people, add it to in or out, or name it with traffic.columns.incoming "
            "or .outgoing"
        )
    if "count" not in roles and re.search(_PEOPLE, words) and numbers != {1}:
        return "if it holds each row's number of people, name it with traffic.columns.count"
    if re.search(_FLOORS, words) and are_floors:
        return "if it holds further trips, give each a row of its own"
    return None


def _is_a_day(cell: str) -> bool:
    with suppress(InputError):
        return 1990 <= date_in(cell).year < 2050
    return bool(DAY_WITHOUT_A_YEAR.fullmatch(cell))


def _check_for_days(table: ArrivalsTable, index: int, times: TimeColumn) -> None:
    """Refuses if the time starts again at each new day: those are the rows' days, no birthdays."""
    rows = ((cell_at(row, index), cell_at(row, table.places["time"])) for _, row in table.rows())
    sure = None
    for (above, before), (day, now) in pairwise(row for row in rows if all(row)):
        if day.lower() != above.lower():
            near = True
            with suppress(InputError):
                near = abs(date_in(day) - date_in(above)).days <= 31
            if not near and day.isdigit():
                return  # badge numbers, or the like
            first, second = times.peek(before), times.peek(now)
            # A time past 24 hours has run on through the days, whatever the rows' order.
            if not (sure := bool(near and first and second and second[1] <= first[1] < DAY)):
                break
    if sure is not None:
        name = quoted(table.names[index])
        table.warn(
            f"the column {name} holds several days, and is not read; set traffic.columns.date "
            f'= {name} if the times start again each day, or "" if they alone are enough',
            refuse=sure,
        )


def _check_for_an_earlier_time(table: ArrivalsTable, index: int, column: TimeColumn) -> None:
    """Warns of earlier times, which may be the real ones: an arrival comes first in a trip."""
    both = zip(table.sample(table.places["time"]), table.sample(index), strict=True)
    rows = [
        (time, other) for a, b in both if (time := column.peek(a)) and (other := column.peek(b))
    ]
    if not rows:
        return
    (kind, _), (other_kind, _) = rows[0]
    times, others = [time for (_, time), _ in rows], [other for _, (_, other) in rows]
    if beside_a_date := kind.startswith("a date-time") and other_kind == "a clock time":
        kind, times = other_kind, [time % DAY for time in times]
    earlier = sum(other < time for other, time in zip(others, times, strict=True))
    # A wait or a car's number is smaller too, but does not keep pace.
    keeps_pace = 2 * (max(others) - min(others)) >= max(times) - min(times)
    is_a_wait = kind == "a clock time" and max(others) < HOUR <= min(times)
    if kind != other_kind or 2 * earlier <= len(times) or not keeps_pace or is_a_wait:
        return
    time_name, name = table.names[table.places["time"]], table.names[index]
    # An arrival may be at the destination, and a form stamps each answer as it is sent.
    vague, is_a_form = "arrival" in words_of(time_name), "stamp" in words_of(time_name)
    sets_out = bool(re.fullmatch(_SETTING_OUT, without_unit(words_of(name))))
    if kind != "seconds" or vague or sets_out:
        table.warn(
            f"{quoted(time_name)} is taken for the time of arrival, but {quoted(name)} is earlier; "
            f"choose with a line such as traffic.columns.time = {quoted(name)}",
            refuse=(vague and sets_out) or (is_a_form and beside_a_date),
        )
