"""From a file and overrides to a checked config."""

import json
import os
import tomllib
from collections.abc import Iterator, Mapping
from copy import deepcopy
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from attrs import evolve

from controller.config.files import read_text
from controller.config.limits import MAX_CONFIG_BYTES, MAX_TICKS
from controller.config.models import MODELS, POISSON_KEYS
from controller.config.schema import Config, Traffic
from controller.config.shipped import shipped_configs
from controller.config.site import Site, blaming
from controller.config.structure import structure, unstructure
from controller.errors import InputError, quoted, suggestion

Table = dict[str, Any]

_JERK_LIMITED = {"speed": 2.5, "acceleration": 1.0, "jerk": 1.5}


def load_config(
    source: str | os.PathLike[str], overrides: Mapping[str, Any] | None = None
) -> Config:
    """Load a TOML file, or a shipped config by its bare name.

    `overrides` maps dotted keys to values, like `--set`. Raises `InputError`.
    """
    path = config_path(source)
    text = read_text(path, MAX_CONFIG_BYTES)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid TOML: {error}") from None
    _anchor_paths(table, path.parent)
    return config_from(table, overrides or {}, str(source))


def config_path(source: str | os.PathLike[str]) -> Path:
    path, shipped = Path(source), shipped_configs()
    if path.suffix or len(path.parts) > 1 or os.path.isfile(path):  # noqa: PTH113 (never raises)
        return path
    if path.name not in shipped:
        hint = suggestion(path.name, shipped)
        raise InputError(f"{quoted(str(source))} is neither a file nor a shipped config; {hint}")
    return shipped[path.name]


def config_from(table: Table, overrides: Mapping[str, Any], source: str) -> Config:
    table = deepcopy(table)
    with blaming(source):
        for key, value in overrides.items():
            _put(table, key, os.fspath(value) if isinstance(value, os.PathLike) else value)
        if "traffic.path" in overrides and "traffic.kind" not in overrides:
            _put(table, "traffic.kind", "file")
        _anchor_paths(table, Path())
        return evolve(_resolve(table), _source=source)


def config_table(config: Config) -> Table:
    """The keys that mean something in this config's model. `config_from` takes it back."""
    table: Table = {}
    for key, value in _dotted(unstructure(config)):
        if MODELS[config.model].uses(key):
            _put(table, key, value)
    return table


def parse_setting(text: str) -> tuple[str, Any]:
    """`KEY=VALUE` from the command line: the value is TOML, or else a string."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{quoted(text)}: expected KEY=VALUE, such as elevators.count=4")
    return key.strip(), parse_value(value)


def parse_value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text.strip()


def _put(table: Table, key: str, value: Any) -> None:
    *sections, name = key.split(".")
    for section in sections:
        table = table.setdefault(section, {})
        if not isinstance(table, dict):
            raise InputError(f"{key}: {section} is not a table")
    table[name] = deepcopy(value)


def _dotted(table: Table) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from ((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            yield name, value


def _anchor_paths(table: Table, folder: Path) -> None:
    """Make file names absolute, so that they mean the same wherever the config goes."""
    values = dict(_dotted(table))
    if isinstance(path := values.get("traffic.path"), str):
        _put(table, "traffic.path", str((folder / path).absolute()))
    if isinstance(algorithm := values.get("dispatch.algorithm"), str) and ".py:" in algorithm:
        _put(table, "dispatch.algorithm", str((folder / algorithm).absolute()))


def _resolve(table: Table) -> Config:
    model = structure(table).model  # every key is checked, used or not
    traits = MODELS[model]
    given = {key: value for key, value in _dotted(table) if value is not None}
    used = {key: value for key, value in given.items() if traits.uses(key)}
    resolved: Table = {}
    for key, value in {**traits.defaults, **_implied(used, model), **used}.items():
        _put(resolved, key, value)
    config = structure(resolved)
    _check(config)
    idle = [f"{key} has no effect in the {model} model" for key in given if key not in used]
    return evolve(config, _warnings=(*idle, *_doubts(config)))


def _doubts(config: Config) -> Iterator[str]:
    """What is legal but probably not meant: mostly, keys that others leave with no effect."""
    traffic, default = config.traffic, Traffic()
    foreign = {"per_floor": POISSON_KEYS, "poisson": ("gap",)}.get(traffic.kind, ())
    for key in foreign:
        if getattr(traffic, key) != getattr(default, key):
            yield f"traffic.{key} has no effect on {traffic.kind} traffic"
    for key in ("demand", "mix") if traffic.profile else ():
        own = [period.pattern or getattr(period, key) is not None for period in traffic.profile]
        if all(own) and (traffic.pattern or getattr(traffic, key) is not None):
            yield f"each period of traffic.profile has its own {key}, which overrules this one"
    names = config.building.floors if isinstance(config.building.floors, tuple) else ()
    if config.building.lobby is None and not config.ticks and "G" in names[1:]:
        yield f'the lobby is the bottom floor, {names[0]}; did you mean building.lobby = "G"?'
    # Options for other algorithms are normal in a comparison; a near miss is a slip.
    name, options = config.dispatch.algorithm.rpartition(":")[2], config.dispatch.options
    for other in options if name not in options else ():
        if get_close_matches(other.lower(), [name.lower()], cutoff=0.8):
            yield f"dispatch.options.{other} has no effect; did you mean {name}?"


def _implied(given: Table, model: str) -> Table:
    """Defaults that depend on what else the config says."""
    implied: Table = {}
    if "traffic.path" in given:
        implied["traffic.kind"] = "file"
    elif model != "collective":
        implied["traffic.kind"] = "random"
    elif any(key.startswith("traffic.") for key in given):
        implied["traffic.kind"] = "per_floor" if "traffic.gap" in given else "poisson"
    if (implied | given).get("traffic.kind") != "file":
        implied["duration"] = 3600 if model == "collective" else 100
    if "elevators.floor_time" in given:
        implied["elevators.run_overhead"] = 0
    elif model == "collective":
        implied |= {f"elevators.{key}": value for key, value in _JERK_LIMITED.items()}
    return implied


def _check(config: Config) -> None:
    """What no single key can be blamed for by its type or range."""
    Site.of(config)
    elevators, traffic, duration = config.elevators, config.traffic, config.duration
    if elevators.floor_time is not None:
        for key in _JERK_LIMITED:
            if getattr(elevators, key) is not None:
                raise InputError(f"elevators.{key}: give either this or floor_time, not both")
    elif elevators.run_overhead:
        raise InputError("elevators.run_overhead: it goes with floor_time, not with speed")
    if config.doors.transfer_sd > 3 * config.doors.transfer:
        raise InputError("doors.transfer_sd: it can be at most three times doors.transfer")
    if traffic.kind not in (kinds := ("none", "file", *MODELS[config.model].generators)):
        raise InputError(f"traffic.kind: the {config.model} model takes {', '.join(kinds)}")
    if traffic.kind == "file" and traffic.path is None:
        raise InputError('traffic.path: kind = "file" needs the path of an arrivals file')
    if len(traffic.gap) != 2 or traffic.gap[0] > traffic.gap[1]:
        raise InputError("traffic.gap: expected [shortest, longest], in whole seconds")
    if config.ticks and duration is not None and (duration % 1 or duration > MAX_TICKS):
        raise InputError(f"duration: expected a whole number of ticks, at most {MAX_TICKS:,}")
    try:
        json.dumps(config.dispatch.options, allow_nan=False)  # they go into the trace
    except (TypeError, ValueError):
        raise InputError("dispatch.options: use finite numbers, text, lists and tables") from None
