"""What a floor has in every model: a landing door, a light and a lantern for each shaft."""

from collections import defaultdict
from dataclasses import dataclass, field

from mypy_extensions import mypyc_attr

from controller.events.types import CarAtFloor, LanternLit
from controller.kernel.actor import Actor
from controller.signals.messages import Doorway
from devices.door import Door
from devices.lamp import Lamp
from devices.lantern import Lantern


@dataclass(eq=False)
class Landing:
    door: Door = field(default_factory=Door)
    light: Lamp = field(default_factory=Lamp)
    lantern: Lantern = field(default_factory=Lantern)


@mypyc_attr(allow_interpreted_subclasses=True)
@dataclass(kw_only=True, eq=False)
class Floor(Actor):
    number: int
    _landings: dict[int, Landing] = field(default_factory=lambda: defaultdict(Landing), init=False)

    def follow(self, doorway: Doorway) -> None:
        """Moves the landing door with the car's. The light is on until they have closed."""
        car, state, t, floor = doorway.car, doorway.door, self.t, self.number
        landing = self._landings[car]
        if state != (door := landing.door).state:
            if state == "opening" and door.state == "open":  # both within one scan
                door.move("closing")
            door.move(state)
            if state == "open":
                self.emit(CarAtFloor(t, "landing_door_opened", car, floor))
            elif state == "closed":
                self.emit(CarAtFloor(t, "landing_door_closed", car, floor))
                landing.lantern.darken()
                landing.light.switch(False)
                self.emit(CarAtFloor(t, "light_off", car, floor))
            elif not landing.light.on:
                landing.light.switch(True)
                self.emit(CarAtFloor(t, "light_on", car, floor))
        if state != "closing" and doorway.admits:
            direction = doorway.direction
            if direction and direction != landing.lantern.direction:
                gongs = landing.lantern.show(direction)
                self.emit(LanternLit(t, "lantern_lit", car, floor, direction, gongs))
