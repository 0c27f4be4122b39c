"""The configs, criteria and example plug-ins that come with the package."""

import os
from collections.abc import Mapping
from pathlib import Path

from controller.errors import InputError, quoted, suggestion

_INSTALLED = Path(__file__).with_name("shipped")
FOLDER = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[2] / "configs"


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.toml"))}


def shipped_examples() -> dict[str, Path]:
    return {path.name: path for path in sorted(FOLDER.glob("examples/*.py"))}


def shipped_criteria() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("criteria/*.toml"))}


def own_or_shipped(source: str | os.PathLike[str], shipped: Mapping[str, Path], what: str) -> Path:
    """A bare name means a shipped file, unless the user has one of that name."""
    path = Path(source)
    if path.suffix or len(path.parts) > 1 or os.path.isfile(path):  # noqa: PTH113 (never raises)
        return path
    if path.name not in shipped:
        hint = suggestion(path.name, shipped)
        raise InputError(f"{quoted(str(source))} is neither a file nor {what}; {hint}")
    return shipped[path.name]
