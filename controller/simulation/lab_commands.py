"""The console's words in the teaching lab, where each car has a whole panel of its own."""

from typing import Any

from attrs import frozen

from controller.config.lab import LAB_FAULTS
from controller.config.schema import Config
from controller.config.site import Site
from controller.errors import InputError, quoted, suggestion
from controller.model.addresses import LAB
from controller.model.lab import BUTTONS, Handling, Key, Push, keys_of
from controller.simulation.commands import WORDS, Parser, Word

_OWN = {
    "up": Word("F [C]", "press the up button of floor F, on the panel of car C or else 1"),
    "down": Word("F [C]", "press the down button"),
    "car": Word("C F", "press the cab button of floor F in car C"),
    "hold": Word("C up|down|cab F", "hold a button down"),
    "release": Word("C up|down|cab F", "let it go"),
    "obstruct": Word("C on|off", "the obstruction switch"),
    "stop": Word("C on|off", "the stop button"),
    "breakdown": Word("C on|off", "a dead motor"),
    "unplug": Word("C on|off", "cut the car's program off from the others"),
    "kill": Word("C", "kill the car's controller"),
    "restart": Word("C", "start it anew"),
    "reset": Word("C", "put a car back that was driven out of its shaft"),
}
_OF_VIRTUAL_TIME = ("pause", "resume", "step", "pace")
_OF_OUR_WIRES = ("unplug", "loss")
_USUAL = ("person", "loss", "wait", "at", "status", "stats", "trace", "help", "quit")


def parser_for(config: Config, site: Site, over_tcp: bool = False) -> Parser:
    if config.lab is None:
        return Parser(config, site)
    return _ServerParser(config, site) if over_tcp else _LabParser(config, site)


@frozen
class _LabParser(Parser):
    def _choose_words(self) -> dict[str, Word]:
        return _OWN | {word: WORDS[word] for word in (*_USUAL, *_OF_VIRTUAL_TIME)}

    def _kinds(self, word: str) -> list[str]:
        if word in self.words:
            return self.words[word].usage.split()
        if word in WORDS:
            raise InputError(f"{word} means nothing in the lab; try help")
        raise InputError(f"unknown command {quoted(word)}; {suggestion(word, self.words)}")

    def _value(self, kind: str, token: str) -> float:
        if kind != "up|down|cab":
            return super()._value(kind, token)
        names: list[str] = list(BUTTONS)
        if token.lower() not in names:
            raise InputError(f"expected up, down or cab, got {quoted(token)}")
        return names.index(token.lower())

    def _spell(self, kind: str, value: float) -> str:
        return BUTTONS[int(value)] if kind == "up|down|cab" else super()._spell(kind, value)

    def _letter(self, word: str, values: list[float]) -> tuple[int, object] | None:
        match word, [int(value) for value in values]:
            case "up" | "down", [floor, *panel]:
                return self._push("press", panel[0] if panel else 1, word, floor)
            case "car", [car, floor]:
                return self._push("press", car, "cab", floor)
            case "hold" | "release", [car, button, floor]:
                return self._push(word, car, BUTTONS[button], floor)
            case "kill" | "restart" | "reset", [car]:
                what: Any = word
                return LAB, Handling(what, car)
        return super()._letter(word, values) if word in (*LAB_FAULTS, *_USUAL) else None

    def _push(self, how: Any, car: int, button: Any, floor: int) -> tuple[int, Push]:
        if (key := Key(button, floor)) not in keys_of(len(self.site.floors)):
            raise InputError(f"floor {self.site.floors.name(floor)} has no {button} button")
        return LAB, Push(how, car, key)


@frozen
class _ServerParser(_LabParser):
    def _choose_words(self) -> dict[str, Word]:
        words = super()._choose_words().items()
        return {name: word for name, word in words if name not in _OF_VIRTUAL_TIME + _OF_OUR_WIRES}

    def _kinds(self, word: str) -> list[str]:
        if word in _OF_VIRTUAL_TIME:
            raise InputError(f"there is no {word}: a controller's timers run on the wall clock")
        if word in _OF_OUR_WIRES:
            raise InputError(f"there is no {word}: the network between controllers is their own")
        return super()._kinds(word)
