"""What a dispatcher knows of calls and cars. Times are seconds."""

from dataclasses import dataclass
from typing import NamedTuple

from devices.door import DoorState
from devices.shaft import Direction


@dataclass(frozen=True, eq=False, repr=False)
class Call:
    """A lit hall button, or a destination keyed in at a landing."""

    id: int
    floor: int
    direction: Direction
    since: float
    destination: int | None = None
    keyed: int = 0  # how often that destination has been keyed in
    car: int | None = None
    handovers: int = 0  # how often it has moved from one car to another
    cars: tuple[int, ...] = ()  # those that can serve it

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Call) and other.id == self.id

    def __repr__(self) -> str:
        return f"<{self.direction} call {self.id} on floor {self.floor}>"

    def __hash__(self) -> int:
        return self.id  # the same in every process, so even a set of calls has a fixed order


class CarRun(NamedTuple):
    """From rest to rest."""

    origin: int
    target: int
    start: float  # when motion starts, or started

    def passes(self, floor: int) -> bool:
        origin, target = self.origin, self.target
        return origin < floor < target or target < floor < origin


class Car(NamedTuple):
    """A car, as it has reported itself."""

    number: int
    floor: int  # when moving, the next at which it can stop
    direction: Direction | None
    door: DoorState
    car_calls: tuple[int, ...]
    load: int
    capacity: int
    available: bool  # it can take a hall call now
    in_service: bool  # it can take one now, or as soon as it has room
    mode: str
    bypass_load: int  # from this load on it passes hall calls
    entered: int = 0  # people who have boarded so far
    closes_at: float = 0.0  # when its doors will have closed if nobody else passes
    committed: bool = False  # it has answered a call here, and keeps its direction
    expecting: tuple[tuple[int, float], ...] = ()  # keyed in and yet to board: floor, people
    last_run: Direction | None = None
    run: CarRun | None = None
    braking: bool = False  # it is bound to stop at `floor`
    serves: tuple[int, ...] = ()  # the floors at which it can stop

    def __repr__(self) -> str:
        return f"<car {self.number} at floor {self.floor}>"
