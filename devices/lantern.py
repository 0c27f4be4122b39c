from dataclasses import dataclass
from typing import Final

from devices.errors import IllegalMoveError
from devices.shaft import Direction

GONGS: Final = {"up": 1, "down": 2}


@dataclass
class Lantern:
    """The arrow over a landing door, with its gong."""

    direction: Direction | None = None

    def show(self, direction: Direction) -> int:
        """Lights one arrow, and returns how often the gong sounds."""
        if direction == self.direction:
            raise IllegalMoveError(f"the lantern already shows {direction}")
        self.direction = direction
        return GONGS[direction]

    def darken(self) -> None:
        self.direction = None
