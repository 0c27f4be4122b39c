from collections import Counter
from typing import Generic, TypeVar

from mypy_extensions import mypyc_attr

from devices.errors import IllegalMoveError

Request = TypeVar("Request")


@mypyc_attr(serializable=True)
class Keypad(Generic[Request]):
    """Takes requests at a landing. It holds a ticket for each person, until they board."""

    def __init__(self) -> None:
        self.tickets: Counter[Request] = Counter()

    def issue(self, request: Request) -> None:
        self.tickets[request] += 1

    def collect(self, request: Request) -> None:
        if not self.tickets[request]:
            raise IllegalMoveError(f"nobody has a ticket for {request}")
        self.tickets[request] -= 1
