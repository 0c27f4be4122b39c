"""Estimates that several algorithms use: how long people have waited, and when a car can come."""

from typing import Final

from mypy_extensions import mypyc_attr

from controller import Call, Car, Direction, View

FloorAndWay = tuple[int, Direction]  # names a hall button

# The share of the last call's age that is passed on: a car that fills up takes only the first few.
LEFT_BEHIND_AGE: Final = 0.8


@mypyc_attr(serializable=True)
class Ages:
    """How long the people behind each call have waited, which may be longer than it is lit."""

    def __init__(self) -> None:
        self.since: dict[Call, float] = {}  # when each lit call's first person came
        self._last_since: dict[FloorAndWay, float] = {}

    def watch(self, view: View) -> None:
        """Dates the new calls. To be called with every view."""
        known = self.since
        self.since = {c: known[c] if c in known else self._date(view, c) for c in view.calls}

    def _date(self, view: View, call: Call) -> float:
        """Returns when its first person came. A press as a full car leaves is by those it left."""
        button, since = (call.floor, call.direction), call.since
        if any(
            car.run and (car.run.origin, car.direction) == button and abs(car.run.start - since) < 1
            for car in view.reports
            if car.load >= car.capacity
        ):
            since -= LEFT_BEHIND_AGE * (since - self._last_since.get(button, since))
        self._last_since[button] = since
        return since


# Times that a car cannot beat. They cost far less than a route, and rule out most cars.


def shortest_stop(view: View, car: Car) -> float:
    """Returns the least time from coming to rest until the car moves again."""
    timing = view.timing_of(car)
    door = timing.opening - timing.pre_opening + timing.dwell + timing.closing
    return door + timing.start_delay


def earliest(view: View, car: Car, call: Call, soonest: float) -> float:
    """Returns the car's `view.soonest` for the call, plus the stops that its riders make first."""
    stops, direction, here, goal = car.car_calls, car.direction, car.floor, call.floor
    if not (stops and direction):
        return soonest
    # Floors are counted ahead of the car, so that both directions read alike.
    sign = 1 if direction == "up" else -1
    to_goal, nearest = sign * (goal - here), 0 if car.run else 1
    ahead = [sign * (floor - here) for floor in stops if sign * (floor - here) >= nearest]
    on_its_way = call.direction == direction and to_goal >= 0
    if on_its_way or all(floors <= to_goal for floors in ahead):
        return soonest + sum(floors < to_goal for floors in ahead) * shortest_stop(view, car)
    turn = here + sign * max(ahead)
    back = view.timing_of(car).flights(turn)[goal]
    return view.soonest(car, turn) + len(ahead) * shortest_stop(view, car) + back
