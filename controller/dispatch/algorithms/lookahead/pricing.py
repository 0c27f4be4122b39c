"""The price of an assignment, in seconds of somebody's waiting."""

from controller import Call, Stop, View
from controller.dispatch.algorithms.bounds import earliest
from controller.dispatch.algorithms.lookahead.coverage import Reach, coming_waits, reach_of
from controller.dispatch.algorithms.lookahead.forecast import Forecast
from controller.dispatch.algorithms.lookahead.options import Options

OVERDUE_S = 35.0

Load = tuple[int, int]  # a car's index, and its calls as bits of their places in `view.calls`


class Pricing:
    """For one view. It remembers every route, and counts the work of making them."""

    def __init__(self, view: View, forecast: Forecast, options: Options) -> None:
        self.work = 0
        self._view, self._forecast, self._options = view, forecast, options
        self._rates = forecast.rates
        self._routes: dict[Load, tuple[float, list[Stop]]] = {}
        self._least: dict[Load, float] = {}
        self._reaches: dict[Load, Reach] = {}

    def route_cost(self, index: int, calls: int) -> float:
        """What one car's calls and riders will go through."""
        if known := self._routes.get((index, calls)):
            return known[0]
        view, forecast, options = self._view, self._forecast, self._options
        car = view.cars[index]
        boarders = forecast.boarders(view, car)
        route = view.route(car, self._calls(calls), forecast.expect, boarders=boarders)
        busy_s = route[-1].until - view.now if route else 0
        cost = (
            options.stop * len(route) + options.busy * busy_s / len(view.cars)
        ) * self._rates.total
        for _, _, at, _, answered, leaving, boarding, left_behind in route:
            cost += options.ride * (leaving - boarding) * (at - view.now)
            for call in answered:
                cost += self._waiting_cost(call, at)
            if left_behind:
                cost += options.left_behind * left_behind
        self.work += 2 + len(route)
        self._routes[index, calls] = (cost, route)
        return cost

    def least_cost(self, index: int, calls: int) -> float:
        """What these calls would cost if the car came to each first. It needs no route."""
        if (cost := self._least.get((index, calls))) is None:
            view, car, cost = self._view, self._view.cars[index], 0.0
            for call in self._calls(calls):
                least_s = earliest(view, car, call, view.soonest(car, call.floor))
                cost += self._waiting_cost(call, view.now + least_s)
            self._least[index, calls] = cost
        return cost

    def coverage_cost(self, plan: dict[int, int]) -> float:
        """What people who have not come yet will go through, with the cars on these routes."""
        reaches = [self._reach(load) for load in plan.items()]
        self.work += len(reaches) * len(reaches[0]) // 100
        return self._options.coverage * coming_waits(reaches, self._rates)

    def _calls(self, bits: int) -> list[Call]:
        calls = []
        while bits:
            calls.append(self._view.calls[(bits & -bits).bit_length() - 1])
            bits &= bits - 1
        return calls

    def _waiting_cost(self, call: Call, at: float) -> float:
        # The first person has waited this long, and others have come at a steady rate.
        wait, options = at - self._forecast.ages.since[call], self._options
        rate = self._rates.by_button[call.floor, call.direction]
        cost = wait + wait * wait * (rate / 2 + options.squared_wait * (1 + rate * wait / 3))
        return cost + options.overdue * (wait - OVERDUE_S) ** 2 if wait > OVERDUE_S else cost

    def _reach(self, load: Load) -> Reach:
        if load not in self._reaches:
            self.route_cost(*load)
            car, route = self._view.cars[load[0]], self._routes[load][1]
            self._reaches[load] = reach_of(self._view, car, route, self._options.horizon)
            self.work += len(self._reaches[load]) // 8
        return self._reaches[load]
