"""From a file and overrides to a checked config.

The steps are those of `config_from`: put the overrides into the file's table, make its paths
absolute, fill in the defaults that depend on other keys, build the `Config`, and check it.
"""

import datetime
import os
import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from attrs import evolve

from controller.config.banks import bank_configs, check_bank_names
from controller.config.checks import check, overruled
from controller.config.files import own_or_shipped, parse_table, read_text, shipped_configs
from controller.config.limits import MAX_CONFIG_BYTES, MAX_NESTING
from controller.config.models import TRAFFIC_KEYS, ModelTraits
from controller.config.ranges import with_ranges_spelt_out
from controller.config.schema import IDEAL_DELAYS, JERK_LIMITED, REAL_DELAYS, Config
from controller.config.structure import structure, unstructure
from controller.errors import InputError, blaming, quoted, suggestion

TomlTable = dict[str, Any]

_DOT = re.compile(r"(?<!\.)\.(?!\.)")  # between the parts of a key; two dots make a range
_RIVALS = {"capacity": "rated_load", "rated_load": "capacity"}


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
    return own_or_shipped(source, shipped_configs(), "a shipped config")


def config_from(table: TomlTable, overrides: Mapping[str, Any], source: str) -> Config:
    """Check a table with its overrides, and fill in the defaults."""
    with blaming(source):
        table = plain(table)
        _override(table, overrides)
        _anchor_paths(table, Path())
        config = _resolve(table)
        warnings = (*config.warnings, *overruled(config, overrides))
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
    if "traffic.path" in overrides and overrides.get("traffic.kind", "file") == "file":
        _drop_generated_traffic(table)  # the file is meant to replace it: nothing to warn of
    _check_banks_exist(table, overrides)
    for key in overrides:
        _drop_rival(table, key)
    for key, value in overrides.items():
        _put(table, key, os.fspath(value) if isinstance(value, os.PathLike) else value)
    if "traffic.path" in overrides and "traffic.kind" not in overrides:
        _put(table, "traffic.kind", "file")


def _drop_generated_traffic(table: TomlTable) -> None:
    if isinstance(traffic := table.get("traffic"), dict):
        generated = {key for kind, keys in TRAFFIC_KEYS.items() if kind != "file" for key in keys}
        table["traffic"] = {key: value for key, value in traffic.items() if key not in generated}


def _check_banks_exist(table: TomlTable, overrides: Mapping[str, Any]) -> None:
    """Refuse a misspelt name, which would add a bank that serves every floor."""
    banks = table.get("banks")
    if not isinstance(banks, dict) or not banks or "banks" in overrides:
        return
    for key in overrides:
        section, *path = _DOT.split(key)
        if section != "banks" or len(path) < 2 or (name := path[0]) in banks:
            continue
        if overrides.keys().isdisjoint([f"banks.{name}", f"banks.{name}.serves"]):
            raise InputError(
                f"{key}: there is no bank {quoted(name)}; {suggestion(name, banks)} "
                f"(to add one, set banks.{name}.serves too)"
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


def _anchor_paths(table: TomlTable, folder: Path) -> None:
    """Make file names absolute, so that they mean the same wherever the config goes."""
    values = dict(_dotted(table))
    for key in ("traffic.path", "project.logo"):
        if isinstance(path := values.get(key), str):
            _put(table, key, str((folder / path).absolute()))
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
    whole = structure(table, Config)  # every key is checked, used or not
    check_bank_names(list(whole.banks))
    traits = whole.traits
    if traits.real_delays:
        _fill_in_delays(table, whole)
    given = {key: value for key, value in _dotted(table) if value is not None}
    used = {key: value for key, value in given.items() if traits.uses(key)}
    resolved: TomlTable = {}
    for key, value in {**traits.defaults, **_implied(used, traits), **used}.items():
        _put(resolved, key, value)
    config = with_ranges_spelt_out(structure(resolved, Config))
    warnings = check(config)
    idle = [f"{key} has no effect in the {traits.name}" for key in given if key not in used]
    return evolve(config, warnings=(*idle, *warnings))


def _implied(given: TomlTable, traits: ModelTraits) -> TomlTable:
    """Returns the defaults that depend on what else the config says."""
    implied: TomlTable = {}
    if "traffic.path" in given:
        implied["traffic.kind"] = "file"
    elif any(key.startswith("traffic.") for key in given) or "random" in traits.generators:
        implied["traffic.kind"] = "per_floor" if "traffic.gap" in given else traits.generators[0]
    if (implied | given).get("traffic.kind") != "file":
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
