"""Find a survey's table in a sheet."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from attrs import astuple, evolve

from controller.config.floors import Floors
from controller.config.schema import Columns
from controller.errors import InputError, quoted
from controller.traffic.dates import DATE
from controller.traffic.survey.header import (
    SURVEY_SPELLINGS,
    SurveyHeader,
    has_ways,
    survey_columns,
    way_of,
)
from controller.traffic.survey.periods import start_and_end
from controller.traffic.table.floor_columns import whole_number
from controller.traffic.table.layout import Table, width_of
from controller.traffic.table.names import with_words_joined
from controller.traffic.table.sheet import Row, cell_at, looks_like_a_time


class SurveyTable(Table):
    """Its rows have the start of a period such as 08:00-08:05 for their time."""

    header: SurveyHeader
    _has_ranges = False

    def rows(self) -> Iterator[Row]:
        for line, cells in super().rows():
            if self._has_ranges and (both := start_and_end(cell_at(cells, self.header.time))):
                cells = list(cells)
                cells[self.header.time], self.ends[line] = both
            yield line, cells

    def is_a_header(self, names: list[str]) -> bool:
        return is_a_survey_header(names, self.keys)

    def _find_header(self, head: list[Row], floors: Floors) -> None:
        self.ends: dict[int, str] = {}  # of such periods, by line
        self._with_ways = columns_with_ways(head)
        if row := survey_header_row(head, self.keys) or self._commented_header(head):
            self._take_header(row, head, floors)
            self._warn_of_titles(
                (n, cells) for n, cells in head if n < row[0] and looks_like_a_survey_row(cells)
            )
            self.warnings[:] = dict.fromkeys(self.warnings)  # a title may look like a trip too
        else:
            self._do_without_header(head, floors)
        times = [cell_at(cells, self.header.time) for _, cells in head]
        # By the majority, as one time in a time zone, such as 04:30-05:00, may look like a period.
        ranges = sum(bool(start_and_end(cell)) for cell in times)
        self._has_ranges = 2 * ranges > sum(map(_is_a_time, times))
        self._check_the_entrances(floors)

    def _header_of(self, names: list[str], width: int) -> SurveyHeader:
        if self.sheet.separator == " ":
            names = with_words_joined(names, width, SURVEY_SPELLINGS)
        with_ways = [index for index in self._with_ways if index < len(names)]
        return SurveyHeader.found(names, self.keys, with_ways)

    def _do_without_header(self, head: list[Row], floors: Floors) -> None:
        """Only a time, IN or OUT, and perhaps a floor can do without one."""
        titles = list(takewhile(lambda row: not _starts_the_data(row[1]), head))
        rows = head[len(titles) :]
        width = width_of(rows)
        spaced = self.sheet.separator == " "
        unknown = [
            n for n, cells in titles if len(cells) == width or (len(cells) > 2 and not spaced)
        ]
        if unknown or any(astuple(self.keys)) or width > 3 or self._with_ways not in ([1], [2]):
            raise InputError(
                f"{self.sheet.place((unknown or [head[0][0]])[-1])}: a survey needs a header such "
                "as `time,direction,floor` or `time,in,out`, with one column for each; add or "
                "rename it, or name its columns with traffic.columns.time, .direction and the like"
            )
        [direction], self._first_line = self._with_ways, rows[0][0]
        floor = 3 - direction if width == 3 else None
        self.header = SurveyHeader([""] * width, direction=direction, floor=floor)
        self._warn_of_titles(titles)
        if floor:
            self.doubt(
                f"column {floor + 1} is taken for the home floor; if it is a gate or the like, "
                "add a header that names it, such as time, direction, gate"
            )

    def _check_the_entrances(self, floors: Floors) -> None:
        """A column called Entrance may also hold North and South."""
        if (index := self.header.entrance) is None or self.keys.entrance:
            return
        cells = list(filter(None, self.sample(index)))
        if cells and not any(cell in floors or whole_number(cell) is not None for cell in cells):
            self.header = evolve(self.header, entrance=None)
            self.doubt(
                f"the column {quoted(self.header.names[index])} is not read, as "
                f"{quoted(cells[0])} is no floor; the entrances are drawn from building.entrances"
            )


def is_a_survey_header(names: list[str], keys: Columns, ways_below: bool = False) -> bool:
    choices = survey_columns(names, keys)
    return bool(choices["time"] or choices["end"]) and (ways_below or has_ways(choices))


def survey_header_row(head: list[Row], keys: Columns) -> Row | None:
    """The first row that names a time and a way. Above rows that say IN or OUT, a time will do."""
    for row in head:
        # A title may name them too, but with their values: Date, 2026-03-04, Direction, Both.
        if is_a_survey_header(row[1], keys) and not any(map(DATE.match, row[1])):
            return row
    if ways := columns_with_ways(head):
        for row in reversed(list(takewhile(lambda row: not _starts_the_data(row[1]), head))):
            if len(row[1]) > max(ways) and is_a_survey_header(row[1], keys, ways_below=True):
                return row
    return None


def columns_with_ways(head: list[Row]) -> list[int]:
    """Those that say IN or OUT in most of the rows that have a time."""
    rows = [cells for _, cells in head if any(map(_is_a_time, cells))]
    ways = Counter(index for cells in rows for index, cell in enumerate(cells) if way_of(cell))
    return sorted(index for index, count in ways.items() if 2 * count > len(rows))


def looks_like_a_survey_row(cells: list[str]) -> bool:
    times = sum(map(_is_a_time, cells))
    return times > 1 or (times == 1 and any(map(way_of, cells)))


def _starts_the_data(cells: list[str]) -> bool:
    return looks_like_a_survey_row(cells) and (_is_a_time(cells[0]) or any(map(way_of, cells)))


def _is_a_time(cell: str) -> bool:
    return looks_like_a_time(cell) or bool(start_and_end(cell))
