"""The console's words and keys in the teaching lab, where each car has a whole panel of its own."""

import shlex
from typing import Any

from controller.building.site import Site
from controller.errors import InputError
from controller.lab.car import Key, keys_of
from controller.lab.plant import LAB, Intervention, Push
from controller.observe.scene import Scene
from controller.run.commands import Command, Mail, Parser, nothing_changes
from controller.run.words import CAR, FLOOR, ON_OFF, PACE_WORDS, WORDS, Word, choice, optional

_PANEL, _BUTTON = optional(CAR), choice("up", "down", "cab")
_OWN = {
    "up": Word("press the up button of floor F, on the panel of car C or else 1", (FLOOR, _PANEL)),
    "down": Word("press the down button", (FLOOR, _PANEL)),
    "car": Word("press the cab button of floor F in car C", (CAR, FLOOR)),
    "hold": Word("hold a button down", (CAR, _BUTTON, FLOOR)),
    "release": Word("let it go", (CAR, _BUTTON, FLOOR)),
    "obstruct": Word("the obstruction switch", (CAR, ON_OFF)),
    "stop": Word("the stop button", (CAR, ON_OFF)),
    "breakdown": Word("a dead motor", (CAR, ON_OFF)),
    "unplug": Word("cut the car's program off from the others", (CAR, ON_OFF)),
    "kill": Word("kill the car's controller", (CAR,)),
    "restart": Word("start it anew", (CAR,)),
    "reset": Word("put a car back that was driven out of its shaft", (CAR,)),
    "loss": WORDS["loss"],
}
# Each row of single keys, from the floor that has the first such button.
_ROWS = {"up": ("qwertyui", 1), "down": ("sdfghjkl", 2), "cab": ("zxcvbnm,.", 1)}


class LabParser(Parser):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.words = _OWN | self.words

    def single_keys(self, scene: Scene) -> "LabKeys":
        return LabKeys(self.site, scene)

    def _letter(self, word: str, arguments: tuple[Any, ...]) -> Mail | None:
        match word, arguments:
            case "up" | "down", [floor, *panel]:
                return self._push("press", panel[0] if panel else 1, word, floor)
            case "car", [car, floor]:
                return self._push("press", car, "cab", floor)
            case "hold" | "release", [car, button, floor]:
                return self._push(word, car, button, floor)
            case "kill" | "restart" | "reset", [car]:
                return LAB, Intervention(word, car)
        return super()._letter(word, arguments)

    def _push(self, how: str, car: int, button: Any, floor: int) -> Mail:
        if (key := Key(button, floor)) not in keys_of(len(self.site.floors)):
            raise InputError(f"floor {self.site.floors.name(floor)} has no {button} button")
        return LAB, Push(how, car, key)

    def why_nothing_happened(self, command: Command, scene: Scene) -> str:
        if command.word in ("up", "down", "car", "hold"):
            return nothing_changes("that button is still down")
        if command.word == "release":
            return nothing_changes("that button is not held")
        if command.word == "reset":
            return nothing_changes(f"car {command.value} is in its shaft")
        if command.word == "kill":
            return nothing_changes(f"car {command.value} has no controller")
        return super().why_nothing_happened(command, scene)


class ServerParser(LabParser):
    """For a lab whose controllers come over TCP."""

    def __init__(self, site: Site, isolates: bool) -> None:
        super().__init__(site)
        reasons = dict.fromkeys(PACE_WORDS, "a controller's timers run on the wall clock")
        if not isolates:
            why = "the network between controllers is their own, unless you give --isolate"
            reasons |= dict.fromkeys(("unplug", "loss"), why)
        for word, reason in reasons.items():
            del self.words[word]
            self.refusals[word] = f"there is no {word}: {reason}"

    def why_nothing_happened(self, command: Command, scene: Scene) -> str:
        """The server acts on these a moment later."""
        if doing := {"kill": "Killing", "restart": "Restarting"}.get(command.word):
            return f"{doing} the controller of car {command.value}."
        return super().why_nothing_happened(command, scene)


class LabKeys:
    """The single keys of the course's simulator."""

    def __init__(self, site: Site, scene: Scene) -> None:
        self._site, self._scene = site, scene
        self._car = 1
        self._held: set[str] = set()

    @property
    def help(self) -> str:
        cars = f"digit: panel (now {self._car}), " if len(self._site.cars) > 1 else ""
        return f"{cars}qwe up, sdf down, zxcv cab, p stop, - obstruct; capitals hold; F2: words"

    def lines(self, typed: str) -> list[str]:
        """Returns a key's console lines. A capital holds its button until it is struck again."""
        car, key = self._car, typed.lower()
        if key in map(str, self._site.cars):
            self._car = int(key)
        elif key == "-":
            return [self._toggle("obstruct")]
        elif typed == "P" or (key == "p" and ("stop", car) in self._scene.faults):
            return [self._toggle("stop")]
        elif key == "p":
            return [f"stop {car} on", "wait 0.2", f"stop {car} off"]
        for button, (row, first) in _ROWS.items():
            last = len(self._site.floors) - (button == "up")
            if len(key) == 1 and key in row and (floor := first + row.index(key)) <= last:
                name = shlex.quote(self._site.floors.name(floor))
                return [self._push(button, name, holds=typed != key)]
        return []

    def _toggle(self, word: str) -> str:
        return f"{word} {self._car} {'off' if (word, self._car) in self._scene.faults else 'on'}"

    def _push(self, button: str, floor: str, holds: bool) -> str:
        which = f"{self._car} {button} {floor}"
        if holds or which in self._held:
            self._held ^= {which}
            return f"{'hold' if which in self._held else 'release'} {which}"
        return f"car {self._car} {floor}" if button == "cab" else f"{button} {floor} {self._car}"
