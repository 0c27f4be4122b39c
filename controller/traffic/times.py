"""Times and dates as people write them, and the clock on the wall during a run."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from attrs import frozen

from controller.config.limits import MAX_SECONDS
from controller.config.schema import DateOrder, TimeUnit
from controller.errors import InputError, quoted
from controller.kernel.time import SECOND, microseconds

TimeKind = Literal["seconds", "a clock time", "a date-time", "a date-time with a time zone"]
ParsedTime = tuple[TimeKind, int]  # microseconds since 0, midnight or 1970
MINUTE = 60 * SECOND
HOUR = 3600 * SECOND
DAY = 24 * HOUR
MICROSECOND = timedelta(microseconds=1)
EPOCH = datetime(1970, 1, 1)
_UTC_EPOCH = EPOCH.replace(tzinfo=UTC)
_SPREADSHEET_EPOCH = date(1899, 12, 30)  # a spreadsheet keeps a date as the days since then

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
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d")
_SECONDS_IN = {
    "microseconds": 1e-6,
    "milliseconds": 0.001,
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
}
UNITS: dict[TimeUnit, str] = {  # as a header may write them
    "microseconds": "us|\N{GREEK SMALL LETTER MU}s|usecs?|micros|microseconds?",
    "milliseconds": "ms|msecs?|millis|millisecs?|milliseconds?",
    "seconds": "s|secs?|seconds?|ticks|steps|frames|rounds",
    "minutes": "m|mins?|minutes?",
    "hours": "h|hrs?|hours?",
    "days": "days",
}
# 1979 to 2038. Below lies the longest run, and above are dates such as 2603040730.
_UNIX_FROM, _UNIX_UNTIL = 3e8, 2**31

# Not the calendar module's names, which follow the machine's locale.
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH = "|".join(f"(?a:{name[:3]}[a-z]*)" for name in _MONTHS)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_YEAR, _DAY = r"(?:\d{4}|\d\d)", r"\d\d?(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_DAY_AND_MONTH = rf"(?: {_DAY} \.? [-/\s]? (?:{_MONTH}) | (?:{_MONTH}) \.? [-/\s] {_DAY} )"

DATE = re.compile(
    rf"""
    (?: {_WEEKDAY} [.,]? \s+ )?
    (?: (?P<year_first> \d{{4}} [-/.] \d\d? [-/.] \d\d? )
      | (?P<year_last> \d\d? [-/.] \d\d? [-/.] {_YEAR} )
      | (?P<named> {_DAY_AND_MONTH} [.,]? [-/\s] {_YEAR} )
    ) (?![\d:])
    """,
    re.VERBOSE | re.IGNORECASE,
)
DAY_WITHOUT_A_YEAR = (  # not compiled here, as that would slow every start
    rf"(?xi) {_WEEKDAY} \.? | (?: {_WEEKDAY} [.,]? \s+ )? (?: {_DAY_AND_MONTH} | \d\d?/\d\d? )"
)


def parse_time(
    text: str, unit: TimeUnit | None = None, order: DateOrder | None = None
) -> ParsedTime:
    """Reads a number in this `unit`, a clock time, or a date-time with its date in this `order`."""
    if ":" not in text and NUMBER.fullmatch(text):
        if unit == "days":
            return _spreadsheet_time(text)
        seconds = float(text) * _SECONDS_IN[unit or "seconds"]
        if abs(seconds) <= MAX_SECONDS:
            return "seconds", microseconds(seconds)
        return _unix_time(text, unit)
    if (clock := since_midnight(text)) is not None:
        return "a clock time", clock
    if (span := DAYS_AND_CLOCK.fullmatch(text)) and (clock := since_midnight(span[2])) is not None:
        return "a clock time", int(span[1]) * DAY + clock
    moment = _date_time(text, order)
    kind: TimeKind = "a date-time with a time zone" if moment.tzinfo else "a date-time"
    return kind, (moment - (_UTC_EPOCH if moment.tzinfo else EPOCH)) // MICROSECOND


def midnight(day: date) -> int:
    return (day - EPOCH.date()).days * DAY


def utc_offset(text: str) -> timedelta:
    """Returns the offset of a date-time with a time zone. Unix time is UTC."""
    offset = None if NUMBER.fullmatch(text) else _date_time(text, None).utcoffset()
    return offset or timedelta()


def since_midnight(text: str) -> int | None:
    if not (clock := CLOCK.fullmatch(text)):
        return None
    hours, minutes, seconds, half = clock.groups("0")
    hour = int(hours)
    if clock[4]:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if half in "pP" else 0)
    return microseconds(3600 * hour + 60 * int(minutes) + float(seconds.replace(",", ".")))


def _date_time(text: str, order: DateOrder | None) -> datetime:
    if _ISO.match(text):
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
        if rest and (clock := since_midnight(rest["clock"])) is not None:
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
    """Returns what 1 in the number's last place is worth."""
    return float(f"1e{Decimal(text).as_tuple().exponent}")


def _past_the_limit(text: str) -> InputError:
    return InputError(
        f"the time {quoted(text)} is past the limit of {MAX_SECONDS:,} s; "
        "count from the start of the run, or write a date-time"
    )


def _unix_time(text: str, unit: TimeUnit | None) -> ParsedTime:
    for meant, per_second in [("seconds", 1), ("milliseconds", 1000)]:
        if unit in (None, meant) and _UNIX_FROM <= float(text) / per_second < _UNIX_UNTIL:
            if _last_digit(text) > per_second:
                raise InputError(
                    f"{quoted(text)} is a Unix time that has lost its last digits; "
                    "give the column a number format with no exponent, and save it again"
                )
            return "a date-time with a time zone", round(Decimal(text) * SECOND / per_second)
    raise _past_the_limit(text)


def _spreadsheet_time(text: str) -> ParsedTime:
    """Reads days. They are saved with few digits, so what may be a whole second is one."""
    days = float(text)
    if not 0 <= days < 100_000:
        raise _past_the_limit(text)
    seconds, uncertainty = days * 86400, _last_digit(text) * 86400 / 2
    whole = abs(seconds - round(seconds)) <= uncertainty
    time = round(seconds) * SECOND if whole else round(seconds * 1000) * 1000
    if time <= MAX_SECONDS * SECOND:
        return "a clock time", time
    return "a date-time", midnight(_SPREADSHEET_EPOCH) + time


@lru_cache(maxsize=1024)
def parse_date(text: str, order: DateOrder | None = None) -> date:
    """Reads a date. With no `order`, the day of 04/03/2026 comes first if it can."""
    if not (match := DATE.fullmatch(text)):
        raise InputError(f"{quoted(text)} is not a date; write it like 2026-03-04")
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if match["year_first"]:
        year, month, day = numbers
    elif match["named"]:
        day, year = numbers
        month = next(n for n, name in enumerate(_MONTHS, 1) if name[:3] in text.lower())
    else:
        day, month, year = numbers
        if order == "month_first" or (order is None and month > 12):
            day, month = month, day
    try:
        return date(year + 2000 if year < 100 else year, month, day)
    except ValueError:
        how = f" with the {order.replace('_', ' ')}" if order and match["year_last"] else ""
        raise InputError(f"{quoted(text)} is not a date{how}; write it like 2026-03-04") from None


def date_in(cell: str, order: DateOrder | None = None) -> date:
    """Reads a cell in a column of dates, which may also be 46084, 20260304 or a date-time."""
    if number := re.fullmatch(r"(\d{5})([.,]\d+)?", cell):
        return _SPREADSHEET_EPOCH + timedelta(days=int(number[1]))
    if digits := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", cell):
        cell = "-".join(digits.groups())
    return parse_date(day[0] if (day := DATE.match(cell)) else cell, order)


def days_between(first: str, second: str) -> int | None:
    """Counts the days between two that are no whole dates, such as 2, tue or 5-mar, if it can."""
    days = (first, second)
    if all(re.fullmatch(r"\d{1,3}", day) for day in days):
        return int(second) - int(first)
    if all(re.fullmatch(_WEEKDAY, day) for day in days):
        gap = (_WEEKDAYS.index(second[:3]) - _WEEKDAYS.index(first[:3])) % 7
        return gap if gap <= 3 else None  # past a weekend, the rows may as well run backwards
    with suppress(InputError):
        leap, common = (
            (parse_date(f"{second} {year}") - parse_date(f"{first} {year}")).days
            for year in (2024, 2025)
        )
        return leap if leap == common else None
    return None


def needs_an_order(text: str) -> bool:
    """Whether the text starts with a date whose day and month are numbers before the year."""
    return not text[:4].isdigit() and bool((match := DATE.match(text)) and match["year_last"])


@frozen
class WallClock:
    """What the clock on the wall shows at each moment of a run."""

    zero: int  # the run's time 0, in microseconds since midnight or, if `dated`, since 1970
    dated: bool = False
    offset: timedelta | None = None  # from UTC

    @classmethod
    def like(cls, text: str, kind: TimeKind, zero: int, sure_of_date: bool) -> "WallClock":
        """Returns one that shows times of the same kind as `text`, and in its time zone."""
        offset = utc_offset(text) if kind == "a date-time with a time zone" else None
        local = zero + (offset or timedelta()) // MICROSECOND
        if kind == "a clock time":
            return cls(zero)
        return cls(local, True, offset) if sure_of_date else cls(local % DAY)

    @classmethod
    def starting_at(cls, start: str | None) -> "WallClock | None":
        try:
            kind, zero = parse_time(start or "0")
        except InputError:
            return None  # `traffic.start` is checked only where the run needs it
        if start is None or kind == "seconds":
            return None
        return cls.like(start, kind, zero, sure_of_date=not needs_an_order(start))

    def text(self, time: int) -> str:
        """Writes a time as a file would: 07:30:05, 24:10:00 or 2026-03-04 07:30:05."""
        time += self.zero
        if self.dated:
            zone = None if self.offset is None else timezone(self.offset)
            try:
                return str(EPOCH.replace(tzinfo=zone) + time * MICROSECOND)
            except OverflowError:  # past the year 9999
                return ""
        seconds, fraction = divmod(time % DAY if time < 0 else time, SECOND)
        clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}.{fraction:06}".rstrip("0") if fraction else clock
