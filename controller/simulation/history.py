"""What a `Run` remembers: its events, and the totals and rows that follow from them."""

from typing import Any

from controller.analysis.figures import Record
from controller.analysis.statistics.journey import Journey
from controller.analysis.statistics.times import Statistics
from controller.simulation.simulation import Simulation
from controller.trace.events import Event
from controller.trace.observer import Router


class _Events(list[Event]):
    """A class of its own, as pickle allows no stand-in for a plain list."""


class History:
    def __init__(self, simulation: Simulation) -> None:
        self.events = _Events()
        simulation.observers.append(self.events.extend)

    def stand_ins(self) -> dict[int, object]:
        """For a fork. An event never changes, so only the list is copied."""
        return {id(self.events): _Events(self.events)}

    def totals(self, simulation: Simulation) -> Record:
        now, statistics = simulation.t, simulation.audit.statistics
        return Record(
            waited=statistics.waiting.seconds(now),
            ridden=statistics.riding.seconds(now),
            energy_kwh=simulation.audit.energy_kwh(now),
        )

    def passengers(self, simulation: Simulation) -> list[dict[str, Any]]:
        """Worked out anew each time, so that a fork has no rows to copy."""
        from controller.analysis.statistics.passengers import passenger_row

        statistics, floors = Statistics(simulation.config, simulation.site), simulation.site.floors
        journeys: list[Journey] = []
        statistics.recorders.append(journeys.append)
        Router(statistics)(self.events)
        # A column of a table should be all numbers or all text.
        numbered = all(name.isdecimal() and name == str(int(name)) for name in floors.names)
        names = dict(enumerate(map(int, floors.names) if numbered else floors.names, 1))
        return [passenger_row(journey, names.__getitem__) for journey in journeys]
