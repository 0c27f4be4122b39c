"""The answer to a command that was carried out, but led to no event."""

from controller.analysis.narration import what_holds_door
from controller.analysis.scene import Scene
from controller.config.schema import Config
from controller.config.site import Site
from controller.model.faults import FAULTS
from controller.model.modes import BY_NAME
from controller.simulation.commands import Command
from controller.trace.sentences import mode_text

# A car's mode names only the weightiest thing that is wrong, so these may hide behind it.
_REFUSE_CAR_CALLS = {
    "fire": "the fire alarm is on",
    "withdraw": "it is withdrawn",
    "outage": "the mains have failed",
}


def why_nothing_happened(command: Command, config: Config, site: Site, scene: Scene) -> str:
    word, name = command.word, site.floors.name
    match word, [int(each) for each in command.arguments]:
        case "person", [floor, _]:
            return f"Floor {name(floor)} is occupied: they are put off until there is room."
        case _ if word in FAULTS:
            return _nothing(f"{word} is {'on' if 'on' in command.text.split() else 'off'} already")
        case "up" | "down" | "car" | "hold", _ if config.lab:
            return _nothing("that button is still down")
        case "release", _:
            return _nothing("that button is not held")
        case "up" | "down", _ if ("fire", None) in scene.faults:
            return _nothing("the fire alarm is on, so no calls are taken")
        case "up" | "down", [floor, *_]:
            return _nothing(f"the {word} button on floor {name(floor)} is lit already")
        case "car", [car, floor] if floor in scene.cars[car].buttons:
            return _nothing(f"button {name(floor)} in car {car} is lit already")
        case "car", [car, _]:
            return _nothing(f"car {car} takes no calls, as {_why_no_calls(scene, car)}")
        case "open", [car]:
            return _after_open(scene, car)
        case "close", [car]:
            return _after_close(scene, car)
    return "Nothing changes for now."


def _nothing(why: str) -> str:
    return f"Nothing changes: {why}."


def _why_no_calls(scene: Scene, car: int) -> str:
    if not BY_NAME[mode := scene.cars[car].mode].refuses_car_calls:
        for fault, why in _REFUSE_CAR_CALLS.items():
            if (fault, car) in scene.faults or (fault, None) in scene.faults:
                return why
    return f"it is {mode_text(mode)}"


def _after_open(scene: Scene, number: int) -> str:
    car = scene.cars[number]
    if car.direction:
        return _nothing(f"car {number} is moving")
    if car.position % 1:
        return _nothing(f"car {number} is between floors")
    if car.door in ("opening", "open") and not BY_NAME[car.mode].recalls:
        return f"The door of car {number} is {car.door} already; its time to stay open starts anew."
    return _nothing(f"car {number} is {mode_text(car.mode)}")


def _after_close(scene: Scene, number: int) -> str:
    car = scene.cars[number]
    if why := what_holds_door(scene, number):
        return f"The door of car {number} cannot close: {why}."
    if car.door in ("closing", "closed"):
        return _nothing(f"the door of car {number} is {car.door} already")
    mode = BY_NAME[car.mode]
    if mode.recalls or (mode.waits_open and not car.buttons):
        return _nothing(f"car {number} keeps its door open {mode_text(car.mode)}")
    return f"The door of car {number} will close as soon as it is fully open and nobody is passing."
