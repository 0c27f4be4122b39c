"""The `[banks]` tables of new zones, and tables as the text of a config."""

import json
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import Any

from attrs import asdict

from controller.config.banks import BankSections
from controller.config.floors import Floors
from controller.config.schema import BankTable, Config

_NAMES = {1: ["main"], 2: ["low", "high"], 3: ["low", "mid", "high"]}


def zone_names(count: int, taken: Collection[str]) -> list[str]:
    names = _NAMES.get(count) or [f"zone_{n}" for n in range(1, count + 1)]
    while any(name.casefold() in names for name in taken):
        names = [f"new_{name}" for name in names]
    return names


def zone_table(
    config: Config,
    like: BankSections,
    serves: tuple[str, ...],
    lobby: str,
    count: int,
    speed: float | None,
) -> BankTable:
    """With the doors, the dispatcher and the first car of the bank `like`."""
    own = config.banks.get(like.name, BankTable())
    chosen: dict[str, Any] = {"count": count, "speed": speed} if speed else {"count": count}
    others = _for_first_car(own.elevators, asdict(like.elevators))
    elevators = chosen | {key: value for key, value in others.items() if key not in chosen}
    # These two name floors, which the zone may not serve. A bank can replace a key of the top
    # level, but it cannot unset one.
    replacements = {"serves": (serves,) * count, "start_floor": lobby}
    for key, replacement in replacements.items():
        elevators.pop(key, None)
        if getattr(config.elevators, key) is not None:
            elevators[key] = replacement
    doors = _for_first_car(own.doors, asdict(like.doors))
    return BankTable(serves=serves, elevators=elevators, doors=doors or None, dispatch=own.dispatch)


def _for_first_car(own: Mapping[str, Any] | None, merged: Mapping[str, Any]) -> dict[str, Any]:
    """A list has a value for each car, and would not fit another count."""
    firsts = {key: each[0] for key, each in merged.items() if isinstance(each, list | tuple)}
    return {**(own or {}), **firsts}


def ranges(floors: Floors, numbers: Collection[int]) -> tuple[str, ...]:
    """As `serves` takes them."""
    names: list[str] = []
    for _, pairs in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0]):
        run = [floors.name(number) for _, number in pairs]
        whole = f"{run[0]}..{run[-1]}"
        misread = whole in floors or whole.count(".") > 2
        names += run if len(run) < 3 or misread else [whole]
    return tuple(names)


def banks_toml(banks: Mapping[str, BankTable]) -> str:
    def table(name: str, bank: BankTable) -> str:
        lines = [f"{key} = {_toml(value)}" for key, value in asdict(bank).items() if value]
        return "\n".join([f"[banks.{_key(name)}]", *lines])

    return "\n\n".join(table(name, bank) for name, bank in banks.items()) + "\n"


def _toml(value: object) -> str:
    """On one line, as the shipped configs have it; tomli_w would give each item a line."""
    if isinstance(value, Mapping):
        pairs = [f"{_key(key)} = {_toml(each)}" for key, each in value.items() if each is not None]
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _toml(name)
