"""Asks an algorithm's optional methods, and carries out their answers."""

from dataclasses import dataclass, field
from typing import Final

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.control.group.state import GroupState
from controller.dispatch.answers import wrong_in_holding, wrong_in_parking, wrong_in_waking
from controller.dispatch.plugins import Plugin
from controller.dispatch.protocol import Traits
from controller.dispatch.view import View
from controller.events.types import OfCar
from controller.kernel.actor import Actor
from controller.kernel.time import SECOND, microseconds
from controller.signals.messages import AlgorithmTimer, OpenFor
from controller.signals.modes import NORMAL
from devices.shaft import Direction

_NOT_IDLE: Final = "parked a car that is not idle, which is ignored; keep to view.idle_cars"
_NOT_IN_SERVICE: Final = (
    "held a car that is out of service, which is ignored; look at car.in_service"
)
_NOT_LATER: Final = "asked to be woken at a time that is not after view.now, which is ignored"


@dataclass(eq=False)
class ParkingOrders:
    """Carries out `park`: where idle cars wait, and which of them open there."""

    bank: Bank
    algorithm: Plugin
    # By car: its last `OpenFor`.
    _opened: dict[int, tuple[Direction, int]] = field(default_factory=dict)

    def ask(self, view: View, state: GroupState, slow_wires: bool) -> dict[int, OpenFor]:
        """Puts the places into the state, and returns the cars that are to open."""
        algorithm, idle = self.algorithm, {car.number: car for car in view.idle_cars}
        for number in list(state.parking):
            if number not in idle:
                state.park(number, None)
        if not idle:
            return {}
        answer = algorithm.ask("park", view.now, view)
        if reason := wrong_in_parking(answer, view):
            raise algorithm.illegal("park", view.now, answer, reason)
        if not answer.keys() <= idle.keys():
            algorithm.warn_once(f"{algorithm.name} {_NOT_IDLE}")
        # On slow wires the picture of a moving car is out of date. To steer by it would have idle
        # cars chase each other for ever, so with no calls they all finish their moves first.
        finishing = slow_wires and not state.calls and state.is_parking()
        openings = {}
        for number, car in idle.items():
            if finishing and number in state.parking:
                continue
            parked_at = state.parking.get(number)
            place = answer.get(number, parked_at)
            floor, direction = place if isinstance(place, tuple) else (place, None)
            if floor and floor not in car.serves:
                floor, direction = _floor_that_it_serves(self.bank.local_cars[number], floor), None
            if floor != parked_at:
                state.park(number, floor and int(floor))
            if direction is None or car.run or car.floor != floor:
                self._opened.pop(number, None)
            elif self._opened.get(number) != (direction, car.entered):
                # An answer that stays the same opens a car only once, unless somebody has boarded.
                self._opened[number] = (direction, car.entered)
                openings[number] = OpenFor(car.floor, direction)
        return openings


def _floor_that_it_serves(car: CarSpec, floor: int) -> int:
    """Returns the nearest. An algorithm need not know that cars serve different floors."""
    levels = car.timing.shaft.levels
    return min(car.local_floors, key=lambda served: abs(levels[served - 1] - levels[floor - 1]))


@dataclass(eq=False)
class Timekeeping:
    """Carries out the answers that name a time: `hold_cars` and `wake_at`.

    The dispatcher times a hold, and not the car, so a hold that is cut short leaves no timer.
    """

    actor: Actor
    algorithm: Plugin
    held: dict[int, int] = field(default_factory=dict)  # by car: until when
    alarm_us: int | None = None  # an `AlgorithmTimer` at any other time is stale

    def ask(self, view: View, state: GroupState, traits: Traits) -> None:
        if traits.hold_cars:
            self._hold(self._ask_holds(view), state)
        times = [*self.held.values(), *(self._ask_wake(view) if traits.wake_at else ())]
        if (alarm_us := min(times, default=None)) not in (None, self.alarm_us):
            self.actor.after(min(times) - self.actor.now, AlgorithmTimer())
        self.alarm_us = alarm_us

    def forget(self, state: GroupState) -> None:
        self._hold({}, state)
        self.alarm_us = None

    def _ask_holds(self, view: View) -> dict[int, int]:
        algorithm, held = self.algorithm, {}
        answer = algorithm.ask("hold_cars", view.now, view)
        if reason := wrong_in_holding(answer, view):
            raise algorithm.illegal("hold_cars", view.now, answer, reason)
        for number, until in answer.items():
            car = view.reports[number - 1]
            if until > view.now and not car.in_service:
                algorithm.warn_once(f"{algorithm.name} {_NOT_IN_SERVICE}")
            # Any other car would not obey, and the trace must not say that it is held.
            elif until > view.now and car.mode == NORMAL.name and car.load < car.capacity:
                held[int(number)] = _not_before(until)
        return held

    def _hold(self, held: dict[int, int], state: GroupState) -> None:
        for number in sorted(held.keys() ^ self.held.keys()):
            state.stale_orders.add(number)
            name = "car_held" if number in held else "car_released"
            self.actor.emit(OfCar(self.actor.t, name, number))
        self.held = held

    def _ask_wake(self, view: View) -> list[int]:
        algorithm = self.algorithm
        answer = algorithm.ask("wake_at", view.now, view)
        if reason := wrong_in_waking(answer):
            raise algorithm.illegal("wake_at", view.now, answer, reason)
        if answer is None:
            return []
        if answer <= view.now:
            algorithm.warn_once(f"{algorithm.name} {_NOT_LATER}")
            return []
        return [_not_before(answer)]


def _not_before(seconds: float) -> int:
    """Returns the first microsecond at which `view.now >= seconds`, as the algorithm expects."""
    nearest = microseconds(float(seconds))
    return nearest + int(nearest / SECOND < seconds)
