"""A bank's actors count its own cars and floors. This gives events the building's numbers."""

from collections.abc import Callable
from typing import Any

from controller.config.banks import SiteBank
from controller.config.site import Site
from controller.kernel.actor import build
from controller.trace.events import EVENTS, WITH_BANK, WITH_DECK, CallAssigned, CallPassed
from devices.express_shaft import FloorMap

Changes = list[tuple[int, Callable[[Any], Any]]]  # for each field that changes: its index, and how

_PLAIN: dict[type, Any] = {longer: plain for plain, longer in WITH_DECK.items()}


class Numbering:
    """It never changes, so all copies of a world share it."""

    def __init__(self, site: Site, bank: SiteBank, named: bool, deck: int = 0) -> None:
        """`named` is whether hall events carry `bank`, and `deck` is that of a hall."""
        self._name, self._decks, self._deck = bank.name if named else None, bank.decks, deck
        self._banks, self._index = len(site.banks), site.banks.index(bank)
        self._floor_map = FloorMap(tuple(place[0] for place in bank.places))
        cars = (0, *(car.number for car in bank.cars)).__getitem__
        self._changes: list[dict[type, Changes]] = []  # by deck
        for floors in zip(*bank.places, strict=True):
            by_field: dict[str, Callable[[Any], Any]] = {
                "car": cars,
                "call": self._call,
                "position": self._position,
                **dict.fromkeys(("floor", "destination"), (0, *floors).__getitem__),
            }
            self._changes.append({cls: _changes(cls, by_field) for cls in EVENTS.values()})

    def __call__(self, events: list[Any]) -> list[Any]:
        if self._decks == 1:
            return [self._renumbered(event, 0) for event in events]
        return [self._renumbered(event, deck) for event in events for deck in self._decks_of(event)]

    def _decks_of(self, event: Any) -> tuple[int, ...]:
        if event.event.startswith("door_"):  # the two doors move together
            return 0, 1
        if isinstance(event, CallAssigned | CallPassed):  # see `HallCalls._add_call`
            return ((event.call - 1) % 2,)
        return (1 if type(event) in _PLAIN else self._deck,)

    def _renumbered(self, event: Any, deck: int) -> Any:
        cls = _PLAIN.get(type(event), type(event))
        fields = list(event[: len(cls._fields)])
        for index, change in self._changes[deck][cls]:
            fields[index] = change(fields[index])
        if self._name and cls in WITH_BANK:
            return build(WITH_BANK[cls], (*fields, self._name))
        # `car_stopped` shares its class with the events of a deck, but is of the whole car.
        if self._decks > 1 and cls in WITH_DECK and event.event != "car_stopped":
            return build(WITH_DECK[cls], (*fields, deck + 1))
        return build(cls, fields)

    def _call(self, identity: int) -> int:
        """Each bank has its own share of the numbers."""
        return (identity - 1) * self._banks + self._index + 1

    def _position(self, position: float) -> float:
        return round(self._floor_map.in_building(position), 3)


def _changes(cls: Any, by_field: dict[str, Callable[[Any], Any]]) -> Changes:
    return [(index, by_field[name]) for index, name in enumerate(cls._fields) if name in by_field]
