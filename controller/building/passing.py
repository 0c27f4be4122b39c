"""Record that a car passes a lit call, and why, at its last moment to choose that stop."""

from collections.abc import Iterable
from typing import NamedTuple

from attrs import define, field

from controller.building.board import Board
from controller.building.modes import BY_NAME
from controller.dispatch.picture import Call, Car
from controller.kernel.actor import Actor
from controller.kernel.time import microseconds
from controller.trace import events
from devices.shaft import Shaft


class Passing(NamedTuple):
    car: int
    run_start: float
    call: int


@define
class PassingWatch:
    actor: Actor
    board: Board
    shaft: Shaft
    _watched: set[Passing] = field(factory=set)

    def watch(self, car: Car, calls: Iterable[Call]) -> None:
        if car.run is None:
            return
        origin, _, start = car.run
        for call in calls:
            if car.run.passes(call.floor):
                flight = self.shaft.flights_from(origin)[call.floor]
                delay = microseconds(start) + flight.choose_before_us - self.actor.now
                passing = Passing(car.number, start, call.id)
                if delay > 0 and passing not in self._watched:
                    self._watched.add(passing)
                    self.actor.after(delay, passing)

    def confirm(self, passing: Passing) -> None:
        """Since the timer was set, the call may have gone, or the car chosen to stop."""
        self._watched.discard(passing)
        car, call = self.board.cars[passing.car - 1], self.board.calls.get(passing.call)
        if call and car.run and car.run.start == passing.run_start and car.run.passes(call.floor):
            fields = (call.id, call.floor, call.direction, car.number, _reason(car, call))
            self.actor.events.append(events.CallPassed(self.actor.t, "call_passed", *fields))


def _reason(car: Car, call: Call) -> events.Passing:
    if not car.in_service:
        return "fault" if BY_NAME[car.mode].fault else "mode"
    if car.direction != call.direction:
        return "other_direction"
    if not car.available:
        return "full"
    return "other_car" if call.car else "unassigned"
