"""Destination dispatch: people key in their floor at the landing and are told a car, by ETD."""

from math import inf
from typing import ClassVar, Final

from mypy_extensions import mypyc_attr

from controller import Call, Car, Direction, Stop, View
from controller.dispatch.algorithms.greedy import CallsByCar, Etd, likely_route
from controller.dispatch.algorithms.pricing import checked

MAX_CALLS: Final = 16  # for one car; or its capacity, if that is more


@mypyc_attr(allow_interpreted_subclasses=True)
class Destination(Etd):
    keypads: ClassVar[bool] = True
    overdue_weight = 0.0  # to favour long waits adds stops, and so lowers the capacity in a peak

    def __init__(self, parking: object = "auto") -> None:
        super().__init__(parking)
        self._booked: dict[int, int] = {}  # by call's id: for how many people it was given a car
        # Where no car will have room: a floor, a direction, and the cars that could serve it.
        self._booked_up: set[tuple[int, Direction, tuple[int, ...]]] = set()
        self._sweeps: object = None
        self._in_service: set[int] = set()

    def due(self, view: View) -> list[Call]:
        """Returns few calls that have a car: people stand at the door that they were told."""
        # A car that returns to service is new to every booking, so all are made again.
        before, self._in_service = self._in_service, {c.number for c in view.cars if c.in_service}
        if self._in_service - before:
            self._booked_up = set()
            return list(view.calls)
        # Where all cars are booked up, they stay so until one turns, fills or empties. To try every
        # waiting call each time would make a long queue cost the square of its length.
        sweeps = [(car.direction, car.available) for car in view.cars]
        if changed := sweeps != self._sweeps:
            self._sweeps, self._booked_up = sweeps, set()
            self._booked = {call.id: self._booked.get(call.id, 0) for call in view.calls}
        # A car can also run out of work unseen, as when its reports are lost. Then it has room.
        if self._booked_up and (idle := {car.number for car in view.idle_cars}):
            self._booked_up = {each for each in self._booked_up if idle.isdisjoint(each[2])}
        # A full car's calls were booked a round ahead, and by now another car may pass them anyway.
        review = changed or view.idle_cars
        full = [car.number for car in view.cars if not car.available] if review else []
        needy, booked, booked_up = [None, *full], self._booked, self._booked_up
        return [
            call
            for call in view.calls
            if (call.floor, call.direction, call.cars) not in booked_up
            and (
                call.car in needy
                or (booked.get(call.id) != call.keyed and self._overbooks(view, call))
            )
        ]

    def _overbooks(self, view: View, call: Call) -> bool:
        """Returns whether some will not fit in the call's car, now that more have joined it."""
        assert call.car is not None
        self._booked[call.id], car = call.keyed, view.cars[call.car - 1]
        return any(stop.left_behind for stop in likely_route(view, car, list(view.calls_of(car))))

    def may_keep_calls(self, car: Car) -> bool:
        """Lets a full car keep them too: its calls were booked for when it has room."""
        return car.in_service

    def best_car(self, view: View, plan: CallsByCar, call: Call) -> int | None:
        if (call.floor, call.direction, call.cars) in self._booked_up:
            return call.car
        self._booked[call.id] = call.keyed
        if (best := super().best_car(view, plan, call)) is None:
            self._booked_up.add((call.floor, call.direction, call.cars))
        return best

    def cost(self, view: View, car: Car, others: list[Call], call: Call) -> float:
        # Two carloads are a whole round, up and down. To book farther ahead is guesswork, and slow.
        booked = sum(other.keyed for other in others)
        if booked >= 2 * car.capacity or len(others) >= max(car.capacity, MAX_CALLS):
            return inf
        route = likely_route(view, car, [*others, call])
        left_behind = next(stop.left_behind for stop in route if call in stop.calls)
        # A call waits for a car with room for all its people, as each car that takes a part of them
        # has to stop at their floor. It takes what places there are only if the car has no other
        # calls, or if later calls would go on taking the room.
        splits = round(left_behind) > max(0, call.keyed - car.capacity)
        worth_waiting = others and not any(_cuts_in(other, call) for other in others)
        if left_behind >= max(1, call.keyed) or (splits and worth_waiting):
            return inf
        return self.full_price(view, car, route) - self.price_with(view, car, others)


def _cuts_in(other: Call, call: Call) -> bool:
    """Returns whether `other` was made later, but where a car going their way comes first."""
    return (
        other.since > call.since
        and other.floor != call.floor
        and other.direction == call.direction == ("up" if other.floor < call.floor else "down")
    )


@mypyc_attr(allow_interpreted_subclasses=True)
class DestinationLookahead(Destination):
    """Destination dispatch, with a thought for the people who have yet to come."""

    def __init__(
        self,
        *,
        busy: object = 10,
        squared_busy: object = 0.1,
        memory: object = 200,
        parking: object = "spread",
    ) -> None:
        self._busy = checked("busy", busy)
        self._squared_busy = checked("squared_busy", squared_busy)
        self.memory = checked("memory", memory)
        super().__init__(parking)

    def watch(self, view: View) -> None:
        super().watch(view)
        self._rates.learn(view)

    def price(self, view: View, car: Car, route: list[Stop]) -> float:
        """Adds that until its route ends, a car is less use to those who come meanwhile.

        `destination` spends a whole car's minute to save one person a few seconds.
        """
        busy_s = route[-1].until - view.now if route else 0.0
        rate_per_car = self._rates.total / len(view.reports)
        lost = rate_per_car * busy_s * (self._busy + self._squared_busy * busy_s)
        return super().price(view, car, route) + lost
