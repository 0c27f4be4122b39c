"""The periods over which a survey counts: as its rows give them, or else from row to row."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import pairwise
from statistics import median_low

from controller.config.limits import MAX_PERIOD_SECONDS
from controller.errors import InputError, quoted
from controller.kernel.time import SECOND
from controller.traffic.times import DATE, DAY, HOUR, MINUTE

Lengths = dict[int, int]  # of periods, by their start
TimeText = Callable[[int], str]

_LONGEST = MAX_PERIOD_SECONDS * SECOND
_HALF = r"\s?[ap]\.?m\.?"
_CLOCK = rf"\d\d?(?:[:.]\d\d){{1,2}}(?:{_HALF})?|\d\d?{_HALF}|\d{{4}}"
_RANGE = re.compile(
    rf"""(?P<start> (?P<date> \S.{{5,30}}? ,? \s )?? (?:{_CLOCK}) )
         \s* (?: [-~\N{{EN DASH}}\N{{EM DASH}}] | to ) \s*
         (?P<end> (?: \S.{{5,30}}? \s )?? (?:{_CLOCK}) )""",
    re.VERBOSE | re.IGNORECASE,
)
_SAY_HOW_LONG = "write each as 08:00-08:05, or give their seconds, as in traffic.spread = 300"


@lru_cache(maxsize=1024)
def start_and_end(cell: str) -> tuple[str, str] | None:
    """Splits a period such as 08:00-08:05, 8:00 to 8:05 AM or 2026-03-04 08:00 - 08:05."""
    if not (match := _RANGE.fullmatch(cell)):
        return None
    start, end = match["start"], match["end"]
    if match["date"] and (not DATE.match(start) or _has_a_time_zone(cell)):
        return None
    if (half := re.search(f"{_HALF}$", end, re.IGNORECASE)) and start[-1].isdigit():
        # 11:55-12:00 PM starts in the other half of the day.
        hours = [int(re.findall(r"(?<![\d:])\d\d?", each)[-1]) % 12 for each in (start, end)]
        start += " AM" if ("a" in half[0].lower()) == (hours[0] <= hours[1]) else " PM"
    return start, end


def _has_a_time_zone(cell: str) -> bool:
    """Tells 2026-03-04 08:00-05:00, which has one, from the period 2026-03-04 08:00-08:05."""
    clocks = re.search(r"\s(\d\d:\d\d)(:\d\d)?-(\d\d:\d\d)$", cell)
    if not clocks:
        return False
    start, end = (60 * int(clock[:2]) + int(clock[3:]) for clock in (clocks[1], clocks[3]))
    return bool(clocks[2]) or not 0 < (end - start) % (24 * 60) <= 60


def length_of(start: int, end: int | None, cell: str) -> int:
    """Returns a period's length. `end` may lack the date of `start`, and lie past midnight."""
    if end is None:
        raise InputError(f"the period's end, {quoted(cell)}, is not a time; write it like 08:05")
    if not 0 < (length := (end - start) % DAY) <= _LONGEST:
        raise InputError(
            f"a period must end after its start, and within {_LONGEST // HOUR} hours, but this "
            f"ends at {quoted(cell)}; write it like 12:55-13:00, or delete it if it holds sums"
        )
    return length


def as_written(lengths: Lengths, text: TimeText) -> Lengths:
    """Checks the periods that rows give. 08:00-08:04 and 08:00:00-08:04:59 run up to 08:05."""
    whole = dict(lengths)
    for start, length in lengths.items():
        for short, usual in ((SECOND, MINUTE), (MINUTE, 5 * MINUTE)):
            if (length + short) % usual == 0 and start + length not in lengths:
                whole[start] = length + short
    for first, second in pairwise(sorted(whole)):
        if first + whole[first] > second:
            raise InputError(
                f"the periods from {text(first)} and from {text(second)} overlap; "
                "correct one, or delete it if it holds sums"
            )
    return whole


def from_row_to_row(times: Collection[int], text: TimeText) -> Lengths:
    """Returns the periods that start at these times, if their length is beyond doubt.

    Times that come as closely and as unevenly as people do are moments, and start none.
    """
    starts = sorted(times)
    gaps = [later - earlier for earlier, later in pairwise(starts)]
    if len(set(gaps)) > 1 and median_low(gaps) < MINUTE:
        return {}
    if not MINUTE <= (step := min(gaps, default=0)) <= _LONGEST:
        raise InputError(f"the times do not show how long the periods are; {_SAY_HOW_LONG}")
    # One long gap is a pause in the survey. Two alike may be longer periods, outside the peak.
    for time, gap, following in zip(starts, gaps, [*gaps[1:], 0], strict=False):
        if gap % step or step < gap == following <= _LONGEST:
            raise InputError(
                f"the rows are {step / SECOND:g} s apart in places, but {gap / SECOND:g} s after "
                f"{text(time)}, so the periods' length is in doubt; {_SAY_HOW_LONG}"
            )
    return dict.fromkeys(starts, step)


def gap_warnings(lengths: Lengths, text: TimeText) -> Iterator[str]:
    if not any(lengths.values()):
        return
    ends = [(start + lengths[start], following) for start, following in pairwise(sorted(lengths))]
    if gaps := [(end, following) for end, following in ends if end < following]:
        more = f" (the first of {len(gaps):,} gaps)" if len(gaps) > 1 else ""
        yield (
            f"no row counts the time from {text(gaps[0][0])} to {text(gaps[0][1])}, so nobody "
            f"comes then{more}"
        )
    if any(end > following for end, following in ends):
        yield "traffic.spread is longer than the time from row to row, so periods overlap"
