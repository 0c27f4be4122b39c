"""Signs, in a survey that could be read, that it meant something else or has more to say."""

import re
from collections.abc import Callable
from itertools import pairwise

from controller.config.floors import Floors
from controller.errors import quoted
from controller.traffic.survey.layout import SurveyTable
from controller.traffic.table.floor_columns import whole_number
from controller.traffic.table.names import words_of

_FLOORS = re.compile(r"floor|level|storey|\b(origin|from|destination)\b")
_SUMS_OR_LABELS = re.compile(
    r"total|sum|net|occupan|inside|cumul|\b(date|day|id|row|index|badge|card|reader|gate|turnstile|lane|door)\b|^$"
)
_SURELY_RISING = 4  # rows


def check_unread_columns(table: SurveyTable, floors: Floors) -> None:
    header = table.header
    for index in header.others:
        name, cells = header.names[index], list(filter(None, table.sample(index)))
        words, unread = words_of(name), f"the column {quoted(name)} is not read"
        if not cells or index == header.date:
            continue
        numbers = all(whole_number(cell) is not None for cell in cells)
        harmless = _SUMS_OR_LABELS.search(words)
        may_be_homes = header.direction is not None and header.floor is None and not harmless
        if _FLOORS.search(words) or (may_be_homes and all(cell in floors for cell in cells)):
            if table.keys.floor is None:
                table.doubt(
                    f"{unread}; if it holds home floors or entrances, name it with "
                    "traffic.columns.floor or .entrance"
                )
        elif header.direction is None and numbers and not harmless:
            table.doubt(
                f"{unread}; if it counts people, add it to in or out, or name it with "
                "traffic.columns.incoming or .outgoing"
            )


def check_for_running_totals(table: SurveyTable) -> None:
    """Many turnstiles give their counters' readings, and not the people since the last one."""
    header = table.header
    columns = [
        [number for cell in table.column(index) if (number := whole_number(cell)) is not None]
        for index in (header.incoming, header.outgoing)
        if index is not None
    ]
    never_fall = all(each == sorted(each) for each in columns)
    if never_fall and any(len(set(each)) >= _SURELY_RISING for each in columns):
        table.doubt(
            "the counts never fall; if they are running totals, "
            "replace each by its difference from the one before"
        )


def check_for_gaps(table: SurveyTable, lengths: dict[int, int], text: Callable[[int], str]) -> None:
    """`lengths` are those of the periods, by their start."""
    if not any(lengths.values()):
        return
    ends = [(start + lengths[start], following) for start, following in pairwise(sorted(lengths))]
    if gaps := [(end, following) for end, following in ends if end < following]:
        table.doubt(
            f"no row counts the time from {text(gaps[0][0])} to {text(gaps[0][1])}, so nobody "
            f"comes then ({len(gaps):,} such gap{'s' * (len(gaps) > 1)})"
        )
    if any(end > following for end, following in ends):
        table.doubt("traffic.spread is longer than the time from row to row, so periods overlap")
