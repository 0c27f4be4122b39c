"""Hands each event to the methods that are named after it."""

from collections.abc import Callable, Iterable
from typing import Any

from mypy_extensions import mypyc_attr

from controller.building.site import Site
from controller.events.types import EVENTS, Event

Sink = Callable[[list[Event]], None]


# Not `serializable`: with that, mypyc 2.5 skips an `__init__` that has a starred argument.
@mypyc_attr(allow_interpreted_subclasses=True)
class Router:
    """A sink that calls `observer.on_door_opened(event)`, and so on, where such a method exists.

    It is an object and not a closure, so that a copy of it feeds the copies of its observers.
    """

    def __init__(self, *observers: object) -> None:
        for name in (name for one in observers for name in vars(type(one))):
            if name.startswith("on_") and name.removeprefix("on_") not in EVENTS:
                raise TypeError(f"{name} would never be called: there is no such event")
        self.handlers: dict[str, list[Callable[[Any], None]]] = {
            name: [getattr(one, f"on_{name}") for one in observers if hasattr(one, f"on_{name}")]
            for name in EVENTS
        }

    def __call__(self, events: Iterable[Event]) -> None:
        for event in events:
            for handler in self.handlers[event.event]:
                handler(event)


def bank_of(event: Event, site: Site) -> str | None:
    """Returns the name of the bank whose event this is, or None if it is not that of any one."""
    if len(site.banks) == 1:
        return site.banks[0].name
    if car := getattr(event, "car", None):
        return site.cars[car].bank
    return getattr(event, "bank", None)
