"""Carry out an algorithm's `park`: where idle cars wait, and which of them open there."""

from dataclasses import dataclass, field

from controller.control.group.state import GroupState
from controller.control.group.substitutes import floor_that_it_serves
from controller.dispatch.answers import wrong_in_parking
from controller.dispatch.plugins import Plugin
from controller.dispatch.view import View
from controller.model.layout import Bank
from controller.model.messages import OpenFor
from devices.shaft import Direction

_NOT_IDLE = "parked a car that is not idle, which is ignored; keep to view.idle_cars"


@dataclass(eq=False)
class Parking:
    bank: Bank
    algorithm: Plugin
    # By car: its last `OpenFor`.
    _opened: dict[int, tuple[Direction, int]] = field(default_factory=dict)

    def ask(self, view: View, state: GroupState, slow_wires: bool) -> dict[int, OpenFor]:
        """The places go into the state. The answer is the cars that are to open."""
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
                floor, direction = floor_that_it_serves(self.bank.cars[number], floor), None
            if floor != parked_at:
                state.park(number, floor and int(floor))
            if direction is None or car.run or car.floor != floor:
                self._opened.pop(number, None)
            elif self._opened.get(number) != (direction, car.entered):
                # An answer that stays the same opens a car only once, unless somebody has boarded.
                self._opened[number] = (direction, car.entered)
                openings[number] = OpenFor(car.floor, direction)
        return openings
