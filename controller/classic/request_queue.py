"""Request queue: one first-in, first-out queue, and one passenger at a time in each car."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from attrs import define

from controller.classic.explain import TickExplainer, TickWaitTracker
from controller.classic.model import TickModel, Totals
from controller.classic.ticks import Conductor, TickCar, TickTraffic
from controller.events.types import CarAtFloor, CarState, PersonQueued
from controller.kernel.randomness import between
from controller.observe.figures import Record
from controller.observe.scene import Scene
from controller.signals.messages import Person

BUSY = "it is serving another request"


class QueueTurn(NamedTuple):
    request: Person | None  # a new one, for an idle car


@dataclass(kw_only=True, eq=False)
class QueueCar(TickCar):
    request: Person | None = None

    def read(self, message: object) -> None:
        assert isinstance(message, QueueTurn)
        if message.request:
            self._become("TO_SOURCE", message.request)
        if (request := self.request) is None:
            return
        if not self.riders and self.floor == request.origin:
            self._take(request)
        if self.riders:
            self.move_toward(request.destination)
        else:
            self.move_toward(request.origin)
            at_once = self.config.rules.pickup == "example" and not message.request
            if at_once and self.floor == request.origin:
                self._take(request)
        if self.drop_off():
            self._become("IDLE", None)

    def _take(self, request: Person) -> None:
        self.pick_up([request])
        self._become("TO_DESTINATION", request)

    def _become(self, state: str, request: Person | None) -> None:
        self.request, self.free = request, request is None
        person = request.number if request else None
        self.emit(CarState(self.t, "car_state", self.number, state, None, person))


@dataclass(kw_only=True, eq=False)
class QueueConductor(Conductor):
    queue: deque[Person] = field(default_factory=deque)

    def arrived(self, person: Person) -> None:
        self.queue.append(person)

    def turn(self, stage: str, car: int) -> QueueTurn | None:
        if not self.cars[car].free:
            return QueueTurn(None)
        return QueueTurn(self.queue.popleft()) if self.queue else None


class QueueTraffic(TickTraffic):
    def trips(self, tick: int) -> Iterator[tuple[int, int]]:
        if self.random.random() < self.config.traffic.probability:
            yield between(self.random, 1, self.floors), between(self.random, 1, self.floors)


@define
class QueueWaitTracker(TickWaitTracker):
    """Their car is the one that is given their request."""

    _given_to: int | None = None

    @property
    def _car(self) -> int | None:
        return self._given_to

    def on_car_state(self, event: CarState) -> None:
        if event.person == self.journey.person:
            self._given_to = event.car
            self.note(f"Car {event.car} is given their request.")

    def _why_left(self, move: CarAtFloor) -> str:
        return BUSY


class QueueExplainer(TickExplainer):
    tracker = QueueWaitTracker

    def why_passed(self, scene: Scene, car: int, floor: int, ride: PersonQueued) -> str | None:
        return BUSY


class RequestQueueModel(TickModel):
    car = QueueCar
    conductor = QueueConductor
    traffic = QueueTraffic
    explainer = QueueExplainer()
    has_direction = True

    def figures(self, totals: Totals, ticks: int) -> Record:
        wait, count = int(totals.total_wait), totals.boarded
        hundredths = (200 * wait + count) // (2 * count) if count else 0  # halves round up
        return Record(
            total_wait_time=wait, total_requests=count, average_wait_time=hundredths / 100
        )
