"""Calls and cars, as floors and cars report them to a dispatcher. Times are seconds."""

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

    def given_to(self, car: int | None) -> "Call":
        """Returns this call as it is with that car, or with none."""
        handovers = self.handovers + (self.car is not None)
        made = self.id, self.floor, self.direction, self.since, self.destination, self.keyed
        return Call(*made, car, handovers, self.cars)

    def for_people(self, keyed: int) -> "Call":
        """Returns this call as it is once it has been keyed in so often."""
        made = self.id, self.floor, self.direction, self.since, self.destination
        return Call(*made, keyed, self.car, self.handovers, self.cars)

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


class Car(NamedTuple):
    """A car, as it has reported itself."""

    # These two change with time alone, so a `View` works them out for a moving car.
    floor: int  # when moving, the next at which it can stop
    braking: bool  # it is bound to stop at `floor`
    # What it is.
    number: int
    capacity: int
    bypass_load: int  # from this load on it passes hall calls
    serves: tuple[int, ...]  # the floors at which it can stop
    # Its mode.
    mode: str = "normal"
    in_service: bool = True  # it can take a hall call now, or as soon as it has room
    available: bool = True  # it can take one now
    # Where it is going.
    direction: Direction | None = None
    car_calls: tuple[int, ...] = ()
    run: CarRun | None = None
    last_run: Direction | None = None
    # Its stop, and its people.
    door: DoorState = "closed"
    closes_at: float = 0.0  # when its doors will have closed if nobody else passes
    committed: bool = False  # it has answered a call here, and keeps its direction
    expecting: tuple[tuple[int, float], ...] = ()  # keyed in and yet to board: floor, people
    load: int = 0
    entered: int = 0  # people who have boarded so far

    def __repr__(self) -> str:
        return f"<car {self.number} at floor {self.floor}>"
