"""An algorithm need not know that cars serve different floors. These mend its answers."""

from controller.dispatch.view import View
from controller.model.layout import CarSpec
from controller.model.picture import Call


def car_that_can(view: View, call: Call) -> int | None:
    """The soonest of those that can serve the call. One that has it, and has room, keeps it."""
    if call.car and view.is_available(call.car):
        return call.car
    able = [car for car in view.cars if car.in_service and car.number in call.cars]
    best = min(able, key=lambda car: (not car.available, view.eta(car, call)), default=None)
    return best.number if best else None


def floor_that_it_serves(car: CarSpec, floor: int) -> int:
    levels = car.timing.shaft.levels
    return min(car.serves, key=lambda served: abs(levels[served - 1] - levels[floor - 1]))
