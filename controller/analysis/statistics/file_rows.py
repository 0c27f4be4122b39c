"""Find the row of the arrivals file from which each person came."""

from collections import defaultdict, deque

from controller.analysis.statistics.journey import Journey
from controller.kernel.time import microseconds
from controller.traffic.arrivals import Arrivals


class FileRows:
    """A full floor puts people off, so they may arrive late and out of the file's order.

    But each floor lets them in as they came. So a person is the first of their floor who is due,
    or else was sent by the console.
    """

    def __init__(self, arrivals: Arrivals, duration: float) -> None:
        self._arrivals, self._duration = arrivals, duration
        self._next = 0
        self._due: defaultdict[int, deque[int]] = defaultdict(deque)  # by floor

    def index_of(self, journey: Journey) -> int | None:
        """In the arrivals. Ask once for each person, in order of arrival."""
        arrivals, now = self._arrivals, microseconds(journey.arrived)
        if journey.arrived > self._duration and not arrivals.sets_duration:
            return None  # whoever is still due was turned away
        while self._next < len(arrivals) and arrivals.times[self._next] <= now:
            self._due[arrivals.origins[self._next]].append(self._next)
            self._next += 1
        due = self._due[journey.origin]
        return (
            due.popleft() if due and arrivals.destinations[due[0]] == journey.destination else None
        )
