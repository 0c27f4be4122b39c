"""The price of an assignment, in seconds of somebody's waiting."""

from math import fsum
from operator import mul

from controller.dispatch.lookahead.learning import TrafficEstimate
from controller.dispatch.picture import Call, Car
from controller.dispatch.route import Stop
from controller.dispatch.view import View

SQUARED_WAIT = 0.03
OVERDUE, OVERDUE_S = 0.3, 35.0  # keeps the worst wait down
STOPPING = 25.0  # a stop takes time from everyone still to come: per person a second
LEFT_BEHIND = 30.0
RIDING = 0.2
COVERAGE = 10.0
SQUARED_COVERAGE = 0.02
HORIZON_S = 10.0

Load = tuple[int, int]  # a car's index, and its calls as bits of their places in `view.calls`


class Pricing:
    """For one view. It remembers every route, and counts the work of making them."""

    def __init__(self, view: View, traffic: TrafficEstimate) -> None:
        self.work = 0
        self._view, self._traffic = view, traffic
        self._cars = [traffic.with_boarders(view, car) for car in view.cars]
        self._rates = list(traffic.rates.values())
        self._total_rate = fsum(self._rates)
        self._routes: dict[Load, tuple[float, list[Stop]]] = {}
        self._least: dict[tuple[int, int], float] = {}
        self._reaches: dict[Load, list[float]] = {}

    def route_cost(self, car: int, calls: int) -> float:
        """What one car's calls and riders will go through."""
        if known := self._routes.get((car, calls)):
            return known[0]
        view, traffic, cost = self._view, self._traffic, 0.0
        chosen = [call for index, call in enumerate(view.calls) if calls >> index & 1]
        route = view.route(self._cars[car], chosen, traffic.expect)
        for _, _, at, _, answered, leaving, boarding, left_behind in route:
            cost += RIDING * (leaving - boarding) * (at - view.now) + LEFT_BEHIND * left_behind
            for call in answered:
                cost += self._waiting_cost(call, at)
        cost += STOPPING * len(route) * self._total_rate
        self.work += 2 + len(route)
        self._routes[car, calls] = (cost, route)
        return cost

    def least_cost(self, car: int, calls: int) -> float:
        """What these calls would cost if the car flew straight to each. It needs no route."""
        view, cost = self._view, 0.0
        while calls:
            index = calls.bit_length() - 1
            calls ^= 1 << index
            if (car, index) not in self._least:
                call = view.calls[index]
                at = view.now + view.soonest(view.cars[car], call.floor)
                self._least[car, index] = self._waiting_cost(call, at)
            cost += self._least[car, index]
        return cost

    def _waiting_cost(self, call: Call, at: float) -> float:
        # The first person has waited this long, and others have come at a steady rate.
        wait, rate = at - self._traffic.since[call], self._traffic.rates[call.floor, call.direction]
        cost = wait + wait * wait * (rate / 2 + SQUARED_WAIT * (1 + rate * wait / 3))
        return cost + OVERDUE * (wait - OVERDUE_S) ** 2 if wait > OVERDUE_S else cost

    def coverage_cost(self, plan: dict[int, int]) -> float:
        """What people who have not come yet will go through, with the cars on these routes."""
        reaches = [self._reach(load) for load in plan.items()]
        self.work += len(reaches) * len(self._rates) // 100
        soonest = map(min, *reaches) if len(reaches) > 1 else reaches[0]
        waits = [wait + SQUARED_COVERAGE * wait * wait for wait in soonest]
        return COVERAGE * fsum(map(mul, self._rates, waits))

    def _reach(self, load: Load) -> list[float]:
        """For each button: how soon this car could answer a press made a little while from now."""
        if load not in self._reaches:
            self.route_cost(*load)
            self.work += len(self._rates) // 8
            self._reaches[load] = self._work_out_reach(
                self._view.cars[load[0]], self._routes[load][1]
            )
        return self._reaches[load]

    def _work_out_reach(self, car: Car, route: list[Stop]) -> list[float]:
        view, flights = self._view, self._view.timing.flights
        press, top = view.now + HORIZON_S, view.floors
        # Each leg is: the floor it leaves, when, and the floor at which it ends.
        floor, t = (
            (car.run.origin, car.run.start)
            if car.run
            else (car.floor, max(view.now, car.closes_at))
        )
        legs = []
        for stop in route:
            legs.append((floor, t, stop))
            floor, t = stop.floor, stop.until
        if car.run and not route:
            floor, t = car.run.target, t + flights(floor)[car.run.target]
        free = [max(t - press, 0) + flight for flight in flights(floor)]
        reach = free[1:top] + free[2:]  # as in `traffic.buttons`: the ups, then the downs
        for origin, start, stop in reversed(legs):
            if stop.until < press:
                break
            if stop.direction:
                place = stop.floor - 1 if stop.direction == "up" else top + stop.floor - 3
                reach[place] = max(stop.at - press, 0)
            times, step = flights(origin), 1 if stop.floor > origin else -1
            for passed in range(origin + step, stop.floor, step) if stop.floor != origin else ():
                # It has to hear of the press some seconds before it would be at rest there.
                if (wait := start + times[passed] - press) >= times[origin + step] / 2:
                    reach[passed - 1 if step > 0 else top + passed - 3] = wait
        return reach
