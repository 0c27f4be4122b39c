"""Copy a run, for a fork, or an algorithm from Python, for a study.

One pickler does both, at several times the speed of `deepcopy`. Code that could hold state is
copied with the rest. In a fork, what never changes is shared: the pickle holds only its index in a
list.
"""

import copyreg
import io
import marshal
import pickle
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import _lru_cache_wrapper, cached_property, lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import cloudpickle

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.building.floors import Floors
from controller.building.site import Site
from controller.building.ways import Ways
from controller.config.schema import Config
from controller.dispatch.plugin_file import MODULE_NAME, PluginFile
from controller.dispatch.plugins import Plugin
from controller.dispatch.recipes import PickledRecipe, is_own_module
from controller.errors import InputError, PluginError
from controller.events.numbering import Numbering
from controller.run.inputs import Inputs
from controller.signals.modes import Mode
from controller.signals.reports import Call
from controller.traffic.arrivals import Arrivals
from controller.traffic.generators import Flow

T = TypeVar("T")

_CODE = (type, FunctionType, CodeType, cached_property, _lru_cache_wrapper)
_BUILDING = (Config, Site, Bank, CarSpec, Floors, Ways, Numbering)
_SHARED = (*_BUILDING, Inputs, Arrivals, Flow, Mode, Call, ModuleType, CodeType)

_REGISTRY_LOCK = threading.Lock()  # cloudpickle's list of modules to copy is global


def snapshot(algorithm: object) -> PickledRecipe:
    """Returns a recipe for copies of a class or an object as it is now, which share nothing."""
    cls = algorithm if isinstance(algorithm, type) else type(algorithm)
    own = {each.__module__ for each in cls.__mro__ if is_own_module(each.__module__)}
    try:
        with _by_value(own):
            _Pickler(stream := io.BytesIO(), {"__main__", *own}).dump(algorithm)
        pickle.loads(stream.getvalue())
    except Exception as error:
        raise InputError(
            f"{cls.__name__} cannot be copied for each run ({type(error).__name__}: {error}); "
            "make that part in __init__ and give the class, or name it as file.py:Name"
        ) from error
    return PickledRecipe(cls.__name__, cls is algorithm, stream.getvalue())


def duplicate(run: T, stand_ins: Mapping[int, object], plugins: Collection[Plugin]) -> T:
    """Returns a copy. Where the run has an object whose `id` is in `stand_ins`, it has that."""
    try:
        return _duplicate(run, dict(stand_ins), [each.file for each in plugins if each.file])
    except Exception as error:
        if not plugins:
            raise
        names = " or ".join(dict.fromkeys(each.name for each in plugins))
        raise PluginError(f"plug-in {names} cannot be copied for a fork: {error}") from error


def _duplicate(run: T, stand_ins: dict[int, object], files: list[PluginFile]) -> T:
    """Each file is run again, for code of the copy's own, and then given a copy of its state."""
    pickler = _Pickler(stream := io.BytesIO(), (), stand_ins)
    twins = [(file.run_again(), file.variables()) for file in files]
    for file, (twin, _) in zip(files, twins, strict=True):
        stand_ins |= file.counterparts(twin)
        # A function that the file has made since, such as a lambda, gets the twin's globals.
        pickler.globals_ref[id(vars(file.module))] = globals_ = object()
        stand_ins[id(globals_)] = vars(twin.module)
    # One pickler remembers what it has seen, so the pieces still refer to each other.
    for _, variables in twins:
        for place, value in variables.items():
            try:
                pickler.dump(value)
            except Exception as error:
                raise TypeError(f"{'.'.join(place)}, in its file: {error}") from error
    pickler.dump(run)
    unpickler = _Unpickler(stream.getvalue(), pickler.shared)
    for twin, variables in twins:
        twin.restore({place: unpickler.load() for place in variables})
    copy: T = unpickler.load()
    return copy


@contextmanager
def _by_value(modules: set[str]) -> Iterator[None]:
    """Has cloudpickle copy these modules' code, with its globals, as it does a notebook's."""
    with _REGISTRY_LOCK:
        added = [sys.modules[x] for x in modules - cloudpickle.list_registry_pickle_by_value()]
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in added:
                cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """With `stand_ins` it shares what it can, and only an `_Unpickler` here can read the result."""

    dispatch_table = dict(cloudpickle.Pickler.dispatch_table)  # noqa: RUF012 (its ChainMap is slow)

    def __init__(
        self,
        stream: io.BytesIO,
        copied_modules: Collection[str],
        stand_ins: Mapping[int, object] | None = None,
    ) -> None:
        super().__init__(stream)
        self.shared: list[object] = []
        self._copied_modules, self._stand_ins = copied_modules, stand_ins
        self._cells: dict[int, CellType] = {}  # by the `id` of the original

    def reducer_override(self, value: Any) -> Any:
        if self._stand_ins is not None and (id(value) in self._stand_ins or _can_share(value)):
            self.shared.append(self._stand_ins.get(id(value), value))
            return _look_up, (len(self.shared) - 1,)
        if isinstance(value, _CODE):
            return self._reduce_code(value)
        if hasattr(type(value), "__mypyc_attrs__") and _is_saved_by_its_base(value):
            # A compiled base class saves only its own attributes, not those of this subclass.
            return copyreg.__newobj__, (type(value),), value.__getstate__() | vars(value)  # type: ignore[attr-defined]
        return NotImplemented

    def _reduce_code(self, value: Any) -> Any:
        """Mends what cloudpickle refuses, or would not keep apart."""
        if isinstance(value, CodeType):  # cloudpickle drops the file's name, which errors tell
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, cached_property):  # it holds a lock before Python 3.12
            return cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, _lru_cache_wrapper) and value.__module__ in self._copied_modules:
            return _cached, (value.__wrapped__, value.cache_parameters())
        reduced = super().reducer_override(value)
        if reduced is NotImplemented or len(reduced) == 2:  # it goes by name
            return reduced
        make, (*arguments, last), *state = reduced
        if isinstance(value, type):
            # By this id, unpickling would find the user's own class and write over its methods.
            arguments[-1] = None
        elif value.__closure__:
            # Else two functions that share a `nonlocal` variable would get one each.
            last = tuple(self._cells.setdefault(id(x), CellType()) for x in value.__closure__)
        return make, (*arguments, last), *state


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, shared: list[Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _look_up.__name__):
            return self._shared.__getitem__
        return super().find_class(module, name)


def _can_share(value: object) -> bool:
    """Code that was made during the run can hold part of it, and would go on changing that."""
    if isinstance(value, type):
        return value.__module__ != MODULE_NAME
    if not isinstance(value, FunctionType):
        return isinstance(value, _SHARED)
    if value is _look_up or value.__globals__.get("__name__") == MODULE_NAME:
        return False
    if "<" not in value.__code__.co_qualname:
        return True
    defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
    is_plain = all(isinstance(each, int | float | str | None) for each in defaults)
    by_name = getattr(sys.modules.get(value.__module__), value.__name__, None)
    return by_name is value or (is_plain and not value.__closure__)


def _is_saved_by_its_base(value: object) -> bool:
    """Says whether it is of a Python subclass that has no way of its own to be pickled."""
    ways = (getattr(type(value), name) for name in ("__getstate__", "__reduce__", "__reduce_ex__"))
    return hasattr(value, "__dict__") and not any(isinstance(way, FunctionType) for way in ways)


def _look_up(index: int) -> object:
    """Is only named in the pickle. `_Unpickler` puts the list of shared things in its place."""
    raise NotImplementedError


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)
