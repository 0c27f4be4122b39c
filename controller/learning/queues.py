"""The people who truly wait for one bank. No real controller knows this, so it is for critics."""

import numpy as np
from numpy.typing import NDArray

from controller.config.banks import SiteBank
from controller.trace.events import PersonBoarded, PersonLeft, PersonLeftQueue, PersonQueued


class TrueQueues:
    def __init__(self, bank: SiteBank) -> None:
        self._bank = bank.name
        self._rows = {floor: row for row, place in enumerate(bank.places) for floor in place}
        self._counts = np.zeros((len(bank.places), 2), dtype=np.int64)
        self._bound_for: dict[int, int] = {}  # by person, until their ride in this bank is over
        self._standing: dict[int, tuple[int, int]] = {}  # by person: where they are counted

    def counts(self) -> NDArray[np.int64]:
        """A row for each of the bank's floors, from the bottom: those going down, and up."""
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
