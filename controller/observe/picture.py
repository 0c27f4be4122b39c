"""Draws the shafts as plain text, for `status` and the live console, in the form that fits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import ClassVar, NamedTuple, Protocol

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.building.site import Site
from controller.building.timing import building_shaft
from controller.events.sentences import position_text
from controller.kernel.time import SECOND
from controller.observe.scene import CarScene, Scene

DOORS = {"closed": "[]", "opening": "<>", "open": "][", "closing": "><"}
ARROWS = {"up": "^", "down": "v", None: " "}
EMPTY, NO_DOOR = "      ", "  ::  "
PEOPLE_SHOWN, PEOPLE_SHOWN_BESIDE_OTHERS = 8, 3
FOLD_FROM = 4  # floors in an express zone
STATUS_WIDTH = 100  # not the terminal's, so that a script prints the same everywhere

Positions = Mapping[int, tuple[float, ...]]  # by car: each deck's floor or half floor, lower first


class GridRow(NamedTuple):
    """One floor; or several that are folded; or, for a halted car, half-way between two."""

    low: float
    high: float

    @property
    def floors(self) -> range:
        return range(0) if self.low % 1 else range(int(self.low), int(self.high) + 1)


class Grid:
    """Banks side by side: a column for each shaft and each hall, and a row for each floor."""

    def __init__(self, site: Site, banks: Sequence[Bank], scene: Scene, named: bool) -> None:
        self.banks, self.cars = banks, [car for bank in banks for car in bank.cars]
        self._floors, self._scene, self._named = site.floors, scene, named
        self._served = {b.name: {floor for place in b.places for floor in place} for b in banks}
        self.rows = list(_rows(set().union(*self._served.values()), max(b.decks for b in banks)))
        self._margin = max(len(self._floors.listed(row.floors)) for row in self.rows)
        self._people = PEOPLE_SHOWN if len(banks) == 1 else PEOPLE_SHOWN_BESIDE_OTHERS
        hall = len("| ^v ") + self._people + len(" 999")
        self._widths = [max(len(b.cars) * len(f"|{EMPTY}") + hall, len(_title(b))) for b in banks]
        self.width = self._margin + sum(1 + width for width in self._widths)
        self.width_to_buttons = self.width - self._people - len("  999")  # without the last queue
        self.most_rows_with_cars = min(len(self.rows), sum(car.decks for car in self.cars))

    def heading(self) -> list[str]:
        return [self._line("", map(_title, self.banks))] if self._named else []

    def draw(self, positions: Positions, rows: Iterable[GridRow] | None = None) -> list[str]:
        decks = self._decks(positions)
        rows = {*self.rows, *(row for row, _ in decks)} if rows is None else rows
        return [
            self._line(
                self._floors.listed(row.floors),
                (f"{self._shafts(b, row, decks)} {self._hall(b, row)}" for b in self.banks),
            )
            for row in sorted(rows, reverse=True)
        ]

    def busiest(self, positions: Positions, count: int) -> list[GridRow]:
        """Returns the rows with cars, then those with the longest queues, then with lit buttons."""
        with_cars = {row for row, _ in self._decks(positions)}

        def rank(row: GridRow) -> tuple[bool, int, bool, float]:
            halls = [self._scene.halls[bank.name, int(row.low)] for bank in self.banks]
            waiting = sum(len(hall.waiting) for hall in halls)
            return row in with_cars, waiting, any(hall.lit for hall in halls), row.low

        return sorted({*self.rows, *with_cars}, key=rank, reverse=True)[:count]

    @staticmethod
    def floors_in(rows: Iterable[GridRow]) -> int:
        return sum(len(row.floors) for row in rows)

    def _line(self, label: str, columns: Iterable[str]) -> str:
        padded = (text.ljust(width) for text, width in zip(columns, self._widths, strict=True))
        return " ".join([label.rjust(self._margin), *padded]).rstrip()

    def _decks(self, positions: Positions) -> dict[tuple[GridRow, int], str]:
        """Returns the picture of each deck, by its row and its car."""
        cells = {}
        for number in (car.number for car in self.cars):
            car, rows = self._scene.cars[number], [*map(self._row_at, positions[number])]
            if len(rows) > len(set(rows)):
                rows = self._two_rows(rows[0])
            for row, load in zip(rows, car.loads, strict=True):
                cells[row, number] = _deck(car, load)
        return cells

    def _row_at(self, position: float) -> GridRow:
        """Returns its row. A car that has halted within a fold needs none of its own."""
        for below, above in pairwise(self.rows):
            if below.low < below.high < position < above.low < above.high:
                return below
        rows = (row for row in self.rows if row.low <= position <= row.high)
        return next(rows, GridRow(position, position))

    def _two_rows(self, row: GridRow) -> list[GridRow]:
        """Returns both halves of a fold, for two decks that are in one half."""
        above = [each for each in self.rows if each > row]
        if above and above[0].low < above[0].high:
            return [row, above[0]]
        return [max(each for each in self.rows if each < row), row]

    def _shafts(self, bank: Bank, row: GridRow, decks: dict[tuple[GridRow, int], str]) -> str:
        cells = [decks.get((row, car.number)) or _shaft(car, row) for car in bank.cars]
        return "".join(
            ("|" if left or right else " ") + (right or EMPTY)
            for left, right in pairwise(["", *cells, ""])
        ).removesuffix(EMPTY)

    def _hall(self, bank: Bank, row: GridRow) -> str:
        if row.low not in self._served[bank.name]:
            return ""
        hall = self._scene.halls[bank.name, int(row.low)]
        buttons = "".join(ARROWS[way if way in hall.lit else None] for way in ("up", "down"))
        count = len(hall.waiting)
        more = f" {count}" if count > self._people else ""
        return f"{buttons} {'o' * min(count, self._people)}{more}"


def _rows(served: set[int], decks: int) -> Iterator[GridRow]:
    """Yields the rows from the bottom. An express zone is folded into one row for each deck."""
    for is_served, group in groupby(range(min(served), max(served) + 1), served.__contains__):
        floors = list(group)
        parts = len(floors) if is_served or len(floors) < FOLD_FROM else decks
        for start, end in pairwise(len(floors) * n // parts for n in range(parts + 1)):
            yield GridRow(floors[start], floors[end - 1])


def _title(bank: Bank) -> str:
    first, last = bank.cars[0].number, bank.cars[-1].number
    return f"{bank.name}: " + (f"car {first}" if first == last else f"cars {first} to {last}")


def _shaft(car: CarSpec, row: GridRow) -> str:
    """Returns a shaft's cell without its car, or nothing beyond the car's travel."""
    if not min(car.places) <= row.low <= max(car.places):
        return ""
    return NO_DOOR if row.floors and row.low not in car.places else EMPTY


def _deck(car: CarScene, load: int) -> str:
    left, right = DOORS[car.door][0], DOORS[car.door][1]
    flag = " " if car.mode == "normal" else "!"
    return f"{flag}{left}{min(load, 99):2}{right}{ARROWS[car.arrow]}"


class Picture(Protocol):
    """A drawing in text of the building as it is now."""

    LEGEND: ClassVar[str]
    SHORT_LEGEND: ClassVar[str]  # one line

    def draw(
        self, now: float, height: int | None = ..., width: int = ..., bank: Bank | None = ...
    ) -> str: ...

    def panels(self) -> Mapping[int, object]:
        """Returns what is lit, for each car that has a whole panel of its own."""

    def uncontrolled(self) -> list[int]:
        """Returns the cars that are without a controller."""


class ShaftPicture:
    LEGEND: ClassVar = """\
[ 2]  a closed car with 2 places taken; < 2> is opening, ] 2[ open, > 2< closing
^ v   beside a car, the way that it goes; right of the shafts, a lit button
o     somebody who waits
!     a car that is not in normal mode
::    a floor that the car passes without a door
3^(2) where shafts do not fit: a car at floor 3, going up, with 2 riders"""
    SHORT_LEGEND: ClassVar = "[ 1] car with 1 rider, ] 1[ open, ^ v its way or a call, o a person"

    def __init__(self, site: Site, scene: Scene) -> None:
        config = site.config
        self._site, self._scene = site, scene
        self._shows_doors, self._named = config.traits.uses("doors"), bool(config.banks)
        motions = {car.motion for car in site.cars.values()}
        if not config.traits.uses("elevators.speed"):  # then a car is always at a floor
            motions.clear()
        self._shafts = {motion: building_shaft(site.levels, motion) for motion in motions}

    def draw(
        self,
        now: float,
        height: int | None = None,
        width: int = STATUS_WIDTH,
        bank: Bank | None = None,
    ) -> str:
        """Returns the picture of one bank, or of all.

        Banks that do not fit side by side go below each other; or, if the height is limited, they
        get a line each. If the shafts are too tall, the floors where least happens are left out.
        No car is: where the cars' own rows do not fit, the banks get a line each too.
        """
        banks = [bank] if bank else self._site.banks
        positions = {
            number: _decks(car, self._estimate_floor(car, self._scene.cars[number], now))
            for number, car in self._site.cars.items()
        }
        title, whole = self._title(now), self._grid(banks)
        if height is None:
            parts = [self._lines(grid, positions) for grid in self._stacked(banks, width)]
            return "\n".join([title, "\n\n".join(map("\n".join, parts))])
        heading = whole.heading()
        # Not by where the cars are now, or the form would change as they move.
        spare = height - 1 - len(heading) - whole.most_rows_with_cars
        if spare < 0 or (whole.width if self._named else whole.width_to_buttons) > width:
            lines = _overview(self._site, banks, self._scene, positions, height - 1, width)
            return "\n".join([title, *lines])
        lines = self._lines(whole, positions)
        if len(lines) >= height:
            notes = self._notes(whole)[: max(0, min(height // 3, spare))]
            rows = whole.busiest(positions, height - len(heading) - len(notes) - 1)
            title += f"   ({whole.floors_in(rows)} of {whole.floors_in(whole.rows)} floors)"
            lines = [*heading, *whole.draw(positions, rows), *notes]
        return "\n".join([title, *lines])

    def _estimate_floor(self, spec: CarSpec, car: CarScene, now: float) -> float:
        """Returns the last floor where its run could have ended, as no event says where it will.

        From a halt until the next landing, a car has a row of its own between two floors.
        """
        if car.position % 1:
            return int(car.position) + 0.5
        floor = origin = round(car.position)
        if car.direction and self._shafts:
            flights = self._shafts[spec.motion].flights_from(origin)
            step = 1 if car.direction == "up" else -1
            lowest, highest = min(spec.places), spec.stop_for(max(spec.places))
            while lowest <= floor + step <= highest:
                if flights[floor + step].duration_us / SECOND > now - car.departed:
                    break
                floor += step
        return floor

    def panels(self) -> Mapping[int, object]:
        return {}

    def uncontrolled(self) -> list[int]:
        return []

    def _grid(self, banks: Sequence[Bank]) -> Grid:
        return Grid(self._site, banks, self._scene, self._named)

    def _stacked(self, banks: Sequence[Bank], width: int) -> list[Grid]:
        grids = [self._grid(banks[:1])]
        for bank in banks[1:]:
            if (wider := self._grid([*grids[-1].banks, bank])).width <= width:
                grids[-1] = wider
            else:
                grids.append(self._grid([bank]))
        return grids

    def _lines(self, grid: Grid, positions: Positions) -> list[str]:
        return [*grid.heading(), *grid.draw(positions), *self._notes(grid)]

    def _title(self, now: float) -> str:
        scene = self._scene
        faults = ", ".join(f"{kind} {car}" if car else kind for kind, car in scene.faults)
        title = f"time {now:.1f}" + (f"   on: {faults}" if faults else "")
        return title + (f"   {len(scene.on_foot)} on foot" if scene.on_foot else "")

    def _notes(self, grid: Grid) -> list[str]:
        return [self._describe(car.number) for car in grid.cars]

    def _describe(self, number: int) -> str:
        car, floors = self._scene.cars[number], self._site.floors
        where = position_text(car.position, floors)
        for place in self._site.cars[number].places.values():
            if len(place) > 1 and place[0] == car.position:
                where = f"at floors {' and '.join(map(floors.name, place))}"
        parts = [where] if car.position % 1 or not car.direction else []
        if car.direction:
            parts.append(f"going {car.direction}")
        if car.state:
            parts.append(car.state.state)
        elif self._shows_doors:
            parts.append(f"door {car.door}")
        lower, *upper = car.loads
        what = "places taken" if sum(car.loads) > len(car.riders) else "aboard"
        parts.append(f"{lower} {what}" + (f" below and {upper[0]} above" if upper else ""))
        if car.buttons:
            parts.append(f"lit {' '.join(map(floors.name, sorted(car.buttons)))}")
        if car.mode != "normal":
            parts.append(car.mode.replace("_", " ").upper())
        return f"car {number}: {', '.join(parts)}"


def _decks(car: CarSpec, lower: float) -> tuple[float, ...]:
    """Returns each deck's position. A pair need not be neighbours; the nearest gives the gap."""
    if car.decks == 1:
        return (lower,)
    below, above = min(car.places.values(), key=lambda place: abs(place[0] - lower))
    return lower, min(lower + above - below, max(car.places))


def _overview(
    site: Site,
    banks: Sequence[Bank],
    scene: Scene,
    positions: Positions,
    height: int,
    width: int,
) -> list[str]:
    """Returns a line for each bank, where the shafts are too many to draw."""
    margin = max(len("bank"), *(len(bank.name) for bank in banks))
    lines = [f"{'bank':{margin}} waiting  each car's floor (and load)"]
    for bank in banks:
        floors = bank.floors
        waiting = sum(len(scene.halls[bank.name, floor].waiting) for floor in floors)
        label = f"{bank.name:{margin}} {waiting:7} "
        # Every cell of a bank is as wide as any, so that nothing jumps while the cars move.
        name_width = max(map(len, site.floors.names[floors[0] - 1 : floors[-1]]))
        cells = []
        for number in (each.number for each in bank.cars):
            car, floor = scene.cars[number], site.floors.name(int(positions[number][0]))
            flag, arrow = " " if car.mode == "normal" else "!", ARROWS[car.arrow]
            loads = "+".join(f"{min(load, 99):2}" for load in car.loads)
            cells.append(f"{flag}{floor:>{name_width}}{arrow}({loads})")
        per_line = max(1, (width - len(label)) // len(cells[0]))
        for start in range(0, len(cells), per_line):
            lines.append(label + "".join(cells[start : start + per_line]))
            label = " " * len(label)
    if len(lines) > height:
        del lines[0]  # the cars matter more than their heading
    if len(lines) > height:
        lines[height - 1 :] = [f"and {len(lines) - height + 1} more lines; status shows all"]
    return lines
