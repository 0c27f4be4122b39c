"""Estimated time of arrival: the car that reaches the call soonest, counting its stops."""

from controller import Call, Car, View
from controller.dispatch.algorithms.greedy import Greedy, likely_route


class Eta(Greedy):
    def __init__(self, parking: str = "auto") -> None:
        super().__init__(parking)

    def cost(self, view: View, car: Car, others: list[Call], call: Call) -> float:
        return likely_route(view, car, [*others, call], as_far_as=call)[-1].at - view.now
