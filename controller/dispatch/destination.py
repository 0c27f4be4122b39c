"""Destination dispatch: people key in their floor at the landing and are told a car, by ETD."""

from math import inf

from controller.dispatch.etd import Etd
from controller.dispatch.greedy import likely_route
from controller.dispatch.picture import Call, Car
from controller.dispatch.view import View


class Destination(Etd):
    keypads = True
    reviews = False  # people stand at the door of the car that they were told

    def cost(self, view: View, car: Car, others: list[Call], call: Call) -> float:
        route = likely_route(view, car, [*others, call])
        stop = next(stop for stop in route if call in stop.calls)
        if stop.left_behind >= max(1, call.keyed):
            return inf  # booked up: the call waits for a car in which someone will fit
        return self.journeys(view, route) - self.journeys(view, likely_route(view, car, others))
