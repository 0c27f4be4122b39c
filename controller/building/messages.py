"""The mail between actors. An actor's timers stand beside it."""

from typing import Literal, NamedTuple

from controller.dispatch.picture import Call
from devices.door import DoorState
from devices.shaft import Direction


class Person(NamedTuple):
    number: int
    origin: int
    destination: int
    arrived_us: int
    boarding_us: int
    leaving_us: int


# From the console.


class NewPerson(NamedTuple):
    floor: int
    destination: int


class HallPress(NamedTuple):
    direction: Direction


class CarPress(NamedTuple):
    floor: int


class DoorPress(NamedTuple):
    button: str  # "open" or "close"


class Switch(NamedTuple):
    """A fault or a key switch. `floor` is where the alarm is, or where it recalls the cars to."""

    kind: str
    on: bool
    car: int | None = None
    floor: int | None = None


class Disturbed(NamedTuple):
    """Tells the dispatcher that what happens next does not follow from its own last answer."""


# Between a car and the floor at which it stands.


Keyed = tuple[tuple[int, int], ...]  # who has keyed in for a car: floor, number of people


class Doorway(NamedTuple):
    car: int
    door: DoorState
    direction: Direction | None = None
    boarding: bool = False  # whether people may get in
    calls: tuple[int, ...] = ()  # the ids of the calls that this stop answers


class Hail(NamedTuple):
    """Somebody here wants this car, for this direction."""

    direction: Direction
    people: bool
    keyed: Keyed = ()


class Offer(NamedTuple):
    """Room for one, in the direction that the car has shown."""

    car: int


class Boarder(NamedTuple):
    """The answer to an offer."""

    person: Person | None
    more: bool
    keyed: Keyed = ()


class Locked(NamedTuple):
    """The landing door has closed, so the car may move."""

    left_behind: bool  # if so, the floor wants to hear when the car has gone


class Gone(NamedTuple):
    car: int


class PutOut(NamedTuple):
    person: Person


class Occupancy(NamedTuple):
    """From a floor of limited capacity to the scheduler."""

    floor: int
    change: int


# To and from the dispatcher: always whole state. A car reports itself as a `Car`.


class FloorCalls(NamedTuple):
    floor: int
    calls: tuple[Call, ...]


class Orders(NamedTuple):
    calls: tuple[Call, ...]
    park: int | None


class RollCall(NamedTuple):
    """Asks for a fresh report."""


class Connection(NamedTuple):
    """What the dispatcher's end of a car's link notices."""

    car: int
    up: bool


class DispatcherSilent(NamedTuple):
    """What a car's end of the link notices."""


class Riser(NamedTuple):
    """Whether floors copy their calls to every car, on wires that bypass the dispatcher."""

    on: bool


# Between the cars and the emergency generator.

Supply = Literal["mains", "none", "return", "serve"]


class Power(NamedTuple):
    supply: Supply


class PowerReport(NamedTuple):
    car: int
    can_move: bool
    can_serve: bool
    home: bool
