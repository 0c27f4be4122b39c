"""A plug-in's file. Every run, and every fork, has a module of its own made from it.

So nothing that a module remembers, in its globals or its classes, passes from one to another.
"""

import inspect
import sys
from collections.abc import Iterator
from enum import EnumType
from io import IOBase
from os import environ
from types import CodeType, FunctionType, ModuleType
from typing import Any

from attrs import frozen

MODULE_NAME = "hoistway_plugin"
# From Python 3.14 annotations are functions. A class's holds the class's whole dict in its closure.
_ANNOTATIONS = ("__annotate__", "__annotate_func__")

NamePath = tuple[str, ...]  # the names that lead from the module to something in it
Slot = tuple[NamePath, object, str]  # a place, and the object and attribute that hold its value


@frozen(eq=False)
class PluginFile:
    code: CodeType
    module: ModuleType
    definitions: dict[NamePath, Any]  # the classes and functions that running it made or imported

    @classmethod
    def run(cls, code: CodeType) -> "PluginFile":
        module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)
        module.__file__ = code.co_filename
        exec(code, vars(module))
        values = _values(module)
        return cls(code, module, {at: value for at, value in values.items() if _is_code(value)})

    def run_again(self) -> "PluginFile":
        """Returns a twin, for a fork. This module keeps the name, so its objects still pickle."""
        try:
            return self.run(self.code)
        finally:
            sys.modules[MODULE_NAME] = self.module

    def counterparts(self, twin: "PluginFile") -> dict[int, object]:
        """Returns what the twin has in place of this file and of its definitions, by their `id`."""
        theirs = {id(old): twin.definitions.get(at, old) for at, old in self.definitions.items()}
        return {**theirs, id(self): twin}

    def variables(self) -> dict[NamePath, Any]:
        """Returns the module's state: all but the definitions that are as the file made them."""
        values = _values(self.module)
        changed = {
            at for at, value in values.items() if self.definitions.get(at, self) is not value
        }
        # What lies behind a name that now means something else is found under its own name.
        return {at: values[at] for at in values if at in changed and at[:-1] not in changed}

    def restore(self, variables: dict[NamePath, Any]) -> None:
        owners = {(): self.module, **self.definitions}
        slots = {place: (owner, name) for place, owner, name in _slots(self.module)}
        for place, value in variables.items():
            owner, name = slots.get(place) or (owners[place[:-1]], place[-1])
            setattr(owner, name, value)


def _values(module: ModuleType) -> dict[NamePath, Any]:
    return {place: _read(owner, name) for place, owner, name in _slots(module)}


def _read(owner: object, name: str) -> Any:
    return vars(owner)[name] if isinstance(owner, type) else getattr(owner, name, None)


def _slots(owner: ModuleType | type | FunctionType, within: NamePath = ()) -> Iterator[Slot]:
    """Yields globals, attributes of the file's own classes, and what its own functions hold."""
    for name, value in list(vars(owner).items()):
        is_method = isinstance(value, FunctionType) and name not in _ANNOTATIONS
        if name.startswith(("__", "_abc_")) and not is_method:
            continue  # Python's own
        yield (place := (*within, name)), owner, name
        if isinstance(value, type) and not isinstance(value, EnumType):
            if (value.__module__, value.__qualname__) == (MODULE_NAME, ".".join(place)):
                yield from _slots(value, place)
        elif isinstance(value, FunctionType) and _is_written_in_the_file(value):
            yield from _slots(value, place)
            for defaults in ("__defaults__", "__kwdefaults__"):
                yield (*place, defaults), value, defaults
            for free, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
                yield (*place, f"<{free}>"), cell, "cell_contents"


def _is_written_in_the_file(function: FunctionType) -> bool:
    """Says whether it was neither imported nor made by the likes of `dataclass`."""
    return function.__code__.co_filename == function.__globals__.get("__file__") and (
        function.__globals__["__name__"] == MODULE_NAME
    )


def _is_code(value: object) -> bool:
    """Says whether a twin gets the value by running the file again, and not as a copy."""
    bound_to = getattr(value, "__self__", None) if inspect.isroutine(value) else None
    if not isinstance(bound_to, type | ModuleType | None):
        return False  # such as `draw = rng.random`, which stands for its object
    return (
        isinstance(value, type | ModuleType | IOBase)
        or value is environ
        or inspect.isroutine(value)  # also a cached function
        or inspect.isdatadescriptor(value)
        or type(value).__module__ in ("typing", "__future__")
        or type(value).__name__ in ("GenericAlias", "UnionType")
    )
