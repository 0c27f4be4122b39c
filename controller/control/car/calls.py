"""The calls that a car holds: those of its own buttons, and the hall calls that it was given."""

from collections import deque

from attrs import define, field

from controller.model.car_io import PanelCommands
from controller.model.picture import Call
from devices.shaft import Direction


@define(eq=False)
class Calls:
    """`stops`, `ups` and `downs` are sets of floors, as the bits of `model/collective.py`."""

    panel: PanelCommands
    decks: int
    lit: tuple[int, ...] = ()  # its car calls, oldest first
    stops: int = 0  # the same floors, as bits
    hall: tuple[Call, ...] = ()
    ups: int = 0  # the floors of those that go up
    downs: int = 0
    park: int | None = None  # where to wait with no calls
    hold: bool = False  # the dispatcher keeps it at the landing
    awaits_orders: bool = False  # back in service, it must not leave a call here unheard
    # Orders that come late over a wire may still list these. One that is forgotten too soon costs
    # only a needless stop, so the bound is just one that a few stops will not reach.
    lately_answered: deque[Call] = field(factory=lambda: deque(maxlen=32))

    def press(self, floor: int, deck: int) -> None:
        if not self.stops >> floor & 1:
            self.lit += (floor,)
            self.stops |= 1 << floor
        self.panel.light(floor, True, deck)

    def clear(self, floor: int) -> None:
        index = self.lit.index(floor)
        self.lit = self.lit[:index] + self.lit[index + 1 :]
        self.stops ^= 1 << floor
        self.panel.light(floor, False, 0)
        if self.decks > 1:
            self.panel.light(floor, False, 1)

    def take_orders(self, calls: tuple[Call, ...], park: int | None, hold: bool) -> None:
        self.hall, self.park, self.hold, self.awaits_orders = calls, park, hold, False
        self.ups = self.downs = 0
        for call in calls:
            if call.direction == "up":
                self.ups |= 1 << call.floor
            else:
                self.downs |= 1 << call.floor

    def await_orders(self) -> None:
        self.awaits_orders = True

    def answer(self, floor: int, direction: Direction | None) -> list[Call]:
        """Give up the hall calls that a stop here is for."""
        here: list[Call] = []
        others: list[Call] = []
        for call in self.hall:
            (here if call.floor == floor and call.direction == direction else others).append(call)
        if here:
            self.lately_answered += here
            self.take_orders(tuple(others), self.park, self.hold)
        return here
