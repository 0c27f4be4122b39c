"""The `--passengers` table: a row per person, in order of arrival. It reads back as arrivals."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable

from controller.building.floors import Floors
from controller.building.site import Site
from controller.config.schema import Config
from controller.events.observer import Router
from controller.events.types import Event
from controller.kernel.time import microseconds, seconds_text
from controller.observe.statistics.journey import Journey, Statistics
from controller.traffic.arrivals import Arrivals
from controller.traffic.columns import PASSENGER_COLUMNS, candidates
from controller.traffic.times import WallClock

BYTE_ORDER_MARK = "\ufeff"


def csv_line(cells: Iterable[object]) -> str:
    """Returns a row for a spreadsheet. An apostrophe keeps text from being taken for a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(
        f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells
    )
    return text.getvalue()


_FORMULA = re.compile(r"(?!-\d+(\.\d+)?$)[-=+@\t\r]")
# Such as 01, 1E2 and 1-2. A plain whole number comes back from a spreadsheet as it went in.
_NUMBER_OR_DATE = re.compile(r"(?!-?[1-9]\d*$|0$)-?\d[\d\s.,:/%eE-]*(?<![eE])")


def passenger_row(journey: Journey, name: Callable[[int], object]) -> dict[str, object]:
    """Returns a person's cells: seconds, or None for what has not happened. `name` names floors."""

    def span(start: float | None, end: float | None) -> float | None:
        return None if start is None or end is None else round(float(end - start), 6)

    arrived, queued = journey.arrived, journey.wait_began
    cells = (
        *(journey.person, span(0, arrived), name(journey.origin), name(journey.destination)),
        *(journey.car, span(0, journey.boarded), span(0, journey.left)),
        *(span(queued, journey.wait_ended), span(queued, journey.boarded)),
        *(span(journey.wait_ended, journey.reached), span(arrived, journey.reached)),
        journey.outcome,
    )
    row: dict[str, object] = dict(zip(PASSENGER_COLUMNS, cells, strict=True))
    return row | {"population": journey.population} if journey.population else row


def passenger_rows(site: Site, events: list[Event]) -> list[dict[str, object]]:
    """Returns a row for each person in these events, for a data frame."""
    statistics, journeys = Statistics(site), list[Journey]()
    statistics.recorders.append(journeys.append)
    Router(statistics)(events)
    # A column of a table should be all numbers or all text.
    numbered = all(name.isdecimal() and name == str(int(name)) for name in site.floors.names)
    names = dict(enumerate(map(int, site.floors.names) if numbered else site.floors.names, 1))
    return [passenger_row(journey, names.__getitem__) for journey in journeys]


class PassengerTable:
    """Writes each row once that person and all who came earlier have finished."""

    def __init__(
        self, config: Config, arrivals: Arrivals | None, write: Callable[[str], object]
    ) -> None:
        self._floors, self._write = Floors.of(config.building.floors), write
        self._unwritten: deque[Journey] = deque()
        self._arrivals = arrivals = arrivals or Arrivals()
        self._clock = arrivals.wall_clock or WallClock.starting_at(config.traffic.start)
        others = arrivals.other_columns
        own = [*PASSENGER_COLUMNS, "population"] if config.populations else [*PASSENGER_COLUMNS]
        if self._clock:
            own.append("clock_time")
        # Excel needs the mark to read UTF-8. To other programs it is a nuisance, so ASCII has none.
        plain = "".join(self._floors.names).isascii() and (others is None or others.is_ascii())
        header = csv_line(_header(own, others.names if others else []))
        write(header if plain else BYTE_ORDER_MARK + header)

    def add(self, journey: Journey) -> None:
        self._unwritten.append(journey)
        while self._unwritten[0].left is not None:
            self._write_row(self._unwritten.popleft())

    def finish(self) -> None:
        while self._unwritten:
            self._write_row(self._unwritten.popleft())

    def _name(self, floor: int) -> str:
        name = self._floors.name(floor)
        return f"'{name}" if _NUMBER_OR_DATE.fullmatch(name) else name

    def _write_row(self, journey: Journey) -> None:
        cells = passenger_row(journey, self._name).values()
        row = [seconds_text(cell) if isinstance(cell, float) else cell for cell in cells]
        self._write(csv_line([*row, *self._from_the_file(journey)]))

    def _from_the_file(self, journey: Journey) -> list[str]:
        """Returns the other cells of their row, and its time, even if they were put off."""
        arrivals, index = self._arrivals, None if journey.row is None else journey.row - 1
        time = microseconds(journey.arrived) if index is None else arrivals.times[index]
        cells = [self._clock.text(time)] if self._clock else []
        if others := arrivals.other_columns:
            cells += (
                [""] * len(others.names) if index is None else others.row(arrivals.places[index])
            )
        return cells


def _header(own: list[str], others: list[str]) -> list[str]:
    """Returns all names. One gets a prefix if it is taken, or would be read back as a count."""
    names, taken = list(own), set(own)
    for name in others:
        while name.casefold() in taken or candidates("count", [name]):
            name = f"file_{name}"
        names.append(name)
        taken.add(name.casefold())
    return names
