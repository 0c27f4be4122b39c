"""Prints a run's narration, at the level that its console has been set to."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from controller.simulation.simulation import Simulation
from controller.trace.events import Event
from controller.trace.observer import Sink
from controller.trace.rendering import narrated, narration

if TYPE_CHECKING:
    from controller.simulation.console import Console


def narration_sink(
    simulation: Simulation, console: "Console | None", write: Callable[[str], None]
) -> Sink:
    untold = simulation.model.untold
    in_full = cache(lambda: narration(simulation.site.floors, write, untold))  # made when wanted
    if console is None:
        return in_full()

    def feed(events: list[Event]) -> None:
        # It hears everything, so that it is up to date whenever its turn comes again.
        lines = console.brief_narrator.tell(events) if console.brief_narrator else []
        if console.narrating and not console.brief:
            in_full()(events)
        elif console.narrating and lines:
            write("".join(f"{narrated(t, text)}\n" for t, text, _ in lines))

    return feed
