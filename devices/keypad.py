from collections import Counter
from dataclasses import dataclass, field

from devices.errors import IllegalMoveError


@dataclass
class Keypad:
    """Takes destinations at a landing. It holds a ticket for each person, until they board."""

    tickets: Counter[int] = field(default_factory=Counter)  # by destination

    def issue(self, destination: int) -> None:
        self.tickets[destination] += 1

    def collect(self, destination: int) -> None:
        if not self.tickets[destination]:
            raise IllegalMoveError(f"nobody has a ticket to floor {destination}")
        self.tickets[destination] -= 1
