"""Which of a survey's columns is which, and its words for in and out."""

import re
from functools import lru_cache
from typing import Literal
from unicodedata import normalize

from attrs import frozen

from controller.config.schema import Columns
from controller.errors import InputError
from controller.traffic.table.header import Header, named_columns, one_place_each
from controller.traffic.table.names import SPELLINGS, Spellings, candidates, words_of

Way = Literal["in", "out"]

# Not up and down, which are hall calls; nor 1 and 0, or E, which mean either.
_IN = (
    "in|ins|i|inbound|incoming|inwards?|ingress|entry|entries|enter|enters|entered|entering"
    "|arrive|arrived|arriving|arrivals|ein|eingang|eintritt|entr[eé]es?|entradas?"
)
_OUT = (
    "out|outs|o|outbound|outgoing|outwards?|egress|exit|exits|exited|exiting|leave|leaving"
    "|depart|departed|departing|departures|aus|ausgang|austritt|sorties?|salidas?"
)
_VERB = "((check|checked|clock|swipe|badge|sign|going) ?)?"
_PEOPLE = "(people|persons|passengers|pax|visitors|count|total|number|no|n)( of)?"
_PERIOD = "(time )?(period|interval|slot)"

SURVEY_SPELLINGS: Spellings = {
    **SPELLINGS,
    "time": (
        rf"{SPELLINGS['time'][0]}|(event|local|swipe|access) (date ?)?time( ?stamp)?",
        rf"({_PERIOD} |time )?(start|starting|begin|beginning|from)",
        rf"{_PERIOD}|hour",
    ),
    "end": (rf"(({_PERIOD}|time|hour) )?(end|ending|to|until)|end time",),
    "incoming": (rf"({_PEOPLE} )?({_IN})( {_PEOPLE})?",),
    "outgoing": (rf"({_PEOPLE} )?({_OUT})( {_PEOPLE})?",),
    "direction": (rf"direction|dir|({_IN}) (or )?({_OUT})",),
    "floor": (
        r"(home|office|work|desk|tenant|destination|target) ?(floor|level|storey)|home",
        r"(floor|level|storey)( (no|number))?|destination",
    ),
    "entrance": (r"(entrance|entry|lobby) (floor|level)", "entrance|lobby"),
}
SURVEY_KEYS = ("direction", "incoming", "outgoing", "floor", "entrance")
_COLUMNS = ("time", "date", "count", *SURVEY_KEYS, "end")


@lru_cache(maxsize=256)
def way_of(cell: str) -> Way | None:
    words = words_of(normalize("NFKC", cell))  # full-width letters
    if re.fullmatch(f"{_VERB}({_IN}|arrival|entrance)", words):
        return "in"
    return "out" if re.fullmatch(f"{_VERB}({_OUT}|departure)", words) else None


@frozen
class SurveyHeader(Header):
    """It has a `direction`, or else `incoming` or `outgoing`; and no origin or destination."""

    direction: int | None = None
    incoming: int | None = None
    outgoing: int | None = None
    floor: int | None = None
    entrance: int | None = None
    end: int | None = None  # of the row's period. It is `time` too, if there is no start

    @classmethod
    def found(cls, names: list[str], keys: Columns, with_ways: list[int]) -> "SurveyHeader":
        """`with_ways` are the columns whose cells say IN or OUT, whatever they are called."""
        choices = survey_columns(names, keys)
        if keys.direction is None and not (keys.incoming or keys.outgoing):
            named = choices["direction"]
            choices["direction"] = [i for i in named if i in with_ways] or with_ways or named
        if choices["direction"]:
            if keys.direction and (keys.incoming or keys.outgoing):
                raise InputError("traffic.columns names both a direction and counts; remove one")
            choices = {
                column: [i for i in found if column == "direction" or i not in choices["direction"]]
                for column, found in choices.items()
                if column not in ("incoming", "outgoing")
            }
        elif not keys.count:
            del choices["count"]  # beside in and out, it is their sum
        ends = choices.pop("end")
        choices["time"] = choices["time"] or ends
        places = one_place_each(choices, names, keys, needed=("time",))
        if "direction" not in places and ("count" in places or not has_ways(choices)):
            raise InputError(
                "name the column of IN and OUT with traffic.columns.direction, or else the counts "
                "with traffic.columns.incoming and .outgoing, and not with .count"
            )
        if re.search(r"\bend(ing)?\b", names[places["time"]], re.IGNORECASE):
            ends = [places["time"]]
        am_or_pm = min(candidates("am_or_pm", names), default=None)
        return cls(names, **places, end=min(ends, default=None), am_or_pm=am_or_pm)

    @property
    def trip_columns(self) -> tuple[int, ...]:
        columns = (self.time, self.direction, self.incoming, self.outgoing)
        return tuple(index for index in columns if index is not None)

    @property
    def has_counts(self) -> bool:
        return self.direction is None or self.count is not None

    @property
    def is_plain(self) -> bool:
        return False

    @property
    def others(self) -> list[int]:
        return [i for i in super().others if i not in (self.floor, self.entrance, self.end)]


def survey_columns(names: list[str], keys: Columns) -> dict[str, list[int]]:
    choices = named_columns(_COLUMNS, names, keys, SURVEY_SPELLINGS)
    if keys.time is None and not (choices["time"] or choices["end"]):  # such as seconds, or date
        choices["time"] = candidates("time", names)
        choices["date"] = [index for index in choices["date"] if index not in choices["time"]]
    return choices


def has_ways(choices: dict[str, list[int]]) -> bool:
    return any(choices.get(column) for column in ("direction", "incoming", "outgoing"))
