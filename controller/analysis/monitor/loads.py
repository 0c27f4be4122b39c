"""How many people each car of a bank holds, for the rules that depend on it."""

from controller.config.banks import SiteBank
from controller.trace import events as ev


class Loads:
    def __init__(self, bank: SiteBank) -> None:
        self._cars = {car.number: car for car in bank.cars}
        self._by_deck = {car.number: [0] * car.decks for car in bank.cars}

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        self._by_deck[event.car][event.floor in self._cars[event.car].upper_floors] += 1

    def on_person_left(self, event: ev.PersonLeft) -> None:
        self._by_deck[event.car][event.floor in self._cars[event.car].upper_floors] -= 1

    def is_empty(self, car: int) -> bool:
        return not any(self._by_deck[car])

    def is_full(self, car: int) -> bool:
        """Too full for a hall call, on either deck."""
        return max(self._by_deck[car]) >= self._cars[car].size.bypass_load
