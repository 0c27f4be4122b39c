from dataclasses import dataclass
from typing import Final, Literal

from devices.errors import IllegalMoveError

DoorState = Literal["closed", "opening", "open", "closing"]

MOVES: Final[dict[DoorState, tuple[DoorState, ...]]] = {
    "closed": ("opening",),
    "opening": ("open",),
    "open": ("closing",),
    "closing": ("closed", "opening"),
}


@dataclass
class Door:
    state: DoorState = "closed"
    blocked: bool = False  # something is in the doorway

    def move(self, state: DoorState) -> None:
        if state not in MOVES[self.state]:
            raise IllegalMoveError(f"a door cannot go from {self.state} to {state}")
        if self.blocked and state == "closed":
            raise IllegalMoveError("a blocked door cannot close")
        self.state = state
