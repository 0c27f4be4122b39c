"""Pickle a user's algorithm with its code, so that a copy shares nothing with the original."""

import io
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import _lru_cache_wrapper, cached_property, lru_cache
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from controller.errors import InputError
from controller.studies.given import Given
from controller.studies.plugin_files import is_own_module

_REGISTRY_LOCK = threading.Lock()  # cloudpickle's list of modules to send whole is global


def given(algorithm: object) -> Given:
    cls = algorithm if isinstance(algorithm, type) else type(algorithm)
    try:
        with _by_value(cls) as modules:
            _Pickler(stream := io.BytesIO(), modules).dump(algorithm)
        pickle.loads(stream.getvalue())
    except Exception as error:
        raise InputError(
            f"{cls.__name__} cannot be copied for each run ({type(error).__name__}: {error}); "
            "make that part in __init__ and give the class, or name it as file.py:Name"
        ) from error
    return Given(cls.__name__, cls is algorithm, stream.getvalue())


@contextmanager
def _by_value(cls: type) -> Iterator[set[str]]:
    """A class from the user's own file goes as one from a notebook does: with its globals."""
    own = {each.__module__ for each in cls.__mro__ if is_own_module(each.__module__)}
    with _REGISTRY_LOCK:
        added = [sys.modules[name] for name in own - cloudpickle.list_registry_pickle_by_value()]
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield {"__main__", *own}
        finally:
            for module in added:
                cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO, modules: set[str]) -> None:
        super().__init__(stream)
        self._modules = modules  # whose code is sent, and not only named

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, _lru_cache_wrapper) and value.__module__ in self._modules:
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, cached_property):  # it holds a lock before Python 3.12
            return cached_property, (value.func,), {"attrname": value.attrname}
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            # cloudpickle gives a class an id, by which unpickling would find the user's own class
            # and write over its methods. Without the id, it makes a new class each time.
            make, (*arguments, _id, extra), *state = reduced
            return make, (*arguments, None, extra), *state
        return reduced


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)
