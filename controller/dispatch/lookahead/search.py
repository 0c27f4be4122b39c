"""The dispatcher itself: insert the new calls, then improve the whole assignment step by step."""

from collections.abc import Iterator
from heapq import nsmallest
from itertools import combinations
from operator import itemgetter

from controller.dispatch import parking
from controller.dispatch.lookahead.learning import TrafficEstimate
from controller.dispatch.lookahead.pricing import Pricing
from controller.dispatch.picture import Call
from controller.dispatch.view import View

MAX_WORK = 1000  # per answer, in predicted stops; never the wall clock, so that runs repeat
SEARCH_EVERY_S = 6.0
MAX_ROUNDS = 20
FINALISTS = 4  # moves per round whose coverage is worked out
COVERAGE_ALLOWANCE = 5.0  # a move sure to cost more than this is not priced
WORTH_A_MOVE = 1.0
MAX_HANDOVERS = 8

Plan = dict[int, int]  # a car's index -> its calls, as bits of their places in `view.calls`


class Lookahead:
    follows_runs_only = True

    def __init__(self) -> None:
        self._traffic: TrafficEstimate | None = None
        self._situation: object = None
        self._searched_at = 0.0

    def assign(self, view: View) -> dict[Call, int]:
        traffic = self._learn(view)
        traffic.date_calls(view)
        plan = {index: 0 for index, car in enumerate(view.cars) if car.in_service}
        if not plan:
            return {}
        movable, new = 0, []
        for index, call in enumerate(view.calls):
            if call.car is None:
                new.append(1 << index)
            else:
                plan[call.car - 1] |= 1 << index
            movable |= _may_move(view, call) << index
        search = _Search(Pricing(view, traffic), plan, movable)
        for bit in new:
            search.insert(bit)
        # What was foreseen is no reason to search again; a new call or a new load is.
        situation = [(car.entered, car.in_service) for car in view.cars]
        if new or situation != self._situation or view.now >= self._searched_at + SEARCH_EVERY_S:
            self._situation, self._searched_at = situation, view.now
            search.improve()
        return {
            call: car + 1
            for car, calls in search.plan.items()
            if calls
            for index, call in enumerate(view.calls)
            if calls >> index & 1
        }

    def park(self, view: View) -> dict[int, int]:
        places = self._learn(view).quantiles(len(view.idle_cars))
        return parking.send_to(view, places) if places else {}

    def _learn(self, view: View) -> TrafficEstimate:
        self._traffic = self._traffic or TrafficEstimate(view.floors, view.lobby)
        self._traffic.learn(view)
        return self._traffic


def _may_move(view: View, call: Call) -> bool:
    if call.car is None:
        return True
    car = view.cars[call.car - 1]
    arriving = car.braking and car.floor == call.floor and car.direction == call.direction
    return not car.available or not (arriving or call.handovers >= MAX_HANDOVERS)


class _Search:
    """A move is the new calls of the one or two cars that it changes."""

    def __init__(self, pricing: Pricing, plan: Plan, movable: int) -> None:
        self.plan, self._pricing, self._movable = plan, pricing, movable

    def insert(self, bit: int) -> None:
        moves = [{car: calls | bit} for car, calls in self.plan.items()]
        self.plan |= self._best([(self._change(move), move) for move in moves])[1]

    def improve(self) -> None:
        pricing = self._pricing
        for _ in range(MAX_ROUNDS):
            priced = []
            for move in self._moves():
                if pricing.work > MAX_WORK:
                    break
                if self._least_change(move) < COVERAGE_ALLOWANCE:
                    priced.append((self._change(move), move))
            if not priced:
                return
            total, move = self._best(priced)
            if total > pricing.coverage_cost(self.plan) - WORTH_A_MOVE:
                return
            self.plan |= move

    def _change(self, move: Plan) -> float:
        change, cost = 0.0, self._pricing.route_cost
        for car, calls in move.items():
            change += cost(car, calls) - cost(car, self.plan[car])
        return change

    def _least_change(self, move: Plan) -> float:
        change, pricing = 0.0, self._pricing
        pricing.work += 1
        for car, calls in move.items():
            had = self.plan[car]
            if had & ~calls:
                change += pricing.route_cost(car, calls & had) - pricing.route_cost(car, had)
            change += pricing.least_cost(car, calls & ~had)
        return change

    def _best(self, priced: list[tuple[float, Plan]]) -> tuple[float, Plan]:
        finalists = nsmallest(FINALISTS, priced, key=itemgetter(0))
        coverage = self._pricing.coverage_cost
        totals = [(change + coverage(self.plan | move), move) for change, move in finalists]
        return min(totals, key=itemgetter(0))

    def _moves(self) -> Iterator[Plan]:
        """The likeliest gains first, oldest call first, in case the work runs out."""
        plan, movable = self.plan, self._movable
        singles = sorted(
            (1 << index, car)
            for car, calls in plan.items()
            for index in range(calls.bit_length())
            if (calls & movable) >> index & 1
        )
        for bit, holder in singles:
            for car in plan:
                if car != holder:
                    yield {holder: plan[holder] ^ bit, car: plan[car] | bit}
        for one, other in combinations(plan, 2):
            ones, others = plan[one] & movable, plan[other] & movable
            # Hand over one car's whole set, or the other's, or swap them.
            for bits in (ones, others, ones | others) if ones and others else (ones | others,):
                if bits.bit_count() > 1:
                    yield {one: plan[one] ^ bits, other: plan[other] ^ bits}
        for (bit, one), (other_bit, other) in combinations(singles, 2):
            if one != other:
                yield {one: plan[one] ^ bit ^ other_bit, other: plan[other] ^ bit ^ other_bit}
