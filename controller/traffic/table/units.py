"""How a column's times are written, as far as its label says: `Time (min)`, `timeMs`, `hhmm`."""

import re
from typing import Literal

from attrs import frozen

from controller.config.schema import TimeUnit

Layout = Literal["hh:mm", "mm:ss", "hhmm", "hhmmss", "hh.mm"]

_UNITS: dict[TimeUnit, str] = {
    "microseconds": "us|\N{GREEK SMALL LETTER MU}s|usecs?|micros|microseconds?",
    "milliseconds": "ms|msecs?|millis|millisecs?|milliseconds?",
    "seconds": "s|secs?|seconds?|ticks|steps|frames|rounds",
    "minutes": "m|mins?|minutes?",
    "hours": "h|hrs?|hours?",
    "days": "days",
}
UNIT_WORD = "|".join(_UNITS.values())
_LAYOUTS: dict[Layout, str] = {
    "hh:mm": r"\b(h+|hrs?|hours?):m",
    "mm:ss": r"\b(m+|mins?|minutes?):s",
    "hhmm": r"\bhh?mm\b",
    "hhmmss": r"\bhh?mmss\b",
    "hh.mm": r"\bhh?\.mm\b",
}
_NOT_THE_UNIT = re.compile(  # though each holds a unit's word
    rf"""(\d\ ?|\b) [ap]\.m\b                                          # 8 a.m.
       | (\d[ -]? | ths?\ of\ (an?\ )?) [a-z]+                         # 100 ms, tenths of a second
       | \b({UNIT_WORD}|milli|micro|nano) [ .,/-]+ ({UNIT_WORD})\b     # min.sec
    """,
    re.VERBOSE,
)
_LIKE_A_UNIT = re.compile(r"sec|\bmin|\b[cdnp]s\b|[\d .][mu]?s\b")

_MINUTES_AND_SECONDS = re.compile(r"(\d{1,5}):(\d\d)([.,]\d+)?")


@frozen
class Notation:
    unit: TimeUnit | None = None  # of plain numbers
    layout: Layout | None = None  # of clock times
    remark: str = ""  # what else the label has in brackets

    @classmethod
    def of(cls, labels: list[str], sample: list[str], unit: TimeUnit | None) -> "Notation":
        """`unit` is the config's, which overrules the labels."""
        text = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", "|".join(labels)[:200]).casefold()
        layouts = [layout for layout, sign in _LAYOUTS.items() if re.search(sign, text)]
        # Only seconds have fractions, so 30:05.2 has no hours.
        fractions = sum(bool(m and m[3]) for m in map(_MINUTES_AND_SECONDS.fullmatch, sample))
        if 2 * fractions > len(sample):
            layouts.append("mm:ss")
        words = re.findall(r"[\w:]+", _NOT_THE_UNIT.sub("", text))
        units = (each for word in words for each in _UNITS if re.fullmatch(_UNITS[each], word))
        unit = unit or next(units, None)
        if unit == "hours" and all(re.fullmatch(r"[0-2]\d[0-5]\d", cell) for cell in sample):
            layouts.append("hhmm")  # 0730 hrs
        remark = "".join(re.findall(r"[(\[]([^)\]]*)", text))
        return cls(unit, next(iter(layouts), None), remark)

    @property
    def names_an_unknown_unit(self) -> bool:
        return self.unit is None and bool(_LIKE_A_UNIT.search(self.remark))

    def plain(self, cell: str) -> str:
        """A time in this layout, with hours and colons. Any other cell stays as it is."""
        if self.layout == "mm:ss" and (time := _MINUTES_AND_SECONDS.fullmatch(cell)):
            hours, minutes = divmod(int(time[1]), 60)
            return f"{hours}:{minutes:02}:{time[2]}{time[3] or ''}"
        # A spreadsheet drops zeros: 0730 becomes 730, and 07.30 becomes 7.3.
        if self.layout in ("hhmm", "hhmmss") and cell.isdigit():
            return ":".join(re.findall("..?", cell.zfill(len(self.layout))))
        if self.layout == "hh.mm" and re.fullmatch(r"\d+([.,]\d+)*", cell):
            hour, *rest = re.split("[.,]", cell)
            return ":".join([hour, *(part.ljust(2, "0") for part in rest or ["0"])])
        return cell
