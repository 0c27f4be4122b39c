from typing import Literal

from attrs import define

from devices.errors import IllegalMoveError

DriveState = Literal["resting", "starting", "running", "halted"]

MOVES: dict[DriveState, tuple[DriveState, ...]] = {
    "resting": ("starting",),
    "starting": ("running", "resting"),
    "running": ("resting", "halted"),
    "halted": ("running",),
}


@define
class Drive:
    """The motor and brake. It rests only at a landing; anywhere else it is halted."""

    floors: int
    floor: int  # the landing at which it last rested
    state: DriveState = "resting"
    dead: bool = False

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
