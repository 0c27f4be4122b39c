"""What the parts of a car's machinery have in common."""

from dataclasses import dataclass
from typing import Any

from controller.kernel.actor import Actor
from controller.model.car_io import Sensors
from controller.model.layout import CarSpec
from controller.trace.events import WITH_DECK, CarAtFloor, UnsafeCommand


@dataclass(eq=False)
class Part:
    """It owns some devices, emits their events, and keeps their `Sensors` current."""

    actor: Actor
    spec: CarSpec
    sensors: Sensors

    def announce(self, name: str, floor: int) -> None:
        self.actor.emit(CarAtFloor(self.actor.t, name, self.spec.number, floor))

    def emit_on_deck(self, deck: int, kind: type[Any], fields: tuple[object, ...]) -> None:
        if deck:
            kind, fields = WITH_DECK[kind], (*fields, deck + 1)
        self.actor.emit(kind(*fields))

    def refuse(self, command: str, reason: str) -> None:
        actor = self.actor
        actor.emit(UnsafeCommand(actor.t, "unsafe_command", self.spec.number, command, reason))
