"""Which column is which, from a header's names and `traffic.columns`."""

from attrs import frozen

from controller.config.schema import Columns
from controller.errors import InputError, quoted
from controller.traffic.table.names import (
    PASSENGER_COLUMNS,
    SPELLINGS,
    Spellings,
    candidates,
    words_of,
)

NEEDED = ("time", "origin", "destination")
_COLUMNS = (*NEEDED, "date", "count")


@frozen
class Header:
    names: list[str]
    time: int = 0
    origin: int = 1
    destination: int = 2
    date: int | None = None
    count: int | None = None
    am_or_pm: int | None = None

    @classmethod
    def of(cls, names: list[str], keys: Columns) -> "Header":
        if _in_pairs(names):
            names = names[:3]
        places = one_place_each(_candidates(names, keys), names, keys, NEEDED)
        return cls(names, **places, am_or_pm=min(candidates("am_or_pm", names), default=None))

    @property
    def trip_columns(self) -> tuple[int, ...]:
        """Those without which a row is no trip."""
        return self.time, self.origin, self.destination

    @property
    def has_counts(self) -> bool:
        return self.count is not None

    @property
    def is_plain(self) -> bool:
        """Just the three columns, in the order in which a row may go on with more pairs."""
        return len(self.names) == 3 and self.trip_columns == (0, 1, 2)

    @property
    def is_passenger_table(self) -> bool:
        return _is_passenger_table(self.names)

    @property
    def others(self) -> list[int]:
        """The columns for `--passengers` to repeat. With a count, it would not read back."""
        used = (*self.trip_columns, self.count)
        first = len(PASSENGER_COLUMNS) if self.is_passenger_table else 0
        return [index for index in range(first, len(self.names)) if index not in used]

    @property
    def others_come_last(self) -> bool:
        width, others = len(self.names), self.others
        return others == list(range(width - len(others), width))


def needed_columns_in(names: list[str], keys: Columns) -> int:
    found = _candidates(names, keys)
    return sum(bool(found[column]) for column in NEEDED)


def _is_passenger_table(names: list[str]) -> bool:
    return tuple(names[: len(PASSENGER_COLUMNS)]) == PASSENGER_COLUMNS


def _in_pairs(names: list[str]) -> bool:
    """Such as time, from, to, from2, to2, ..."""
    pairs = [word for name in names[1:] if (word := words_of(name).rstrip("0123456789 "))]
    return len(pairs) > 2 and pairs == pairs[:2] * (len(pairs) // 2)


def _candidates(names: list[str], keys: Columns) -> dict[str, list[int]]:
    if _is_passenger_table(names):  # it reads back under any config, whatever it repeats
        own = {column: [PASSENGER_COLUMNS.index(column)] for column in NEEDED}
        return own | {"count": candidates("count", names)}
    return named_columns(_COLUMNS, names, keys, SPELLINGS)


def named_columns(
    columns: tuple[str, ...], names: list[str], keys: Columns, spellings: Spellings
) -> dict[str, list[int]]:
    """The places that each column could have: by its key, or else by the usual spellings."""
    folded = [name.casefold() for name in names]
    found = {
        column: [i for i, each in enumerate(folded) if each and each == name.strip().casefold()]
        for column in columns
        if (name := getattr(keys, column, None)) is not None
    }
    for column in columns:
        if column not in found:
            taken = {index for indices in found.values() for index in indices}
            free = ["" if index in taken else name for index, name in enumerate(names)]
            found[column] = candidates(column, free, spellings)
    return found


def one_place_each(
    choices: dict[str, list[int]], names: list[str], keys: Columns, needed: tuple[str, ...]
) -> dict[str, int]:
    places = {}
    for column, found in choices.items():
        if len(found) > 1 or (not found and (column in needed or getattr(keys, column))):
            raise InputError(_question(column, [names[index] for index in found], keys))
        if found:
            places[column] = found[0]
    if len(set(places.values())) < len(places):
        raise InputError("traffic.columns names one column twice; give each its own")
    return places


def _question(column: str, names: list[str], keys: Columns) -> str:
    key = f"traffic.columns.{column}"
    if not names and (given := getattr(keys, column)) is not None:
        return f"the header has no column named {quoted(given)}; correct {key}"
    if not names:
        return f"the header has no column named {column}; rename one, or name it with {key}"
    if len({name.casefold() for name in names}) == 1:
        return f"the header has two columns named {quoted(names[0])}; rename one"
    return (
        f"the {column} could be {' or '.join(map(quoted, names[:5]))}; "
        f"choose with a line such as {key} = {quoted(names[0])}"
    )
