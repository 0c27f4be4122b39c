"""Turn TOML values into the schema's classes, and back.

It is strict, where libraries for this convert: "3" is no number, 2.5 no whole one, and "no" not
false. Each message names the dotted key, which every function here is handed as `key`.
"""

import datetime
import json
import sys
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin

import attrs

from controller.config.schema import Amount, Config, FloorName, Matrix, Percent
from controller.errors import InputError, quoted, suggestion

T = TypeVar("T")

_WANTED = {int: "a whole number", float: "a number", str: "text in quotes", bool: "true or false"}
_EXAMPLES: dict[Any, str] = {
    Mapping[str, Amount]: " by floor, such as {2 = 5}",
    Mapping[str, Percent]: " of percentages by floor, such as {2 = 40}",
    Matrix: " by origin and then destination, such as {1 = {2 = 5}}",
}


def structure(table: Mapping[str, Any], cls: type[T], key: str = "") -> T:
    """Returns the table as a `cls`. It stands under `key`, unless it is a whole file."""
    return cast(T, _section(table, cls, key))


def unstructure(config: Config) -> dict[str, Any]:
    """Returns the config as plain tables, with every key that has a value."""
    return attrs.asdict(config, filter=lambda field, value: _is_key(field) and value is not None)


def all_keys() -> list[str]:
    """Returns every dotted key of a config, two levels deep."""
    keys = []
    for name, field in _keys(Config).items():
        kind = get_args(field.type)[0] if isinstance(field.type, UnionType) else field.type
        keys += [f"{name}.{inner}" for inner in _keys(kind)] if attrs.has(kind) else [name]
    return keys


def _is_key(field: Any) -> bool:
    return bool(field.eq)  # see the end of `Config`


def _keys(cls: Any) -> dict[str, Any]:
    return {field.name: field for field in attrs.fields(cls) if _is_key(field)}


def _value(value: Any, kind: Any, key: str) -> Any:
    origin: Any = get_origin(kind)
    if kind is Any:
        return value
    if origin in (Union, UnionType):
        return _one_of(value, get_args(kind), key)
    if origin is Annotated:
        return _in_range(value, kind, key)
    if origin is Literal:
        return _choice(value, get_args(kind), key)
    if origin is tuple:
        return _list(value, get_args(kind)[0], key)
    if origin is Mapping:
        return _mapping(value, kind, key)
    if attrs.has(kind):
        return _section(value, kind, key)
    return _scalar(value, kind, key)


def _scalar(value: Any, kind: type, key: str) -> Any:
    if kind is str and isinstance(value, datetime.time | datetime.date):
        return value.isoformat()
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    raise InputError(f"{key}: expected {_WANTED[kind]}, got {quoted(value)}")


def _in_range(value: Any, annotated: Any, key: str) -> Any:
    kind, bounds = get_args(annotated)
    number = _scalar(value, kind, key)
    if not bounds.low <= number <= bounds.high:  # NaN fails too
        limits = f"from {bounds.low:,} to {bounds.high:,}"
        raise InputError(f"{key}: must be {limits}, got {quoted(value)}")
    # Below the smallest normal float, a quotient can be 0 and a weighted draw can miss its weights.
    return kind(number if number >= sys.float_info.min else 0)


def _choice(value: Any, choices: tuple[str, ...], key: str) -> Any:
    if value not in choices:
        raise InputError(f"{key}: {quoted(value)} is unknown; {suggestion(str(value), choices)}")
    return value


def _one_of(value: Any, members: tuple[Any, ...], key: str) -> Any:
    """Read a list, a table or text as the member of its own shape, and all else as the first."""
    if value is None and NoneType in members:
        return None
    needs_list = tuple[FloorName, ...] in members and str not in members
    if needs_list and isinstance(value, str) and ".." in value:
        raise InputError(f"{key}: a range goes in a list, as [{json.dumps(value[:40])}]")
    kinds = [member for member in members if member is not NoneType]
    if isinstance(value, list | tuple):
        fitting = [kind for kind in kinds if get_origin(kind) is tuple]
    elif isinstance(value, Mapping):
        fitting = [kind for kind in kinds if get_origin(kind) is Mapping]
    elif isinstance(value, str | datetime.time | datetime.date):
        fitting = [kind for kind in kinds if kind is str]
    else:
        fitting = [kind for kind in kinds if get_origin(kind) is not tuple]
    return _value(value, (fitting or kinds)[0], key)


def _list(value: Any, kind: Any, key: str) -> tuple[Any, ...]:
    if not isinstance(value, list | tuple):
        raise InputError(f"{key}: expected a list in [brackets], got {quoted(value)}")
    return tuple(_value(item, kind, key) for item in value)


def _mapping(table: Any, kind: Any, key: str) -> dict[str, Any]:
    _check_is_table(table, key, _EXAMPLES.get(kind, ""))
    inner = get_args(kind)[1]
    return {str(name): _value(value, inner, f"{key}.{name}") for name, value in table.items()}


def _section(table: Any, cls: Any, key: str) -> Any:
    _check_is_table(table, key)
    fields, prefix = _keys(cls), f"{key}." if key else ""
    for name in table:
        if name not in fields:
            others = all_keys() if cls.__module__ == Config.__module__ else []
            homes = [other for other in others if other.endswith(f".{name}")]
            meant = [f"{name}s", *homes[:1]] if homes and f"{name}s" in fields else homes[:1]
            hint = f"did you mean {' or '.join(meant)}?" if meant else suggestion(str(name), fields)
            shown = quoted(name).strip("'")
            raise InputError(f"{prefix}{shown}: unknown key; {hint}")
    for name, field in fields.items():
        if field.default is attrs.NOTHING and name not in table:
            raise InputError(f"{prefix}{name}: this key is needed")
    return cls(**{name: _value(table[name], fields[name].type, prefix + name) for name in table})


def _check_is_table(table: Any, key: str, example: str = "") -> None:
    if not isinstance(table, Mapping):
        raise InputError(f"{key}: expected a table{example}, got {quoted(table)}")
