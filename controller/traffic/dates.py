"""Dates as people write them: 2026-03-04, 04/03/2026, 04.03.26, 4 Mar 2026, March 4, 2026."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

from controller.config.schema import DateOrder
from controller.errors import InputError, quoted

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
DAY_WITHOUT_A_YEAR = re.compile(
    rf"{_WEEKDAY} \.? | (?: {_WEEKDAY} [.,]? \s+ )? (?: {_DAY_AND_MONTH} | \d\d?/\d\d? )",
    re.VERBOSE | re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def parse_date(text: str, order: DateOrder | None = None) -> date:
    """`order` is for a date such as 04/03/2026. Without it, the day comes first if it can."""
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
        return date(year + 2000 * (year < 100), month, day)
    except ValueError:
        how = f" with the {order.replace('_', ' ')}" if order and match["year_last"] else ""
        raise InputError(f"{quoted(text)} is not a date{how}; write it like 2026-03-04") from None


def days_between(first: str, second: str) -> int | None:
    """From one day to the next, for two in lower case that are no whole dates: 2, tue or 5-mar."""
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
