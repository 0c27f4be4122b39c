"""The arrivals reader, for all five models. Its parts are in `table` and `survey`."""

from bisect import bisect_left, bisect_right
from math import ceil
from pathlib import Path

from attrs import evolve, frozen

from controller.config.floors import Floors
from controller.config.schema import Config
from controller.errors import InputError
from controller.kernel.time import SECOND, microseconds
from controller.traffic.arrivals import Arrivals
from controller.traffic.table.opening import Content, open_table
from controller.traffic.table.rounding import rounding_doubts
from controller.traffic.table.trips import Trips
from controller.traffic.table.workbook import workbook_sheets


@frozen
class ArrivalsFile:
    arrivals: Arrivals  # those within the run, in order
    duration: float  # the config's, or else one that covers the file
    skipped_rows: int
    warnings: tuple[str, ...]


def read_arrivals(content: str | bytes, path: Path, config: Config) -> ArrivalsFile:
    """`content` is a text file's text, or a workbook's bytes."""
    floors, sheet = Floors.of(config.building.floors), config.traffic.sheet
    opened: Content = (
        content
        if isinstance(content, str)
        else workbook_sheets(content, str(path), None if sheet is None else str(sheet))
    )
    # Trips come first, so that no file of them can be taken for a survey.
    try:
        table = open_table(opened, str(path), config.traffic, floors)
        file = _read(Trips(table, config, floors), path, config)
    except InputError:
        from controller.traffic.survey.opening import open_survey  # slow to import, and seldom used
        from controller.traffic.survey.passages import Passages

        if not (survey := open_survey(opened, str(path), config, floors)):
            raise
        return _read(Passages(survey, config, floors), path, config)
    if table.header and not config.traffic.columns:  # nothing hints at a survey
        return file
    from controller.traffic.survey.opening import survey_doubts

    return evolve(file, warnings=(*file.warnings, *survey_doubts(table)))


def _read(trips: Trips, path: Path, config: Config) -> ArrivalsFile:
    trips.read()
    zero = trips.zero()
    if config.time_scale.is_discrete:
        trips.drop_rows_off_the_ticks(zero)
    skipped = _skip_or_refuse(trips, path, config)
    everyone, end = trips.spread_out()
    warnings = [*trips.warnings, *skipped, *rounding_doubts(everyone, str(path), config)]

    listed = within_the_run(everyone, zero, str(path), config, end)
    return ArrivalsFile(
        evolve(listed.arrivals, wall_clock=trips.times.wall_clock(zero)),
        listed.duration,
        trips.bad_rows.count,
        (*warnings, *listed.warnings),
    )


def within_the_run(
    everyone: Arrivals, zero: int, name: str, config: Config, latest: int | None = None
) -> ArrivalsFile:
    """`zero` is the time in `everyone` at which the run begins.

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
    arrivals = evolve(everyone.part(first, last, shift=zero), sets_duration=config.duration is None)
    return ArrivalsFile(arrivals, duration, 0, tuple(warnings))


def _skip_or_refuse(trips: Trips, path: Path, config: Config) -> list[str]:
    """The warnings, if bad rows may be skipped. A file with nothing else is always refused."""
    bad, advice = trips.bad_rows, trips.floors.advice()
    if not bad.count:
        return []
    if config.traffic.skip_bad_rows and trips.arrivals:
        return [*bad.lines(), f"{path}: skipped {bad.total()}", *filter(None, [advice])]
    skip = ", or set traffic.skip_bad_rows = true" if trips.arrivals else ""
    remedy = f"{bad.total()}. Correct the file{skip}."
    raise InputError("\n".join([*bad.lines(), remedy, *filter(None, [advice])]))


def _covering(latest: int, name: str, config: Config) -> float:
    duration = ceil(max(0, latest) / SECOND) + config.traits.last_tick_before_duration
    if duration > (limit := config.time_scale.longest):
        raise InputError(
            f"{name}: its times span more than the limit of {limit:,} s; "
            "look for a wrong date, or set a duration"
        )
    return float(duration)
