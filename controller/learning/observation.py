"""What a policy sees: a row for each car, relative to one call, with every number from 0 to 1.

Trained weights depend on each column and its scale, so any change here makes a new version of the
environment. That is also why the guess at destinations is not shared with the built-in algorithms.
"""

from functools import partial
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from controller.dispatch.route import Expectation, predict
from controller.dispatch.view import View
from controller.signals.reports import Call, Car

Observation: TypeAlias = NDArray[np.float32]  # so marked, it compiles without NumPy

LONG_S: Final = 120.0  # times are in this unit
MANY: Final = 8  # and counts of calls in this one
COLUMNS: Final = 17
ETA: Final = 1  # its column


def observe(
    view: View, call: Call, held: list[tuple[Call, ...]], allowed: list[bool]
) -> Observation:
    """Returns a row for each car, from its other hall calls, `held`, and whether it is `allowed`.

    The time and the counts of calls are cut off at 1. No other column can pass it.
    """
    expect, cells = partial(_expected, view), []
    for car, its_calls, is_allowed in zip(view.cars, held, allowed, strict=True):
        eta, delayed = _forecast(view, call, car, its_calls, expect) if is_allowed else (LONG_S, 0)
        cells += [is_allowed, min(eta / LONG_S, 1.0), _few(delayed)]
        cells += _facts(view, call, car, its_calls)
    return np.array(cells, np.float32).reshape(-1, COLUMNS)


def _few(calls: int) -> float:
    return min(calls / MANY, 1.0)


def _facts(view: View, call: Call, car: Car, held: tuple[Call, ...]) -> list[float]:
    floor, way, direction, stops = call.floor, call.direction, car.direction, car.car_calls
    ahead = floor - car.floor if way == "up" else car.floor - floor
    same_way, storeys = direction == way, view.floors - 1
    landings = [other.floor for other in held if other.direction == way]
    goes_there = call.destination is not None and (
        call.destination in stops or any(other.destination == call.destination for other in held)
    )
    return [
        abs(ahead) / storeys,
        not (held or stops),  # idle
        same_way and ahead >= 0,  # on its way
        same_way and ahead < 0,  # already past
        direction is not None and not same_way,
        _few(len(held)),
        _few(len(stops)),
        car.load / car.capacity,
        floor in stops or floor in landings,
        floor - 1 in landings or floor + 1 in landings,
        goes_there,
        car.door != "closed",
        (floor - 1) / storeys,
        way == "up",
    ]


def _forecast(
    view: View, call: Call, car: Car, held: tuple[Call, ...], expect: Expectation
) -> tuple[float, int]:
    """Returns the seconds until the car would open for the call, and how many calls come later."""
    if held:
        timing = view.timing_of(car)
        route = predict(car, [*held, call], view.now, timing, expect, car.expecting, call)
        later = len(held) + 1 - sum(len(stop.calls) for stop in route)
        seconds = route[-1].at - view.now
    else:
        seconds, later = view.eta(car, call, expect, others=()), 0
    return max(seconds, 0.0), later


def _expected(view: View, call: Call, at: float) -> tuple[float, tuple[int]]:
    """Behind a button is one person, bound for the lobby if it lies that way, or else half-way."""
    if call.destination is not None:
        return float(call.keyed), (call.destination,)
    floor, lobby = call.floor, view.lobby
    if call.direction == "up":
        return 1.0, (lobby if floor < lobby else (floor + view.floors + 1) // 2,)
    return 1.0, (lobby if floor > lobby else (floor + 1) // 2,)
