"""Gives events the building's numbers, as a bank's actors count only its own cars and floors."""

from controller.building.site import Site
from controller.config.banks import SiteBank
from controller.events import types as ev
from devices.express_shaft import FloorMap


class Numbering:
    """Of one bank. It never changes, so all copies of a world share it."""

    def __init__(self, site: Site, bank: SiteBank, named: bool, deck: int = 0) -> None:
        """`named` is whether hall events carry `bank`, and `deck` is that of a hall, from 0."""
        self._name, self._decks, self._deck = bank.name if named else None, bank.decks, deck
        self._banks, self._index = len(site.banks), site.banks.index(bank)
        self._floor_map = FloorMap(tuple(place[0] for place in bank.places))
        self._cars = [0, *(car.number for car in bank.cars)]
        self._floors = [[0, *floors] for floors in zip(*bank.places, strict=True)]  # by deck

    def renumber(self, events: list[ev.Event], event: ev.Event) -> None:
        """Changes an event that an actor has just made, and adds it to `events`."""
        events.append(event)
        if isinstance(event, (ev.CarAtFloor, ev.LanternLit, ev.PersonBoarded, ev.PersonLeft)):
            floor, deck = event.floor, 1 if event.deck == 2 else self._deck
            event.car, event.floor = self._cars[event.car], self._floors[deck][floor]
            if self._decks > 1 and event.event != "car_stopped":  # that is of the whole car
                event.deck = deck + 1
                if event.event.startswith("door_"):  # the doors of both decks move as one
                    upper = self._floors[1][floor]
                    events.append(ev.CarAtFloor(event.t, event.event, event.car, upper, deck=2))
        elif isinstance(event, ev.CarDeparted):
            event.car, event.floor = self._cars[event.car], self._floors[0][event.floor]
        elif isinstance(event, ev.HallButton):
            event.floor, event.bank = self._floors[self._deck][event.floor], self._name
        elif isinstance(event, (ev.CallAssigned, ev.CallPassed)):
            floors = self._floors[(event.call - 1) % self._decks]  # see `HallCalls._add_call`
            event.call, event.floor = self._call(event.call), floors[event.floor]
            event.car, event.bank = self._cars[event.car], self._name
        elif isinstance(event, ev.DestinationKeyed):
            floors = self._floors[self._deck]
            event.call, event.floor = self._call(event.call), floors[event.floor]
            event.destination, event.bank = floors[event.destination], self._name
        elif isinstance(event, ev.KeypadsFitted):
            event.bank = self._name
        elif isinstance(event, ev.CarHalted):
            event.car = self._cars[event.car]
            event.position = round(self._floor_map.in_building(event.position), 3)
        elif isinstance(event, (ev.ModeChanged, ev.UnsafeCommand, ev.OfCar)):
            event.car = self._cars[event.car]
        else:
            raise TypeError(f"{event.event} needs a case in Numbering.renumber")

    def _call(self, identity: int) -> int:
        """Each bank has its own share of the numbers."""
        return (identity - 1) * self._banks + self._index + 1
