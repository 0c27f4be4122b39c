"""What the parts of a car's machinery have in common."""

from attrs import define

from controller.kernel.actor import Actor, build
from controller.model.car_io import Sensors
from controller.model.layout import CarSpec
from controller.trace.events import CarAtFloor, UnsafeCommand, on_upper_deck


@define(eq=False)
class Part:
    """It owns some devices, emits their events, and keeps their `Sensors` current."""

    actor: Actor
    spec: CarSpec
    sensors: Sensors

    def announce(self, name: str, floor: int, deck: int = 0) -> None:
        event = build(CarAtFloor, (self.actor.t, name, self.spec.number, floor))
        self.actor.events.append(on_upper_deck(event) if deck else event)

    def refuse(self, command: str, reason: str) -> None:
        event = UnsafeCommand(self.actor.t, "unsafe_command", self.spec.number, command, reason)
        self.actor.events.append(event)
