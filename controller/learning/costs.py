"""What a run has cost so far. A reward is minus its growth since the last step.

Each counts everyone in the building, in the warm-up too, and grows while they wait. So a person
who is never served is paid for all the same.
"""

from collections.abc import Callable
from functools import partial

from controller.analysis.audit import Audit
from controller.analysis.statistics.running_totals import Stopwatch, Waits
from controller.kernel.time import SECOND, microseconds
from controller.run.run import Run
from controller.trace.events import (
    PersonArrived,
    PersonBoarded,
    PersonLeft,
    PersonLeftQueue,
    PersonWalked,
    Queued,
)
from controller.trace.observer import Router

Cost = Callable[[float], float]  # up to this time, which is the run's own


class SquaredWaits:
    """The sum of (now - began)² over the open waits, from three sums that change only with them."""

    def __init__(self) -> None:
        self._began: dict[int, int] = {}  # by person; all of these are in microseconds, and exact
        self._paused: dict[int, tuple[int, int]] = {}  # between two queues: began, and so far
        self._sum = self._sum_of_squares = self._ended = 0

    def on_person_queued(self, event: Queued | PersonLeft) -> None:
        began, so_far = self._paused.pop(event.person, (microseconds(event.t), 0))
        self._began[event.person] = began
        self._ended -= so_far**2
        self._sum += began
        self._sum_of_squares += began**2

    def on_person_left_queue(self, event: PersonLeftQueue) -> None:
        began = self._began[event.person]
        self._paused[event.person] = began, microseconds(event.t) - began
        self.on_person_boarded(event)

    def on_person_boarded(self, event: PersonBoarded | PersonLeftQueue) -> None:
        began = self._began.pop(event.person)
        self._sum -= began
        self._sum_of_squares -= began**2
        self._ended += (microseconds(event.t) - began) ** 2

    def on_person_left(self, event: PersonLeft) -> None:
        if event.reason == "put_out":
            self.on_person_queued(event)

    def total(self, now: float) -> float:
        t = microseconds(now)
        still_open = len(self._began) * t**2 - 2 * t * self._sum + self._sum_of_squares
        return (self._ended + still_open) / SECOND**2


class Journeys:
    """From arrival to the end of the last ride or walk."""

    def __init__(self) -> None:
        self.under_way = Stopwatch()

    def on_person_arrived(self, event: PersonArrived) -> None:
        self.under_way.change(event.t, 1)

    def on_person_left(self, event: PersonLeft | PersonWalked) -> None:
        if event.reason in ("delivered", "evacuated"):
            self.under_way.change(event.t, -1)

    on_person_walked = on_person_left


def _wait(run: Run) -> Cost:
    run.observers.append(Router(waits := Waits(), site=run.site))
    return waits.seconds


def _squared_wait(run: Run) -> Cost:
    run.observers.append(Router(waits := SquaredWaits(), site=run.site))
    return waits.total


def _journey(run: Run) -> Cost:
    run.observers.append(Router(journeys := Journeys()))
    return journeys.under_way.seconds


def _energy(run: Run) -> Cost:
    return partial(_kilowatt_hours, run.audit)


def _kilowatt_hours(audit: Audit, now: float) -> float:
    return audit.energy_kwh(now) or 0.0


COSTS = {"wait": _wait, "squared_wait": _squared_wait, "journey": _journey, "energy": _energy}
