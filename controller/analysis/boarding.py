"""Says why somebody does not board a car that is at their floor, for the narration and `explain`.

No one actor knows the reason: the hall sees only signs, the car's program only its own door, and
the dispatcher only who has the call. The scene has all three.
"""

from math import inf

from controller.analysis.scene import Scene
from controller.model.collective import toward
from controller.model.modes import BY_NAME
from controller.trace.events import Direction
from controller.trace.sentences import mode_text

ALREADY_CLOSING = "its door was already closing"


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


def why_not_called(
    scene: Scene, number: int, bank: str, floor: int, destination: int, came: float
) -> str | None:
    """Returns why a door has closed on somebody who could see nothing against getting in."""
    car, call = scene.cars[number], scene.call_for(bank, floor, destination)
    if bank in scene.keypads and number not in call.cars:
        if call.cars:
            return "their call is for another car"
        return "no car has their call yet" if call.is_lit else None
    first_chance = max(came, call.cars.get(number, -inf), car.mode_since)
    return ALREADY_CLOSING if first_chance >= car.closing_since else None


def other_way_text(direction: Direction) -> str:
    return f"it is going {direction}, not {'down' if direction == 'up' else 'up'}"
