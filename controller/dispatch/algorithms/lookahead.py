"""`lookahead`: learn the traffic, price whole assignments, and search among them."""

from collections.abc import Iterator
from heapq import nsmallest
from itertools import combinations
from operator import itemgetter
from typing import ClassVar, Final

from mypy_extensions import mypyc_attr

from controller import Call, View
from controller.dispatch.algorithms.parking import Parking
from controller.dispatch.algorithms.pricing import Forecast, LookaheadOptions, Pricing, checked
from controller.dispatch.algorithms.rates import Rates

SEARCH_ALL_EVERY_S: Final = 6.0
# So that no call swings to and fro, it has so many hand-overs, and earns more as it waits.
HANDOVERS: Final = 8
EARNS_ONE_IN_S: Final = 10.0

MAX_WORK: Final = 1000  # per answer, in predicted stops; never the wall clock, so that runs repeat
MAX_ROUNDS: Final = 20
FINALISTS: Final = 4  # moves per round whose coverage is worked out
COVERAGE_ALLOWANCE: Final = 5.0  # a move that costs more than this is not worth its coverage
WORTH_A_MOVE: Final = 1.0

BitsByCar = dict[int, int]  # a car's index -> its calls, as bits of their places in `view.calls`


@mypyc_attr(allow_interpreted_subclasses=True)
class Lookahead:
    """Gives each new call a car, and then improves the whole assignment step by step."""

    follows_runs_only: ClassVar[bool] = True

    def __init__(
        self,
        *,
        ride: object = 0.3,
        squared_wait: object = 0.02,
        overdue: object = 0.3,
        stop: object = 30,
        busy: object = 3,
        left_behind: object = 42,
        coverage: object = 10,
        horizon: object = 14,
        memory: object = 400,
        parking: object = "spread",
    ) -> None:
        self._options = LookaheadOptions(
            ride=checked("ride", ride),
            squared_wait=checked("squared_wait", squared_wait),
            overdue=checked("overdue", overdue),
            stop=checked("stop", stop),
            busy=checked("busy", busy),
            left_behind=checked("left_behind", left_behind),
            coverage=checked("coverage", coverage),
            horizon=checked("horizon", horizon),
            memory=checked("memory", memory),
        )
        self._forecast: Forecast | None = None
        self._rates = Rates(self._options.memory)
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
        search = LocalSearch(pricing, plan, movable, _barred(view), changed)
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
        """Returns the cars to search again: for a new load or time, not for what was foreseen."""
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


def _barred(view: View) -> BitsByCar:
    """Returns the calls that each car cannot serve."""
    barred: BitsByCar = {}
    for index, call in enumerate(view.calls):
        if len(call.cars) < len(view.cars):
            for car in view.cars:
                if car.number not in call.cars:
                    barred[car.number - 1] = barred.get(car.number - 1, 0) | 1 << index
    return barred


class LocalSearch:
    """Improves the assignment of one view. A move is the new calls of one or two cars."""

    def __init__(
        self, pricing: Pricing, plan: BitsByCar, movable: int, barred: BitsByCar, changed: set[int]
    ) -> None:
        """Moves between two cars that have not `changed` were tried last time, and are left out."""
        self.plan, self._pricing, self._movable, self._barred = plan, pricing, movable, barred
        self._changed = changed

    def insert(self, bit: int) -> None:
        priced: list[tuple[float, BitsByCar]] = []
        for least, car in sorted((self._pricing.least_cost(car, bit), car) for car in self.plan):
            if sum(change <= least for change, _ in priced) >= FINALISTS:
                break
            if self._is_legal(move := {car: self.plan[car] | bit}):
                priced.append((self._change(move), move))
        if priced:
            self._make(self._best(priced)[1])

    def improve(self) -> None:
        pricing = self._pricing
        for _ in range(MAX_ROUNDS):
            priced = []
            for move in self._moves():
                if pricing.work > MAX_WORK:
                    break
                promising = self._is_legal(move) and self._least_change(move) < COVERAGE_ALLOWANCE
                if promising and (change := self._change(move)) < COVERAGE_ALLOWANCE:
                    priced.append((change, move))
            if not priced:
                return
            total, move = self._best(priced)
            if total > pricing.coverage_cost(self.plan) - WORTH_A_MOVE:
                return
            self._make(move)

    def _make(self, move: BitsByCar) -> None:
        self.plan |= move
        self._changed.update(move)

    def _is_legal(self, move: BitsByCar) -> bool:
        barred = self._barred
        return not (barred and any(calls & barred.get(car, 0) for car, calls in move.items()))

    def _change(self, move: BitsByCar) -> float:
        change, pricing = 0.0, self._pricing
        for car, calls in move.items():
            change += pricing.route_cost(car, calls) - pricing.route_cost(car, self.plan[car])
        return change

    def _least_change(self, move: BitsByCar) -> float:
        change, pricing = 0.0, self._pricing
        pricing.work += 1
        for car, calls in move.items():
            had = self.plan[car]
            if had & ~calls:
                change += pricing.route_cost(car, calls & had) - pricing.route_cost(car, had)
            change += pricing.least_cost(car, calls & ~had)
        return change

    def _best(self, priced: list[tuple[float, BitsByCar]]) -> tuple[float, BitsByCar]:
        finalists = nsmallest(FINALISTS, priced, key=itemgetter(0))
        coverage = self._pricing.coverage_cost
        totals = [(change + coverage(self.plan | move), move) for change, move in finalists]
        return min(totals, key=itemgetter(0))

    def _moves(self) -> Iterator[BitsByCar]:
        """Yields the likeliest gains first, oldest call first, in case the work runs out."""
        plan, movable, changed = self.plan, self._movable, self._changed
        singles = sorted(
            (1 << index, car)
            for car, calls in plan.items()
            for index in range(calls.bit_length())
            if (calls & movable) >> index & 1
        )
        for bit, holder in singles:
            for car in plan:
                if car != holder and (car in changed or holder in changed):
                    yield {holder: plan[holder] ^ bit, car: plan[car] | bit}
        for one, other in combinations(plan, 2):
            if one not in changed and other not in changed:
                continue
            ones, others = plan[one] & movable, plan[other] & movable
            # Hand over one car's whole set, or the other's, or swap them.
            for bits in (ones, others, ones | others) if ones and others else (ones | others,):
                if bits.bit_count() > 1:
                    yield {one: plan[one] ^ bits, other: plan[other] ^ bits}
        for (bit, one), (other_bit, other) in combinations(singles, 2):
            if one != other and (one in changed or other in changed):
                yield {one: plan[one] ^ bit ^ other_bit, other: plan[other] ^ bit ^ other_bit}
