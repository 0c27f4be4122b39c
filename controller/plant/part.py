"""What the parts of a car's machinery have in common."""

from dataclasses import dataclass

from controller.building.layout import CarSpec
from controller.events.types import CarAtFloor, UnsafeCommand
from controller.kernel.actor import Actor
from controller.signals.car_io import Sensors


@dataclass(eq=False)
class Part:
    """It owns some devices, emits their events, and keeps their `Sensors` current."""

    actor: Actor
    spec: CarSpec
    sensors: Sensors

    def announce(self, name: str, floor: int) -> None:
        self.actor.emit(CarAtFloor(self.actor.t, name, self.spec.number, floor))

    def deck_field(self, deck: int) -> int | None:
        """Returns an event's `deck`, for a deck that is counted from 0."""
        return deck + 1 if self.spec.decks > 1 else None

    def refuse(self, command: str, reason: str) -> None:
        actor = self.actor
        actor.emit(UnsafeCommand(actor.t, "unsafe_command", self.spec.number, command, reason))
