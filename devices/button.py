from dataclasses import dataclass
from typing import Final

PRESS_US: Final = 200_000


@dataclass
class Button:
    """A push button is only a contact. To remember a press, and light a lamp, takes a program."""

    _released_at_us: int = 0

    def press(self, now_us: int) -> None:
        self._released_at_us = now_us + PRESS_US

    def is_down(self, now_us: int) -> bool:
        return now_us < self._released_at_us
