"""Times as people write them: seconds, clock times and ISO date-times."""

import re
from datetime import UTC, datetime, timedelta
from typing import Literal

from controller.config.limits import MAX_SECONDS
from controller.errors import InputError, quoted
from controller.kernel.time import SECOND, microseconds

TimeKind = Literal["seconds", "a clock time", "a date-time", "a date-time with a time zone"]
DAY = 24 * 3600 * SECOND

_SECONDS = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s*([ap]m)?", re.IGNORECASE)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d")


def parse_time(text: str) -> tuple[TimeKind, int]:
    """The kind of time, and microseconds since 0, midnight or 1970."""
    if _SECONDS.fullmatch(text):
        if abs(seconds := float(text)) > MAX_SECONDS:
            raise InputError(f"the time {quoted(text)} is past the limit of {MAX_SECONDS:,} s")
        return "seconds", microseconds(seconds)
    if (clock := _CLOCK.fullmatch(text)) and len(clock[1]) <= 2:
        hours, half = int(clock[1]), (clock[4] or "").lower()
        if not half or 1 <= hours <= 12:
            hours = hours % 12 + 12 * (half == "pm") if half else hours
            seconds = 3600 * hours + 60 * int(clock[2]) + float(clock[3] or 0)
            return "a clock time", microseconds(seconds)
    if _ISO_DATE.match(text):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError as error:
            raise InputError(f"{quoted(text)} is not a date-time: {error}") from None
        since_1970 = moment - datetime(1970, 1, 1, tzinfo=moment.tzinfo and UTC)
        kind: TimeKind = "a date-time with a time zone" if moment.tzinfo else "a date-time"
        return kind, since_1970 // timedelta(microseconds=1)
    raise InputError(
        f"{quoted(text)} is not a time; write seconds (12.5), a clock time (07:30:15) "
        "or an ISO date-time (2025-03-01T07:30:15)"
    )


def time_zero(start: str | None, kind: TimeKind, earliest: str) -> int:
    """Where time 0 lies for times of this kind, given `traffic.start` and the earliest time."""
    if kind == "seconds":
        return 0
    first = parse_time(earliest)[1]
    if start is None:
        return first
    start_kind, value = parse_time(start)
    if start_kind == kind:
        return value
    if start_kind == "a clock time":  # on the earliest row's date, and in its time zone
        offset = datetime.fromisoformat(earliest).utcoffset() or timedelta()
        return first - (first + offset // timedelta(microseconds=1)) % DAY + value
    raise InputError(f"{quoted(start)} is {start_kind}, but each time here is {kind}")
