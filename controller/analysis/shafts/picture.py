"""Put the picture together, in the form that fits the room."""

from collections.abc import Sequence
from typing import ClassVar, Protocol

from controller.analysis.scene import Scene
from controller.analysis.shafts.grid import Grid
from controller.analysis.shafts.overview import overview
from controller.analysis.shafts.whereabouts import Positions, Whereabouts
from controller.config.banks import SiteBank
from controller.config.schema import Config
from controller.config.site import Site
from controller.trace.sentences import position_text

STATUS_WIDTH = 100  # not the terminal's, so that a script prints the same everywhere


class Picture(Protocol):
    """A drawing in text of the building as it is now."""

    LEGEND: ClassVar[str]
    SHORT_LEGEND: ClassVar[str]  # one line

    def draw(
        self, now: float, height: int | None = ..., width: int = ..., bank: SiteBank | None = ...
    ) -> str: ...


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
        self._ticks, self._named = config.ticks, bool(config.banks)
        self._whereabouts = Whereabouts(config, site)

    def draw(
        self,
        now: float,
        height: int | None = None,
        width: int = STATUS_WIDTH,
        bank: SiteBank | None = None,
    ) -> str:
        """Of one bank, or of all.

        Banks that do not fit side by side go below each other; or, if the height is limited, they
        get a line each. If the shafts are too tall, the floors where least happens are left out.
        No car is: where the cars' own rows do not fit, the banks get a line each too.
        """
        banks = [bank] if bank else self._site.banks
        positions = self._whereabouts.at(self._scene, now)
        title, whole = self._title(now), self._grid(banks)
        if height is None:
            parts = [self._lines(grid, positions) for grid in self._stacked(banks, width)]
            return "\n".join([title, "\n\n".join(map("\n".join, parts))])
        heading = whole.heading()
        # Not by where the cars are now, or the form would change as they move.
        spare = height - 1 - len(heading) - whole.most_rows_with_cars
        if spare < 0 or (whole.width if self._named else whole.width_to_buttons) > width:
            lines = overview(self._site, banks, self._scene, positions, height - 1, width)
            return "\n".join([title, *lines])
        lines = self._lines(whole, positions)
        if len(lines) >= height:
            notes = self._notes(whole)[: max(0, min(height // 3, spare))]
            rows = whole.busiest(positions, height - len(heading) - len(notes) - 1)
            title += f"   ({whole.floors_in(rows)} of {whole.floors_in(whole.rows)} floors)"
            lines = [*heading, *whole.draw(positions, rows), *notes]
        return "\n".join([title, *lines])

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
        elif not self._ticks:
            parts.append(f"door {car.door}")
        lower, *upper = car.loads
        parts.append(f"{lower} aboard" + (f" below and {upper[0]} above" if upper else ""))
        if car.buttons:
            parts.append(f"lit {' '.join(map(floors.name, sorted(car.buttons)))}")
        if car.mode != "normal":
            parts.append(car.mode.replace("_", " ").upper())
        return f"car {number}: {', '.join(parts)}"
