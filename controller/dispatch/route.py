"""The route predictor: where a car will stop, and when, if no new call comes."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from controller.dispatch.collective import beyond, heading, next_stop, opens, toward
from controller.dispatch.picture import Call, Car
from controller.dispatch.timing import Timing
from controller.kernel.actor import build
from devices.shaft import Direction

# Given a call and the time at which it is answered: how many people wait, and for which floors.
Expectation = Callable[[Call, float], tuple[float, Sequence[int]]]


class Stop(NamedTuple):
    floor: int
    direction: Direction | None  # in which it will leave
    at: float  # the doors begin to open
    until: float  # the doors have closed
    calls: Sequence[Call]  # answered here
    leaving: float
    boarding: float
    left_behind: float


def nobody(call: Call, at: float) -> tuple[float, Sequence[int]]:
    return 0, ()


def predict(
    car: Car, calls: Iterable[Call], now: float, timing: Timing, expect: Expectation = nobody
) -> list[Stop]:
    """Play the rules of collective control forward. Riders are shared evenly among car calls."""
    waiting: dict[tuple[int, Direction | None], list[Call]] = {}
    hall: dict[Direction | None, int] = {"up": 0, "down": 0}
    for call in calls:
        waiting.setdefault((call.floor, call.direction), []).append(call)
        hall[call.direction] |= 1 << call.floor
    riders = {floor: car.load / len(car.car_calls) for floor in car.car_calls}
    stops = sum(1 << floor for floor in riders)
    load: float = car.load if riders else 0
    floor, direction, last_run, t = car.floor, car.direction, car.last_run, now
    served: Direction | None = None
    standing_open = car.door in ("opening", "open")

    expected = 0.0
    for destination, keyed in car.expecting if standing_open else ():
        if fitting_in := min(keyed, max(0, car.capacity - load)):
            riders[destination] = riders.get(destination, 0) + fitting_in
            stops |= 1 << destination
            load, expected = load + fitting_in, expected + fitting_in

    if car.run and direction:
        if not car.braking:
            ups, downs = (hall["up"], hall["down"]) if load < car.bypass_load else (0, 0)
            floor = next_stop(floor, direction, stops, ups, downs) or floor
        t, last_run = car.run.start + timing.flight(car.run.origin, floor), direction
    elif car.door == "closing":
        t = car.closes_at
        served = direction

    route: list[Stop] = []
    while stops or waiting or standing_open:
        leaving = riders.pop(floor, 0)
        load -= leaving
        # The margin keeps a load that is a sum of fractions from passing for just short of full.
        ups, downs = (hall["up"], hall["down"]) if load < car.bypass_load - 1e-9 else (0, 0)
        goes_on = direction and beyond(floor, direction, stops)
        if not (goes_on or (standing_open and car.committed)):
            direction = heading(floor, direction or "up", stops, ups, downs) if direction else None
            direction = direction or _first_heading(floor, stops, waiting)
        if standing_open or opens(floor, direction, served, stops, ups, downs):
            stops &= ~(1 << floor)
            answered = waiting.pop((floor, direction), ()) if load < car.capacity else ()
            boarding = left_behind = 0.0
            for call in answered:
                hall[direction] &= ~(1 << floor)
                people, destinations = expect(call, t)
                fitting = min(people, car.capacity - load) if destinations else 0
                left_behind += people - fitting
                boarding += fitting
                load += fitting
                for destination in destinations:
                    riders[destination] = riders.get(destination, 0) + fitting / len(destinations)
                    stops |= 1 << destination
            if standing_open:
                still_leaving = 0 if car.car_calls else car.load
                busy = (still_leaving + expected + boarding) * timing.transfer
                until = max(car.closes_at, t + busy + timing.closing)
            else:
                busy = (leaving + boarding) * timing.transfer
                until = t + timing.opening + max(timing.dwell, busy) + timing.closing
            stop = (floor, direction, t, until, answered, leaving, boarding, left_behind)
            route.append(build(Stop, stop))
            t, served, standing_open = until, direction, False
            continue
        assert direction is not None
        target = next_stop(floor + (1 if direction == "up" else -1), direction, stops, ups, downs)
        assert target is not None
        t += timing.start_delay + timing.flights(floor)[target]
        if last_run and direction != last_run:
            t += timing.turn_time
        floor, last_run, served = target, direction, None
    return route


def _first_heading(
    floor: int, stops: int, waiting: dict[tuple[int, Direction | None], list[Call]]
) -> Direction | None:
    """A car with no direction heads for its oldest call."""
    if elsewhere := stops & ~(1 << floor):
        return toward(floor, elsewhere.bit_length() - 1)
    if not waiting:
        return None
    oldest = min((calls[0] for calls in waiting.values()), key=lambda call: (call.since, call.id))
    return oldest.direction if oldest.floor == floor else toward(floor, oldest.floor)
