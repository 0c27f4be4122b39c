"""The route predictor: where a car will stop, and when, if no new call comes."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from controller.kernel.actor import build
from controller.model.collective import (
    arriving,
    beyond,
    first_heading,
    heading,
    next_stop,
    opens,
    takes_hall_calls,
)
from controller.model.picture import Call, Car
from controller.model.timing import Timing
from devices.shaft import Direction

# Given a call and the time at which it is answered: how many people wait, and for which floors.
Expectation = Callable[[Call, float], tuple[float, Sequence[int]]]
Boarders = Iterable[tuple[int, float]]  # a floor, and how many people are bound for it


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
    car: Car,
    calls: Iterable[Call],
    now: float,
    timing: Timing,
    expect: Expectation = nobody,
    as_far_as: Call | None = None,
    boarders: Boarders = (),
) -> list[Stop]:
    """Play the rules of collective control forward. Riders are shared evenly among car calls."""
    waiting: dict[tuple[int, Direction | None], list[Call]] = {}
    hall: dict[Direction | None, int] = {"up": 0, "down": 0}
    for call in calls:
        waiting.setdefault((call.floor, call.direction), []).append(call)
        hall[call.direction] |= 1 << call.floor
    riders = dict.fromkeys(car.car_calls, car.load / (len(car.car_calls) or 1))
    stops = 0
    for floor in riders:
        stops |= 1 << floor
    load: float = car.load if riders else 0
    floor, direction, last_run, t = car.floor, car.direction, car.last_run, now
    bypass = car.bypass_load
    served: Direction | None = None
    standing_open = car.door in ("opening", "open")

    opening = timing.opening  # shorter after a run
    expected = 0.0
    for destination, keyed in boarders if standing_open else ():
        if fitting_in := min(keyed, max(0, car.capacity - load)):
            riders[destination] = riders.get(destination, 0) + fitting_in
            stops |= 1 << destination
            load, expected = load + fitting_in, expected + fitting_in

    if car.run and direction:
        if not car.braking:
            ups, downs = (hall["up"], hall["down"]) if takes_hall_calls(load, bypass) else (0, 0)
            floor = next_stop(floor, direction, stops, ups, downs) or floor
        t, last_run = car.run.start + timing.flight(car.run.origin, floor), direction
        opening = timing.opening - timing.pre_opening
        if not car.load:
            direction = arriving(floor, direction, stops, hall["up"], hall["down"])
    elif car.door == "closing":
        t = car.closes_at
        served = direction

    route: list[Stop] = []
    while stops or waiting or standing_open:
        leaving = riders.pop(floor, 0)
        load -= leaving
        ups, downs = (hall["up"], hall["down"]) if takes_hall_calls(load, bypass) else (0, 0)
        goes_on = direction and beyond(floor, direction, stops)
        if not (goes_on or (standing_open and car.committed)):
            direction = heading(floor, direction or "up", stops, ups, downs) if direction else None
            direction = direction or first_heading(floor, riders, chain(*waiting.values()))
        if leaving or standing_open or opens(floor, direction, served, stops, ups, downs):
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
                passing = still_leaving + expected + boarding
                busy = passing * timing.transfer + timing.closing_delay if passing else 0
                until = max(car.closes_at, t + busy + timing.closing)
            else:
                passing = leaving + boarding
                busy = passing * timing.transfer + timing.closing_delay if passing else 0
                until = t + opening + max(timing.dwell, busy) + timing.closing
            stop = (floor, direction, t, until, answered, leaving, boarding, left_behind)
            route.append(build(Stop, stop))
            if answered and as_far_as and as_far_as in answered:
                break
            t, served, standing_open, opening = until, direction, False, timing.opening
            if not (direction and beyond(floor, direction, stops)) or floor in riders:
                continue  # with no rider to take on, it may turn, or open again
            if not takes_hall_calls(load, bypass):
                ups = downs = 0
        assert direction is not None
        target = next_stop(floor + (1 if direction == "up" else -1), direction, stops, ups, downs)
        assert target is not None
        t += timing.start_delay + timing.flights(floor)[target]
        if last_run and direction != last_run:
            t += timing.turn_time
        floor, last_run, served = target, direction, None
        opening = timing.opening - timing.pre_opening
    return route
