"""An episode: a run in which one bank is manual, moved from one call to the next."""

from collections.abc import Callable
from typing import Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from controller.config.banks import SiteBank
from controller.events.observer import Router
from controller.events.types import PersonBoarded, PersonLeft, PersonLeftQueue, PersonQueued
from controller.learning.decision import OpenDecision, has_a_step
from controller.run.inputs import Inputs
from controller.run.model import ManualBank
from controller.run.run import Run

# What a run has cost so far; a reward is minus its growth. Each counts everyone, in the warm-up
# too, and grows while they wait. So a person who is never served is paid for all the same.
COSTS: dict[str, Callable[[Run], float]] = {
    "wait": lambda run: run.audit.statistics.waiting.seconds(run.now),
    "squared_wait": lambda run: run.audit.statistics.waiting.squared_seconds(run.now),
    "journey": lambda run: run.audit.statistics.under_way.seconds(run.now),
    "energy": lambda run: run.audit.energy_kwh(run.now) or 0.0,
}


class Episode:
    def __init__(self, inputs: Inputs, bank: SiteBank, true_queues: bool) -> None:
        self.run = Run(inputs, manual=ManualBank(bank.name, has_a_step), history=False)
        self.queues = TrueQueues(bank) if true_queues else None
        if self.queues:
            self.run.observers.append(Router(self.queues))
        self.decision = self._next_decision()  # None at the end

    def __deepcopy__(self, memo: object) -> Self:
        return self.run.fork_inside(self)

    def act(self, action: SupportsIndex) -> None:
        assert self.decision is not None
        self.decision.choose(action)
        if not self.decision.is_open:
            self.run.answer(self.decision.answer)
            self.decision = self._next_decision()

    def _next_decision(self) -> OpenDecision | None:
        view = self.run.next_decision()
        return None if view is None else OpenDecision(view)


class TrueQueues:
    """The people who truly wait for one bank. No controller knows this, so it is for critics."""

    def __init__(self, bank: SiteBank) -> None:
        self._bank = bank.name
        self._rows = {floor: row for row, place in enumerate(bank.places) for floor in place}
        self._counts = np.zeros((len(bank.places), 2), dtype=np.int64)
        self._bound_for: dict[int, int] = {}  # by person, until their ride in this bank is over
        self._standing: dict[int, tuple[int, int]] = {}  # by person: where they are counted

    def counts(self) -> NDArray[np.int64]:
        """Returns a row for each of the bank's floors, from the bottom: going down, and up."""
        return self._counts.copy()

    def on_person_queued(self, event: PersonQueued) -> None:
        if event.bank == self._bank:
            self._bound_for[event.person] = event.destination
            self._join(event.person, event.floor)

    def on_person_left_queue(self, event: PersonLeftQueue) -> None:
        self._bound_for.pop(event.person, None)
        self.on_person_boarded(event)

    def on_person_boarded(self, event: PersonBoarded | PersonLeftQueue) -> None:
        if event.person in self._standing:
            self._counts[self._standing.pop(event.person)] -= 1

    def on_person_left(self, event: PersonLeft) -> None:
        if event.reason != "put_out":
            self._bound_for.pop(event.person, None)
        elif event.person in self._bound_for:
            self._join(event.person, event.floor)

    def _join(self, person: int, floor: int) -> None:
        cell = self._standing[person] = self._rows[floor], int(self._bound_for[person] > floor)
        self._counts[cell] += 1
