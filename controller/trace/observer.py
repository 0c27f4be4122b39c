"""Hand each event to the methods that are named after it."""

from collections.abc import Callable, Iterable
from typing import Any

from controller.trace.events import EVENTS, Event

Sink = Callable[[list[Event]], None]


def route_to(*observers: object) -> Sink:
    """A sink that calls `observer.on_door_opened(event)`, and so on, where such a method exists."""
    routes: dict[str, list[Callable[[Any], None]]] = {
        name: [getattr(each, f"on_{name}") for each in observers if hasattr(each, f"on_{name}")]
        for name in EVENTS
    }

    def feed(events: Iterable[Event]) -> None:
        for event in events:
            for handler in routes[event[1]]:
                handler(event)

    return feed
