"""What the names in a header mean."""

import re
from collections.abc import Mapping, Sequence

from controller.traffic.table.units import UNIT_WORD

# The columns that `--passengers` writes first.
PASSENGER_COLUMNS = (
    *("person", "time", "origin", "destination", "car", "boarded", "left"),
    *("wait", "wait_to_board", "transit", "time_to_destination", "outcome"),
)

Spellings = Mapping[str, tuple[str, ...]]

# For each column, patterns from the surest down. The first that fits any name is used.
SPELLINGS: Spellings = {
    "time": (
        r"t|arrival|(arrival|call|request|start|clock|date|day|unix)? ?time( ?stamp)?"
        r"|time of (day|arrival)|date and time",
        "tick|round",
        "seconds|date",
    ),
    "origin": (
        "origin",
        "from",
        r"(origin|from|source|src|start|starting|pick ?up) ?(floor|level)?|floor from",
        r"(origin|from) ?1",
        r"(current |call )?floor",
    ),
    "destination": (
        "destination",
        "to",
        r"(destination|to|target|dest|dst|drop ?off) ?(floor|level)?|floor to|end ?floor",
        r"(destination|to) ?1",
        "end|car button",
    ),
    "date": ("date", "(arrival|call|survey) date", "day", "weekday|day of (the )?week"),
    "count": (
        r"((number|num|no|nr|n) (of )?)?(people|persons|passengers|pax)|(group|party) size"
        r"|(people |person |passenger |head ?)?count|quantity|qty",
    ),
    "am_or_pm": ("a ?m (or )?p ?m|ampm|meridiem",),
}


def candidates(column: str, names: Sequence[str], spellings: Spellings = SPELLINGS) -> list[int]:
    """The places of the names that could mean this column. With several, the user must choose."""
    words = [words_of(name) for name in names]
    if column == "time":
        words = list(map(without_unit, words))
    for spelling in spellings[column]:
        if found := [i for i, each in enumerate(words) if re.fullmatch(spelling, each)]:
            return _unless_plain_time_leads(found, words) if column == "time" else found
    return []


def _unless_plain_time_leads(found: list[int], words: list[str]) -> list[int]:
    first = words[found[0]]
    return found[:1] if first in ("time", "t") and words.count(first) == 1 else found


def with_words_joined(names: list[str], width: int, spellings: Spellings = SPELLINGS) -> list[str]:
    """Spaces split `Arrival time` in two. Joins known names until there are only `width`."""
    names = list(names)
    for index in reversed(range(len(names) - 1)):
        joined = " ".join(names[index : index + 2])
        if len(names) > width and any(candidates(each, [joined], spellings) for each in spellings):
            names[index : index + 2] = [joined]
    return names


def words_of(name: str) -> str:
    """`ArrivalTime (s)` and `arrival_time` are both "arrival time"."""
    bare = re.split(r"[(\[]", name[:100])[0]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).casefold()
    return " ".join(re.findall(r"[^\W_]+", spaced))


def without_unit(words: str) -> str:
    return re.sub(rf" (in )?({UNIT_WORD})$", "", words)
