"""Reads the arrivals of a run, from a file or from rows in memory, for all five models."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil
from numbers import Real
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from controller.building.site import Site
from controller.config.limits import MAX_PEOPLE, MAX_SECONDS
from controller.config.schema import Config
from controller.errors import InputError, quoted
from controller.kernel.time import SECOND, microseconds
from controller.traffic.arrivals import IN_MEMORY, Arrival, Arrivals
from controller.traffic.people import RowReader
from controller.traffic.survey_rows import SurveyReader
from controller.traffic.table import ArrivalsTable, open_table
from controller.traffic.times import MINUTE
from controller.traffic.unread_columns import check_unread_columns

_CROWD = 5  # people at one instant


@frozen
class ArrivalsFile:
    arrivals: Arrivals  # those within the run, in order
    duration: float  # the config's, or else one that covers the file
    skipped_rows: int
    warnings: tuple[str, ...]


def read_arrivals(
    data: bytes, path: Path, config: Config, takers: Sequence[int] = (0,)
) -> ArrivalsFile:
    """`takers` are the populations, by index, to which a row that names none may belong."""
    site = Site.of(config)
    floors = site.floors
    table = open_table(data, path, config.traffic, floors)
    rows = (SurveyReader if table.is_a_survey else RowReader)(table, config, site, takers)
    rows.read()
    if rows.arrivals and not table.is_passenger_table:
        check_unread_columns(table, rows.times, floors)
    rows.spread_out()
    everyone = evolve(rows.arrivals, wall_clock=rows.times.wall_clock(rows.zero))
    may_spread = config.traits.uses("traffic.spread") and config.traffic.spread is None
    if may_spread and not any(everyone.spans):
        _check_for_rounded_times(table, everyone)
    file = _within_the_run(everyone, rows.zero, str(path), config, rows.end)
    return evolve(file, skipped_rows=rows.bad_rows, warnings=(*table.warnings, *file.warnings))


def read_rows(rows: Iterable[Any], config: Config) -> ArrivalsFile:
    """Reads rows of seconds, origin, destination and perhaps population."""
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise InputError(f"{IN_MEMORY}: expected a list of rows; for a file, set traffic.path")
    site, arrivals = Site.of(config), Arrivals()
    for index, row in enumerate(rows):
        if index == MAX_PEOPLE:
            raise InputError(f"{IN_MEMORY}: more people than the limit of {MAX_PEOPLE:,}")
        try:
            arrival, population = _arrival(row, site)
        except InputError as error:
            raise InputError(f"{IN_MEMORY}[{index}]: {error}") from None
        arrivals.add(*arrival)
        if config.populations:
            arrivals.populations.append(population)
    if config.traits.one_arrival_per_tick and len(set(arrivals.times)) < len(arrivals):
        raise InputError(f"{IN_MEMORY}: the {config.traits.name} takes one arrival in a tick")
    return _within_the_run(arrivals, 0, IN_MEMORY, config)


def _arrival(row: Any, site: Site) -> tuple[Arrival, int]:
    """Returns it, and its population."""
    config, floors, traits = site.config, site.floors, site.config.traits
    is_row = hasattr(row, "__len__") and not isinstance(row, str | dict)
    cells = list(row) if is_row else []
    among: Sequence[int] = range(len(site.populations))
    if len(cells) == 4 and config.populations:
        among = [site.population_index(str(cells.pop()))]
    if len(cells) != 3:
        hint = "" if is_row else "; of a DataFrame, pass frame.values"
        raise InputError(f"expected (seconds, origin, destination), got {quoted(row)}{hint}")
    seconds, *names = cells
    if not isinstance(seconds, Real) or not traits.first_time <= float(seconds) <= MAX_SECONDS:
        allowed = f"from {traits.first_time} to {MAX_SECONDS:,}"
        raise InputError(f"expected seconds {allowed}, got {quoted(seconds)}")
    time = microseconds(float(seconds))
    if time % config.time_scale.step_us:
        raise InputError(f"the {config.traits.name} has no fractions of a tick")
    # In an array with fractions of a second, floor 5 has become 5.0.
    origin, destination = (
        floors.number(f"{float(name):.15g}" if isinstance(name, Real) else name) for name in names
    )
    if origin == destination and not traits.same_floor_trips:
        raise InputError("a person needs two different floors")
    return (time, origin, destination), site.likeliest_population(origin, destination, among)


def _within_the_run(
    everyone: Arrivals, zero: int, name: str, config: Config, latest: int | None = None
) -> ArrivalsFile:
    """Keeps those who come during the run, which begins at their time `zero`.

    `latest` is the end of their last period, if they are spread over periods.
    """
    everyone = everyone.in_order()
    warnings = [] if everyone else [f"{name} holds no arrivals"]
    if latest is None:
        latest = everyone.times[-1] if everyone else zero
    duration = (
        _covering(latest - zero, name, config) if config.duration is None else config.duration
    )
    end = zero + microseconds(duration - config.traits.last_tick_before_duration)
    first, last = bisect_left(everyone.times, zero), bisect_right(everyone.times, end)
    times, spans, partly = everyone.times, everyone.spans, 0
    if any(spans):
        # Of a period that the run cuts, the draw decides who is in time.
        while first and times[first - 1] + spans[first - 1] > zero:
            first -= 1
        last = bisect_left(times, end)
        partly = sum(not zero <= times[i] <= end - spans[i] for i in range(first, last))
    outside = {
        "before the start": first,
        "after the end": len(everyone) - last,
        "in a period that is cut by the start or end": partly,
    }
    for when, count in outside.items():
        if count:
            warnings.append(f"{name}: {count} of {len(everyone)} arrivals are {when} of the run")
    arrivals = evolve(
        everyone.chosen(range(first, last)),
        times=array("q", (time - zero for time in times[first:last])),
        sets_duration=config.duration is None,
    )
    return ArrivalsFile(arrivals, duration, 0, tuple(warnings))


def _covering(latest: int, name: str, config: Config) -> float:
    duration = ceil(max(0, latest) / SECOND) + config.traits.last_tick_before_duration
    if duration > (limit := config.time_scale.longest):
        raise InputError(
            f"{name}: its times span more than the limit of {limit:,} s; "
            "look for a wrong date, or set a duration"
        )
    return float(duration)


def _check_for_rounded_times(table: ArrivalsTable, arrivals: Arrivals) -> None:
    """Warns of times in whole minutes that bring people in crowds which never were."""
    if any(time % MINUTE for time in arrivals.times):
        return
    people = Counter(arrivals.times)
    # A file that is all crowds, at a few times, has bursts that were meant.
    is_meant = len(people) <= 3 and min(people.values(), default=_CROWD) >= _CROWD
    if not is_meant and (crowd := max(people.values())) >= _CROWD:
        table.warn(
            f"all times are whole minutes, so up to {crowd:,} people come at one instant; "
            "set traffic.spread to the seconds to which they were rounded, such as 60, or else 0"
        )
