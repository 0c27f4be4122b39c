"""Records that a car passes a lit call, and why, at its last moment to choose that stop."""

from dataclasses import dataclass, field
from typing import NamedTuple

from controller.building.banks import Bank
from controller.control.group.state import GroupState
from controller.events.types import CallPassed, PassReason
from controller.kernel.actor import Actor
from controller.kernel.time import microseconds
from controller.signals.modes import BY_NAME
from controller.signals.reports import Call, Car, CarRun


class PassingTimer(NamedTuple):
    """Runs out at a car's last moment to stop for a call."""

    car: int
    run_start: float
    call: int


@dataclass(eq=False)
class PassingWatch:
    actor: Actor
    state: GroupState
    bank: Bank
    _watched: set[PassingTimer] = field(default_factory=set)

    def watch(self, car: Car, calls: tuple[Call, ...]) -> None:
        if (run := car.run) is None:
            return
        shaft = self.bank.local_cars[car.number].timing.shaft
        for call in calls:
            if _passes(run, call):
                flight = shaft.flights_from(run.origin)[call.floor]
                delay = microseconds(run.start) + flight.choose_before_us - self.actor.now
                passing = PassingTimer(car.number, run.start, call.id)
                if delay > 0 and passing not in self._watched:
                    self._watched.add(passing)
                    self.actor.after(delay, passing)

    def confirm(self, passing: PassingTimer) -> None:
        """Emits the event, unless the call has gone meanwhile, or the car has chosen to stop."""
        self._watched.discard(passing)
        car, call = self.state.cars[passing.car], self.state.calls.get(passing.call)
        if call and (run := car.run) and run.start == passing.run_start and _passes(run, call):
            fields = (call.id, call.floor, call.direction, car.number, _reason(car, call))
            self.actor.emit(CallPassed(self.actor.t, "call_passed", *fields))


def _passes(run: CarRun, call: Call) -> bool:
    return run.origin < call.floor < run.target or run.target < call.floor < run.origin


def _reason(car: Car, call: Call) -> PassReason:
    if not car.in_service:
        return "fault" if BY_NAME[car.mode].fault else "mode"
    if car.direction != call.direction:
        return "other_direction"
    if not car.available:
        return "full"
    if call.car == car.number:
        return "late_order"
    return "other_car" if call.car else "unassigned"
