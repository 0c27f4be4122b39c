"""The console's words: a line goes in, and a checked command comes out."""

import shlex
from typing import NamedTuple

from attrs import frozen

from controller.building.addresses import CAR, FLOOR, SCHEDULER, SWITCHBOARD
from controller.building.messages import CarPress, DoorPress, HallPress, NewPerson, Switch
from controller.building.switchboard import BUILDING_SWITCHES, CAR_SWITCHES
from controller.config.limits import MAX_LINE_CHARACTERS, MAX_SECONDS
from controller.config.models import MODELS
from controller.config.schema import PACES, Config
from controller.config.site import Site
from controller.errors import InputError, quoted, suggestion
from controller.kernel.time import SECOND, microseconds


class Word(NamedTuple):
    arguments: str
    meaning: str
    in_tick_models: bool = False


LEGEND = "C is a car, F and G are floors, S and T are seconds"
WORDS = {
    "up": Word("F", "press the up button on floor F"),
    "down": Word("F", "press the down button on floor F"),
    "car": Word("C F", "press floor F in car C"),
    "open": Word("C", "press the door-open button"),
    "close": Word("C", "press the door-close button"),
    "person": Word("F G", "a person arrives at F, bound for G", True),
    "wait": Word("S", "let S seconds pass", True),
    "at": Word("T COMMAND", "run to time T, then do COMMAND", True),
    "status": Word("", "show the shafts", True),
    "stats": Word("", "show the summary so far", True),
    "trace": Word("on|off", "switch the narration", True),
    "pause": Word("", "stop the clock", True),
    "resume": Word("", "start it again", True),
    "step": Word("", "run to the next event", True),
    "pace": Word("X", "X simulated seconds per second", True),
    "help": Word("", "show these words", True),
    "quit": Word("", "end the run now", True),
    "obstruct": Word("C on|off", "block the doorway"),
    "overload": Word("C on|off", "put too much weight in the car"),
    "stop": Word("C on|off", "emergency stop"),
    "breakdown": Word("C on|off", "a dead drive"),
    "unplug": Word("C on|off", "cut the car off from the dispatcher"),
    "crash": Word("on|off", "a dead dispatcher"),
    "withdraw": Word("C on|off", "take the car out of service"),
    "independent": Word("C on|off", "independent service"),
    "fire": Word("on|off [F]", "fire recall, with the alarm at floor F"),
    "outage": Word("on|off", "emergency power"),
}


@frozen
class Command:
    word: str
    text: str  # in its one standard spelling, without `at`
    at_us: int | None = None
    value: float = 0  # of wait, pace and trace
    letter: tuple[int, object] | None = None  # for one that changes the building


@frozen
class Parser:
    config: Config
    site: Site

    @property
    def words(self) -> dict[str, Word]:
        ticks = self.config.ticks
        return {name: word for name, word in WORDS.items() if word.in_tick_models or not ticks}

    def help(self) -> str:
        lines = [f"{f'{name} {use}':22}{meaning}" for name, (use, meaning, _) in self.words.items()]
        return "\n".join([*lines, LEGEND])

    def parse(self, line: str) -> Command | None:
        """None for a blank line or a comment."""
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(f"the line is longer than {MAX_LINE_CHARACTERS:,} characters")
        try:
            tokens = shlex.split(line.replace("\xa0", " "), comments=True)
        except ValueError as error:
            raise InputError(f"{quoted(line.strip())}: {str(error).lower()}") from None
        if not tokens:
            return None
        at_us = None
        if tokens[0].lower() == "at" and len(tokens) > 1:
            at_us, tokens = self._microseconds(tokens[1]), tokens[2:] or ["wait", "0"]
        word, given = tokens[0].lower(), tokens[1:]
        if word not in WORDS:
            raise InputError(f"unknown command {quoted(word)}; {suggestion(word, self.words)}")
        if word not in self.words:
            raise InputError(f"{word} means nothing in the {self.config.model} model; try help")
        kinds = WORDS[word].arguments.split()
        if word == "at" or not len(kinds) - (word == "fire") <= len(given) <= len(kinds):
            usage = f"{word} {WORDS[word].arguments}".strip()
            raise InputError(f"expected: {usage}" + (f" ({LEGEND})" if kinds else ""))
        pairs = list(zip(kinds, given, strict=False))
        values = [self._value(kind, token) for kind, token in pairs]
        text = " ".join(
            [word, *(self._spell(k, v) for (k, _), v in zip(pairs, values, strict=True))]
        )
        letter = self._letter(word, [int(value) for value in values])
        return Command(word, text, at_us, values[0] if values else 0, letter)

    def _value(self, kind: str, token: str) -> float:
        match kind:
            case "C":
                if token not in map(str, self.site.cars):
                    cars = len(self.site.cars)
                    known = f"the cars are 1 to {cars}" if cars > 1 else "the only car is 1"
                    raise InputError(f"there is no car {quoted(token)}; {known}")
                return int(token)
            case "on|off":
                if token.lower() not in ("on", "off"):
                    raise InputError(f"expected on or off, got {quoted(token)}")
                return token.lower() == "on"
            case "S":
                return self._microseconds(token)
            case "X":
                return _number(token, PACES.low, PACES.high)
        return self.site.floors.number(token)

    def _spell(self, kind: str, value: float) -> str:
        if kind == "on|off":
            return "on" if value else "off"
        if kind in ("F", "G", "[F]"):
            name = self.site.floors.name(int(value))
            return name if name.isalnum() else shlex.quote(name)
        return str(value)

    def _microseconds(self, token: str) -> int:
        time = microseconds(_number(token, 0, MAX_SECONDS))
        if self.config.ticks and time % SECOND:
            raise InputError(f"the {self.config.model} model has no fractions of a tick")
        return time

    def _letter(self, word: str, values: list[int]) -> tuple[int, object] | None:
        match word, values:
            case "up" | "down", [floor]:
                if floor == (len(self.site.floors) if word == "up" else 1):
                    raise InputError(f"floor {self.site.floors.name(floor)} has no {word} button")
                return FLOOR[floor], HallPress("up" if word == "up" else "down")
            case "car", [car, floor]:
                return CAR[car], CarPress(floor)
            case "open" | "close", [car]:
                return CAR[car], DoorPress(word)
            case "person", [floor, destination]:
                if floor == destination and not MODELS[self.config.model].same_floor_trips:
                    raise InputError("a person needs two different floors")
                return SCHEDULER, NewPerson(floor, destination)
            case "fire", [on, floor]:
                if not on:
                    raise InputError("expected: fire off")
                return SWITCHBOARD, Switch(word, True, floor=floor)
            case _, [car, on] if word in CAR_SWITCHES:
                return SWITCHBOARD, Switch(word, bool(on), car)
            case _, [on] if word in BUILDING_SWITCHES:
                return SWITCHBOARD, Switch(word, bool(on))
        return None


def _number(token: str, low: float, high: float) -> float:
    try:
        if low <= (number := float(token)) <= high:
            return number
    except ValueError:
        pass
    raise InputError(f"expected a number from {low:,} to {high:,}, got {quoted(token)}")
