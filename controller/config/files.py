"""Finding and reading input files, the user's or the shipped ones, and reading and writing TOML."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli

from controller.errors import InputError, printable, quoted, suggestion

_INSTALLED = Path(__file__).with_name("shipped")
SHIPPED = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[2] / "configs"

_BACKSLASH_HINT = (
    "; in double quotes a backslash starts an escape, such as \\t for a tab; "
    "write a path with / or in single quotes"
)


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}


def shipped_examples() -> dict[str, Path]:
    return {path.name: path for path in sorted(SHIPPED.glob("examples/*.py"))}


def shipped_criteria() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("criteria/*.toml"))}


def shipped_challenges() -> dict[str, Path]:
    """Returns them in the order of the ladder, which a number before each file's name gives."""
    paths = sorted(SHIPPED.glob("challenges/*.toml"))
    return {path.stem.partition("_")[2]: path for path in paths}


def own_or_shipped(source: str | os.PathLike[str], shipped: Mapping[str, Path], what: str) -> Path:
    """Returns the shipped file that a bare name means, unless the user has one of that name."""
    path = Path(source)
    if path.suffix or len(path.parts) > 1 or os.path.isfile(path):  # noqa: PTH113 (never raises)
        return path
    if path.name not in shipped:
        hint = suggestion(path.name, shipped)
        raise InputError(f"{quoted(str(source))} is neither a file nor {what}; {hint}")
    return shipped[path.name]


def read_text(path: Path, max_bytes: int) -> str:
    return decode(read_bytes(path, max_bytes), path)


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if (size := path.stat().st_size) <= max_bytes:
            with path.open("rb") as file:
                data = file.read(size or max_bytes + 1)  # a pipe has no size
            size = len(data)
    except (OSError, ValueError) as error:
        # TOML reads "data\today.csv" without complaint, as a name with a tab in it.
        hint = _BACKSLASH_HINT if any(character < " " for character in str(path)) else ""
        reason = getattr(error, "strerror", error)
        raise InputError(f"{printable(str(path))}: cannot read it: {reason}{hint}") from None
    if size > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes:,} bytes")
    return data


def decode(data: bytes, path: Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1  # `start` skips a byte order mark
        raise InputError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None


def parse_table(text: str) -> dict[str, Any]:
    """Read TOML 1.1. `tomllib` does so only from Python 3.15, and a config must mean one thing."""
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        # An escaped closing quote, as in "data\", can carry the error to the end of the text.
        line = text.rstrip().split("\n")[: error.lineno][-1]
        hint = _BACKSLASH_HINT if "\\" in line else ""
        raise InputError(f"not valid TOML: {error}: {quoted(line)}{hint}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None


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
