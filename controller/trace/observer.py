"""Hand each event to the methods that are named after it."""

from collections.abc import Callable, Iterable
from typing import Any

from controller.config.site import Site
from controller.trace.events import EVENTS, Event

Sink = Callable[[list[Event]], None]
Routes = dict[str, list[Callable[[Any], None]]]  # by the event's name


class Router:
    """A sink that calls `observer.on_door_opened(event)`, and so on, where such a method exists.

    It is an object and not a closure, so that a copy of it feeds the copies of its observers.
    Where every journey is one ride, `on_person_queued` is given each `person_arrived`. So an
    observer with that method needs the `site`.
    """

    def __init__(self, *observers: object, site: Site | None = None) -> None:
        for name in (name for one in observers for name in vars(type(one))):
            if name.startswith("on_") and name.removeprefix("on_") not in EVENTS:
                raise TypeError(f"{name} would never be called: there is no such event")
        self.routes: Routes = {
            name: [getattr(one, f"on_{name}") for one in observers if hasattr(one, f"on_{name}")]
            for name in EVENTS
        }
        if queued := self.routes["person_queued"]:
            if site is None:
                raise TypeError("on_person_queued needs a Router that is given the site")
            self.routes["person_arrived"] += [] if site.has_legs else queued

    def __call__(self, events: Iterable[Event]) -> None:
        routes = self.routes
        for event in events:
            if handlers := routes[event.event]:
                for handler in handlers:
                    handler(event)
