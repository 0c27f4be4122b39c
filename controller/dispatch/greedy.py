"""What `eta`, `etd` and `destination` share: each call goes to the car that costs least."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from math import inf

from controller.dispatch import parking
from controller.dispatch.picture import Call, Car
from controller.dispatch.route import Stop
from controller.dispatch.view import View
from controller.errors import InputError, quoted

REVIEW_EVERY_S = 3.0
WORTH_A_HANDOVER_S = 3.0
MAX_HANDOVERS = 3  # after this a call keeps its car, so nothing can swing to and fro


class Greedy(ABC):
    follows_runs_only = True
    reviews = True  # whether a call may move to a car that has become better

    def __init__(self, parking_policy: str) -> None:
        if parking_policy not in parking.PARKING:
            known = ", ".join(parking.PARKING)
            raise InputError(f"parking is one of {known}, not {quoted(parking_policy)}")
        if parking_policy != "none":
            self.park = partial(parking.park, parking_policy)
        self._reviewed_at: dict[Call, float] = {}

    @abstractmethod
    def cost(self, view: View, car: Car, others: list[Call], call: Call) -> float:
        """Seconds that it costs to add `call` to a car with `others`; never below its flight."""

    def assign(self, view: View) -> dict[Call, int]:
        self._reviewed_at = {call: self._reviewed_at.get(call, view.now) for call in view.calls}
        due = [call for call in view.calls if self._is_due(view, call)]
        if not due:
            return {}
        plan: dict[int | None, list[Call]] = {car.number: [] for car in view.cars}
        for call in view.calls:
            plan.setdefault(call.car, []).append(call)
        answer = {}
        for call in due:
            self._reviewed_at[call] = view.now
            plan[call.car].remove(call)
            chosen = self._best_car(view, plan, call)
            plan[chosen].append(call)
            if chosen is not None:
                answer[call] = chosen
        return answer

    def _is_due(self, view: View, call: Call) -> bool:
        if call.car is None or not view.is_available(call.car):
            return True
        if not self.reviews or call.handovers >= MAX_HANDOVERS:
            return False
        return view.now >= self._reviewed_at[call] + REVIEW_EVERY_S

    def _best_car(self, view: View, plan: dict[int | None, list[Call]], call: Call) -> int | None:
        best, lowest = call.car, inf
        if call.car is not None and (holder := view.cars[call.car - 1]).available:
            if holder.braking and holder.floor == call.floor:
                return best
            lowest = self.cost(view, holder, plan[best], call) - WORTH_A_HANDOVER_S
        rivals = [car for car in view.cars if car.available and car.number != call.car]
        for soonest, number in sorted(
            (view.soonest(car, call.floor), car.number) for car in rivals
        ):
            if soonest >= lowest:
                break
            if (cost := self.cost(view, view.cars[number - 1], plan[number], call)) < lowest:
                best, lowest = number, cost
        return best


def likely_route(view: View, car: Car, calls: list[Call]) -> list[Stop]:
    """The route if one person is behind each button, bound for the lobby or else half-way."""

    def expect(call: Call, at: float) -> tuple[float, Sequence[int]]:
        if call.destination is not None:
            return call.keyed, (call.destination,)
        if call.direction == "up":
            halfway = (call.floor + view.floors + 1) // 2
            return 1, (view.lobby if call.floor < view.lobby else halfway,)
        return 1, (view.lobby if call.floor > view.lobby else (call.floor + 1) // 2,)

    return view.route(car, calls, expect)
