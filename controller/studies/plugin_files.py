"""A user's plug-in as files: packed on the user's machine, and unpacked where it is to run."""

import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from controller.config.banks import algorithms_named, with_algorithms_renamed
from controller.config.files import read_bytes
from controller.config.limits import MAX_CONFIG_BYTES
from controller.config.schema import Config
from controller.dispatch.plugins import plugin_file, without_folder
from controller.errors import InputError

_NOT_OWN = {"controller", "devices", *sys.stdlib_module_names}


def _own_package(algorithm: str) -> Path | None:
    """The file or folder behind `package.module:Name`, unless that is an installed library."""
    name = _package_name(algorithm)
    if name in ("", "controller") or (spec := find_spec(name)) is None:
        return None
    path = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))
    return path if path.name and path.parent not in map(Path, _libraries()) else None


@cache
def _libraries() -> tuple[str, ...]:
    return sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()


def is_own_module(name: str) -> bool:
    """Whether a module that has been imported is a file of the user's, and no library's."""
    module = sys.modules.get(name)
    if not issubclass(type(module), ModuleType):  # cffi's libraries would fool isinstance
        return False
    # Not by getattr, which would wake a module that loads itself on first use.
    file = object.__getattribute__(module, "__dict__").get("__file__")
    return (
        isinstance(file, str)
        and not file.startswith(_libraries())
        and name.partition(".")[0] not in _NOT_OWN
    )


@contextmanager
def own_packages_afresh(config: Config) -> Iterator[None]:
    """What a module remembers from one run would make the next depend on where it ran."""
    earlier = _forget_own_packages(config)
    try:
        yield
    finally:
        sys.modules.update(earlier)  # a caller in Python goes on using them


def _forget_own_packages(config: Config) -> dict[str, ModuleType]:
    algorithms = algorithms_named(config).values()
    names = [_package_name(algorithm) for algorithm in algorithms if _own_package(algorithm)]
    modules = [module for module in list(sys.modules) if module.partition(".")[0] in names]
    return {module: sys.modules.pop(module) for module in modules}


def source_files(config: Config) -> dict[Path, str]:
    """The user's own Python files, each with the name that it travels under."""
    files: dict[Path, str] = {}
    for algorithm in algorithms_named(config).values():
        if root := plugin_file(algorithm) or _own_package(algorithm):
            paths = sorted(root.rglob("*.py")) if root.is_dir() else [root]
            files |= {path: path.relative_to(root.parent).as_posix() for path in paths}
    return files


def pack(config: Config) -> dict[str, bytes]:
    packed: dict[str, bytes] = {}
    for path, name in source_files(config).items():
        if packed.setdefault(name, data := read_bytes(path, MAX_CONFIG_BYTES)) != data:
            raise InputError(f"two banks have different plug-in files called {name}; rename one")
    return packed


@contextmanager
def unpacked(config: Config, files: Mapping[str, bytes]) -> Iterator[Config]:
    """Gives the config that uses these files, whatever else this machine has under their names."""
    if not files:
        yield config
        return
    with TemporaryDirectory(prefix="hoistway-") as folder:
        for name, data in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)

        def moved(name: str) -> str:
            return str(Path(folder, without_folder(name))) if plugin_file(name) else name

        imports = any(map(_package_name, algorithms_named(config).values()))
        sys.path[:0] = [folder] * imports
        try:
            yield with_algorithms_renamed(config, moved)
        finally:
            if imports:
                _forget_own_packages(config)
                sys.path.remove(folder)
                sys.path_importer_cache.pop(folder, None)


def _package_name(algorithm: str) -> str:
    return "" if plugin_file(algorithm) else algorithm.rpartition(":")[0].partition(".")[0]
