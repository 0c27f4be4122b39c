"""What a `Run` remembers: its events, and the totals and rows that follow from them."""

from typing import TYPE_CHECKING, Any

from controller.analysis.figures import Record
from controller.analysis.statistics.journey import Journey
from controller.analysis.statistics.running_totals import Rides, Waits
from controller.analysis.statistics.times import Statistics
from controller.trace.events import Event
from controller.trace.observer import Router

if TYPE_CHECKING:
    from controller.run.run import Run


class _Events(list[Event]):
    """A class of its own, as pickle allows no stand-in for a plain list."""


class History:
    def __init__(self, run: "Run") -> None:
        self.events = _Events()
        self._waits, self._rides = Waits(), Rides()
        add_up = Router(self._waits, self._rides, site=run.site)
        run.observers += [self.events.extend, add_up]

    def stand_ins(self) -> dict[int, object]:
        """For a fork. An event never changes, so only the list is copied."""
        return {id(self.events): _Events(self.events)}

    def totals(self, run: "Run") -> Record:
        now = run.now
        return Record(
            waited=self._waits.seconds(now),
            ridden=self._rides.seconds(now),
            energy_kwh=run.audit.energy_kwh(now),
        )

    def passengers(self, run: "Run") -> list[dict[str, Any]]:
        """Worked out anew each time, so that a fork has no rows to copy."""
        from controller.analysis.statistics.passengers import passenger_row

        statistics, floors = Statistics(run.config, run.site), run.site.floors
        journeys: list[Journey] = []
        statistics.recorders.append(journeys.append)
        Router(statistics, site=run.site)(self.events)
        # A column of a table should be all numbers or all text.
        numbered = all(name.isdecimal() and name == str(int(name)) for name in floors.names)
        names = dict(enumerate(map(int, floors.names) if numbered else floors.names, 1))
        return [passenger_row(journey, names.__getitem__) for journey in journeys]
