"""Says why somebody does not board a car that is at their floor, for the narration and `explain`.

No one actor knows the reason: the hall sees only signs, the car's program only its own door, and
the dispatcher only who has the call. The scene has all three.
"""

from typing import ClassVar

from controller.events.sentences import mode_text
from controller.events.types import Direction, PersonQueued
from controller.observe.explain.tracker import WaitTracker
from controller.observe.scene import Scene
from controller.signals.modes import BY_NAME
from controller.signals.rules import toward


class Explainer:
    """Gives the reasons that depend on the model. Each scene is from just before the event."""

    tracker: ClassVar[type[WaitTracker]]

    def why_shut_out(self, scene: Scene, car: int, floor: int, ride: PersonQueued) -> str | None:
        """Returns why a door closes on somebody who could see nothing against getting in."""
        return None

    def why_passed(self, scene: Scene, car: int, floor: int, ride: PersonQueued) -> str | None:
        """Returns why a car that has no doors moves on without somebody."""
        return None

    def what_holds_door(self, scene: Scene, car: int) -> str | None:
        """Returns what keeps a door from closing, whatever its car's program wants."""
        return None

    def gets_in(self, scene: Scene, car: int, floor: int, ride: PersonQueued) -> bool:
        """Whether the signs tell somebody to get into an open car that could take them."""
        return False


def why_not_invited(scene: Scene, number: int, floor: int, destination: int) -> str | None:
    """Returns what people can see against getting in, while the car stands open."""
    car = scene.cars[number]
    if BY_NAME[car.mode].refuses_people:
        return f"it is {mode_text(car.mode)}"
    if destination not in scene.site.cars[number].places:
        return f"it does not serve floor {scene.site.floors.name(destination)}"
    if car.lantern and car.lantern != toward(floor, destination):
        return other_way_text(car.lantern)
    return why_no_room(scene, number, floor)


def why_no_room(scene: Scene, number: int, floor: int) -> str | None:
    spec = scene.site.cars[number]
    if scene.cars[number].loads[floor in spec.upper_floors] < spec.size.capacity:
        return None
    return "it is full" if spec.decks == 1 else "their deck is full"


def other_way_text(direction: Direction) -> str:
    return f"it is going {direction}, not {'down' if direction == 'up' else 'up'}"
