"""The floor buttons in a car, and their lamps. Each deck has its own."""

from collections import defaultdict
from dataclasses import dataclass, field

from controller.events.types import CarAtFloor
from controller.plant.part import Part
from devices.button import Button
from devices.lamp import Lamp


@dataclass(eq=False)
class Panel(Part):
    # By floor and deck.
    _buttons: dict[tuple[int, int], Button] = field(default_factory=lambda: defaultdict(Button))
    _lamps: dict[tuple[int, int], Lamp] = field(default_factory=lambda: defaultdict(Lamp))

    @property
    def any_lit(self) -> bool:
        return any(lamp.on for lamp in self._lamps.values())

    def press(self, floor: int, deck: int) -> None:
        self._buttons[floor, deck].press(self.actor.now)

    def is_down(self, floor: int, deck: int = 0) -> bool:
        return self._buttons[floor, deck].is_down(self.actor.now)

    def light(self, floor: int, on: bool, deck: int = 0) -> None:
        if on == (lamp := self._lamps[floor, deck]).on:
            return
        if floor in self.spec.serves and 0 <= deck < self.spec.decks:
            lamp.switch(on)
            name = "car_button_lit" if on else "car_button_cleared"
            car, on_deck = self.spec.number, self.deck_field(deck)
            self.actor.emit(CarAtFloor(self.actor.t, name, car, floor, on_deck))
        else:
            self.refuse("light a button", "it has none for that floor")
