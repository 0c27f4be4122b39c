"""Turns a survey's rows into people, with stand-ins for the floors that it does not give."""

import re
from array import array
from collections import Counter
from collections.abc import Sequence
from math import fsum

from attrs import evolve

from controller.building.site import Site
from controller.config.schema import Config
from controller.errors import InputError, blaming, quoted
from controller.kernel.time import microseconds
from controller.traffic import periods
from controller.traffic.arrivals import ANY_ENTRANCE, ANY_HOME
from controller.traffic.columns import passage
from controller.traffic.people import Group, RowReader, number_of_people
from controller.traffic.table import TOTAL, ArrivalsTable

_REFUSED = re.compile(
    r"(?i)(access |entry |exit |card )?(denied|rejected|refused|invalid|not granted)\b"
)
_THOUSANDS = re.compile(r"([1-9]\d{0,2})(?:(,)|[\s'])(\d{3})")
_SURELY_RISING = 8  # periods; fewer may be the rise to a peak


class SurveyReader(RowReader):
    """Reads rows of IN and OUT, or of counts for each period."""

    def __init__(
        self, table: ArrivalsTable, config: Config, site: Site, takers: Sequence[int]
    ) -> None:
        if not config.traits.uses("building.population"):
            raise table.refusal(
                f"this is a survey of who came in and went out, and the {config.traits.name} has "
                "no population to draw floors from; give each row an origin and a destination"
            )
        super().__init__(table, config, site, takers)
        self._entrances: set[int] = set()
        self._lengths: periods.Lengths = {}  # of the periods that the rows give
        self._counts: dict[str, Counter[int]] = {"in": Counter(), "out": Counter()}  # by time

    def _whole_row(self, cells: list[str], line: int, am_or_pm: str) -> tuple[int, list[Group]]:
        table, places = self._table, self._places
        for cell in map(cells.__getitem__, table.others):
            if _REFUSED.match(cell):
                raise InputError(f"the row says {quoted(cell)}, so nobody passed; delete it")
            if table.has_counts_by_period and (TOTAL.fullmatch(cell) or cell.lower() == "all"):
                raise InputError(f"the row says {quoted(cell)}, so it holds sums; delete it")
        if "direction" not in places:
            roles = {"in": "incoming", "out": "outgoing"}.items()
            counts = {way: self._people(cells[places[r]], line) for way, r in roles if r in places}
        elif way := passage(cell := cells[places["direction"]]):
            counts = {way: self._count(cells)}
        else:
            raise InputError(
                f"the direction {quoted(cell)} is not known; write IN for someone who came into "
                "the building, and OUT for someone who left it"
            )
        entrance = self._entrance(cells)
        home, time = self._home(cells, entrance), self._start(cells, am_or_pm)
        if entrance != ANY_ENTRANCE:
            self._entrances.add(entrance)
        if table.has_counts_by_period:
            for each, count in counts.items():
                self._counts[each][time] += count
        trips = {"in": [entrance, home], "out": [home, entrance]}
        return time, [(trips[each], count) for each, count in counts.items() if count]

    def _people(self, cell: str, line: int) -> int:
        if cell in ("", "-", "\N{EN DASH}"):
            self._note("empty counts are taken for 0", line)
            return 0
        # Between commas, a comma in a number is no decimal mark. A point may always be one.
        parts = _THOUSANDS.fullmatch(cell)
        if parts and parts[2] in (self._table.sheet.separator, None):
            cell = parts[1] + parts[3]
        return number_of_people(cell, "write one such as 12 or 1200")

    def _entrance(self, cells: list[str]) -> int:
        if "entrance" not in self._places or not (cell := cells[self._places["entrance"]]):
            return ANY_ENTRANCE
        floor = self._look_up(cell)
        is_sure = floor and (self._site.entrances[floor - 1] or not cell.isdigit())
        if not is_sure and "entrance" not in self._table.keys:
            raise InputError(
                f"entrance {quoted(cell)} may be a floor or a gate; add the floor to "
                'building.entrances, or set traffic.columns.entrance = "" for gates'
            )
        return self._floor(cell)

    def _home(self, cells: list[str], entrance: int) -> int:
        if "floor" not in self._places or not (cell := cells[self._places["floor"]]):
            return ANY_HOME
        floor, site = self._floor(cell), self._site
        only_an_entrance = site.entrances[floor - 1] and not site.population[floor - 1]
        if floor == entrance or (only_an_entrance and entrance == ANY_ENTRANCE):
            raise InputError(
                f"the home floor {site.floors.name(floor)} is an entrance; delete the row if it "
                "needs no car, or name the column with traffic.columns.entrance if it says where "
                "the turnstile is"
            )
        return floor

    def _start(self, cells: list[str], am_or_pm: str) -> int:
        """Returns the row's time, and notes the length of its period, if it gives one."""
        start = cells[self._places["time"]]
        end = cells[self._places["end"]] if "end" in self._places else None
        if self.times.has_ranges:
            start, end = periods.start_and_end(start) or (start, end)
        time = self.times.read(start, am_or_pm)
        if end is None:
            if self.times.has_ranges:
                raise InputError("this period has no end, as others have; write it like theirs")
            return time
        if am_or_pm:  # it tells only the start's half of the day
            raise InputError("write AM or PM in the period itself, as in 1:00-1:05 PM")
        until = self.times.peek(end)
        length = periods.length_of(time, until[1] if until else None, end)
        if self._lengths.setdefault(time, length) != length:
            raise InputError("another period has this start and another end; correct or delete one")
        return time

    def spread_out(self) -> None:
        """Gives each arrival the span of its period, over which its moment is drawn."""
        with blaming(self._table.sheet.name):
            lengths = self._periods()
        self._check_for_running_totals()
        back = 0  # from a row's time to the start of its period
        if self._table.time_is_the_end and not self._lengths:
            back = max(lengths.values(), default=0)
        self.arrivals = evolve(
            self.arrivals,
            times=array("q", (time - back for time in self.arrivals.times)),
            spans=array("q", (lengths.get(time, 0) for time in self.arrivals.times)),
            entrances=frozenset(self._entrances),
        )
        self.end = max((time - back + span for time, span in lengths.items()), default=None)
        if self._config.traffic.start is None and self.times.wall_clock(0):
            self.zero -= back

    def _periods(self) -> periods.Lengths:
        spread, counted = self._config.traffic.spread, self._table.has_counts_by_period
        lengths: periods.Lengths = {}
        if self._lengths:
            lengths = periods.as_written(self._lengths, self.times.text)
            if spread is not None:
                self._table.warn("traffic.spread has no effect, as the rows give their periods")
        elif spread is not None:
            lengths = dict.fromkeys(self._row_times, microseconds(spread))
        elif counted and self._row_times:
            lengths = periods.from_row_to_row(set(self._row_times), self.times.text)
        for warning in periods.gap_warnings(lengths, self.times.text) if counted else ():
            self._table.warn(warning)
        return lengths

    def _check_for_running_totals(self) -> None:
        """Warns of a turnstile that gives its counters' readings, and not the people since."""
        ways = [[counts[time] for time in sorted(counts)] for counts in self._counts.values()]
        steps = max(len(set(counts)) for counts in ways)
        too_many = max(map(sum, ways)) > fsum(self._site.population)
        rises_for_long = steps >= (_SURELY_RISING // 2 if too_many else _SURELY_RISING)
        if rises_for_long and all(counts == sorted(counts) for counts in ways):
            self._table.warn(
                "the counts never fall; if they are running totals, "
                "replace each by its difference from the one before"
            )
