"""One time, as people write it: a number, a clock time or a date-time."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Literal

from controller.config.limits import MAX_SECONDS
from controller.config.schema import DateOrder, TimeUnit
from controller.errors import InputError, quoted
from controller.kernel.time import SECOND, microseconds
from controller.traffic.dates import DATE, parse_date

TimeKind = Literal["seconds", "a clock time", "a date-time", "a date-time with a time zone"]
Time = tuple[TimeKind, int]  # microseconds since 0, midnight or 1970
MINUTE = 60 * SECOND
HOUR = 3600 * SECOND
DAY = 24 * HOUR
MICROSECOND = timedelta(microseconds=1)
EPOCH = datetime(1970, 1, 1)
_UTC_EPOCH = EPOCH.replace(tzinfo=UTC)
SPREADSHEET_EPOCH = date(1899, 12, 30)  # a spreadsheet keeps a date as the days since then

NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d{1,3})?")
CLOCK = re.compile(
    r"(\d\d?|\d{3,4}(?=:\d\d:))"
    r"(?::([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?|(?=\s*[ap]\.?m))"  # 7 AM needs no minutes
    r"(?:\s*([ap])\.?m\.?|Z)?",
    re.IGNORECASE,
)
DAYS_AND_CLOCK = re.compile(r"(\d{1,3}) days?,? (\d\d?:[\d:.]+)")  # as pandas writes a duration
_AFTER_THE_DATE = re.compile(
    r"(?:T|,?\s++(?:at\s)?)(?P<clock>[\d:.,]++(?:\s?[ap]\.?m\.?)?)\s?(?P<zone>Z|UTC|GMT)?"
    r"(?:(?P<sign>[+-])(?P<hours>[01]?\d|2[0-3])(?::?(?P<minutes>[0-5]\d))?)?",
    re.IGNORECASE,
)
ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d")
_SECONDS_IN = {
    "microseconds": 1e-6,
    "milliseconds": 0.001,
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
}
# 1979 to 2038. Below lies the longest run, and above are dates such as 2603040730.
_UNIX_FROM, _UNIX_UNTIL = 3e8, 2**31


def parse_time(text: str, unit: TimeUnit | None = None, order: DateOrder | None = None) -> Time:
    """`unit` is that of a plain number, and `order` that of a date's day and month."""
    if ":" not in text and NUMBER.fullmatch(text):
        if unit == "days":
            return _spreadsheet_time(text)
        seconds = float(text) * _SECONDS_IN[unit or "seconds"]
        if abs(seconds) <= MAX_SECONDS:
            return "seconds", microseconds(seconds)
        return _unix_time(text, unit)
    if (clock := _since_midnight(text)) is not None:
        return "a clock time", clock
    if (span := DAYS_AND_CLOCK.fullmatch(text)) and (clock := _since_midnight(span[2])) is not None:
        return "a clock time", int(span[1]) * DAY + clock
    moment = _date_time(text, order)
    kind: TimeKind = "a date-time with a time zone" if moment.tzinfo else "a date-time"
    return kind, (moment - (_UTC_EPOCH if moment.tzinfo else EPOCH)) // MICROSECOND


def midnight(day: date) -> int:
    return (day - EPOCH.date()).days * DAY


def utc_offset(text: str) -> timedelta:
    """Of a date-time with a time zone. Unix time is UTC."""
    offset = None if NUMBER.fullmatch(text) else _date_time(text, None).utcoffset()
    return offset or timedelta()


def _since_midnight(text: str) -> int | None:
    if not (clock := CLOCK.fullmatch(text)):
        return None
    hours, minutes, seconds, half = clock.groups("0")
    hour = int(hours)
    if clock[4]:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + 12 * (half in "pP")
    return microseconds(3600 * hour + 60 * int(minutes) + float(seconds.replace(",", ".")))


def _date_time(text: str, order: DateOrder | None) -> datetime:
    if ISO.match(text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass  # it may still be a form below, such as 2026-03-04 7:30
    if not text:
        raise InputError("the time is empty; fill it in")
    if re.fullmatch(r"\d\d?(\.[0-5]\d){2}", text):
        raise InputError(f"{quoted(text)} is not a time; write it with colons, like 07:30:15")
    if day := DATE.match(text):
        if day.end() == len(text):
            raise InputError(f"{quoted(text)} is a date with no time of day; add the time")
        if named := re.search(r" (?!GMT)([A-Z]{2,3}T)$", text):
            raise InputError(
                f"the time zone {named[1]} is not known by name; "
                "delete it from every row, or write an offset such as GMT-5"
            )
        rest = _AFTER_THE_DATE.fullmatch(text, day.end())
        if rest and (clock := _since_midnight(rest["clock"])) is not None:
            zone: timezone | None = UTC if rest["zone"] else None
            if rest["sign"]:
                offset = timedelta(hours=int(rest["hours"]), minutes=int(rest["minutes"] or 0))
                zone = timezone(-offset if rest["sign"] == "-" else offset)
            since_1970 = midnight(parse_date(day[0], order)) + clock
            with suppress(OverflowError):
                return EPOCH.replace(tzinfo=zone) + since_1970 * MICROSECOND
    raise InputError(
        f"{quoted(text)} is not a time; write seconds (12.5), a clock time (07:30:15) "
        "or a date-time (2026-03-04 07:30:15)"
    )


def _last_digit(text: str) -> float:
    """What 1 in the number's last place is worth."""
    return float(f"1e{Decimal(text).as_tuple().exponent}")


def _past_the_limit(text: str) -> InputError:
    return InputError(
        f"the time {quoted(text)} is past the limit of {MAX_SECONDS:,} s; "
        "count from the start of the run, or write a date-time"
    )


def _unix_time(text: str, unit: TimeUnit | None) -> Time:
    for meant, per_second in [("seconds", 1), ("milliseconds", 1000)]:
        if unit in (None, meant) and _UNIX_FROM <= float(text) / per_second < _UNIX_UNTIL:
            if _last_digit(text) > per_second:
                raise InputError(
                    f"{quoted(text)} is a Unix time that has lost its last digits; "
                    "give the column a number format with no exponent, and save it again"
                )
            return "a date-time with a time zone", round(Decimal(text) * SECOND / per_second)
    raise _past_the_limit(text)


def _spreadsheet_time(text: str) -> Time:
    """Days are saved with few digits, so one that may be a whole second is taken for that."""
    days = float(text)
    if not 0 <= days < 100_000:
        raise _past_the_limit(text)
    seconds, uncertainty = days * 86400, _last_digit(text) * 86400 / 2
    whole = abs(seconds - round(seconds)) <= uncertainty
    time = round(seconds) * SECOND if whole else round(seconds * 1000) * 1000
    if time <= MAX_SECONDS * SECOND:
        return "a clock time", time
    return "a date-time", midnight(SPREADSHEET_EPOCH) + time
