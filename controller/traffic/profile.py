"""When each period of `traffic.profile` begins."""

from collections.abc import Sequence

from controller.config.schema import Period
from controller.errors import InputError, quoted
from controller.kernel.time import SECOND


def start_times(periods: Sequence[Period], start: str | None) -> list[float]:
    """In seconds. As in an arrivals file, the clock runs on past midnight: 32:00 is tomorrow."""
    starts: list[float] = []
    for period in periods:
        if isinstance(period.at, str):
            start = start or period.at
            starts.append(_seconds_from(start, period.at, starts[-1] if starts else 0))
        else:
            starts.append(period.at)
    if starts != sorted(set(starts)):
        raise InputError("each period must begin after the one before; put them in order")
    return starts


def _seconds_from(start: str, at: str, previous: float) -> float:
    from controller.traffic.times import DAY, parse_time

    (zero_kind, zero), (kind, time) = parse_time(start), parse_time(at)
    if kind != "a clock time" or zero_kind != kind:
        raise InputError('write `at` in seconds, or it and `start` like "07:30"')
    if time < zero:
        # 02:00 after 22:00 is plainly the same night, but 07:00 after 08:00 may be a slip.
        time, before = time + DAY, zero + previous * SECOND
        if time < zero or (before < DAY and time - before > DAY / 2):
            raise InputError(
                f"the period at {quoted(at)} is before the start, {quoted(start)}; set an earlier "
                "traffic.start and put the periods in order, or add 24 hours for the next day"
            )
    return (time - zero) / SECOND
