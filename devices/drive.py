from dataclasses import dataclass, field
from typing import Final, Literal

from devices.errors import IllegalMoveError
from devices.shaft import Direction

DriveState = Literal["resting", "starting", "running", "halted"]

MOVES: Final[dict[DriveState, tuple[DriveState, ...]]] = {
    "resting": ("starting",),
    "starting": ("running", "resting"),
    "running": ("resting", "halted"),
    "halted": ("running",),
}


@dataclass
class Drive:
    """The motor and brake. It rests only at a landing; anywhere else it is halted."""

    floors: int
    floor: int  # the last landing that it reached
    state: DriveState = "resting"
    dead: bool = False
    direction: Direction | None = None  # of its present run, or else its last
    # Where it stands. While it runs: where it set off, or last passed the edge of a vane.
    position: float = field(init=False)

    def __post_init__(self) -> None:
        self.position = float(self.floor)

    def move(self, state: DriveState) -> None:
        if state not in MOVES[self.state]:
            raise IllegalMoveError(f"a drive cannot go from {self.state} to {state}")
        if self.dead and state in ("starting", "running"):
            raise IllegalMoveError("a dead drive cannot start")
        self.state = state

    def reach(self, floor: int) -> None:
        if self.state != "running":
            raise IllegalMoveError(f"a drive that is {self.state} cannot reach a floor")
        if not 1 <= floor <= self.floors:
            raise IllegalMoveError(f"the shaft has no floor {floor}")
        self.floor = floor
