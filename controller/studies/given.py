"""Algorithms that were given from Python, as classes or objects.

Each is pickled once, and stands in the config as `controller.studies.given:Name`. So the plug-in
loader treats it as it does any named algorithm: it serves the same banks, a class gets its options,
and a crash of the dispatcher renews it. Each look-up of the name unpickles a fresh copy.
"""

import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from attrs import field, frozen

_PREFIX = f"{__name__}:"


@frozen
class Given:
    name: str  # of its class
    is_class: bool
    pickled: bytes = field(repr=False)


_offered: ContextVar[Mapping[str, Given]] = ContextVar("offered")


def enrol(algorithm: Given, known: dict[str, Given]) -> str:
    """Add it to those of a variant, and give its name for the config."""
    name = algorithm.name
    while known.setdefault(name, algorithm) != algorithm:  # another bank's is of the same class
        name += "'"
    return _PREFIX + name


@contextmanager
def offering(known: Mapping[str, Given]) -> Iterator[None]:
    """The loader finds these while it lasts, in this thread only."""
    token = _offered.set(known)
    try:
        yield
    finally:
        _offered.reset(token)


def with_plain_names(message: str) -> str:
    return message.replace(_PREFIX, "")


def __getattr__(name: str) -> object:
    if (algorithm := _offered.get({}).get(name)) is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if algorithm.is_class:
        return pickle.loads(algorithm.pickled)
    return lambda: pickle.loads(algorithm.pickled)
