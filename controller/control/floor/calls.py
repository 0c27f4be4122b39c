"""The calls that a floor holds, and their lamps.

A button holds one call. A call at a keypad books places in one car, so it is for no more people
than the smallest deck holds; those who key in the same floor after that make a further call.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from controller.building.layout import Bank
from controller.events.types import DestinationKeyed
from controller.signals.floor_io import FloorIO
from controller.signals.picture import Call
from devices.shaft import Direction


class Request(NamedTuple):
    """What somebody asks of the panel."""

    direction: Direction
    destination: int | None = None  # if it is keyed in


@dataclass(eq=False)
class HallCalls:
    io: FloorIO
    floor: int
    deck: int
    bank: Bank
    keypads: bool  # if not, only a floor that some cars miss is keyed in, and it lights no arrow
    # Oldest first; none is empty.
    by_request: dict[Request, list[Call]] = field(default_factory=dict)
    changed: bool = False  # since `take_changes`
    _made: int = 0

    @property
    def lit(self) -> tuple[Call, ...]:
        return tuple(call for calls in self.by_request.values() for call in calls)

    def take_changes(self) -> tuple[Call, ...]:
        self.changed = False
        return self.lit

    def booked(self, request: Request) -> int:
        return sum(call.keyed for call in self.by_request.get(request, ()))

    def register(self, request: Request, people: int = 1) -> None:
        if request not in self.by_request:
            if self._lights_arrow(request):
                self.io.panel.light(request.direction, True)
            self._add_call(request)
        if request.destination:
            self._book(request, people)

    def answer(self, call: Call) -> None:
        calls = self.by_request[request := Request(call.direction, call.destination)]
        calls.remove(call)
        self.changed = True
        self._announce("destination_cleared", call)
        if not calls:
            self.clear(request)

    def clear(self, request: Request) -> None:
        if (calls := self.by_request.pop(request, None)) is None:
            return
        self.changed = True
        for call in calls:
            self._announce("destination_cleared", call)
        same_way = (other for other in self.by_request if other.direction == request.direction)
        if not any(self._lights_arrow(other) for other in same_way):
            self.io.panel.light(request.direction, False)

    def _lights_arrow(self, request: Request) -> bool:
        return self.keypads or not request.destination

    def _book(self, request: Request, people: int) -> None:
        calls, bank = self.by_request[request], self.bank
        places = min(bank.cars[car].capacity for car in calls[0].cars) // bank.decks
        people += calls[-1].keyed
        # More calls than cars would bring no help sooner, so the last one takes all the rest.
        while people > places and len(calls) < len(calls[0].cars):
            calls[-1] = replace(calls[-1], keyed=places)
            people -= places
            self._add_call(request)
        calls[-1] = replace(calls[-1], keyed=people)
        self.changed = True

    def _add_call(self, request: Request) -> None:
        actor, bank, destination = self.io.actor, self.bank, request.destination
        # Each hall has its own share of the numbers, so that none has to ask for one.
        identity = (self._made * len(bank.floors) + self.floor - 1) * bank.decks + self.deck + 1
        cars = bank.cars_for(self.floor, request.direction, destination)
        self._made += 1
        call = Call(identity, self.floor, request.direction, actor.t, destination, cars=cars)
        self.by_request.setdefault(request, []).append(call)
        self.changed = True
        self._announce("destination_keyed", call)

    def _announce(self, name: str, call: Call) -> None:
        """Emits the event for a keyed-in call. A button's lamp tells of its own."""
        if call.destination:
            actor = self.io.actor
            actor.emit(DestinationKeyed(actor.t, name, call.id, self.floor, call.destination))
