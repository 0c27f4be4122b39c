"""A user's plug-in as files: packed on the user's machine, and unpacked where it is to run."""

import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import evolve

from controller.config.files import read_bytes
from controller.config.limits import MAX_CONFIG_BYTES
from controller.config.schema import Config
from controller.dispatch.plugins import plugin_file


def own_package(config: Config) -> Path | None:
    """The file or folder behind `package.module:Name`, unless that is an installed library."""
    name = _package_name(config)
    if name in ("", "controller") or (spec := find_spec(name)) is None:
        return None
    path = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return path if path.name and str(path.parent) not in libraries else None


def forget_package(name: str) -> None:
    """What a module remembers from one run would make the next depend on where it ran."""
    for module in [module for module in list(sys.modules) if module.partition(".")[0] == name]:
        del sys.modules[module]


def source_files(config: Config) -> dict[Path, str]:
    """The user's own Python files, each with the name that it travels under."""
    if (root := plugin_file(config.dispatch.algorithm) or own_package(config)) is None:
        return {}
    paths = sorted(root.rglob("*.py")) if root.is_dir() else [root]
    return {path: path.relative_to(root.parent).as_posix() for path in paths}


def pack(config: Config) -> dict[str, bytes]:
    return {name: read_bytes(path, MAX_CONFIG_BYTES) for path, name in source_files(config).items()}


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
        if plugin_file(algorithm := config.dispatch.algorithm):
            algorithm = str(Path(folder, Path(algorithm).name))
            yield evolve(config, dispatch=evolve(config.dispatch, algorithm=algorithm))
            return
        sys.path.insert(0, folder)
        try:
            yield config
        finally:
            sys.path.remove(folder)
            sys.path_importer_cache.pop(folder, None)
            forget_package(_package_name(config))


def _package_name(config: Config) -> str:
    algorithm = config.dispatch.algorithm
    return "" if plugin_file(algorithm) else algorithm.rpartition(":")[0].partition(".")[0]
