"""Recipes: values from which each run makes a fresh copy of a plug-in.

A recipe never changes and can be pickled, so any number of runs can use it, in any process. What
one of them remembers, in an object, a class or a module, does not reach the next.
"""

import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, NamedTuple

from attrs import evolve, field, frozen

from controller.config.files import decode, read_bytes
from controller.config.limits import MAX_CONFIG_BYTES
from controller.dispatch.plugin_file import PluginFile
from controller.errors import InputError, quoted

_LIBRARIES = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_NOT_OWN = {"controller", "devices", *sys.stdlib_module_names}


class Loaded(NamedTuple):
    make: Any  # the class, or a function that stands for it
    digest: str | None = None  # of the user's file
    file: PluginFile | None = None


@frozen
class Recipe:
    name: str  # with no folder in it, so that it can go in a trace

    def load(self) -> Loaded:
        raise NotImplementedError

    def paths(self) -> list[Path]:
        """Returns the user's own files that it is made from."""
        return []

    def packed(self) -> "Recipe":
        """Returns a recipe that carries those files, for a machine that lacks them."""
        return self

    def isolated(self) -> AbstractContextManager[None]:
        """Returns a context in which a run shares none of those files' modules with another."""
        return nullcontext()


# By config key, such as dispatch.algorithm: what to load in place of the name there.
Recipes = Mapping[str, Recipe]


@frozen
class BuiltInRecipe(Recipe):
    cls: type

    def load(self) -> Loaded:
        return Loaded(self.cls)


@frozen
class FileRecipe(Recipe):
    """`file.py:Name`. Each load runs the file in a new module."""

    path: Path
    class_name: str
    source: bytes | None = field(default=None, repr=False)  # once it is packed

    def load(self) -> Loaded:
        source = self._read()
        code = compile(decode(source, self.path), self.path, "exec", dont_inherit=True)
        file = PluginFile.run(code)
        cls = _class_in(file.module, self.class_name, str(self.path))
        return Loaded(cls, sha256(source).hexdigest(), file)

    def paths(self) -> list[Path]:
        return [self.path]

    def packed(self) -> Recipe:
        return evolve(self, source=self._read())

    def _read(self) -> bytes:
        return read_bytes(self.path, MAX_CONFIG_BYTES) if self.source is None else self.source


@frozen
class ModuleRecipe(Recipe):
    """`package.module:Name`. A package of the user's own is imported anew in `isolated`."""

    module: str
    class_name: str
    sources: Mapping[str, bytes] = field(factory=dict, repr=False)  # by path, once it is packed

    def load(self) -> Loaded:
        if find_spec(self._package) is None or find_spec(self.module) is None:
            raise InputError(f"there is no module {self.module}")
        module = import_module(self.module)
        path = Path(module.__file__ or "")
        digest = sha256(path.read_bytes()).hexdigest() if path.is_file() else None
        return Loaded(_class_in(module, self.class_name, self.module), digest)

    def paths(self) -> list[Path]:
        return list(self._own_files().values())

    def packed(self) -> Recipe:
        files = self._own_files().items()
        return evolve(self, sources={at: read_bytes(path, MAX_CONFIG_BYTES) for at, path in files})

    @contextmanager
    def isolated(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self.sources:
                stack.enter_context(_importable(self.sources))
            if self.sources or self._own_root():
                # A caller in Python goes on using the modules that it had.
                stack.callback(sys.modules.update, _forget(self._package))
                stack.callback(_forget, self._package)
            yield

    @property
    def _package(self) -> str:
        return self.module.partition(".")[0]

    def _own_root(self) -> Path | None:
        """Returns the package's file or folder, unless it is an installed library."""
        if self._package in _NOT_OWN or (spec := find_spec(self._package)) is None:
            return None
        path = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))
        return path if path.name and path.parent not in map(Path, _LIBRARIES) else None

    def _own_files(self) -> dict[str, Path]:
        if (root := self._own_root()) is None:
            return {}
        paths = sorted(root.rglob("*.py")) if root.is_dir() else [root]
        return {path.relative_to(root.parent).as_posix(): path for path in paths}


@frozen
class PickledRecipe(Recipe):
    """A class or an object from Python, pickled with its code by `copying.snapshot`."""

    is_class: bool
    pickled: bytes = field(repr=False)

    def load(self) -> Loaded:
        return Loaded(pickle.loads(self.pickled) if self.is_class else self._copy)

    def _copy(self) -> object:
        return pickle.loads(self.pickled)


def recipe_named(name: str, built_in: Mapping[str, type]) -> Recipe:
    """Returns the recipe for a built-in name, `file.py:Name` or `package.module:Name`."""
    if name in built_in:
        return BuiltInRecipe(name, built_in[name])
    place, _, class_name = name.rpartition(":")
    if path := plugin_file(name):
        return FileRecipe(without_folder(name), path, class_name)
    if all(part.isidentifier() for part in place.split(".")):
        return ModuleRecipe(name, place, class_name)
    known = f"the built-in ones are {', '.join(built_in)}, and " if built_in else ""
    raise InputError(
        f"{quoted(name)} is unknown; {known}your own is file.py:Name or package.module:Name"
    )


def plugin_file(name: str) -> Path | None:
    """Returns the file of `file.py:Name`, and None for any other name."""
    place = name.rpartition(":")[0]
    return Path(place) if place.endswith(".py") else None


def without_folder(name: str) -> str:
    path = plugin_file(name)
    return f"{path.name}:{name.rpartition(':')[2]}" if path else name


def is_own_module(name: str) -> bool:
    """Says whether a module that has been imported is a file of the user's, and no library's."""
    module = sys.modules.get(name)
    if not issubclass(type(module), ModuleType):  # cffi's libraries would fool isinstance
        return False
    # Not by getattr, which would wake a module that loads itself on first use.
    file = object.__getattribute__(module, "__dict__").get("__file__")
    return (
        isinstance(file, str)
        and not file.startswith(_LIBRARIES)
        and name.partition(".")[0] not in _NOT_OWN
    )


def _class_in(module: ModuleType, name: str, place: str) -> Any:
    if not callable(cls := getattr(module, name, None)):
        raise InputError(f"{place} has no class {quoted(name)}")
    return cls


def _forget(package: str) -> dict[str, ModuleType]:
    """Takes the package's modules out of `sys.modules`, and returns them."""
    names = [name for name in list(sys.modules) if name.partition(".")[0] == package]
    return {name: sys.modules.pop(name) for name in names}


@contextmanager
def _importable(sources: Mapping[str, bytes]) -> Iterator[None]:
    """Lets `import` find these files, before whatever this machine has under their names."""
    with TemporaryDirectory(prefix="hoistway-") as folder:
        for name, source in sources.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(source)
        sys.path.insert(0, folder)
        try:
            yield
        finally:
            sys.path.remove(folder)
            sys.path_importer_cache.pop(folder, None)
