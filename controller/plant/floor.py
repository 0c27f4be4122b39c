"""What a floor has in every model: a landing door, a light and a lantern for each shaft."""

from collections import defaultdict

from attrs import Factory, define, field

from controller.kernel.actor import Actor, build
from controller.model.messages import Doorway
from controller.trace.events import CarAtFloor, LanternLit
from devices.door import Door
from devices.lamp import Lamp
from devices.lantern import Lantern


@define(eq=False)
class Landing:
    door: Door = Factory(Door)
    light: Lamp = Factory(Lamp)
    lantern: Lantern = Factory(Lantern)


@define(kw_only=True, eq=False)
class Floor(Actor):
    number: int
    _landings: dict[int, Landing] = field(factory=lambda: defaultdict(Landing), init=False)

    def follow(self, doorway: Doorway) -> None:
        """Move the landing door with the car's. The light is on until they have closed."""
        car, state, direction = doorway.car, doorway.door, doorway.direction
        landing, t, floor, emit = self._landings[car], self.t, self.number, self.events.append
        if state != landing.door.state:
            if (landing.door.state, state) == ("open", "opening"):  # both within one scan
                landing.door.move("closing")
            landing.door.move(state)
            if state == "open":
                emit(build(CarAtFloor, (t, "landing_door_opened", car, floor)))
            elif state == "closed":
                emit(build(CarAtFloor, (t, "landing_door_closed", car, floor)))
                landing.lantern.darken()
                landing.light.switch(False)
                emit(build(CarAtFloor, (t, "light_off", car, floor)))
            elif not landing.light.on:
                landing.light.switch(True)
                emit(build(CarAtFloor, (t, "light_on", car, floor)))
        takes_people = doorway.admits and state != "closing"
        if takes_people and direction and direction != landing.lantern.direction:
            gongs = landing.lantern.show(direction)
            emit(build(LanternLit, (t, "lantern_lit", car, floor, direction, gongs)))
