"""The mail between actors. An actor's timers stand beside it."""

from typing import Literal, NamedTuple

from controller.building.ways import Leg, Ride
from controller.kernel.actor import Message
from controller.signals.reports import Call, CarRun
from devices.door import DoorState
from devices.shaft import Direction


class Transfer(NamedTuple):
    """How long somebody takes to step in, and to step out."""

    boarding_us: int
    leaving_us: int


class Traveller(NamedTuple):
    """Somebody on a journey that can have several legs, in the building's floors."""

    number: int
    destination: int
    from_entrance: bool
    luck: float  # from 0 to below 1; it chooses between equal ways
    transfers: tuple[tuple[Ride, tuple[Transfer, ...]], ...]  # for the rides of their cheapest way
    population: int = 0  # its index in `Site.populations`
    patience_us: int | None = None  # how long they will wait for a ride
    serial: int = 0  # their number within their population
    banks_left: tuple[str, ...] = ()  # after a ride, or a wait in vain
    waited_us: int = 0  # for the present one, in the queues that they have left


class Person(Message):
    """Somebody on one ride, in the floors of that bank."""

    def __init__(
        self,
        number: int,
        origin: int,
        destination: int,
        arrived_us: int,
        transfers: tuple[Transfer, ...],  # by the bank's kind of door
        onward: tuple[Leg, ...] = (),  # what is left of the journey after this ride
        traveller: Traveller | None = None,
        space: int = 1,  # the places that they take
    ) -> None:
        self.number, self.origin, self.destination = number, origin, destination
        self.arrived_us, self.transfers = arrived_us, transfers
        self.onward, self.traveller, self.space = onward, traveller, space


class Indicator(Message):
    """A note to the scheduler: what the landings show of a car, for people who choose a bank."""

    def __init__(
        self,
        car: int,  # its address
        floor: int,  # the last landing that it reached
        run: CarRun | None = None,
        arrow: Direction | None = None,
        door_open: bool = False,
        load: int = 0,
        in_service: bool = True,
    ) -> None:
        self.car, self.floor, self.run, self.arrow = car, floor, run, arrow
        self.door_open, self.load, self.in_service = door_open, load, in_service


class LookRound(NamedTuple):
    """The timer of somebody who waits. It stands here as the run's end depends on it."""

    person: int


class OutOfPatience(NamedTuple):
    """Likewise."""

    person: Person


# From the console. People press the same buttons.


class NewPerson(NamedTuple):
    floor: int
    destination: int
    population: int = 0  # its index in `Site.populations`


class HallPress(Message):
    def __init__(self, direction: Direction) -> None:
        self.direction = direction


class CarPress(Message):
    def __init__(self, floor: int, deck: int = 0) -> None:
        self.floor, self.deck = floor, deck


class DoorPress(NamedTuple):
    button: str  # "open" or "close"


class Switch(NamedTuple):
    """A fault or a key switch. `floor` is where the alarm is, or where it recalls the cars to."""

    kind: str
    on: bool
    car: int | None = None
    floor: int | None = None


class Disturbed:
    """Tells the dispatcher that what happens next does not follow from its own last answer."""


# Between a car and the floor at which it stands. `plant/boarding.py` has the rest, and a diagram.


class Doorway(Message):
    """A car as it looks from the landing. It is sent whenever more than `room` changes."""

    def __init__(
        self,
        car: int,
        door: DoorState,
        direction: Direction | None = None,  # this and the next two are the car's `Signs`
        admits: bool = False,
        answered: tuple[int, ...] = (),
        room: int = 0,  # on that landing's deck, once the riders for this floor are out
    ) -> None:
        self.car, self.door, self.room = car, door, room
        self.direction, self.admits, self.answered = direction, admits, answered


Keyed = tuple[tuple[int, int], ...]  # who has keyed in for a car: floor, number of people


class Hail(Message):
    """From a floor's program to the program of a car that stands there: a call is for you."""

    def __init__(self, direction: Direction, keyed: Keyed = (), deck: int = 0) -> None:
        self.direction, self.keyed, self.deck = direction, keyed, deck


class StillKeyed(Message):
    """Likewise: who is still to board, of those who keyed in."""

    def __init__(self, keyed: Keyed, deck: int = 0) -> None:
        self.keyed, self.deck = keyed, deck


# On the wires to and from the dispatcher, which may fail: see `kernel/wire.py`. Each is whole
# state. A car reports itself as a `Car`.


class FloorCalls(Message):
    """All that is lit in one hall."""

    def __init__(self, hall: int, calls: tuple[Call, ...]) -> None:
        self.hall = hall  # its address
        self.calls = calls


class Orders(NamedTuple):
    """All that the dispatcher wants of one car."""

    calls: tuple[Call, ...]
    park: int | None
    hold: bool = False  # do not leave a landing


class OpenFor(NamedTuple):
    """To an idle car, if it is still at that floor: open, for people going this way."""

    floor: int
    direction: Direction


class RollCall:
    """Asks for a fresh report."""


class AlgorithmTimer:
    """The dispatcher's timer for its algorithm. It stands here as the run's end depends on it."""


# What a watchdog notices, and the riser that it switches. These are relays, and are never lost.


class Connection(NamedTuple):
    """To the dispatcher: a car's link has fallen silent, or the car is there and wants orders."""

    car: int
    up: bool


class DispatcherAlive(NamedTuple):
    """To a car: the dispatcher has been silent for too long, or it has restarted."""

    alive: bool


class Riser(NamedTuple):
    """Whether floors copy their calls to every car, on a cable that bypasses the dispatcher."""

    on: bool


# Between the cars and the emergency generator.

# On the generator, a car has "none"; or power only to "return" to the lobby; or power to "serve".
Supply = Literal["mains", "none", "return", "serve"]


class Power(NamedTuple):
    supply: Supply


class PowerReport(NamedTuple):
    car: int
    can_move: bool
    can_serve: bool
    home: bool  # at its refuge floor, and empty
