"""Arrivals from memory: rows of seconds, origin and destination."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

from controller.config.floors import Floors
from controller.config.limits import MAX_PEOPLE, MAX_SECONDS
from controller.config.schema import Config
from controller.errors import InputError, quoted
from controller.kernel.time import microseconds
from controller.traffic.arrivals import Arrival, Arrivals
from controller.traffic.reader import ArrivalsFile, within_the_run

NAME = "arrivals"  # in messages, and in place of a file's name in a trace


def read_rows(rows: Iterable[Any], config: Config) -> ArrivalsFile:
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise InputError(f"{NAME}: expected a list of rows; for a file, set traffic.path")
    floors, arrivals = Floors.of(config.building.floors), Arrivals()
    for index, row in enumerate(rows):
        if index == MAX_PEOPLE:
            raise InputError(f"{NAME}: more people than the limit of {MAX_PEOPLE:,}")
        try:
            arrivals.add(*_arrival(row, floors, config))
        except InputError as error:
            raise InputError(f"{NAME}[{index}]: {error}") from None
    if config.traits.one_arrival_per_tick and len(set(arrivals.times)) < len(arrivals):
        raise InputError(f"{NAME}: the {config.model} model takes one arrival in a tick")
    return within_the_run(arrivals, 0, NAME, config)


def _arrival(row: Any, floors: Floors, config: Config) -> Arrival:
    traits = config.traits
    is_row = hasattr(row, "__len__") and not isinstance(row, str | dict)
    if len(cells := list(row) if is_row else []) != 3:
        hint = "" if is_row else "; of a DataFrame, pass frame.values"
        raise InputError(f"expected (seconds, origin, destination), got {quoted(row)}{hint}")
    seconds, *names = cells
    if not isinstance(seconds, Real) or not traits.first_time <= float(seconds) <= MAX_SECONDS:
        allowed = f"from {traits.first_time} to {MAX_SECONDS:,}"
        raise InputError(f"expected seconds {allowed}, got {quoted(seconds)}")
    time = microseconds(float(seconds))
    if time % config.time_scale.step_us:
        raise InputError(f"the {config.model} model has no fractions of a tick")
    # In an array with fractions of a second, floor 5 has become 5.0.
    origin, destination = (
        floors.number(f"{float(name):.15g}" if isinstance(name, Real) else name) for name in names
    )
    if origin == destination and not traits.same_floor_trips:
        raise InputError("a person needs two different floors")
    return time, origin, destination
