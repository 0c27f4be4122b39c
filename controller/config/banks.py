"""The keys that hold for each bank: its own, laid over those of the top level."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from attrs import evolve, frozen

from controller.config.limits import MAX_BANKS
from controller.config.schema import (
    JERK_LIMITED,
    BankTable,
    Config,
    Dispatch,
    Doors,
    Elevators,
    FloorName,
)
from controller.config.structure import structure
from controller.errors import InputError, quoted

T = TypeVar("T")
Section = TypeVar("Section", Elevators, Doors, Dispatch)

ONLY_BANK = "main"  # the name of the one bank in a config without [banks]
BANK_NAME = re.compile(r"[\w-]{1,60}")  # it must fit in a dotted key and in a console line


@frozen(kw_only=True)
class BankConfig:
    """The keys that hold for one bank."""

    name: str
    serves: tuple[FloorName, ...] | None
    elevators: Elevators
    doors: Doors
    dispatch: Dispatch
    _table: BankTable | None

    def key(self, dotted: str) -> str:
        """Returns the key that sets, for this bank, a value such as `doors.dwell`."""
        return f"banks.{self.name}.{dotted}" if self.sets(dotted) else dotted

    def blame(self, dotted: str) -> str:
        """Returns that key as a message names it."""
        inherited = self._table and not self.sets(dotted)
        return f"{dotted}, for bank {self.name}" if inherited else self.key(dotted)

    def sets(self, dotted: str) -> bool:
        """Returns whether the bank has its own value for that key."""
        section, _, name = dotted.partition(".")
        own = getattr(self._table, section, None)
        return own is not None and (not name or own.get(name.partition(".")[0]) is not None)

    def for_each_car(self, dotted: str) -> tuple[Any, ...]:
        """Returns each car's value for a key that takes one value or a list."""
        section, name = dotted.split(".")
        value = getattr(getattr(self, section), name)
        return one_each(self.blame(dotted), value, self.elevators.count, "car")


def one_each(key: str, value: T | tuple[T, ...], count: int, of: str) -> tuple[T, ...]:
    """Returns `count` values: the one that is given, repeated, or a list of that length."""
    if not isinstance(value, tuple):
        return (value,) * count
    if len(value) != count:
        raise InputError(f"{key}: expected one value, or {count} (one per {of}), got {len(value)}")
    return value


def bank_configs(config: Config) -> list[BankConfig]:
    """Returns the keys of each bank, also of the one that a config without [banks] has."""
    if len(config.banks) > MAX_BANKS:
        raise InputError(f"banks: there are {len(config.banks)}, and the limit is {MAX_BANKS}")
    tables: Mapping[str, BankTable | None] = config.banks or {ONLY_BANK: None}
    return [_merged(config, name, table) for name, table in tables.items()]


def algorithms_named(config: Config) -> dict[str, str]:
    """Returns each key that names the algorithm of some bank, with its value."""
    banks = bank_configs(config)
    return {bank.key("dispatch.algorithm"): bank.dispatch.algorithm for bank in banks}


def plugins_named(config: Config) -> dict[str, str]:
    """Returns each key that names an algorithm or a program that will be run, with its value."""
    if lab := config.lab:
        return {"lab.program": lab.program} if lab.program else {}
    return algorithms_named(config) if config.traits.uses("dispatch") else {}


def with_algorithms_renamed(config: Config, rename: Callable[[str], str]) -> Config:
    banks = dict(config.banks)
    for name, bank in banks.items():
        if bank.dispatch and (own := bank.dispatch.get("algorithm")):
            banks[name] = evolve(bank, dispatch={**bank.dispatch, "algorithm": rename(own)})
    dispatch = evolve(config.dispatch, algorithm=rename(config.dispatch.algorithm))
    lab = config.lab
    if lab and lab.program:
        lab = evolve(lab, program=rename(lab.program))
    return evolve(config, dispatch=dispatch, banks=banks, lab=lab)


def check_names(key: str, names: list[str]) -> None:
    """Checks the names of banks, or of populations."""
    for name in names:
        if not BANK_NAME.fullmatch(name):
            raise InputError(f"{key}: {quoted(name)} is no name; use letters, digits, - and _")
        if [other.casefold() for other in names[: MAX_BANKS + 1]].count(name.casefold()) > 1:
            raise InputError(f"{key}: two are called {quoted(name)}; rename one")


def _merged(config: Config, name: str, table: BankTable | None) -> BankConfig:
    own, at = table or BankTable(), f"banks.{name}"
    inherited = _without_rivals(config.elevators, _given(own.elevators))
    dispatch = _over(config.dispatch, own.dispatch, f"{at}.dispatch")
    return BankConfig(
        name=name,
        serves=own.serves,
        elevators=_over(inherited, own.elevators, f"{at}.elevators"),
        doors=_over(config.doors, own.doors, f"{at}.doors"),
        dispatch=evolve(dispatch, options={**config.dispatch.options, **dispatch.options}),
        table=table,
    )


def _given(table: Mapping[str, Any] | None) -> dict[str, Any]:
    return {key: value for key, value in (table or {}).items() if value is not None}


def _over(inherited: Section, table: Mapping[str, Any] | None, key: str) -> Section:
    if not (given := _given(table)):
        return inherited
    checked = structure(given, type(inherited), key)
    return evolve(inherited, **{name: getattr(checked, name) for name in given})


def _without_rivals(inherited: Elevators, own: Mapping[str, Any]) -> Elevators:
    """Drop the inherited way of giving size or motion, where the bank uses the other way."""
    changes: dict[str, Any] = {}
    if "rated_load" in own or "capacity" in own:
        changes |= {"capacity": None, "rated_load": None}
    if "floor_time" in own:
        changes |= dict.fromkeys(JERK_LIMITED)
    elif own.keys() & JERK_LIMITED and inherited.floor_time is not None:
        changes |= {**JERK_LIMITED, "floor_time": None, "run_overhead": None}
    return evolve(inherited, **changes)
