"""The console's words for the buttons of halls and cars, and why a press did nothing."""

from typing import Any

from attrs import evolve

from controller.building.site import Site
from controller.collective.explain import CollectiveExplainer
from controller.config.banks import ONLY_BANK
from controller.errors import InputError
from controller.events.sentences import mode_text
from controller.observe.scene import Scene
from controller.run.commands import Command, Mail, Parser, nothing_changes
from controller.run.words import BANK, FLOOR, POPULATION, WORDS
from controller.signals.addresses import CAR, hall_address
from controller.signals.messages import CarPress, DoorPress, HallPress
from controller.signals.modes import BY_NAME
from devices.shaft import Direction

# A car's mode names only the weightiest thing that is wrong, so these may hide behind it.
_REFUSE_CAR_CALLS = {
    "fire": "the fire alarm is on",
    "withdraw": "it is withdrawn",
    "outage": "the mains have failed",
}


class CollectiveParser(Parser):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.words = dict(WORDS)
        if not site.config.banks:  # the only bank may be named, but nobody need know that
            arguments = FLOOR, evolve(BANK, is_hidden=True)
            for name in ("up", "down"):
                self.words[name] = evolve(WORDS[name], arguments=arguments)
        who = evolve(POPULATION, is_hidden=not site.config.populations)
        self.words["person"] = evolve(WORDS["person"], arguments=(*WORDS["person"].arguments, who))

    def _letter(self, word: str, arguments: tuple[Any, ...]) -> Mail | None:
        match word, arguments:
            case "up" | "down", [floor, *bank]:
                direction: Direction = "up" if word == "up" else "down"
                return self._hall(floor, direction, *bank), HallPress(direction)
            case "car", [car, floor]:
                return CAR[car], self._car_press(car, floor)
            case "open" | "close", [car]:
                return CAR[car], DoorPress(word)
        return super()._letter(word, arguments)

    def _hall(self, floor: int, direction: Direction, named: str | None = None) -> int:
        """Returns the address of the hall that has such a button."""
        name = self.site.floors.name(floor)
        halls = {
            bank.name: hall_address(bank, *bank.local[floor])
            for bank in self.site.banks
            if named in (None, bank.name)
            and floor in bank.local
            and bank.cars_for(bank.local[floor].floor, direction)
        }
        if not halls:
            of_bank = f" for bank {named}" if named else ""
            raise InputError(f"floor {name} has no {direction} button{of_bank}")
        if ONLY_BANK in halls:  # so a script still runs when a building gains a further bank
            return halls[ONLY_BANK]
        if len(halls) > 1:
            example = f"{direction} {self._spell(FLOOR, floor)} {next(iter(halls))}"
            raise InputError(
                f"floor {name} has {direction} buttons for the banks {', '.join(halls)}; "
                f"name one, as in: {example}"
            )
        return next(iter(halls.values()))

    def _car_press(self, number: int, floor: int) -> CarPress:
        car, floors = self.site.cars[number], self.site.floors
        if floor not in car.places:
            raise InputError(
                f"car {number} has no button for floor {floors.name(floor)}; "
                f"it serves {floors.listed(car.places)}"
            )
        return CarPress(*self.site.bank(car.bank).local[floor])

    def why_nothing_happened(self, command: Command, scene: Scene) -> str:
        word, name = command.word, self.site.floors.name
        match word, command.arguments:
            case "up" | "down", _ if ("fire", None) in scene.faults:
                return nothing_changes("the fire alarm is on, so no calls are taken")
            case "up" | "down", [floor, *_]:
                return nothing_changes(f"the {word} button on floor {name(floor)} is lit already")
            case "car", [car, floor] if floor in scene.cars[car].buttons:
                return nothing_changes(f"button {name(floor)} in car {car} is lit already")
            case "car", [car, _]:
                return nothing_changes(f"car {car} takes no calls, as {_why_no_calls(scene, car)}")
            case "open", [car]:
                return _after_open(scene, car)
            case "close", [car]:
                return _after_close(scene, car)
        return super().why_nothing_happened(command, scene)


def _why_no_calls(scene: Scene, car: int) -> str:
    if not BY_NAME[mode := scene.cars[car].mode].refuses_car_calls:
        for fault, why in _REFUSE_CAR_CALLS.items():
            if (fault, car) in scene.faults or (fault, None) in scene.faults:
                return why
    return f"it is {mode_text(mode)}"


def _after_open(scene: Scene, number: int) -> str:
    car = scene.cars[number]
    if car.direction:
        return nothing_changes(f"car {number} is moving")
    if car.position % 1:
        return nothing_changes(f"car {number} is between floors")
    if car.door in ("opening", "open") and not BY_NAME[car.mode].recalls:
        return f"The door of car {number} is {car.door} already; its time to stay open starts anew."
    return nothing_changes(f"car {number} is {mode_text(car.mode)}")


def _after_close(scene: Scene, number: int) -> str:
    car = scene.cars[number]
    if why := CollectiveExplainer().what_holds_door(scene, number):
        return f"The door of car {number} cannot close: {why}."
    if car.door in ("closing", "closed"):
        return nothing_changes(f"the door of car {number} is {car.door} already")
    mode = BY_NAME[car.mode]
    if mode.recalls or (mode.waits_open and not car.buttons):
        return nothing_changes(f"car {number} keeps its door open {mode_text(car.mode)}")
    return f"The door of car {number} will close as soon as it is fully open and nobody is passing."
