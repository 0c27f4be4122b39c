"""Carry out the answers that name a time: an algorithm's `hold_cars` and `wake_at`."""

from dataclasses import dataclass, field

from controller.control.group.state import GroupState
from controller.dispatch.answers import wrong_in_holding, wrong_in_waking
from controller.dispatch.plugins import Plugin
from controller.dispatch.protocol import Traits
from controller.dispatch.view import View
from controller.kernel.actor import Actor
from controller.kernel.time import SECOND, microseconds
from controller.model.messages import Alarm
from controller.model.modes import NORMAL
from controller.trace.events import OfCar

_NOT_IN_SERVICE = "held a car that is out of service, which is ignored; look at car.in_service"
_NOT_LATER = "asked to be woken at a time that is not after view.now, which is ignored"


@dataclass(eq=False)
class Timekeeping:
    """The dispatcher times a hold, and not the car, so a hold that is cut short leaves no timer."""

    actor: Actor
    algorithm: Plugin
    held: dict[int, int] = field(default_factory=dict)  # by car: until when
    alarm_us: int | None = None  # an `Alarm` at any other time is stale

    def ask(self, view: View, state: GroupState, traits: Traits) -> None:
        if traits.hold_cars:
            self._hold(self._ask_holds(view), state)
        times = [*self.held.values(), *(self._ask_wake(view) if traits.wake_at else ())]
        if (alarm_us := min(times, default=None)) not in (None, self.alarm_us):
            self.actor.after(min(times) - self.actor.now, Alarm())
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
    """In microseconds, so that `view.now >= seconds` holds then, as the algorithm will expect."""
    nearest = microseconds(float(seconds))
    return nearest + int(nearest / SECOND < seconds)
