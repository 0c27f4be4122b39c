"""A floor's up and down buttons, and their lamps."""

from dataclasses import dataclass, field

from controller.kernel.actor import Actor
from controller.trace.events import HallButton
from devices.button import Button
from devices.lamp import Lamp
from devices.shaft import Direction


@dataclass(eq=False)
class HallPanel:
    actor: Actor
    floor: int
    _buttons: dict[Direction, Button] = field(
        default_factory=lambda: {"up": Button(), "down": Button()}
    )
    _lamps: dict[Direction, Lamp] = field(default_factory=lambda: {"up": Lamp(), "down": Lamp()})

    def is_lit(self, direction: Direction) -> bool:
        return self._lamps[direction].on

    def press(self, direction: Direction) -> None:
        self._buttons[direction].press(self.actor.now)

    def is_down(self, direction: Direction) -> bool:
        return self._buttons[direction].is_down(self.actor.now)

    def light(self, direction: Direction, on: bool) -> None:
        if on != (lamp := self._lamps[direction]).on:
            lamp.switch(on)
            name = "hall_button_lit" if on else "hall_button_cleared"
            self.actor.emit(HallButton(self.actor.t, name, self.floor, direction))
