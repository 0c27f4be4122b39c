"""The picture of the lab: each car's shaft beside its own panel."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import ClassVar

from controller.building.site import Site
from controller.events import types as ev
from controller.observe.picture import ARROWS
from controller.observe.scene import Scene

_SIGNS = {"up": "^", "down": "v", "cab": "*"}


@dataclass(eq=False)
class _Panel:
    position: float = 0  # a floor while the car is on its sensor, or else halfway to the next
    motor: ev.Direction | None = None
    connected: bool = False
    indicator: int | None = None
    lit: set[object] = field(default_factory=set)  # "door", "stop", and (button, floor)


class LabPicture:
    LEGEND: ClassVar = """\
[2]  a car with 2 riders; ]2[ has its door lamp lit
^ v  beside a car, the way that its motor turns
^v*  right of a shaft, that floor's up, down and cab lamps; a dark one is a dot
o    somebody who waits"""
    SHORT_LEGEND: ClassVar = "[1] car with 1 rider, ]1[ open, ^v* up, down, cab lamps, o a person"

    def __init__(self, site: Site, scene: Scene) -> None:
        self._site, self._scene = site, scene
        self._panels: defaultdict[int, _Panel] = defaultdict(_Panel)

    def draw(
        self, now: float, height: int | None = None, width: int = 0, bank: object = None
    ) -> str:
        """Returns the picture. If it is too tall, it has only the rows around the cars."""
        site, faults = self._site, self._scene.faults
        halves = list(range(2 * len(site.floors), 1, -1))
        notes = list(map(self._describe, site.cars))
        if height:
            notes = notes[: max(0, height - 1 - len(site.cars))]
            near = sorted(halves, key=self._distance_to_a_car)
            halves = sorted(near[: height - 1 - len(notes)], reverse=True)
        on = ", ".join(f"{kind} {car}" for kind, car in faults)
        title = f"time {now:.1f}   on: {on}" if on else f"time {now:.1f}"
        return "\n".join([title, *map(self._row, halves), *notes])

    def _distance_to_a_car(self, half: int) -> float:
        return min(abs(half / 2 - self._panels[car].position) for car in self._site.cars)

    def panels(self) -> dict[int, object]:
        panels = {car: self._panels[car] for car in self._site.cars}
        return {
            car: {"lamps": sorted(panel.lit, key=str), "indicator": panel.indicator}
            for car, panel in panels.items()
        }

    def uncontrolled(self) -> list[int]:
        return [car for car in self._site.cars if not self._panels[car].connected]

    def _row(self, half: int) -> str:
        floors = self._site.floors
        floor = None if half % 2 else half // 2
        cells = [(floors.name(floor) if floor else "").rjust(max(map(len, floors.names)))]
        for number in self._site.cars:
            panel, car = self._panels[number], " " * 4
            if panel.position == half / 2:
                left, right = "][" if "door" in panel.lit else "[]"
                riders = len(self._scene.cars[number].riders) or " "
                car = f"{left}{riders}{right}{ARROWS[panel.motor]}"
            lamps = (sign if (b, floor) in panel.lit else "." for b, sign in _SIGNS.items())
            cells.append(f"|{car}| {''.join(lamps) if floor else '   '} ")
        waiting = len(self._scene.waiting[floor]) if floor else 0
        return " ".join([*cells, "o" * waiting if waiting < 8 else f"{waiting} wait"]).rstrip()

    def _describe(self, number: int) -> str:
        panel = self._panels[number]
        shown = self._site.floors.name(panel.indicator) if panel.indicator else "dark"
        parts = [
            f"motor {panel.motor or 'off'}",
            f"door {'open' if 'door' in panel.lit else 'closed'}",
            f"indicator {shown}",
        ]
        if "stop" in panel.lit:
            parts.append("STOP LAMP")
        if not panel.connected:
            parts.append("NO CONTROLLER")
        return f"car {number}: {', '.join(parts)}"

    def on_car_halted(self, event: ev.CarHalted) -> None:
        self._panels[event.car].position = int(event.position) + 0.5

    def on_floor_sensed(self, event: ev.CarAtFloor) -> None:
        self._panels[event.car].position = event.floor

    def on_floor_left(self, event: ev.CarAtFloor) -> None:
        panel = self._panels[event.car]
        panel.position = event.floor + (0.5 if panel.motor == "up" else -0.5)

    def on_motor_set(self, event: ev.MotorSet) -> None:
        self._panels[event.car].motor = event.direction

    def on_indicator_set(self, event: ev.CarAtFloor) -> None:
        self._panels[event.car].indicator = event.floor

    def on_lamp_set(self, event: ev.LampSet | ev.ButtonLampSet) -> None:
        lit = self._panels[event.car].lit
        lamp = event.lamp if isinstance(event, ev.LampSet) else (event.button, event.floor)
        (lit.add if event.on else lit.discard)(lamp)

    on_button_lamp_set = on_lamp_set

    def on_controller_connected(self, event: ev.OfCar) -> None:
        panel = self._panels[event.car]
        panel.connected, panel.motor = event.event == "controller_connected", None

    on_controller_disconnected = on_controller_connected
