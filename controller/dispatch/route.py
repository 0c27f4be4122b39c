"""The route predictor: where a car will stop, and when, if no new call comes."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from controller.kernel.actor import build
from controller.model.collective import (
    arriving,
    beyond,
    bypass_from,
    first_heading,
    heading,
    next_stop,
    opens,
    toward,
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


def direct_arrival(car: Car, call: Call, now: float, timing: Timing) -> float | None:
    """`predict`'s time for a car with no other call, if it flies there or is idle. Else None."""
    if run := car.run:
        flies_there = run.target == call.floor
        return run.start + timing.flights(run.origin)[run.target] if flies_there else None
    floor = car.floor
    if car.direction or car.door != "closed" or floor == call.floor:
        return None
    at = now + (timing.start_delay + timing.flights(floor)[call.floor])
    return at + timing.turn_time if car.last_run == toward(call.floor, floor) else at


def predict(
    car: Car,
    calls: Iterable[Call],
    now: float,
    timing: Timing,
    expect: Expectation = nobody,
    boarders: Boarders = (),
    arrival_of: Call | None = None,
    as_far_as: Call | None = None,
) -> list[Stop]:
    """Play the rules of collective control forward. Riders are shared evenly among car calls.

    `arrival_of` is a quicker `as_far_as`: that call's stop is cut short as its doors begin to open,
    so its `until` and its people are left out.
    """
    waiting: dict[int, list[Call]] = {}  # by floor, with a minus for the way down
    called_up = called_down = stops = 0
    for call in calls:
        if call.direction == "up":
            waiting.setdefault(call.floor, []).append(call)
            called_up |= 1 << call.floor
        else:
            waiting.setdefault(-call.floor, []).append(call)
            called_down |= 1 << call.floor
    riders: dict[int, float] = {}
    load = 0.0  # floats, as Python is slow to mix them with whole numbers in the loop below
    if car_calls := car.car_calls:
        load = float(car.load)
        share = load / len(car_calls)
        for floor in car_calls:
            riders[floor] = share
            stops |= 1 << floor
    floor, direction, last_run, t = car.floor, car.direction, car.last_run, now
    capacity, bypass = float(car.capacity), bypass_from(car.bypass_load)
    served: Direction | None = None
    standing_open = car.door in ("opening", "open")

    opening, opening_after_run = timing.opening, timing.opening - timing.pre_opening
    expected = 0.0
    if standing_open:
        for destination, keyed in boarders:
            if fitting_in := min(keyed, max(0, capacity - load)):
                riders[destination] = riders.get(destination, 0) + fitting_in
                stops |= 1 << destination
                load, expected = load + fitting_in, expected + fitting_in

    flights = timing.flights
    if (run := car.run) and direction:
        if not car.braking:
            ups, downs = (called_up, called_down) if load < bypass else (0, 0)
            floor = next_stop(floor, direction, stops, ups, downs) or floor
        t, last_run, opening = run.start + flights(run.origin)[floor], direction, opening_after_run
        if not car.load:
            direction = arriving(floor, direction, stops, called_up, called_down)
    elif car.door == "closing":
        t, served = car.closes_at, direction

    route: list[Stop] = []
    will_open = standing_open  # if that is known already
    while stops or waiting or will_open:
        leaving = riders.pop(floor, 0.0)
        load -= leaving
        ups, downs = called_up, called_down
        if load >= bypass:
            ups = downs = 0
        goes_on = stops and direction and beyond(floor, direction, stops)
        if not (goes_on or (standing_open and car.committed)):
            direction = direction and heading(floor, direction, stops, ups, downs)
            direction = direction or first_heading(floor, riders, [*chain(*waiting.values())])
        if will_open or leaving or opens(floor, direction, served, stops, ups, downs):
            stops &= ~(1 << floor)
            answered: Sequence[Call] = ()
            boarding = left_behind = 0.0
            button = floor if direction == "up" else -floor
            if button in waiting and direction and load < capacity:
                answered = waiting.pop(button)
                if arrival_of and arrival_of in answered:
                    route.append(build(Stop, (floor, direction, t, t, answered, leaving, 0.0, 0.0)))
                    break
                if direction == "up":
                    called_up ^= 1 << floor
                else:
                    called_down ^= 1 << floor
                for call in answered:
                    people, destinations = expect(call, t)
                    room = capacity - load if destinations else 0.0
                    fitting = room if room < people else people
                    left_behind += people - fitting
                    boarding += fitting
                    load += fitting
                    for bound in destinations:
                        riders[bound] = riders.get(bound, 0.0) + fitting / len(destinations)
                        stops |= 1 << bound
                if load >= bypass:
                    ups = downs = 0
            if standing_open:
                still_leaving = 0 if car_calls else car.load
                passing = still_leaving + expected + boarding
                busy = passing * timing.transfer + timing.closing_delay if passing else 0
                until = max(car.closes_at, t + busy + timing.closing)
            else:
                passing = leaving + boarding
                busy = passing * timing.transfer + timing.closing_delay if passing else 0.0
                stays_open = busy if busy > timing.dwell else timing.dwell
                until = t + opening + stays_open + timing.closing
            stop = (floor, direction, t, until, answered, leaving, boarding, left_behind)
            route.append(build(Stop, stop))
            if answered and as_far_as and as_far_as in answered:
                break
            t, served, opening = until, direction, timing.opening
            standing_open = will_open = False
            if not (goes_on or (direction and beyond(floor, direction, stops))) or floor in riders:
                continue  # with no rider to take on, it may turn, or open again
        assert direction is not None
        target = next_stop(floor + (1 if direction == "up" else -1), direction, stops, ups, downs)
        assert target is not None
        t += timing.start_delay + flights(floor)[target]
        if direction != last_run and last_run:
            t += timing.turn_time
        floor, last_run, opening, will_open = target, direction, opening_after_run, True
    return route
