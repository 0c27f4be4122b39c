from dataclasses import dataclass

from devices.errors import IllegalMoveError


@dataclass
class Lamp:
    """The light over a landing, or the lamp in a button."""

    on: bool = False

    def switch(self, on: bool) -> None:
        if on == self.on:
            raise IllegalMoveError(f"the lamp is already {'on' if on else 'off'}")
        self.on = on
