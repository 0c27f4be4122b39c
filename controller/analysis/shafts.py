"""The picture of the shafts, as plain text, for `status` and the live console."""

from controller.analysis.scene import CarScene, Scene
from controller.config.schema import Config
from controller.config.site import Site
from controller.dispatch.timing import Timing
from controller.trace.sentences import position_text

DOORS = {"closed": "[]", "opening": "<>", "open": "][", "closing": "><"}
ARROWS = {"up": "^", "down": "v", None: " "}
PEOPLE_SHOWN = 8


class ShaftPicture:
    def __init__(self, config: Config, site: Site, scene: Scene) -> None:
        self._floors, self._scene = site.floors, scene
        self._timing = None if config.ticks else Timing.of(config, site)

    def draw(self, now: float, height: int | None = None) -> str:
        """If the picture is taller than `height`, the floors where least happens are left out."""
        scene, name = self._scene, self._floors.name
        places = {number: self._floor_of(car, now) for number, car in scene.cars.items()}
        notes = [self._describe(number, car) for number, car in scene.cars.items()]
        faults = ", ".join(f"{kind} {car}" if car else kind for kind, car in scene.faults)
        title = f"time {now:.1f}" + (f"   on: {faults}" if faults else "")
        floors = list(range(len(self._floors), 0, -1))
        if height is not None and len(floors) + len(notes) >= height:
            notes = notes[: height // 3]
            with_cars = set(places.values())
            floors.sort(key=lambda floor: (floor not in with_cars, -len(scene.waiting[floor])))
            shown = max(1, height - len(notes) - 1)
            title += f"   ({min(shown, len(floors))} of {len(floors)} floors)"
            floors = sorted(floors[:shown], reverse=True)
        width = max(map(len, self._floors.names))
        rows = []
        for floor in floors:
            shafts = "|".join(
                self._car_cell(car) if places[number] == floor else " " * 6
                for number, car in scene.cars.items()
            )
            rows.append(f"{name(floor):>{width}} |{shafts}| {self._landing(floor)}".rstrip())
        return "\n".join([title, *rows, *notes])

    def _floor_of(self, car: CarScene, now: float) -> int:
        """Events do not say where a run will end; this is the last floor where it could have."""
        floor = origin = round(car.position)
        if car.direction and self._timing:
            step = 1 if car.direction == "up" else -1
            while 1 <= floor + step <= len(self._floors):
                if self._timing.flight(origin, floor + step) > now - car.departed:
                    break
                floor += step
        return floor

    def _car_cell(self, car: CarScene) -> str:
        left, right = DOORS[car.door][0], DOORS[car.door][1]
        flag = " " if car.mode == "normal" else "!"
        return (
            f"{flag}{left}{min(len(car.riders), 99):2}{right}{ARROWS[car.direction or car.lantern]}"
        )

    def _landing(self, floor: int) -> str:
        lit, waiting = self._scene.hall_buttons, self._scene.waiting[floor]
        buttons = "".join(ARROWS[way if (floor, way) in lit else None] for way in ("up", "down"))
        people = "o" * min(len(waiting), PEOPLE_SHOWN)
        return f"{buttons} {people} {len(waiting) if len(waiting) > PEOPLE_SHOWN else ''}"

    def _describe(self, number: int, car: CarScene) -> str:
        where = position_text(car.position, self._floors)
        parts = [f"going {car.direction}" if car.direction else where]
        if car.state:
            parts.append(car.state.state)
        elif self._timing:
            parts.append(f"door {car.door}")
        parts.append(f"{len(car.riders)} aboard")
        if car.buttons:
            parts.append(f"lit {' '.join(map(self._floors.name, sorted(car.buttons)))}")
        if car.mode != "normal":
            parts.append(car.mode.replace("_", " ").upper())
        return f"car {number}: {', '.join(parts)}"
