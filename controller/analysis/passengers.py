"""The `--passengers` table: a row per person, in order of arrival. It reads back as arrivals."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable

from controller.analysis.statistics import Journey
from controller.config.floors import Floors
from controller.kernel.time import seconds_text

HEADER = (
    *("person", "time", "origin", "destination", "car", "boarded", "left"),
    *("wait", "wait_to_board", "transit", "time_to_destination", "outcome"),
)


def csv_line(cells: Iterable[object]) -> str:
    """A row for a spreadsheet. An apostrophe keeps text from being taken for a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(
        f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells
    )
    return text.getvalue()


_FORMULA = re.compile(r"(?!-\d+$)[-=+@\t\r]")
# Such as 01, 1E2 and 1-2. A plain whole number comes back from a spreadsheet as it went in.
_NUMBER_OR_DATE = re.compile(r"(?!-?[1-9]\d*$|0$)-?\d[\d\s.,:/%eE-]*(?<![eE])")


class PassengerTable:
    def __init__(self, floors: Floors, write: Callable[[str], object]) -> None:
        self._floors, self._write = floors, write
        self._unwritten: deque[Journey] = deque()
        write(csv_line(HEADER))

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
        def span(start: float | None, end: float | None) -> str:
            return "" if start is None or end is None else seconds_text(end - start)

        name, arrived = self._name, journey.arrived
        row = (
            *(journey.person, span(0, arrived), name(journey.origin), name(journey.destination)),
            *(journey.car, span(0, journey.boarded), span(0, journey.left)),
            *(span(arrived, journey.wait_ended), span(arrived, journey.boarded)),
            *(span(journey.wait_ended, journey.reached), span(arrived, journey.reached)),
            journey.outcome,
        )
        self._write(csv_line(row))
