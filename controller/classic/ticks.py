"""What the tick models share. A conductor gives each car its turns, one car at a time."""

from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import ClassVar, NamedTuple

from controller.building.site import Site
from controller.config.schema import Config
from controller.dispatch.plugins import Plugin
from controller.events import types as ev
from controller.kernel.actor import Actor, address
from controller.kernel.randomness import stream
from controller.kernel.time import SECOND
from controller.plant.floor import Floor
from controller.signals.addresses import CAR, DISPATCHING, FLOOR
from controller.signals.messages import Doorway, Person
from controller.traffic.arrivals import Arrival
from devices.door import Door, DoorState
from devices.drive import Drive
from devices.load_sensor import LoadSensor

CONDUCTOR = address(DISPATCHING)  # in the last phase, so a tick's people have come
LONG_QUEUE = 1000


class Tick(NamedTuple):
    """The conductor's timer."""


class Taken(NamedTuple):
    """From a car: this person has boarded."""

    person: Person


class CarStatus(NamedTuple):
    """A car's answer to its turn."""

    car: int
    floor: int
    riders: tuple[Person, ...]
    free: bool


class TickFloor(Floor):
    """A floor with no buttons: the conductor is told who waits here."""

    def read(self, message: object) -> None:
        if isinstance(message, (Person, Taken)):
            self.send(CONDUCTOR, message)
        elif isinstance(message, Doorway):
            self.follow(message)
        else:
            super().read(message)


@dataclass(kw_only=True, eq=False)
class TickCar(Actor):
    """A car whose only mail is its turns. A model's subclass reads them."""

    number: int
    config: Config
    drive: Drive
    scale: LoadSensor
    door: Door = field(default_factory=Door)
    riders: list[Person] = field(default_factory=list)  # in boarding order
    free: bool = True

    @property
    def floor(self) -> int:
        return self.drive.floor

    def react(self) -> None:
        self.send(CONDUCTOR, CarStatus(self.number, self.floor, tuple(self.riders), self.free))

    def announce(self, event: str) -> None:
        self.emit(ev.CarAtFloor(self.t, event, self.number, self.floor))

    def move_toward(self, goal: int) -> None:
        if goal != self.floor:
            self.drive.move("starting")
            self.drive.move("running")
            self.drive.reach(self.floor + (1 if goal > self.floor else -1))
            self.drive.move("resting")
            self.announce("car_moved")

    def move_doors(self, *states: DoorState) -> None:
        for state in states:
            self.door.move(state)
            self.announce("door_opened" if state == "open" else f"door_{state}")
            self.send(FLOOR[self.floor], Doorway(self.number, state))

    def pick_up(self, people: Iterable[Person]) -> int:
        """Take people in for as long as there is room, and return how many."""
        before = self.scale.load
        for person in people:
            if self.scale.load == self.scale.capacity:
                break
            self.scale.step_in()
            self.riders.append(person)
            fields = (person.number, self.number, self.floor)
            self.emit(ev.PersonBoarded(self.t, "person_boarded", *fields))
            self.send(FLOOR[self.floor], Taken(person))
        return self.scale.load - before

    def drop_off(self) -> int:
        """Let out those whose floor this is, and return how many."""
        leavers = [rider for rider in self.riders if rider.destination == self.floor]
        for rider in leavers:
            self.scale.step_out()
            self.riders.remove(rider)
            fields = (rider.number, self.number, self.floor)
            self.emit(ev.PersonLeft(self.t, "person_left", *fields, "delivered"))
        return len(leavers)


@dataclass(kw_only=True, eq=False)
class Conductor(Actor):
    """Counts the ticks, and gives a car its turn when the one before it has answered."""

    site: Site
    algorithm: Plugin | None
    cars: dict[int, CarStatus] = field(default_factory=dict)
    # By floor, then oldest first.
    waiting: dict[int, dict[int, Person]] = field(default_factory=dict)
    _turns: deque[tuple[str, int]] = field(default_factory=deque)  # left in this tick: stage, car

    STAGES: ClassVar[tuple[str, ...]] = ("all",)  # in each of them, every car has a turn

    def turn(self, stage: str, car: int) -> object | None:
        """Returns the car's mail, if any. The floors know what the car before it has done."""
        raise NotImplementedError

    def arrived(self, person: Person) -> None:
        """Hear of a new person, for a model that keeps a queue of its own."""

    def at(self, floor: int) -> tuple[Person, ...]:
        return tuple(self.waiting[floor].values()) if floor in self.waiting else ()

    def warn_if_many(self, listed: int) -> None:
        """Warn of a long queue, in a model that lists it for the algorithm at every step."""
        if self.algorithm and listed > LONG_QUEUE:
            model = self.site.config.traits.name
            self.algorithm.warn_once(
                f"over {LONG_QUEUE:,} people are waiting, and the {model} lists "
                "them all at every step, so the run gets ever slower; use less traffic or more cars"
            )

    def start(self) -> None:
        self.cars = {number: CarStatus(number, 1, (), True) for number in self.site.cars}
        # A plain dict is slow to find its first entry after many have left from the front.
        self.waiting = {floor: OrderedDict() for floor in self.site.floor_numbers}
        if ticks := tick_range(self.site.config):
            self.after(ticks[0] * SECOND, Tick())

    def react(self) -> None:
        while self._turns:
            stage, car = self._turns.popleft()
            if (mail := self.turn(stage, car)) is not None:
                self.send(CAR[car], mail)
                return

    def read(self, message: object) -> None:
        if isinstance(message, Tick):
            self._begin_tick()
        elif isinstance(message, Person):
            self.waiting[message.origin][message.number] = message
            self.arrived(message)
        elif isinstance(message, Taken):
            del self.waiting[message.person.origin][message.person.number]
        elif isinstance(message, CarStatus):
            self.cars[message.car] = message
        else:
            super().read(message)

    def _begin_tick(self) -> None:
        self._turns = deque(product(self.STAGES, self.site.cars))
        if self.now // SECOND + 1 in tick_range(self.site.config):
            self.after(SECOND, Tick())


class TickTraffic:
    """A model's own random arrivals, drawn a tick at a time."""

    def __init__(self, config: Config, floors: int) -> None:
        self.config, self.floors = config, floors
        self.random = stream(config.seed, "traffic")
        self._ticks = iter(tick_range(config))
        self._drawn: deque[Arrival] = deque()

    def trips(self, tick: int) -> Iterator[tuple[int, int]]:
        """Yields the origin and the destination of each person who comes in this tick."""
        raise NotImplementedError

    def take(self) -> Arrival | None:
        while not self._drawn and (tick := next(self._ticks, None)) is not None:
            self._drawn.extend((tick * SECOND, *trip) for trip in self.trips(tick))
        return self._drawn.popleft() if self._drawn else None


def tick_range(config: Config) -> range:
    """Returns the numbers of a run's ticks."""
    first = config.traits.first_time
    return range(first, first + int(config.duration or 0))
