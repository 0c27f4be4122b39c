"""The calls that a car holds: those of its own buttons, and the hall calls that it was given."""

from collections import deque
from dataclasses import dataclass, field

from controller.signals.io import PanelCommands
from controller.signals.reports import Call
from controller.signals.rules import just
from devices.shaft import Direction


@dataclass(eq=False)
class Calls:
    """`stops`, `ups` and `downs` are sets of floors, as the bits of `signals/rules.py`."""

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
    lately_answered: deque[Call] = field(default_factory=lambda: deque(maxlen=32))

    def press(self, floor: int, deck: int) -> None:
        if floor not in self.lit:
            self.lit += (floor,)
            self.stops |= just(floor)
        self.panel.light(floor, True, deck)

    def clear(self, floor: int) -> None:
        self.lit = tuple(each for each in self.lit if each != floor)
        self.stops ^= just(floor)
        for deck in range(self.decks):
            self.panel.light(floor, False, deck)

    def take_orders(self, calls: tuple[Call, ...], park: int | None, hold: bool) -> None:
        self.hall, self.park, self.hold, self.awaits_orders = calls, park, hold, False
        self.ups = self.downs = 0
        for call in calls:
            if call.direction == "up":
                self.ups |= just(call.floor)
            else:
                self.downs |= just(call.floor)

    def await_orders(self) -> None:
        self.awaits_orders = True

    def answer(self, floor: int, direction: Direction | None) -> list[Call]:
        """Returns the hall calls that a stop here is for, and gives them up."""
        here = [call for call in self.hall if call.floor == floor and call.direction == direction]
        if here:
            self.lately_answered += here
            others = tuple(call for call in self.hall if call not in here)
            self.take_orders(others, self.park, self.hold)
        return here
