"""Estimated time of arrival: the car that reaches the call soonest, counting its stops."""

from functools import partial

from controller import Call, Car, View
from controller.dispatch.algorithms.greedy import Greedy, likely_people


class Eta(Greedy):
    review_every_s = 8.0  # more often costs CPU, and gains about 0.1 s of mean wait at most

    def __init__(self, parking: str = "auto") -> None:
        super().__init__(parking)

    def cost(self, view: View, car: Car, others: list[Call], call: Call) -> float:
        return view.eta(car, call, partial(likely_people, view), others=others)
