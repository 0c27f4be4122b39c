"""A bank's actors count its own cars and floors. This gives events the building's numbers."""

from collections.abc import Callable
from typing import Any

from controller.config.banks import SiteBank
from controller.config.site import Site
from controller.trace.events import (
    EVENTS,
    WITH_BANK,
    WITH_DECK,
    CallAssigned,
    CallPassed,
    CarAtFloor,
)
from devices.express_shaft import FloorMap

_NAME, _CALL = map(CallAssigned._fields.index, ("event", "call"))
_ON_UPPER_DECK = frozenset(WITH_DECK.values())
_OF_BOTH_DECKS = frozenset(name for name in EVENTS if name.startswith("door_"))  # they move as one

# How to rewrite the events of one name, on one deck. It is a plain tuple, to be quick to unpack.
Recipe = tuple[
    type,  # of the new event
    int,  # how many fields it takes over: all but a `deck` that the actor gave
    tuple[Any, ...],  # what follows those: the bank or the deck, if it names one
    list[tuple[int, Callable[[Any], Any]]],  # the index of each field that changes, and how
]


class Numbering:
    """It never changes, so all copies of a world share it."""

    def __init__(self, site: Site, bank: SiteBank, named: bool, deck: int = 0) -> None:
        """`named` is whether hall events carry `bank`, and `deck` is that of a hall."""
        self._name, self._decks, self._deck = bank.name if named else None, bank.decks, deck
        self._banks, self._index = len(site.banks), site.banks.index(bank)
        self._floor_map = FloorMap(tuple(place[0] for place in bank.places))
        self._cars = [0, *(car.number for car in bank.cars)]
        self._floors = [[0, *floors] for floors in zip(*bank.places, strict=True)]  # by deck
        self._recipes: list[dict[str, Recipe]] = []  # by deck, then by the event's name
        for each_deck, floors in enumerate(self._floors):
            by_field: dict[str, Callable[[Any], Any]] = {
                "car": self._cars.__getitem__,
                "call": self._call,
                "position": self._position,
                **dict.fromkeys(("floor", "destination"), floors.__getitem__),
            }
            self._recipes.append({name: self._recipe(name, each_deck, by_field) for name in EVENTS})

    def renumber(self, events: list[Any], event: tuple[Any, ...]) -> None:
        """Add to `events` what an actor emits. A double deck's door makes two."""
        kind = type(event)
        if kind is CarAtFloor and self._decks == 1:  # half of all events, so they need no recipe
            t, name, car, floor = event
            events.append(CarAtFloor(t, name, self._cars[car], self._floors[0][floor]))
            return
        for deck in self._decks_of(kind, event) if self._decks > 1 else (0,):
            new_kind, kept, added, changes = self._recipes[deck][event[_NAME]]
            new_fields = [*event[:kept] + added]
            for index, change in changes:
                new_fields[index] = change(new_fields[index])
            events.append(new_kind(*new_fields))

    def _decks_of(self, kind: type, event: tuple[Any, ...]) -> tuple[int, ...]:
        if event[_NAME] in _OF_BOTH_DECKS:
            return 0, 1
        if kind in (CallAssigned, CallPassed):  # see `HallCalls._add_call`
            return ((event[_CALL] - 1) % 2,)
        return (1 if kind in _ON_UPPER_DECK else self._deck,)

    def _recipe(self, name: str, deck: int, by_field: dict[str, Callable[[Any], Any]]) -> Recipe:
        cls: Any = EVENTS[name]
        fields = cls._fields
        changes = [(index, by_field[each]) for index, each in enumerate(fields) if each in by_field]
        if self._name and cls in WITH_BANK:
            return WITH_BANK[cls], len(fields), (self._name,), changes
        # `car_stopped` shares its class with the events of a deck, but is of the whole car.
        if self._decks > 1 and cls in WITH_DECK and name != "car_stopped":
            return WITH_DECK[cls], len(fields), (deck + 1,), changes
        return cls, len(fields), (), changes

    def _call(self, identity: int) -> int:
        """Each bank has its own share of the numbers."""
        return (identity - 1) * self._banks + self._index + 1

    def _position(self, position: float) -> float:
        return round(self._floor_map.in_building(position), 3)
