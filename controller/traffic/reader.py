"""The arrivals reader, for all five models."""

import re
from bisect import bisect_left, bisect_right
from math import ceil
from pathlib import Path

from attrs import define, field, frozen

from controller.config.floors import Floors
from controller.config.limits import MAX_PEOPLE, MAX_SECONDS, MAX_TICKS
from controller.config.models import MODELS
from controller.config.schema import Config
from controller.config.site import blaming
from controller.errors import InputError, quoted
from controller.kernel.time import SECOND, microseconds
from controller.traffic.arrivals import Arrivals
from controller.traffic.table import Table
from controller.traffic.times import TimeKind, parse_time, time_zero

_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@frozen
class ArrivalsFile:
    arrivals: Arrivals  # those within the run, in order
    duration: float  # the config's, or else one that covers the file
    warnings: tuple[str, ...]


def read_arrivals(text: str, path: Path, config: Config) -> ArrivalsFile:
    table = Table(text)
    reader = _Reader(config, Floors.of(config.building.floors), table)
    try:
        reader.read()
        zero = reader.time_zero()
        if config.ticks:
            reader.check_ticks(zero)
    except InputError as error:
        raise InputError(f"{path}, line {table.line}: {error}") from None

    everyone, traits = reader.arrivals.in_order(), MODELS[config.model]
    if (duration := config.duration) is None:
        latest = max(0, everyone.times[-1] - zero) if everyone else 0
        duration = float(ceil(latest / SECOND) + traits.last_tick_before_duration)
        if duration > (limit := MAX_TICKS if config.ticks else MAX_SECONDS):
            raise InputError(f"{path}: its times span more than the limit of {limit:,} s")
    end = zero + microseconds(duration - traits.last_tick_before_duration)
    first, last = bisect_left(everyone.times, zero), bisect_right(everyone.times, end)

    warnings = [f"{path}, line {line}: taken as a title" for line in table.title_lines]
    for name in table.unused_columns:
        warnings.append(
            f"{path}: the column {name} is not read; each row is one person at its time"
        )
    for count, when in [(first, "before the start"), (len(everyone) - last, "after the end")]:
        if count:
            warnings.append(f"{path}: {count} of {len(everyone)} arrivals are {when} of the run")
    if not everyone:
        warnings.append(f"{path} holds no arrivals")
    return ArrivalsFile(everyone.part(first, last, zero), duration, tuple(warnings))


@define
class _Reader:
    """Each error leaves `table.line` at the line to blame."""

    config: Config
    floors: Floors
    table: Table
    arrivals: Arrivals = field(factory=Arrivals)
    _tick_lines: list[int] = field(factory=list)
    _kind: TimeKind | None = None
    _earliest: tuple[int, str, int] | None = None  # time, as written, line
    _known_floors: dict[str, int] = field(factory=dict)
    _sure_marks: set[str] = field(factory=set)  # decimal marks seen where they cannot be thousands
    _doubts: dict[str, tuple[str, int]] = field(factory=dict)  # mark -> the first cell and its line

    def read(self) -> None:
        known, same_floor_trips = self._known_floors, MODELS[self.config.model].same_floor_trips
        ticks = self.config.ticks
        for cells in self.table.rows():
            time = self._time(cells[0])
            if len(cells) < 3 or len(cells) % 2 == 0:
                raise InputError("half a pair: each origin needs a destination, after the time")
            for index in range(1, len(cells), 2):
                origin = known.get(cells[index]) or self._floor(cells[index])
                destination = known.get(cells[index + 1]) or self._floor(cells[index + 1])
                if origin == destination and not same_floor_trips:
                    name = self.floors.name(origin)
                    raise InputError(f"the origin and the destination are both floor {name}")
                self.arrivals.add(time, origin, destination)
                if ticks:
                    self._tick_lines.append(self.table.line)
            if len(self.arrivals.times) > MAX_PEOPLE:
                raise InputError(f"more than the limit of {MAX_PEOPLE:,} people")
        self._check_decimal_marks()

    def time_zero(self) -> int:
        if self._kind is None or self._earliest is None:
            return 0
        _, text, self.table.line = self._earliest
        with blaming("traffic.start"):
            zero = time_zero(self.config.traffic.start, self._kind, text)
        if self._kind != "seconds" and self.config.traffic.start is None:
            return zero - MODELS[self.config.model].first_time * SECOND
        return zero

    def check_ticks(self, zero: int) -> None:
        traits, taken = MODELS[self.config.model], set[int]()
        for time, line in zip(self.arrivals.times, self._tick_lines, strict=True):
            self.table.line = line
            tick, fraction = divmod(time - zero, SECOND)
            if fraction:
                raise InputError(f"the {self.config.model} model has no fractions of a tick")
            if tick < traits.first_time:
                raise InputError(f"tick {tick} is before the first, which is {traits.first_time}")
            if traits.one_arrival_per_tick and tick in taken:
                raise InputError(f"a second request in step {tick}; this model takes one a step")
            taken.add(tick)

    def _time(self, cell: str) -> int:
        if self.table.separator != "," or "," in cell:
            cell = self._with_decimal_point(cell)
        kind, time = parse_time(cell)
        if kind != self._kind:
            if self._kind is not None:
                raise InputError(f"{quoted(cell)} is {kind}, but above each time is {self._kind}")
            self._kind = kind
        if self._earliest is None or time < self._earliest[0]:
            self._earliest = (time, cell, self.table.line)
        return time

    def _with_decimal_point(self, cell: str) -> str:
        if (mark := "," if "," in cell else ".") in cell:
            if _MAYBE_THOUSANDS.fullmatch(cell):
                self._doubts.setdefault(mark, (cell, self.table.line))
            else:
                self._sure_marks.add(mark)
        return cell.replace(",", ".") if cell.count(",") == 1 and "." not in cell else cell

    def _check_decimal_marks(self) -> None:
        """`1,234` is a decimal only if the separator or another row shows that it is."""
        usual = "," if self.table.separator == ";" else "."
        for mark, (cell, line) in self._doubts.items():
            if self._sure_marks != {mark} and (mark != usual or self._sure_marks):
                self.table.line = line
                raise InputError(
                    f"{quoted(cell)} could be a decimal or have a thousands separator; "
                    "write times without thousands separators, and with one decimal mark"
                )

    def _floor(self, cell: str) -> int:
        if not cell:
            raise InputError("half a pair: an origin or a destination is empty")
        # Spreadsheets write 3.0 for 3, and an apostrophe keeps a name from being a formula.
        for name in (cell, re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell), cell.removeprefix("'")):
            if name in self.floors:
                return self._known_floors.setdefault(cell, self.floors.number(name))
        return self.floors.number(cell)  # raises, naming the floors
