"""Estimated time to destination: the newcomer's journey plus the delay to everyone else."""

from math import fsum

from controller import Call, Car, Stop, View
from controller.dispatch.algorithms.bounds import shortest_stop
from controller.dispatch.algorithms.greedy import Greedy, likely_destination


class Etd(Greedy):
    def least_ride(self, view: View, call: Call) -> float:
        """The newcomer's, if the quickest kind of car flies straight there."""
        floor, destination = call.floor, likely_destination(view, call)
        # A car that stands open there has made its stop already, or most of it.
        stops = all(car.floor != floor or car.door == "closed" for car in view.reports)
        kinds = {id(view.timing_of(car)): car for car in view.reports}  # like cars share a timing
        return min(
            stops * shortest_stop(view, car) + view.timing_of(car).flights(floor)[destination]
            for car in kinds.values()
        )

    def price(self, view: View, car: Car, route: list[Stop]) -> float:
        """The seconds that all the route's people have yet to spend."""
        end = route[-1].until - view.now if route else 0
        # Whoever does not fit waits for this whole route, and then for another like it.
        return fsum(
            [stop.leaving * (stop.at - view.now) + stop.left_behind * 2 * end for stop in route]
        )
