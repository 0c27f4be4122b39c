"""Reading a user's text file, with every failure turned into one clear message."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from controller.errors import InputError


def read_text(path: Path, max_bytes: int) -> str:
    return decode(read_bytes(path, max_bytes), path)


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if (size := path.stat().st_size) <= max_bytes:
            with path.open("rb") as file:
                data = file.read(size or max_bytes + 1)  # a pipe has no size
            size = len(data)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot read it: {getattr(error, 'strerror', error)}") from None
    if size > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes:,} bytes")
    return data


def decode(data: bytes, path: Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1  # `start` skips a byte order mark
        raise InputError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None


def toml_value(value: Any) -> str:
    """Returns a value as TOML on one line. A table's keys that are None are left out."""
    import tomlkit  # most commands write no TOML

    def inline(value: Any) -> Any:
        if isinstance(value, Mapping):
            table = tomlkit.inline_table()
            table.update({key: inline(each) for key, each in value.items() if each is not None})
            return table
        if isinstance(value, list | tuple):
            array = tomlkit.array()
            array.extend(map(inline, value))
            return array
        return tomlkit.item(value)

    return str(inline(value).as_string())
