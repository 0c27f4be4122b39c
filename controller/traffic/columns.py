"""Tells which column is which, by its name in the header or by `traffic.columns`."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Literal
from unicodedata import normalize

from attrs import frozen

from controller.errors import InputError, quoted
from controller.traffic.times import UNITS

Passage = Literal["in", "out"]
Spellings = Mapping[str, tuple[str, ...]]
PossiblePlaces = dict[str, list[int]]  # for each role, the places of the columns that could have it

# The columns that `--passengers` writes first.
PASSENGER_COLUMNS = (
    *("person", "time", "origin", "destination", "car", "boarded", "left"),
    *("wait", "wait_to_board", "transit", "time_to_destination", "outcome"),
)

# Not up and down, which are hall calls; nor 1 and 0, or E, which mean either.
_IN = (
    "in|ins|i|inbound|incoming|inwards?|ingress|entry|entries|enter|enters|entered|entering"
    "|arrive|arrived|arriving|arrivals|ein|eingang|eintritt|entr[eé]es?|entradas?"
)
_OUT = (
    "out|outs|o|outbound|outgoing|outwards?|egress|exit|exits|exited|exiting|leave|leaving"
    "|depart|departed|departing|departures|aus|ausgang|austritt|sorties?|salidas?"
)
_VERB = "((check|clock|swip|badg|sign|go)(e|ed|ing)? ?)?"
_PEOPLE = "(people|persons|passengers|pax|visitors|count|total|number|no|n)( of)?"
_PERIOD = "(time )?(period|interval|slot)"
_END = rf"(({_PERIOD}|time|hour) )?(end|ending|to|until)|end time"
_TIME = (
    r"t|arrival|(arrival|call|request|start|clock|date|day|unix)? ?time( ?stamp)?"
    r"|time of (day|arrival)|date and time"
)

# For each role, patterns from the surest down. The first that fits any name is used.
_TRIPS: Spellings = {
    "time": (_TIME, "tick|round", "seconds|date"),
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
_SURVEY: Spellings = {
    "time": (
        rf"{_TIME}|(event|local|swipe|access) (date ?)?time( ?stamp)?",
        rf"({_PERIOD} |time )?(start|starting|begin|beginning|from)",
        rf"{_PERIOD}|hour",
        _END,
        *_TRIPS["time"][1:],
    ),
    **{role: _TRIPS[role] for role in ("date", "count", "am_or_pm")},
    "direction": (rf"direction|dir|({_IN}) (or )?({_OUT})",),
    "incoming": (rf"({_PEOPLE} )?({_IN})( {_PEOPLE})?",),
    "outgoing": (rf"({_PEOPLE} )?({_OUT})( {_PEOPLE})?",),
    "floor": (
        r"(home|office|work|desk|tenant|destination|target) ?(floor|level|storey)|home",
        r"(floor|level|storey)( (no|number))?|destination",
    ),
    "entrance": (r"(entrance|entry|lobby) (floor|level)", "entrance|lobby"),
    "end": (_END,),
}
TRIP_ROLES = ("time", "origin", "destination")
PASSAGE_ROLES = ("direction", "incoming", "outgoing")

FORMS = (
    "A header must name one of these, in any order:\n"
    "  time, origin, destination   trips\n"
    "  time, direction             people who went IN or OUT\n"
    "  time, incoming, outgoing    counts for each period; one of the two is enough"
)


@frozen
class ColumnFinder:
    """Gives the names of a header their roles."""

    keys: dict[str, str]  # those set in `traffic.columns`
    with_passages: list[int]  # the columns whose cells say IN or OUT
    with_clocks: list[int]  # those whose cells are times of day

    def is_a_header(self, names: list[str]) -> bool:
        return _is_complete(self.choices(names))

    def is_known(self, name: str) -> bool:
        by_name = (candidates(role, [name], form) for form in (_TRIPS, _SURVEY) for role in form)
        return name.casefold() in map(str.casefold, self.keys.values()) or any(by_name)

    def joined(self, words: list[str], width: int) -> list[str]:
        """Joins names that spaces split, such as `Arrival time`, until there are only `width`."""
        names = list(words)
        for index in candidates("am_or_pm", names):
            if len(names) > width and candidates("time", names[index - 1 : index], _SURVEY):
                del names[index]  # AM or PM has become part of the time's cell
                break
        for form in (_TRIPS, _SURVEY):
            for index in reversed(range(len(names) - 1)):
                pair = " ".join(names[index : index + 2])
                # `#`, and whatever follows a bracket, add no words to a name.
                adds_words = words_of(pair) not in map(words_of, names[index : index + 2])
                known = any(candidates(role, [pair], form) for role in form)
                if len(names) > width and adds_words and known:
                    names[index : index + 2] = [pair]
            if all(candidates(role, names) for role in TRIP_ROLES):
                break
        return names

    def choices(self, names: list[str]) -> PossiblePlaces:
        """Returns the roles of trips, if the names have their floors; or else those of a survey."""
        if is_passenger_table(names):  # it reads back under any config, whatever it repeats
            own = {role: [PASSENGER_COLUMNS.index(role)] for role in TRIP_ROLES}
            counts = candidates("count", names)
            return own | {"count": counts} if counts else own
        trips, survey = self._match(_TRIPS, names), self._match(_SURVEY, names)
        if not any(map(self.keys.get, PASSAGE_ROLES)) and "direction" not in self.keys:
            named = survey["direction"]  # any name will do, if the cells say IN and OUT
            saying = [index for index in self.with_passages if index < len(names)]
            survey["direction"] = [index for index in named if index in saying] or saying or named
        passages = any(survey[role] or self.keys.get(role) for role in PASSAGE_ROLES)
        # With no other time, `from` and `to` or `start` and `end` may be the ends of a period.
        untimed = passages and not trips["time"]
        starts = [i for i in trips["origin"] if i in self.with_clocks or untimed]
        period = bool(starts) and starts == survey["time"]
        floors = trips["origin"] and trips["destination"] and not period
        if floors or self.keys.get("origin") or self.keys.get("destination"):
            return trips
        if not passages and not period and (trips["origin"] or trips["destination"]):
            return trips
        if survey["direction"]:  # a column called `Entry` may be the one that says IN and OUT
            for role in [role for role in survey if role not in ("direction", *self.keys)]:
                free = [index for index in survey[role] if index not in survey["direction"]]
                survey[role] = [] if role in PASSAGE_ROLES else free
        elif passages and not self.keys.get("count"):
            del survey["count"]  # beside in and out, it is their sum
        return survey

    def _match(self, spellings: Spellings, names: list[str]) -> PossiblePlaces:
        """Finds each role's columns by its key, or else among the rest by the usual spellings."""
        folded = [name.casefold() for name in names]
        found = {
            role: [i for i, name in enumerate(folded) if name and name == key.strip().casefold()]
            for role, key in self.keys.items()
            if role in spellings
        }
        for role in spellings:
            if role not in found:
                taken = {index for indices in found.values() for index in indices}
                free = ["" if index in taken else name for index, name in enumerate(names)]
                found[role] = candidates(role, free, spellings)
        return found

    def places(self, names: list[str]) -> dict[str, int]:
        """Returns the column of each role that has one, or refuses with the key to set."""
        choices = self.choices(names)
        for role, found in choices.items():
            key, rivals = f"traffic.columns.{role}", [names[index] for index in found]
            if not found and self.keys.get(role):
                raise InputError(
                    f"the header has no column named {quoted(self.keys[role])}; "
                    f"correct {key} to one of {_listed(names)}"
                )
            if len(found) > 1 and role in ("end", "am_or_pm"):  # no key names these
                del found[1:]
            elif len(found) > 1 and len({name.casefold() for name in rivals}) == 1:
                raise InputError(
                    f"the header has two columns named {quoted(rivals[0])}; rename one"
                )
            elif len(found) > 1:
                raise InputError(
                    f"the {role} could be {' or '.join(map(quoted, rivals[:5]))}; "
                    f"choose with a line such as {key} = {quoted(rivals[0])}"
                )
        places = {role: found[0] for role, found in choices.items() if found}
        if not _is_complete(choices):
            raise InputError(_what_is_missing(names, places))
        if len(set(places.values())) < len(places):
            raise InputError("traffic.columns names one column twice; give each its own")
        if {"incoming", "outgoing"} & set(places) and {"direction", "count"} & set(places):
            raise InputError(
                "in traffic.columns, incoming and outgoing take the place of direction and count; "
                "remove the one or the other"
            )
        return places


def candidates(role: str, names: Sequence[str], spellings: Spellings = _TRIPS) -> list[int]:
    """Returns the places of the names that could have this role. Of several, the user chooses."""
    words = [words_of(name) for name in names]
    if role == "time":
        words = list(map(without_unit, words))
    for spelling in spellings[role]:
        if found := [i for i, each in enumerate(words) if re.fullmatch(spelling, each)]:
            first = words[found[0]]
            return found[:1] if first in ("time", "t") and words.count(first) == 1 else found
    return []


@lru_cache(maxsize=1024)
def words_of(name: str) -> str:
    """Returns "arrival time" for both `ArrivalTime (s)` and `arrival_time`."""
    bare = re.split(r"[(\[]", normalize("NFKC", name[:100]))[0]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).casefold()
    return " ".join(re.findall(r"[^\W_]+", spaced))


def without_unit(words: str) -> str:
    return re.sub(rf" (in )?({'|'.join(UNITS.values())})$", "", words)


@lru_cache(maxsize=1024)
def passage(cell: str) -> Passage | None:
    """Returns whether a cell says that somebody came in or went out, if it says either."""
    if re.fullmatch(f"{_VERB}({_IN}|arrival|entrance)", words_of(cell)):
        return "in"
    return "out" if re.fullmatch(f"{_VERB}({_OUT}|departure)", words_of(cell)) else None


def is_passenger_table(names: list[str]) -> bool:
    return tuple(names[: len(PASSENGER_COLUMNS)]) == PASSENGER_COLUMNS


def _is_complete(choices: PossiblePlaces) -> bool:
    if "origin" in choices:
        return all(choices[role] for role in TRIP_ROLES)
    return bool(choices["time"]) and any(map(choices.get, PASSAGE_ROLES))


def columns_taken(names: list[str], places: dict[str, int]) -> str:
    """Says which column was taken for which role."""
    labels = [quoted(name) if name else f"column {n}" for n, name in enumerate(names, 1)]
    return f"Taken: {', '.join(f'{labels[i]} as {role}' for role, i in places.items())}."


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names[:12])) + (", ..." if len(names) > 12 else "")


def _what_is_missing(names: list[str], places: dict[str, int]) -> str:
    """Says what is missing, what was found, and the key that would do."""
    spare = [name for index, name in enumerate(names) if name and index not in places.values()]
    if "time" not in places:
        missing, keys = "the time", "time"
    elif {"origin", "destination"} & set(places):
        keys = "destination" if "origin" in places else "origin"
        missing = f"the {keys}"
    else:
        missing = "floors, a direction, or counts in and out"
        keys = "origin and .destination, .direction, or .incoming and .outgoing"
    advice = f"Rename the columns, or name them with traffic.columns.{keys}."
    if "count" in places and ".incoming" in keys:
        name = quoted(names[places["count"]])
        advice += f" If {name} counts those who came in, set traffic.columns.incoming = {name}."
    if not places:
        advice += " If the line is a title, put # before it."
    lines = [f"the header has no column for {missing}."]
    if places:
        lines.append(columns_taken(names, places))
    if spare:
        lines.append(f"Not known: {_listed(spare)}.")
    return "\n".join([*lines, FORMS, advice])
