"""Estimated time of arrival: the wait for a car, plus the delay to the calls that it has."""

from math import fsum

from controller import Car, Stop, View
from controller.dispatch.algorithms.bounds import shortest_stop
from controller.dispatch.algorithms.greedy import Greedy

# A stop also delays calls that have yet to be made: so many for each call that a car has now, on
# average, and at most so many. Without this, calls are spread over more stops, and all wait longer.
COMING_CALLS, MAX_COMING_CALLS = 2.0, 1.5


class Eta(Greedy):
    def price(self, view: View, car: Car, route: list[Stop]) -> float:
        waits = fsum([len(stop.calls) * (stop.at - view.now) for stop in route])
        coming = min(COMING_CALLS * (len(view.calls) - 1) / len(view.cars), MAX_COMING_CALLS)
        return waits + coming * len(route) * shortest_stop(view, car)
