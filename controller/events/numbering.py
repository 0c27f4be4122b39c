"""Gives events the building's numbers, as a bank's actors count only its own cars and floors."""

from dataclasses import replace
from typing import Any

from controller.building.banks import Bank
from controller.building.site import Site
from controller.events import types as ev
from devices.express_shaft import FloorMap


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
        fields, deck = event.__dataclass_fields__, self._deck
        if "bank" in fields:
            event.bank = self._name
        if "car" in fields:
            event.car = self._cars[event.car]
        if "call" in fields:
            deck = (event.call - 1) % self._decks  # see `HallCalls._add_call`
            event.call = (event.call - 1) * self._banks + self._index + 1  # this bank's share
        if self._decks > 1 and "deck" in fields and event.event != "car_stopped":  # of both decks
            deck = 1 if event.deck == 2 else deck
            event.deck = deck + 1
            if event.event.startswith("door_"):  # the doors of both decks move as one
                events.append(replace(event, floor=self._floors[1][event.floor], deck=2))
        if "floor" in fields:
            event.floor = self._floors[deck][event.floor]
        if "destination" in fields:
            event.destination = self._floors[deck][event.destination]
        if "position" in fields:
            event.position = round(self._floor_map.in_building(event.position), 3)
