"""Count the people who were due, and never let onto a full floor.

They never arrive, so no event is theirs. They are those who were due less those who came.
"""

from collections.abc import Sequence

from controller.config.schema import Config
from controller.config.site import Site
from controller.kernel.time import SECOND
from controller.trace import events as ev
from controller.traffic.generators import PoissonSource


class TurnedAway:
    def __init__(self, config: Config, site: Site, file_times_us: Sequence[int]) -> None:
        """`file_times_us` are the times in the arrivals file, if there is one."""
        self._config, self._site, self._file_times_us = config, site, file_times_us
        self._due = self._arrived = 0
        self._announced: list[float] = []
        self._ended = False

    def on_arrival_scheduled(self, event: ev.ArrivalDue) -> None:
        self._announced.append(event.until)

    def on_command(self, event: ev.CommandGiven) -> None:
        self._due += event.text.startswith("person ")

    def on_person_arrived(self, event: ev.PersonArrived) -> None:
        self._arrived += 1

    def on_run_ended(self, event: ev.RunEnded) -> None:
        self._ended = True
        self._due += sum(t <= event.t for t in self._announced)
        self._due += sum(time / SECOND <= event.t for time in self._file_times_us)
        if self._config.traffic.kind == "poisson":  # the seed brings the same people again
            source = PoissonSource(self._config, self._site)
            while (arrival := source.take()) and arrival[0] / SECOND <= event.t:
                self._due += 1

    @property
    def count(self) -> int:
        """Until the run has ended, whoever is put off may yet come."""
        return max(0, self._due - self._arrived) if self._ended else 0
