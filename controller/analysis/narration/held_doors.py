"""Why a door stays open. No event comes when a door fails to close, so the scene must tell."""

from controller.analysis.narration.lines import Draft
from controller.analysis.scene import Scene
from controller.config.schema import Config
from controller.trace.events import Event


def what_holds_door(scene: Scene, car: int) -> str | None:
    if scene.cars[car].door == "closed":
        return None
    if ("obstruct", car) in scene.faults:
        return "something blocks the doorway"
    return "the car is overloaded" if ("overload", car) in scene.faults else None


class HeldDoors:
    def __init__(self, config: Config, scene: Scene) -> None:
        self._scene = scene
        self._in_lab = bool(config.lab)  # there, nothing but the controller holds a door
        self._told: dict[int, str | None] = {}  # by car

    def conclude(self, events: list[Event], draft: Draft) -> None:
        """At the end of an instant."""
        if self._in_lab or not (self._scene.faults or self._told):
            return
        for car, event in {car: e for e in events if (car := getattr(e, "car", None))}.items():
            told = self._told.pop(car, None)
            if why := what_holds_door(self._scene, car):
                self._told[car] = why
                if why != told:
                    draft.add(event, f"The door of car {car} cannot close: {why}.")
