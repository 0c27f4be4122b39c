"""Estimated time of arrival: the car that reaches the call soonest, counting its stops."""

from controller.dispatch.greedy import Greedy, likely_route
from controller.dispatch.picture import Call, Car
from controller.dispatch.view import View


class Eta(Greedy):
    def __init__(self, parking: str = "none") -> None:
        super().__init__(parking)

    def cost(self, view: View, car: Car, others: list[Call], call: Call) -> float:
        route = likely_route(view, car, [*others, call])
        return next(stop.at for stop in route if call in stop.calls) - view.now
