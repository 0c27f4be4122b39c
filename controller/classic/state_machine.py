"""Eight states: each car is a finite state machine, and moves only for its riders."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from controller.classic.explain import TickExplainer, TickWaitTracker
from controller.classic.model import TickModel
from controller.classic.ticks import Conductor, TickCar, TickTraffic
from controller.config.schema import Config
from controller.events.types import CarDeparted, CarState, Direction, PersonQueued
from controller.observe.explain.reasons import other_way_text
from controller.observe.scene import CarScene, Scene
from controller.signals.messages import Person
from controller.signals.rules import toward

Queues = Mapping[int, tuple[Person, ...]]
_MULTIPLIER, _INCREMENT, _MODULUS = 0x5DEECE66D, 11, 2**48


class EightStateTurn(NamedTuple):
    waiting: Queues  # on the car's floor and, if it has riders to move for, the two beside it


@dataclass(kw_only=True, eq=False)
class EightStateCar(TickCar):
    state: str = "IDLE_STATE"
    direction: Direction | None = None

    def read(self, message: object) -> None:
        assert isinstance(message, EightStateTurn)
        before, self.state = self.state, STATES[self.state](self, message.waiting)
        if self.state != before:
            fields = (self.number, self.state, self.direction, None)
            self.emit(CarState(self.t, "car_state", *fields))

    def going_my_way(self, waiting: Queues) -> list[Person]:
        here = waiting[self.floor]
        return [each for each in here if toward(self.floor, each.destination) == self.direction]

    def has_leavers(self) -> bool:
        return any(rider.destination == self.floor for rider in self.riders)


def idle(car: EightStateCar, waiting: Queues) -> str:
    if car.riders:
        return "ACCELERATING"
    return "DOORS_OPENING" if waiting[car.floor] else "IDLE_STATE"


def open_doors(car: EightStateCar, waiting: Queues) -> str:
    car.move_doors("opening", "open")
    return "UNLOADING_PASSENGERS" if car.has_leavers() else "LOADING_PASSENGERS"


def unload(car: EightStateCar, waiting: Queues) -> str:
    car.drop_off()
    if car.riders:
        loads = bool(car.going_my_way(waiting))
    else:
        car.direction = None
        loads = bool(waiting[car.floor]) or car.config.rules.variant == "written"
    return "LOADING_PASSENGERS" if loads else "DOORS_CLOSING"


def load(car: EightStateCar, waiting: Queues) -> str:
    if car.direction is None and waiting[car.floor]:
        car.direction = toward(car.floor, waiting[car.floor][0].destination)
    car.pick_up(car.going_my_way(waiting))
    return "DOORS_CLOSING"


def close_doors(car: EightStateCar, waiting: Queues) -> str:
    car.move_doors("closing", "closed")
    return "ACCELERATING" if car.riders else "IDLE_STATE"


def accelerate(car: EightStateCar, waiting: Queues) -> str:
    assert car.direction is not None  # its first rider set it
    car.emit(CarDeparted(car.t, "car_departed", car.number, car.floor, car.direction))
    return "MOVING"


def move(car: EightStateCar, waiting: Queues) -> str:
    car.move_toward(car.floor + (1 if car.direction == "up" else -1))
    return "DECELERATING" if car.has_leavers() or car.going_my_way(waiting) else "MOVING"


def decelerate(car: EightStateCar, waiting: Queues) -> str:
    car.announce("car_stopped")
    if not car.riders:
        car.direction = None
    return "DOORS_OPENING"


# What a car does in one tick of each state. Each returns the next state.
STATES: dict[str, Callable[[EightStateCar, Queues], str]] = {
    "IDLE_STATE": idle,
    "DOORS_OPENING": open_doors,
    "UNLOADING_PASSENGERS": unload,
    "LOADING_PASSENGERS": load,
    "DOORS_CLOSING": close_doors,
    "ACCELERATING": accelerate,
    "MOVING": move,
    "DECELERATING": decelerate,
}


class EightStateConductor(Conductor):
    def turn(self, stage: str, car: int) -> EightStateTurn:
        floor, riders = self.cars[car].floor, self.cars[car].riders
        floors = (floor - 1, floor, floor + 1) if riders else (floor,)
        return EightStateTurn({each: self.at(each) for each in floors})


class JavaRandom:
    """The generator of `java.util.Random`, from its documented algorithm."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) % _MODULUS

    def next_int(self, bound: int) -> int:
        if bound.bit_count() == 1:
            return bound * self._next_31_bits() >> 31  # the high bits are the better ones
        while True:
            block, value = divmod(self._next_31_bits(), bound)
            if (block + 1) * bound <= 2**31:  # the last, partial block would be unfair
                return value

    def _next_31_bits(self) -> int:
        self._state = (self._state * _MULTIPLIER + _INCREMENT) % _MODULUS
        return self._state >> 17


class EightStateTraffic(TickTraffic):
    def __init__(self, config: Config, floors: int) -> None:
        super().__init__(config, floors)
        self._java = JavaRandom(config.seed)

    def trips(self, tick: int) -> Iterator[tuple[int, int]]:
        for floor in range(1, self.floors + 1):
            if self._java.next_int(20) == 0:
                while (destination := self._java.next_int(self.floors) + 1) == floor:
                    pass
                yield floor, destination
                if self.config.rules.variant == "course":
                    break


def _is_idle(car: CarScene) -> bool:
    return car.state is None or car.state.state == "IDLE_STATE"


class EightStateWaitTracker(TickWaitTracker):
    def _why_elsewhere(self, car: int) -> str:
        if _is_idle(self.scene.cars[car]):
            return "their car was idle at another floor: it moves only for its riders"
        return super()._why_elsewhere(car)


class EightStateExplainer(TickExplainer):
    tracker = EightStateWaitTracker

    def why_shut_out(self, scene: Scene, car: int, floor: int, ride: PersonQueued) -> str | None:
        state = scene.cars[car].state
        if state and state.direction and state.direction != toward(floor, ride.destination):
            return other_way_text(state.direction)
        return "they came too late for its loading"

    def why_no_car_comes(self, scene: Scene) -> str | None:
        cars = scene.cars.values()
        if not all(_is_idle(car) and not scene.waiting[int(car.position)] for car in cars):
            return None
        floors = dict.fromkeys(scene.site.floors.name(int(car.position)) for car in cars)
        where = " or ".join(floors)
        return f"in this model an idle car is never sent, but waits for somebody on floor {where}"


class StateMachineModel(TickModel):
    car = EightStateCar
    conductor = EightStateConductor
    traffic = EightStateTraffic
    explainer = EightStateExplainer()
    has_doors = True
    has_direction = True
