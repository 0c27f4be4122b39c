"""Signs, in a column of times that could be read, that they were meant in another way."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from controller.errors import quoted
from controller.kernel.time import SECOND
from controller.traffic.table.layout import Table
from controller.traffic.table.units import Notation
from controller.traffic.times import DAY, HOUR
from controller.traffic.wall_clock import WallClock

_CLOCK_WITHOUT_COLONS = re.compile(r"([01]\d|2[0-3])([0-5]\d){1,2}|([01]\d|2[0-3])[.,][0-5]\d")


def check_seconds(
    table: Table, times: Sequence[int], sample: list[str], notation: Notation
) -> None:
    if notation.unit:
        return
    such, first = f"times such as {quoted(sample[0])}", min(sample)
    if notation.remark:
        table.doubt(
            f"{quoted(notation.remark)} is no unit that is known; "
            'say what the times count with a line such as traffic.time_unit = "seconds"',
            ask=notation.names_an_unknown_unit,
        )
    if first.startswith("0") and all(map(_CLOCK_WITHOUT_COLONS.fullmatch, sample)):
        layout = "hh.mm" if not first.isdigit() else "hhmmss"[: len(first)]
        table.doubt(
            f"{such} look like clock times; if they are, head their column `time ({layout})`, "
            'or else set traffic.time_unit = "seconds"',
            ask=first >= "05",  # seconds that are padded with zeros would start lower
        )
    if _may_be_days(times):
        fine = any(time % 100 for time in times)  # more than four decimals
        table.doubt(
            f"{such} look like a spreadsheet's days; "
            'set traffic.time_unit = "days" if they are, or "seconds"',
            ask=times[0] > 2 * SECOND or (fine and _whole_seconds_as_days(times)),
        )


def check_clock_times(
    table: Table, times: Sequence[int], sample: list[str], notation: Notation
) -> None:
    two_parts = notation.layout is None and all(re.fullmatch(r"\d+:\d\d", each) for each in sample)
    if two_parts and (times[0] < HOUR or max(times) >= 30 * HOUR):
        table.doubt(
            f"times such as {quoted(sample[-1])} are read as hours and minutes; head their column "
            "`time (mm:ss)` if they are a stopwatch's, or else `time (hh:mm)`"
        )
    else:
        check_order(table, times, notation, by_day=False)


def check_order(table: Table, times: Sequence[int], notation: Notation, by_day: bool) -> None:
    """A clock that wraps, at noon or at midnight, makes a far jump back in rows that are sorted."""
    far = HOUR / 2 if notation.layout == "mm:ss" else 6 * HOUR
    few = 1 + len(times) // 20  # with more, the rows are just in no order
    back = ((above, time) for above, time in pairwise(times) if above - time > far)
    if by_day:
        back = ((above % DAY, time % DAY) for above, time in back if above // DAY == time // DAY)
    jumps = list(islice(back, few + 1))
    if 0 < len(jumps) <= few:
        above, time = map(WallClock(0).text, jumps[0])
        table.doubt(
            f"the clock goes back from {above} to {time}, so that row comes first; if it is "
            "later, write it on a clock that runs on, such as 13:01 or 24:01, or give its date"
        )


def _may_be_days(times: Sequence[int]) -> bool:
    """A spreadsheet keeps 07:35:35 as 0.31637731 days, and with a date as 46084.31637731.

    Taken for seconds, such numbers crowd into a moment, and have more digits than any stopwatch.
    """
    first, last = min(times) / SECOND, max(times) / SECOND
    dated = first >= 30_000 and last < 60_000  # 1982 to 2064
    if not (dated or (first >= 0 and last < 2)):
        return False
    if dated and 0 < last - first < 1:
        return True
    if not any(time % 1000 for time in times):  # at most three decimals
        return False
    return last < 1 or (dated and last - first < 60) or _whole_seconds_as_days(times)


def _whole_seconds_as_days(times: Sequence[int]) -> bool:
    """A millionth of a day is 0.0864 s."""
    return all(abs((time * 0.0864 + 0.5) % 1 - 0.5) < 0.05 for time in times)
