"""How many people each car of a bank holds, for the rules and figures that depend on it."""

from controller.config.banks import SiteBank
from controller.trace import events as ev


class Loads:
    def __init__(self, bank: SiteBank) -> None:
        self._cars = {car.number: car for car in bank.cars}
        self._lower = dict.fromkeys(self._cars, 0)  # or the only deck
        self._upper = dict.fromkeys(self._cars, 0)
        self._upper_floors = frozenset().union(*(car.upper_floors for car in bank.cars))

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        (self._upper if event.floor in self._upper_floors else self._lower)[event.car] += 1

    def on_person_left(self, event: ev.PersonLeft) -> None:
        (self._upper if event.floor in self._upper_floors else self._lower)[event.car] -= 1

    def total(self, car: int) -> int:
        return self._lower[car] + self._upper[car]

    def is_empty(self, car: int) -> bool:
        return not (self._lower[car] or self._upper[car])

    def is_full(self, car: int) -> bool:
        """Too full for a hall call, on either deck."""
        limit = self._cars[car].size.bypass_load
        return self._lower[car] >= limit or self._upper[car] >= limit
