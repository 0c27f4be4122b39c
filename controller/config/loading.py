"""From a file and overrides to a checked config.

The steps are those of `config_from`: put the overrides into the file's table, make its paths
absolute, fill in the defaults that depend on other keys, build the `Config`, and check it.
"""

import datetime
import os
import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from math import inf
from pathlib import Path
from typing import Any

from attrs import evolve

from controller.config.banks import bank_configs, check_names
from controller.config.checks import check, overruled
from controller.config.files import (
    own_or_shipped,
    parse_table,
    read_text,
    shipped_challenges,
    shipped_configs,
    shipped_criteria,
)
from controller.config.limits import MAX_CONFIG_BYTES, MAX_NESTING
from controller.config.models import TRAFFIC_KEYS, ModelTraits
from controller.config.populations import unreached
from controller.config.ranges import with_ranges_spelt_out
from controller.config.schema import IDEAL_DELAYS, JERK_LIMITED, REAL_DELAYS, Config
from controller.config.structure import structure, unstructure
from controller.errors import InputError, blaming, quoted, suggestion

TomlTable = dict[str, Any]

_DOT = re.compile(r"(?<!\.)\.(?!\.)")  # between the parts of a key; two dots make a range
_RIVALS = {"capacity": "rated_load", "rated_load": "capacity"}
# An override adds a bank or a population only with one of these keys. Else it is likely a slip.
_KEYS_THAT_ADD = {"banks": ("serves",), "populations": ("traffic", "population", "banks")}


def load_config(
    source: str | os.PathLike[str], overrides: Mapping[str, Any] | None = None
) -> Config:
    """Load a TOML file, or a shipped config by its bare name.

    `overrides` maps dotted keys to values, like `--set`. Raises `InputError`.
    """
    path = config_path(source)
    text = read_text(path, MAX_CONFIG_BYTES)
    with blaming(str(source)):
        table = parse_table(text)
        _anchor_paths(table, path.parent)
    return _load(table, overrides or {}, str(source), str(path.absolute()))


def reload_config(config: Config, overrides: Mapping[str, Any]) -> Config:
    """Load it again from its file as that was then, with these overrides in place of its own."""
    return _load(config.file_table, overrides, config.source, config.file)


def _load(table: TomlTable, overrides: Mapping[str, Any], source: str, file: str | None) -> Config:
    config = config_from(table, overrides, source)
    return evolve(config, file=file, file_table=table, overrides=plain(overrides))


def config_path(source: str | os.PathLike[str]) -> Path:
    return own_or_shipped(source, shipped_configs() | shipped_challenges(), "a shipped config")


def config_from(table: TomlTable, overrides: Mapping[str, Any], source: str) -> Config:
    """Check a table with its overrides, and fill in the defaults."""
    with blaming(source):
        table = plain(table)
        _override(table, overrides)
        _anchor_paths(table, Path())
        config = _resolve(table)
        warnings = (*config.warnings, *overruled(config, overrides), *unreached(config, overrides))
        return evolve(config, source=source, warnings=warnings)


def config_table(config: Config) -> TomlTable:
    """Returns the keys that mean something in this config's model. `config_from` takes it back."""
    table: TomlTable = {}
    for key, value in _dotted(unstructure(config)):
        if config.traits.uses(key):
            _put(table, key, value)
    return table


def given_keys(config: Config) -> set[str]:
    """Returns the dotted keys that the file or an override sets. All others have their defaults."""

    def keys_in(table: TomlTable, prefix: str) -> Iterator[str]:
        for name, value in table.items():
            if value is not None:
                yield f"{prefix}{name}"
            if isinstance(value, dict):
                yield from keys_in(value, f"{prefix}{name}.")

    table = plain(config.file_table)
    _override(table, config.overrides)
    return set(keys_in(table, ""))


def parse_setting(text: str) -> tuple[str, Any]:
    """Read `KEY=VALUE` from the command line."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{quoted(text)}: expected KEY=VALUE, such as elevators.count=4")
    return key.strip(), parse_value(value)


def parse_value(text: str) -> Any:
    """Read TOML, or else a string. A time or a date stays as it was typed."""
    try:
        value = parse_table(f"value = {text}")["value"]
    except InputError:
        return text.strip()
    return text.strip() if isinstance(value, datetime.time | datetime.date) else value


def plain(value: Any, depth: int = 0) -> Any:
    """Returns a copy, with Python's own numbers and lists in place of NumPy's."""
    if depth > MAX_NESTING:
        raise InputError(f"keys and lists are nested deeper than the limit of {MAX_NESTING}")
    if isinstance(value, Mapping):
        return {plain(key): plain(inner, depth + 1) for key, inner in value.items()}
    if type(value) in (list, tuple):
        return type(value)(plain(item, depth + 1) for item in value)
    return value.tolist() if hasattr(value, "tolist") else deepcopy(value)


def _override(table: TomlTable, overrides: Mapping[str, Any]) -> None:
    files = {key: traffic for key, traffic in _traffics(table) if f"{key}.path" in overrides}
    for key, traffic in files.items():
        if overrides.get(f"{key}.kind", "file") == "file":
            _replace_by_a_file(traffic)
    for section in _KEYS_THAT_ADD:
        _check_names_exist(section, table.get(section), overrides)
    for key in overrides:
        _drop_rival(table, key)
    for key, value in overrides.items():
        _put(table, key, os.fspath(value) if isinstance(value, os.PathLike) else value)


def _populations(table: TomlTable) -> dict[str, TomlTable]:
    """Returns their tables. What is none is refused later, with all else of a wrong type."""
    tables = table.get("populations")
    named = tables.items() if isinstance(tables, dict) else ()
    return {name: each for name, each in named if isinstance(each, dict)}


def _traffics(table: TomlTable) -> Iterator[tuple[str, TomlTable]]:
    """Yields each table of traffic, with its key."""
    owners = {f"populations.{name}.": each for name, each in _populations(table).items()}
    for prefix, owner in {"": table, **owners}.items():
        if isinstance(traffic := owner.get("traffic"), dict):
            yield f"{prefix}traffic", traffic


def _replace_by_a_file(traffic: TomlTable) -> None:
    """Drop the keys of generated traffic. The file is meant to replace it: nothing to warn of."""
    traffic["kind"] = "file"
    for key in (key for kind, keys in TRAFFIC_KEYS.items() if kind != "file" for key in keys):
        traffic.pop(key, None)


def _check_names_exist(section: str, known: object, overrides: Mapping[str, Any]) -> None:
    """Refuse a misspelt name, which would add a bank or a population that spans every floor."""
    if not isinstance(known, dict) or not known or section in overrides:
        return
    for key in overrides:
        first, *path = _DOT.split(key)
        if first != section or len(path) < 2 or (name := path[0]) in known:
            continue
        adding = [f"{section}.{name}.{each}" for each in _KEYS_THAT_ADD[section]]
        if overrides.keys().isdisjoint([f"{section}.{name}", *adding]):
            raise InputError(
                f"{key}: there is no {section.removesuffix('s')} {quoted(name)}; "
                f"{suggestion(name, known)} (to add one, set {adding[0]} too)"
            )


def _drop_rival(table: TomlTable, key: str) -> None:
    """Drop a car's size in people if it is overridden in kilograms, and the reverse."""
    *path, name = _DOT.split(key)
    section: Any = table
    for part in path:
        section = section.get(part) if isinstance(section, dict) else None
    if path[-1:] == ["elevators"] and name in _RIVALS and isinstance(section, dict):
        section.pop(_RIVALS[name], None)


def _put(table: TomlTable, key: str, value: Any) -> None:
    *sections, name = _DOT.split(key)
    for section in sections:
        table = table.setdefault(section, {})
        if not isinstance(table, dict):
            raise InputError(f"{key}: {section} is not a table")
    table[name] = plain(value, depth=len(sections) + 1)


def _dotted(table: TomlTable) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from ((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            yield name, value


def _flat(table: TomlTable, prefix: str = "") -> TomlTable:
    """Returns `{"wait.max" = 9}` for `{wait.max = 9}`, which TOML reads as a table in a table."""
    flat: TomlTable = {}
    for name, value in table.items():
        key = f"{prefix}{name}"
        flat |= _flat(value, f"{key}.") if isinstance(value, dict) else {key: value}
    return flat


def _anchor_paths(table: TomlTable, folder: Path) -> None:
    """Make file names absolute, so that they mean the same wherever the config goes."""
    values = dict(_dotted(table))
    for _, traffic in _traffics(table):
        if isinstance(path := traffic.get("path"), str):
            traffic["path"] = str((folder / path).absolute())
    for population in _populations(table).values():
        if isinstance(name := population.get("criteria"), str) and name not in shipped_criteria():
            is_file = Path(name).suffix or os.path.isfile(folder / name)  # noqa: PTH113
            population["criteria"] = str((folder / name).absolute()) if is_file else name
    if isinstance(logo := values.get("project.logo"), str):
        _put(table, "project.logo", str((folder / logo).absolute()))
    if isinstance(program := values.get("lab.program"), str) and ".py:" in program:
        _put(table, "lab.program", str((folder / program).absolute()))
    banks = [bank for key, bank in values.items() if key.startswith("banks.")]
    for dispatch in [each.get("dispatch") for each in (table, *banks) if isinstance(each, dict)]:
        algorithm = dispatch.get("algorithm") if isinstance(dispatch, dict) else None
        if isinstance(dispatch, dict) and isinstance(algorithm, str) and ".py:" in algorithm:
            dispatch["algorithm"] = str((folder / algorithm).absolute())


def _fill_in_delays(table: TomlTable, config: Config) -> None:
    """Give the delays of a real lift to cars with jerk-limited motion, and ideal ones to the rest.

    They are written into the table, so that a trace's header says what each bank ran with.
    """
    given = {key for key, value in _dotted(table) if value is not None}
    usual = REAL_DELAYS if config.elevators.floor_time is None else IDEAL_DELAYS
    for key in [key for key in usual if key not in given]:
        _put(table, key, usual[key])
        for bank in bank_configs(config):
            own = REAL_DELAYS if bank.elevators.floor_time is None else IDEAL_DELAYS
            if own != usual and not bank.sets(key):
                _put(table, f"banks.{bank.name}.{key}", own[key])


def _resolve(table: TomlTable) -> Config:
    """Build the config from the keys that its model uses, and warn of the others."""
    for population in _populations(table).values():
        if population.get("patience") == inf:  # the only way for an override to take it out
            del population["patience"]
    if isinstance(goal := table.get("goal"), dict):
        goal |= {side: _flat(each) for side, each in goal.items() if isinstance(each, dict)}
    whole = structure(table, Config)  # every key is checked, used or not
    check_names("banks", list(whole.banks))
    check_names("populations", list(whole.populations))
    traits = whole.traits
    if traits.real_delays:
        _fill_in_delays(table, whole)
    for key, traffic in _traffics(table):
        keys = {name for name, value in traffic.items() if value is not None}
        if key != "traffic" and keys and "kind" not in keys:
            traffic["kind"] = _kind_of(keys, traits)
    given = {key: value for key, value in _dotted(table) if value is not None}
    used = {key: value for key, value in given.items() if traits.uses(key)}
    resolved: TomlTable = {}
    for key, value in {**traits.defaults, **_implied(used, traits), **used}.items():
        _put(resolved, key, value)
    config = with_ranges_spelt_out(structure(resolved, Config))
    warnings = check(config)
    idle = [f"{key} has no effect in the {traits.name}" for key in given if key not in used]
    return evolve(config, warnings=(*idle, *warnings))


def _kind_of(keys: set[str], traits: ModelTraits) -> str:
    """Returns the kind of the traffic that has these keys."""
    if "path" in keys:
        return "file"
    return "per_floor" if "gap" in keys else traits.generators[0]


def _implied(given: TomlTable, traits: ModelTraits) -> TomlTable:
    """Returns the defaults that depend on what else the config says."""
    implied: TomlTable = {}
    traffic = {key.removeprefix("traffic.") for key in given if key.startswith("traffic.")}
    if traffic or "random" in traits.generators:
        implied["traffic.kind"] = _kind_of(traffic, traits)
    own = [
        each.get("traffic") or {} for key, each in given.items() if key.startswith("populations.")
    ]
    if "file" not in [(implied | given).get("traffic.kind"), *(each.get("kind") for each in own)]:
        implied["duration"] = traits.time_scale.usual
    if not traits.uses("drain"):
        implied["drain"] = False
    if "elevators.rated_load" in given:
        implied["elevators.capacity"] = None
    if "elevators.floor_time" in given:
        implied["elevators.run_overhead"] = 0
    elif traits.uses("elevators.speed"):
        implied |= {f"elevators.{key}": value for key, value in JERK_LIMITED.items()}
    return implied
