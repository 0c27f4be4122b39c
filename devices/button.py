from attrs import define

from devices.errors import IllegalMoveError


@define
class Button:
    """A push button whose lamp stays lit until the controller clears it."""

    lit: bool = False

    def press(self) -> bool:
        """Whether this press lit it. People may press a lit button as often as they like."""
        was_dark, self.lit = not self.lit, True
        return was_dark

    def clear(self) -> None:
        if not self.lit:
            raise IllegalMoveError("a dark button cannot be cleared")
        self.lit = False
