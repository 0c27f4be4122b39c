"""Looks for a column that the run does not read, though it seems to say when or where people go."""

import re
from contextlib import suppress

from controller.building.floors import Floors
from controller.errors import InputError, quoted
from controller.traffic.cells import numbers_the_rows, whole_number
from controller.traffic.columns import without_unit, words_of
from controller.traffic.table import ArrivalsTable
from controller.traffic.time_column import TimeColumn
from controller.traffic.times import DAY, DAY_WITHOUT_A_YEAR, HOUR, UNITS, date_in

# Small numbers may be anything, such as cars or bags. Only a column's name can tell.
_PEOPLE = r"\b(count|people|pers|persons|passengers|pax|riders|occupants|size)\b|^(n|number|group)$"
_FLOORS = r"\b(origin|from|dest|destination|to)\d*\b"
_SETTING_OUT = r"(call|request|press|depart|board|spawn|creat|start|enter)[a-z]*( at| time)?|tick"
_SUMS_OR_LABELS = (
    r"total|sum|net|occupan|inside|cumul|^$"
    r"|\b(date|day|id|row|index|badge|card|reader|gate|turnstile|lane|door)\b"
)


def check_unread_columns(table: ArrivalsTable, times: TimeColumn, floors: Floors) -> None:
    """Asks about one that holds the rows' days or an earlier time, and warns of the others."""
    for index in table.others:
        if not (cells := list(filter(None, table.sample(index)))):
            continue
        name = quoted(table.names[index])
        if "date" not in table.keys and not times.spans_days and _holds_days(table, index, cells):
            raise table.refusal(
                f"the column {name} holds several days, and is not read; set traffic.columns.date "
                f'= {name} if the times start again each day, or "" if they alone are enough'
            )
        if index in table.places.values():
            continue
        if "time" not in table.keys and _is_earlier(table, index, times):
            own = table.names[table.places["time"]]
            message = (
                f"{quoted(own)} is taken for the time of arrival, but {name} is earlier; "
                f"choose with a line such as traffic.columns.time = {name}"
            )
            # An arrival may be at the destination, and a form stamps each answer as it is sent.
            if re.search("arrival|stamp", words_of(own)):
                raise table.refusal(message)
            table.warn(message)
        elif remedy := _remedy(table, words_of(table.names[index]), cells, floors):
            table.warn(f"the column {name} is not read; {remedy}")


def _holds_days(table: ArrivalsTable, index: int, cells: list[str]) -> bool:
    """Whether it has several that lie close together, as birthdays and badge numbers do not."""
    is_numbered = index == table.places.get("date") and len(cells[0]) <= 3
    if is_numbered or re.fullmatch(DAY_WITHOUT_A_YEAR, cells[0]):
        return any(day.lower() != cells[0].lower() for day in table.column(index))
    with suppress(InputError):
        first = date_in(cells[0])
        if 1990 <= first.year < 2050 and not (cells[2:] and numbers_the_rows(cells)):
            second = next((day for day in map(date_in, table.column(index)) if day != first), first)
            return 0 < abs(second - first).days <= 31
    return False


def _is_earlier(table: ArrivalsTable, index: int, times: TimeColumn) -> bool:
    """Whether most of its cells are earlier times. An arrival comes first in a trip."""
    owns, others = table.sample(table.places["time"]), table.sample(index)
    sets_out = re.fullmatch(_SETTING_OUT, without_unit(words_of(table.names[index])))
    are_ids = others[0] in ("0", "1") and numbers_the_rows(others)
    if are_ids or not (sets_out or ":" in "".join(others)):
        return False
    earlier = 0
    for own, other in zip(map(times.peek, owns), map(times.peek, others), strict=True):
        if own and other and own[0] != "seconds" and other[0] == "a clock time":
            earlier += HOUR <= other[1] < own[1] % DAY  # one within the first hour is a wait
        elif own and other and own[0] == other[0]:
            earlier += 0 < own[1] - other[1] < DAY
    return 2 * earlier > len(owns)


def _remedy(table: ArrivalsTable, words: str, cells: list[str], floors: Floors) -> str | None:
    """Returns what to do if a column of this name and these cells holds what it seems to."""
    roles = {*table.places, *table.keys}
    numbers, are_floors = set(map(whole_number, cells)), all(cell in floors for cell in cells)
    is_a_label = re.search(_SUMS_OR_LABELS, words)
    if {cell.lower().replace(".", "") for cell in cells} in ({"pm"}, {"am", "pm"}):
        return "if it belongs to the times, name it AM/PM"
    own = words_of(table.names[table.places["time"]])
    if all(re.fullmatch("|".join(UNITS.values()), name) for name in (own, words)):
        return "if it holds a part of the time, join the parts in one column, as in 07:30:05"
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
