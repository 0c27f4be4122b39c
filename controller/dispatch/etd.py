"""Estimated time to destination: the newcomer's journey plus the delay to everyone else."""

from math import fsum

from controller.dispatch.greedy import Greedy, likely_route
from controller.dispatch.picture import Call, Car
from controller.dispatch.route import Stop
from controller.dispatch.view import View


class Etd(Greedy):
    def __init__(self, parking: str = "none") -> None:
        super().__init__(parking)

    def cost(self, view: View, car: Car, others: list[Call], call: Call) -> float:
        before = self.journeys(view, likely_route(view, car, others))
        return self.journeys(view, likely_route(view, car, [*others, call])) - before

    def journeys(self, view: View, route: list[Stop]) -> float:
        """The seconds that all the route's people have yet to spend."""
        end = route[-1].until - view.now if route else 0
        # Whoever does not fit waits for this whole route, and then for another like it.
        return fsum(
            stop.leaving * (stop.at - view.now) + stop.left_behind * 2 * end for stop in route
        )
