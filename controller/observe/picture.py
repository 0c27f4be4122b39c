"""Puts the picture of the shafts together, in the form that fits the room."""

from collections.abc import Sequence
from typing import ClassVar, Protocol

from controller.building.site import Site
from controller.building.timing import building_shaft
from controller.config.banks import SiteBank, SiteCar
from controller.config.schema import Config
from controller.events.sentences import position_text
from controller.kernel.time import SECOND
from controller.observe.grid import ARROWS, Grid, Positions
from controller.observe.scene import CarScene, Scene

STATUS_WIDTH = 100  # not the terminal's, so that a script prints the same everywhere


class Picture(Protocol):
    """A drawing in text of the building as it is now."""

    LEGEND: ClassVar[str]
    SHORT_LEGEND: ClassVar[str]  # one line

    def draw(
        self, now: float, height: int | None = ..., width: int = ..., bank: SiteBank | None = ...
    ) -> str: ...

    def lamps(self) -> dict[int, list[object]]:
        """Returns the lit lamps of each car that has a whole panel of its own."""

    def uncontrolled(self) -> list[int]:
        """Returns the cars that are without a controller."""


class ShaftPicture:
    LEGEND: ClassVar = """\
[ 2]  a closed car with 2 riders; < 2> is opening, ] 2[ open, > 2< closing
^ v   beside a car, the way that it goes; right of the shafts, a lit button
o     somebody who waits
!     a car that is not in normal mode
::    a floor that the car passes without a door
3^(2) where shafts do not fit: a car at floor 3, going up, with 2 riders"""
    SHORT_LEGEND: ClassVar = "[ 1] car with 1 rider, ] 1[ open, ^ v its way or a call, o a person"

    def __init__(self, config: Config, site: Site, scene: Scene) -> None:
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
        bank: SiteBank | None = None,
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

    def _estimate_floor(self, spec: SiteCar, car: CarScene, now: float) -> float:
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

    def lamps(self) -> dict[int, list[object]]:
        return {}

    def uncontrolled(self) -> list[int]:
        return []

    def _grid(self, banks: Sequence[SiteBank]) -> Grid:
        return Grid(self._site, banks, self._scene, self._named)

    def _stacked(self, banks: Sequence[SiteBank], width: int) -> list[Grid]:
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
        parts.append(f"{lower} aboard" + (f" below and {upper[0]} above" if upper else ""))
        if car.buttons:
            parts.append(f"lit {' '.join(map(floors.name, sorted(car.buttons)))}")
        if car.mode != "normal":
            parts.append(car.mode.replace("_", " ").upper())
        return f"car {number}: {', '.join(parts)}"


def _decks(car: SiteCar, lower: float) -> tuple[float, ...]:
    """Returns each deck's position. A pair need not be neighbours; the nearest gives the gap."""
    if car.decks == 1:
        return (lower,)
    below, above = min(car.places.values(), key=lambda place: abs(place[0] - lower))
    return lower, min(lower + above - below, max(car.places))


def _overview(
    site: Site,
    banks: Sequence[SiteBank],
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
            flag, arrow = " " if car.mode == "normal" else "!", ARROWS[car.direction or car.lantern]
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
