from collections import Counter
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from devices.errors import IllegalMoveError

Request = TypeVar("Request")


@dataclass
class Keypad(Generic[Request]):
    """Takes requests at a landing. It holds a ticket for each person, until they board."""

    tickets: Counter[Request] = field(default_factory=Counter)

    def issue(self, request: Request) -> None:
        self.tickets[request] += 1

    def collect(self, request: Request) -> None:
        if not self.tickets[request]:
            raise IllegalMoveError(f"nobody has a ticket for {request}")
        self.tickets[request] -= 1
