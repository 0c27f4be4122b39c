"""`lookahead`: give each new call a car, then improve the whole assignment step by step."""

from controller import Call, View
from controller.dispatch.algorithms.lookahead.forecast import Forecast
from controller.dispatch.algorithms.lookahead.options import Options
from controller.dispatch.algorithms.lookahead.pricing import Pricing
from controller.dispatch.algorithms.lookahead.search import Plan, Search
from controller.dispatch.algorithms.parking import Parking
from controller.dispatch.algorithms.rates import Rates

SEARCH_ALL_EVERY_S = 6.0
# So that no call swings to and fro, it has so many hand-overs, and earns more as it waits.
HANDOVERS, EARNS_ONE_IN_S = 8, 10.0


class Lookahead:
    follows_runs_only = True

    def __init__(
        self,
        *,
        ride: float = 0.3,
        squared_wait: float = 0.02,
        overdue: float = 0.3,
        stop: float = 30,
        busy: float = 3,
        left_behind: float = 42,
        coverage: float = 10,
        horizon: float = 14,
        memory: float = 400,
        parking: str = "spread",
    ) -> None:
        self._options = Options(
            ride=ride,
            squared_wait=squared_wait,
            overdue=overdue,
            stop=stop,
            busy=busy,
            left_behind=left_behind,
            coverage=coverage,
            horizon=horizon,
            memory=memory,
        )
        self._forecast: Forecast | None = None
        self._rates = Rates(memory)
        self._parking = Parking(parking, keypads=False, rates=self._rates)
        if parking != "none":  # without `park`, it is asked less often
            self.park = self._parking.park
        self._situations: dict[int, tuple[int, bool]] = {}  # of each car, at the last answer
        self._searched_at = 0.0

    def assign(self, view: View) -> dict[Call, int]:
        self.watch(view)
        forecast = self._forecast = self._forecast or Forecast(view.floors, view.lobby, self._rates)
        forecast.watch(view)
        changed = self._changed_cars(view)
        plan = {index: 0 for index, car in enumerate(view.reports) if car.in_service}
        if not plan or not (changed or any(call.car is None for call in view.calls)):
            return {}
        movable, new = 0, []
        for index, call in enumerate(view.calls):
            if call.car is None:
                new.append(1 << index)
            else:
                plan[call.car - 1] |= 1 << index
            movable |= _may_move(view, call) << index
        pricing = Pricing(view, forecast, self._options)
        search = Search(pricing, plan, movable, _barred(view), changed)
        for bit in new:
            search.insert(bit)
        search.improve()
        return {
            call: car + 1
            for car, calls in search.plan.items()
            if calls
            for index, call in enumerate(view.calls)
            if calls >> index & 1
        }

    def watch(self, view: View) -> None:
        self._rates.learn(view)
        self._parking.watch(view)

    def _changed_cars(self, view: View) -> set[int]:
        """What was foreseen is no reason to search again; a new load is, and so is time."""
        before = self._situations
        self._situations = {n: (car.entered, car.in_service) for n, car in enumerate(view.reports)}
        if view.now >= self._searched_at + SEARCH_ALL_EVERY_S:
            self._searched_at, before = view.now, {}
        return {index for index, now in self._situations.items() if now != before.get(index)}


def _may_move(view: View, call: Call) -> bool:
    if call.car is None:
        return True
    car = view.cars[call.car - 1]
    arriving = car.braking and car.floor == call.floor and car.direction == call.direction
    allowed = HANDOVERS + (view.now - call.since) // EARNS_ONE_IN_S
    return not car.available or (not arriving and call.handovers < allowed)


def _barred(view: View) -> Plan:
    """The calls that each car cannot serve."""
    barred: Plan = {}
    for index, call in enumerate(view.calls):
        if len(call.cars) < len(view.cars):
            for car in view.cars:
                if car.number not in call.cars:
                    barred[car.number - 1] = barred.get(car.number - 1, 0) | 1 << index
    return barred
