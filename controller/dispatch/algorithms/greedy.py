"""`eta` and `etd`, and what `destination` shares: each call goes to the car that costs least."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import fsum, inf
from typing import ClassVar, Final

from mypy_extensions import mypyc_attr

from controller import Call, Car, Stop, View
from controller.dispatch.algorithms.estimates import Ages, earliest, shortest_stop
from controller.dispatch.algorithms.parking import Parking
from controller.dispatch.algorithms.peaks import ParkingPlace
from controller.dispatch.algorithms.rates import Rates

REVIEW_EVERY_S: Final = 3.0  # how long a call keeps its car before others are priced again
# A call's first handover costs this, and each later one this much more, so that none swings long.
HANDOVER_PRICE_S: Final = 3.0
OVERDUE_S: Final = 40.0

CallsByCar = dict[int | None, list[Call]]

# A stop also delays calls that have yet to be made: so many for each call that a car has now, on
# average, and at most so many. Without this, calls are spread over more stops, and all wait longer.
COMING_CALLS: Final = 2.0
MAX_COMING_CALLS: Final = 1.5


@mypyc_attr(allow_interpreted_subclasses=True)
class Greedy(ABC):
    follows_runs_only: ClassVar[bool] = True
    keypads: ClassVar[bool] = False
    overdue_weight = 0.1  # the price of the square of a wait's part beyond `OVERDUE_S`
    memory = 400.0  # seconds over which the traffic is learned, where that is needed
    # An attribute, not a method: one that never parks goes without, and is then asked less often.
    park: Callable[[View], Mapping[int, ParkingPlace]]

    def __init__(self, parking: object = "auto") -> None:
        self._rates, self._ages = Rates(self.memory), Ages()
        self._parking = Parking(parking, self.keypads, self._rates)
        if parking != "none":
            self.park = self._parking.park
        self._reviewed_at: dict[int, float] = {}  # by call's id
        self._priced: dict[tuple[int, ...], float] = {}  # in this view: by car and calls

    @abstractmethod
    def price(self, view: View, car: Car, route: list[Stop]) -> float:
        """Returns the seconds that this route costs its people from now on."""

    def cost(self, view: View, car: Car, others: list[Call], call: Call) -> float:
        """Returns the seconds that it costs to add `call` to a car with `others`."""
        return self.price_with(view, car, [*others, call]) - self.price_with(view, car, others)

    def price_with(self, view: View, car: Car, calls: list[Call]) -> float:
        key = (car.number, *[call.id for call in calls])
        if key not in self._priced:
            self._priced[key] = self.full_price(view, car, likely_route(view, car, calls))
        return self._priced[key]

    def full_price(self, view: View, car: Car, route: list[Stop]) -> float:
        """Returns the route's `price`, plus what it adds to the waits that are already long."""
        overdue = 0.0
        for stop in route:
            for call in stop.calls:
                due = self._ages.since[call] + OVERDUE_S
                overdue += max(0.0, stop.at - due) ** 2 - max(0.0, view.now - due) ** 2
        return self.price(view, car, route) + self.overdue_weight * overdue

    def least_ride(self, view: View, call: Call) -> float:
        """Returns the least that `cost` can add to the time that a car takes to come."""
        return 0.0

    def watch(self, view: View) -> None:
        self._parking.watch(view)
        self._ages.watch(view)

    def assign(self, view: View) -> dict[Call, int]:
        self.watch(view)
        if not (due := self.due(view)):
            return {}
        self._priced.clear()
        plan: CallsByCar = defaultdict(list)
        for call in view.calls:
            plan[call.car].append(call)
        answer = {}
        for call in due:
            plan[call.car].remove(call)
            chosen = self.best_car(view, plan, call)
            plan[chosen].append(call)
            if chosen is not None and chosen != call.car:
                answer[call] = chosen
        return answer

    def due(self, view: View) -> list[Call]:
        """Returns the calls that need a car, or that might by now be better off with another."""
        now, before, self._reviewed_at, due = view.now, self._reviewed_at, {}, []
        for call in view.calls:
            reviewed_at = before.get(call.id, now)
            needs_car = call.car is None or not view.is_available(call.car)
            if needs_car or now >= reviewed_at + REVIEW_EVERY_S:
                due.append(call)
                reviewed_at = now
            self._reviewed_at[call.id] = reviewed_at
        return due

    def may_keep_calls(self, car: Car) -> bool:
        """Returns False if its calls must go to any car that can take them, whatever that costs."""
        return car.available

    def best_car(self, view: View, plan: CallsByCar, call: Call) -> int | None:
        cars, floor, best, lowest = view.cars, call.floor, call.car, inf
        if best is not None and self.may_keep_calls(holder := cars[best - 1]):
            if holder.braking and holder.floor == floor:
                return best
            handover = HANDOVER_PRICE_S * (1 + call.handovers)
            lowest = self.cost(view, holder, plan[best], call) - handover
        ride, rivals = self.least_ride(view, call), []
        for number in call.cars:
            if number == best or not (car := cars[number - 1]).available:
                continue
            if (soonest := view.soonest(car, floor)) + ride < lowest:
                rivals.append((soonest, number))
        rivals.sort()
        for soonest, number in rivals:
            if soonest + ride >= lowest:
                break
            car = cars[number - 1]
            if earliest(view, car, call, soonest) + ride >= lowest:
                continue
            if (cost := self.cost(view, car, plan[number], call)) < lowest:
                best, lowest = number, cost
        return best


def likely_destination(view: View, call: Call) -> int:
    """Returns the floor that was keyed in; or else the lobby, or half-way."""
    if call.destination is not None:
        return call.destination
    if call.direction == "up":
        return view.lobby if call.floor < view.lobby else (call.floor + view.floors + 1) // 2
    return view.lobby if call.floor > view.lobby else (call.floor + 1) // 2


def likely_people(view: View, call: Call, at: float) -> tuple[float, Sequence[int]]:
    """Returns how many wait, and for where: one at a button, or those who have keyed in."""
    return 1 if call.destination is None else call.keyed, (likely_destination(view, call),)


def likely_route(view: View, car: Car, calls: list[Call]) -> list[Stop]:
    return view.route(car, calls, partial(likely_people, view))


@mypyc_attr(allow_interpreted_subclasses=True)
class Eta(Greedy):
    """Estimated time of arrival: the wait for a car, plus the delay to the calls that it has."""

    def price(self, view: View, car: Car, route: list[Stop]) -> float:
        waits = fsum([len(stop.calls) * (stop.at - view.now) for stop in route if stop.calls])
        coming = min(COMING_CALLS * (len(view.calls) - 1) / len(view.reports), MAX_COMING_CALLS)
        return waits + coming * len(route) * shortest_stop(view, car)


@mypyc_attr(allow_interpreted_subclasses=True)
class Etd(Greedy):
    """Estimated time to destination: the newcomer's journey plus the delay to everyone else."""

    def least_ride(self, view: View, call: Call) -> float:
        """Returns the newcomer's ride, if the quickest kind of car flies straight there."""
        floor, destination = call.floor, likely_destination(view, call)
        # A car that stands open there has made its stop already, or most of it.
        stops = all(car.floor != floor or car.door == "closed" for car in view.reports)
        kinds = {id(view.timing_of(car)): car for car in view.reports}  # like cars share a timing
        return min(
            stops * shortest_stop(view, car) + view.timing_of(car).flights(floor)[destination]
            for car in kinds.values()
        )

    def price(self, view: View, car: Car, route: list[Stop]) -> float:
        """Returns the seconds that all the route's people have yet to spend."""
        end = route[-1].until - view.now if route else 0.0
        # Whoever does not fit waits for this whole route, and then for another like it.
        return fsum(
            [stop.leaving * (stop.at - view.now) + stop.left_behind * 2 * end for stop in route]
        )
