"""The configs and example plug-ins that come with the package."""

from pathlib import Path

_INSTALLED = Path(__file__).with_name("shipped")
FOLDER = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[2] / "configs"


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.toml"))}


def shipped_examples() -> dict[str, Path]:
    return {path.name: path for path in sorted(FOLDER.glob("examples/*.py"))}
