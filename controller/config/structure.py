"""Turn TOML values into the schema's classes, strictly, and back."""

import datetime
import json
import sys
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import attrs
import cattrs

from controller.config.schema import Amount, Config, FloorName, Matrix, Percent
from controller.errors import InputError, quoted, suggestion

T = TypeVar("T")

_WANTED = {int: "a whole number", float: "a number", str: "text in quotes", bool: "true or false"}
_EXAMPLES: dict[Any, str] = {
    Mapping[str, Amount]: " by floor, such as {2 = 5}",
    Mapping[str, Percent]: " of percentages by floor, such as {2 = 40}",
    Matrix: " by origin and then destination, such as {1 = {2 = 5}}",
}


class _Refusal(Exception):  # noqa: N818
    """A bad value. It learns its key on the way up through the tables."""

    def __init__(self, reason: str, key: str = "") -> None:
        self.reason, self.key = reason, key

    def under(self, name: str) -> "_Refusal":
        return _Refusal(self.reason, f"{name}.{self.key}" if self.key else name)


def _origin(kind: Any) -> Any:
    """The overloads of `get_origin` would have mypy take it for a `ParamSpec`."""
    return get_origin(kind)


def _scalar(value: Any, kind: type) -> Any:
    if kind is str and isinstance(value, datetime.time | datetime.date):
        return value.isoformat()
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    raise _Refusal(f"expected {_WANTED[kind]}, got {quoted(value)}")


def _in_range(value: Any, annotated: Any) -> Any:
    kind, bounds = get_args(annotated)
    number = _scalar(value, kind)
    if not bounds.low <= number <= bounds.high:  # NaN fails too
        raise _Refusal(f"must be from {bounds.low:,} to {bounds.high:,}, got {quoted(value)}")
    # Below the smallest normal float, a quotient can be 0 and a weighted draw can miss its weights.
    return kind(number if number >= sys.float_info.min else 0)


def _choice(value: Any, literal: Any) -> Any:
    if value not in get_args(literal):
        raise _Refusal(f"{quoted(value)} is unknown; {suggestion(str(value), get_args(literal))}")
    return value


def _one_of(value: Any, union: Any) -> Any:
    """A list, a table or text goes to the member of its own kind; all else to the first."""
    members = [member for member in get_args(union) if member is not NoneType]
    if value is None and NoneType in get_args(union):
        return None
    if isinstance(value, list | tuple):
        members.sort(key=lambda member: _origin(member) is not tuple)
    elif isinstance(value, Mapping):
        members.sort(key=lambda member: _origin(member) is not Mapping)
    elif isinstance(value, str | datetime.time | datetime.date):
        members.sort(key=lambda member: member is not str)
    elif _origin(members[0]) is tuple:
        members.sort(key=lambda member: _origin(member) is tuple)
    needs_list = tuple[FloorName, ...] in members and str not in members
    if needs_list and isinstance(value, str) and ".." in value:
        raise _Refusal(f"a range goes in a list, as [{json.dumps(value[:40])}]")
    return _converter.structure(value, members[0])


def _list(value: Any, kind: Any) -> Any:
    if not isinstance(value, list | tuple):
        raise _Refusal(f"expected a list in [brackets], got {quoted(value)}")
    return tuple(_converter.structure(item, get_args(kind)[0]) for item in value)


def _entries(table: Any, example: str = "") -> Mapping[Any, Any]:
    if not isinstance(table, Mapping):
        raise _Refusal(f"expected a table{example}, got {quoted(table)}")
    return table


def _entry(name: str, value: Any, kind: Any) -> Any:
    try:
        return _converter.structure(value, kind)
    except _Refusal as refusal:
        raise refusal.under(name) from None


def _mapping(table: Any, kind: Any) -> Any:
    entries = _entries(table, _EXAMPLES.get(kind, ""))
    return {str(k): _entry(str(k), v, get_args(kind)[1]) for k, v in entries.items()}


def _section(table: Any, cls: Any) -> Any:
    fields = {field.name: field for field in _keys(cls)}
    for name in _entries(table):
        if name not in fields:
            others = all_keys() if cls.__module__ == Config.__module__ else []
            homes = [key for key in others if key.endswith(f".{name}")]
            hint = f"did you mean {homes[0]}?" if homes else suggestion(str(name), fields)
            raise _Refusal(f"unknown key; {hint}", quoted(name).strip("'"))
    for name, field in fields.items():
        if field.default is attrs.NOTHING and name not in table:
            raise _Refusal("this key is needed", name)
    return cls(**{name: _entry(name, value, fields[name].type) for name, value in table.items()})


def _keys(cls: Any) -> list[Any]:
    return [field for field in attrs.fields(cls) if not field.name.startswith("_")]


# cattrs converts by default ("3" to 3, 2.5 to 2, anything to True); a config must not.
_converter = cattrs.Converter(detailed_validation=False)
for _applies, _hook in [
    (lambda kind: kind in _WANTED, _scalar),
    (lambda kind: _origin(kind) is Annotated, _in_range),
    (lambda kind: _origin(kind) is Literal, _choice),
    (lambda kind: _origin(kind) in (Union, UnionType), _one_of),
    (lambda kind: _origin(kind) is tuple, _list),
    (lambda kind: _origin(kind) is Mapping, _mapping),
    (attrs.has, _section),
]:
    _converter.register_structure_hook_func(_applies, _hook)
for _kind in _WANTED:
    _converter.register_structure_hook(_kind, _scalar)


def all_keys() -> list[str]:
    """Every dotted key, two levels deep."""
    keys = []
    for field in _keys(Config):
        [kind, *_] = get_args(field.type) if _origin(field.type) is UnionType else [field.type]
        inner = _keys(kind) if attrs.has(kind) else []
        keys += [f"{field.name}.{key.name}" for key in inner] or [field.name]
    return keys


def structure(table: Mapping[str, Any], cls: type[T], key: str = "") -> T:
    """`key` is the one under which the table stands, unless it is a whole file."""
    try:
        return _converter.structure(table, cls)
    except _Refusal as refusal:
        blamed = refusal.under(key) if key else refusal
        raise InputError(f"{blamed.key}: {blamed.reason}") from None


def unstructure(config: Config) -> dict[str, Any]:
    """The config as plain tables, with every key that has a value."""
    return attrs.asdict(
        config, filter=lambda field, value: value is not None and not field.name.startswith("_")
    )
