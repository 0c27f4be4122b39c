"""A floor's up and down buttons, or its keypad, and the calls that they hold."""

from attrs import define, evolve, field

from controller.dispatch.picture import Call
from controller.kernel.actor import Actor
from controller.trace.events import DestinationKeyed, HallButton
from devices.button import Button
from devices.shaft import Direction

Wish = tuple[Direction, int | None]  # a direction and, if it is keyed in, the destination


@define
class HallPanel:
    actor: Actor
    floor: int
    floors: int
    calls: dict[Wish, Call] = field(factory=dict)  # oldest first
    changed: bool = False
    _buttons: dict[Direction, Button] = field(factory=lambda: {"up": Button(), "down": Button()})
    _made: int = 0

    def press(self, wish: Wish, people: int = 1) -> None:
        direction, destination = wish
        t, emit = self.actor.t, self.actor.events.append
        if self._buttons[direction].press():
            emit(HallButton(t, "hall_button_lit", self.floor, direction))
        if wish not in self.calls:
            # Each floor has its own share of the numbers, so that none has to ask for one.
            identity = self._made * self.floors + self.floor
            self._made += 1
            keyed = people if destination else 0
            self.calls[wish] = Call(identity, self.floor, direction, t, destination, keyed)
            self.changed = True
            if destination:
                emit(DestinationKeyed(t, "destination_keyed", identity, self.floor, destination))
        elif destination:
            self.calls[wish] = evolve(self.calls[wish], keyed=self.calls[wish].keyed + people)
            self.changed = True

    def clear(self, wish: Wish) -> None:
        direction = self.calls.pop(wish).direction
        self.changed = True
        if all(other != direction for other, _ in self.calls):
            self._buttons[direction].clear()
            event = HallButton(self.actor.t, "hall_button_cleared", self.floor, direction)
            self.actor.events.append(event)
