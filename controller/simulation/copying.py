"""Copy a run, for a fork. Pickle does the work, at several times the speed of `deepcopy`.

What never changes is not copied but shared: the pickle holds only its index in a list.
"""

import io
import pickle
import sys
from collections.abc import Mapping, Sequence
from itertools import chain
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

from controller.config.banks import SiteBank, SiteCar
from controller.config.floors import Floors
from controller.config.schema import Config
from controller.config.site import Site
from controller.dispatch.plugin_file import MODULE_NAME, PluginFile
from controller.model.layout import Bank, CarSpec, Layout
from controller.model.modes import Mode
from controller.model.picture import Call
from controller.model.ways import Ways
from controller.simulation.inputs import Inputs
from controller.simulation.numbering import Numbering
from controller.traffic.arrivals import Arrivals
from controller.traffic.generators import Flow

T = TypeVar("T")

_CODE = (type, FunctionType, ModuleType, CodeType, PluginFile)
_BUILDING = (Config, Site, SiteBank, SiteCar, Floors, Layout, Bank, CarSpec, Ways, Numbering)
_SHARED = (*_CODE, *_BUILDING, Inputs, Arrivals, Flow, Mode, Call)


def duplicate(original: T, stand_ins: Mapping[int, object], files: Sequence[PluginFile]) -> T:
    """Where the original has an object whose `id` is in `stand_ins`, the copy has the stand-in."""
    variables = [file.variables() for file in files]
    replaced = {*stand_ins, *(id(each) for file in files for each in file.definitions.values())}
    pickler = _Pickler(stream := io.BytesIO(), replaced)
    # One pickler remembers what it has seen, so the pieces still refer to each other.
    for place, value in chain.from_iterable(each.items() for each in variables):
        try:
            pickler.dump(value)
        except Exception as error:
            raise TypeError(f"{'.'.join(place)}, in its file: {error}") from error
    pickler.dump(original)
    shared = [stand_ins.get(id(each), each) for each in pickler.shared]
    twins = [file.run_again() for file in files]
    for file, twin in zip(files, twins, strict=True):
        shared = _moved(shared, file, twin)
    unpickler = _Unpickler(stream.getvalue(), shared)
    for twin, places in zip(twins, variables, strict=True):
        twin.restore({place: unpickler.load() for place in places})
    copy: T = unpickler.load()
    return copy


def _moved(shared: list[Any], file: PluginFile, twin: PluginFile) -> list[Any]:
    """With the twin's own classes and functions in place of the file's."""
    counterparts = {id(old): twin.definitions.get(at, old) for at, old in file.definitions.items()}
    counterparts[id(file)] = twin

    def move(old: Any) -> Any:
        if id(old) in counterparts:
            return counterparts[id(old)]
        if isinstance(old, FunctionType) and old.__globals__ is vars(file.module):  # a lambda
            new = FunctionType(old.__code__, vars(twin.module), None, old.__defaults__)
            new.__kwdefaults__ = old.__kwdefaults__
            return new
        return old

    return [move(each) for each in shared]


def _check_holds_nothing(code: object) -> None:
    """Code that was made during the run can hold part of it, and would go on changing that."""
    if isinstance(code, type) and code.__module__ == MODULE_NAME and "<" in code.__qualname__:
        raise TypeError(f"it holds the local class {code.__qualname__}; define it at the top")
    if isinstance(code, FunctionType) and "<" in code.__code__.co_qualname:
        defaults = [*(code.__defaults__ or ()), *(code.__kwdefaults__ or {}).values()]
        is_plain = all(isinstance(each, int | float | str | None) for each in defaults)
        by_name = getattr(sys.modules.get(code.__module__), code.__name__, None)
        if (code.__closure__ or not is_plain) and by_name is not code:
            name = code.__code__.co_qualname
            raise TypeError(f"it holds the closure {name}; use a method or functools.partial")


def _look_up(index: int) -> object:
    """Only named in the pickle. `_Unpickler` puts the list in its place."""
    raise NotImplementedError


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, replaced: set[int]) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self.shared: list[object] = []
        self._replaced = replaced  # by `id`

    def reducer_override(self, value: object) -> Any:
        if id(value) not in self._replaced:
            if value is _look_up or not isinstance(value, _SHARED):
                return NotImplemented
            _check_holds_nothing(value)
        self.shared.append(value)
        return _look_up, (len(self.shared) - 1,)


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, shared: list[Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _look_up.__name__):
            return self._shared.__getitem__
        return super().find_class(module, name)
