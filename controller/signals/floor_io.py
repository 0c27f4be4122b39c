"""All that passes between a floor's fittings and its program."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from controller.kernel.actor import Actor
from controller.signals.messages import Doorway
from devices.shaft import Direction


class HallPanelCommands(Protocol):
    def is_down(self, direction: Direction) -> bool: ...

    def light(self, direction: Direction, on: bool) -> None: ...


@dataclass(frozen=True)
class FloorIO:
    actor: Actor  # for the time, timers, mail and events
    panel: HallPanelCommands
    # Sensors. The first two are by car, for the cars whose door is not closed here.
    doorways: Mapping[int, Doorway]
    room: Mapping[int, int]  # for how many more people
    tickets: Mapping[int, int]  # by destination: how many have keyed it in, and not yet boarded
    # The sign over each car's door: the keyed-in destinations that the car is here for.
    destinations: dict[int, list[int]]


# A floor tells its program of these as they happen. It also passes on a `HallPress`, the fire
# alarm's `Switch`, and a `Doorway` that offers something new.


class KeyedIn(NamedTuple):
    destination: int
    again: bool = False  # by people who hold tickets, and whose car has gone without them


class TicketsChecked(NamedTuple):
    """A car's door was free for the next ticket holder, who has gone in if there was one."""

    car: int


class FloorProgram(Protocol):
    def start(self, io: FloorIO) -> None: ...

    def read(self, message: object) -> None:
        """Handles what the floor passes on, one of its own timers, or another program's mail."""

    def scan(self) -> None:
        """Called after each delivery."""
