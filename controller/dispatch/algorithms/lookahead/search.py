"""Local search among the assignments of one view. A move is the new calls of one or two cars."""

from collections.abc import Iterator
from heapq import nsmallest
from itertools import combinations
from operator import itemgetter

from controller.dispatch.algorithms.lookahead.pricing import Pricing

MAX_WORK = 1000  # per answer, in predicted stops; never the wall clock, so that runs repeat
MAX_ROUNDS = 20
FINALISTS = 4  # moves per round whose coverage is worked out
COVERAGE_ALLOWANCE = 5.0  # a move that costs more than this is not worth its coverage
WORTH_A_MOVE = 1.0

Plan = dict[int, int]  # a car's index -> its calls, as bits of their places in `view.calls`


class Search:
    def __init__(
        self, pricing: Pricing, plan: Plan, movable: int, barred: Plan, changed: set[int]
    ) -> None:
        """Moves between two cars that have not `changed` were tried last time, and are left out."""
        self.plan, self._pricing, self._movable, self._barred = plan, pricing, movable, barred
        self._changed = changed

    def insert(self, bit: int) -> None:
        priced: list[tuple[float, Plan]] = []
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

    def _make(self, move: Plan) -> None:
        self.plan |= move
        self._changed.update(move)

    def _is_legal(self, move: Plan) -> bool:
        barred = self._barred
        return not (barred and any(calls & barred.get(car, 0) for car, calls in move.items()))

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
