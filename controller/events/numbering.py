"""Gives events the building's numbers, as a bank's actors count only its own cars and floors."""

from dataclasses import replace
from typing import Any, Final

from mypy_extensions import mypyc_attr

from controller.building.banks import Bank
from controller.building.site import Site
from controller.events import types as ev
from devices.express_shaft import FloorMap


@mypyc_attr(serializable=True)
class _Has:
    """Which fields a class of event has, of those that are to be renumbered."""

    def __init__(self, kind: type[ev.Event]) -> None:
        names = kind.__dataclass_fields__
        self.bank, self.car, self.call = "bank" in names, "car" in names, "call" in names
        self.deck, self.floor = "deck" in names, "floor" in names
        self.destination, self.position = "destination" in names, "position" in names


_HAS: Final[dict[type, _Has]] = {}  # by class, as far as needed yet


@mypyc_attr(serializable=True)
class Numbering:
    """Renumbers one bank's events. It never changes, so all copies of a world share it."""

    def __init__(self, site: Site, bank: Bank, named: bool, deck: int = 0) -> None:
        """`named` is whether hall events carry `bank`, and `deck` is that of a hall, from 0."""
        self._name, self._decks, self._deck = bank.name if named else None, bank.decks, deck
        self._banks, self._index = len(site.banks), bank.index
        self._floor_map = FloorMap(tuple(place[0] for place in bank.places))
        self._cars = [0, *(car.number for car in bank.cars)]
        self._floors = [[0, *floors] for floors in zip(*bank.places, strict=True)]  # by deck

    def renumber(self, events: list[ev.Event], event: Any) -> None:
        """Changes an event that an actor has just made, by the names of its fields, and adds it."""
        events.append(event)
        if (has := _HAS.get(type(event))) is None:
            has = _HAS[type(event)] = _Has(type(event))
        deck = self._deck
        if has.bank:
            event.bank = self._name
        if has.car:
            event.car = self._cars[event.car]
        if has.call:
            deck = (event.call - 1) % self._decks  # see `HallCalls._add_call`
            event.call = (event.call - 1) * self._banks + self._index + 1  # this bank's share
        if self._decks > 1 and has.deck and event.event != "car_stopped":  # of both decks
            deck = 1 if event.deck == 2 else deck
            event.deck = deck + 1
            if event.event.startswith("door_"):  # the doors of both decks move as one
                events.append(replace(event, floor=self._floors[1][event.floor], deck=2))
        if has.floor:
            event.floor = self._floors[deck][event.floor]
        if has.destination:
            event.destination = self._floors[deck][event.destination]
        if has.position:
            event.position = round(self._floor_map.in_building(event.position), 3)
