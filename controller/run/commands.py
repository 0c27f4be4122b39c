"""The console's words: a line goes in, and a checked command comes out."""

import shlex
from typing import NamedTuple, Protocol

from attrs import frozen

from controller.building.site import Site
from controller.config.limits import MAX_LINE_CHARACTERS, MAX_SECONDS
from controller.config.schema import PACES, Config
from controller.errors import InputError, quoted, suggestion
from controller.kernel.time import microseconds
from controller.kernel.wire import Loss
from controller.observe.scene import Scene
from controller.signals.addresses import SCHEDULER, SWITCHBOARD
from controller.signals.faults import FAULTS
from controller.signals.messages import NewPerson, Switch


class Word(NamedTuple):
    arguments: str
    meaning: str
    all_arguments: str = ""  # where the list of words shows only the usual ones

    @property
    def usage(self) -> str:
        return self.all_arguments or self.arguments


LEGEND = "C is a car, F and G are floors, S and T are seconds"
BANK_LEGEND = "BANK is needed where several banks serve the floor"
LEVELS = ("on", "off", "brief", "full")
HELP_TOPICS = ("press", "people", "clock", "run", "faults", "picture", "all")
ALIASES = {"exit": "quit", "?": "help"}
WORDS = {
    "up": Word("F [BANK]", "press the up button on floor F"),
    "down": Word("F [BANK]", "press the down button on floor F"),
    "car": Word("C F", "press floor F in car C"),
    "open": Word("C", "press the door-open button"),
    "close": Word("C", "press the door-close button"),
    "person": Word("F G", "a person arrives at F, bound for G"),
    "loss": Word("P", "the wires lose the share P of their packets, from 0 to 1"),
    "wait": Word("S", "let S seconds pass"),
    "at": Word("T COMMAND", "run to time T, then do COMMAND"),
    "status": Word("", "show the shafts"),
    "stats": Word("", "show the summary so far"),
    "trace": Word("on|off", "switch the narration", "|".join(LEVELS)),
    "pause": Word("", "stop the clock"),
    "resume": Word("", "start it again"),
    "step": Word("", "run to the next event"),
    "pace": Word("X", "X simulated seconds per second"),
    "help": Word("", "show these words", "[WORD]"),
    "quit": Word("", "end the run now"),
}
for _name, _fault in FAULTS.items():
    _arguments = "C on|off" if _fault.of_one_car else "on|off"
    WORDS[_name] = Word(f"{_arguments} [F]" if _fault.takes_floor else _arguments, _fault.help)
PACE_WORDS = ("pause", "resume", "step", "pace")
COMMON_WORDS = ("person", "wait", "at", "status", "stats", "trace", *PACE_WORDS, "help", "quit")
Mail = tuple[int, object]  # an address, and a message for it


@frozen
class Command:
    word: str
    text: str  # in its one standard spelling, without `at`
    at_us: int | None = None
    value: float = 0  # of wait, in microseconds; and of pace
    letter: Mail | None = None  # for one that changes the building
    arguments: tuple[float, ...] = ()  # floors and cars by number
    choice: str = ""  # of trace and help


class SingleKeys(Protocol):
    """Keys that act at once, in place of words."""

    @property
    def help(self) -> str: ...

    def lines(self, typed: str) -> list[str]:
        """Returns the console lines that a key stands for."""


class Parser:
    """Reads the words that every model has. A model with words of its own has a subclass."""

    def __init__(self, config: Config, site: Site) -> None:
        self.config, self.site = config, site
        self.words = {name: WORDS[name] for name in COMMON_WORDS}

    def parse(self, line: str) -> Command | None:
        """Returns the command in a line, or None for a blank line or a comment."""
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
            at_us, tokens = self.time_us(tokens[1]), tokens[2:] or ["wait", "0"]
        word, given = ALIASES.get(tokens[0].lower(), tokens[0].lower()), tokens[1:]
        kinds = self._kinds(word)
        needed = [kind for kind in kinds if not kind.startswith("[")]
        if word == "at" or not len(needed) <= len(given) <= len(kinds):
            usage = f"{word} {self.words[word].usage}".strip()
            raise InputError(f"expected: {usage}" + (f" ({LEGEND})" if kinds else ""))
        if word in ("trace", "help") and given:
            choice = self._choice(word, given[0].lower())
            return Command(word, f"{word} {choice}", at_us, choice=choice)
        pairs = list(zip(kinds, given, strict=False))
        values = [self._value(kind, token) for kind, token in pairs]
        text = " ".join(
            [word, *(self._spell(k, v) for (k, _), v in zip(pairs, values, strict=True))]
        )
        letter = self._letter(word, values)
        return Command(word, text, at_us, values[0] if values else 0, letter, tuple(values))

    def single_keys(self, scene: Scene) -> SingleKeys | None:
        return None

    def choices(self, word: str) -> list[str]:
        """Returns what may follow `trace` or `help`."""
        return list(LEVELS) if word == "trace" else [*self.words, *HELP_TOPICS]

    def _choice(self, word: str, token: str) -> str:
        choices = self.choices(word)
        if (choice := ALIASES.get(token, token)) in choices:
            return choice
        if word == "trace":
            raise InputError(f"expected on, off, brief or full, got {quoted(token)}")
        if choice in WORDS:
            self._kinds(choice)  # it says why this building has no such word
        raise InputError(f"there is no help on {quoted(token)}; {suggestion(token, choices)}")

    def _kinds(self, word: str) -> list[str]:
        """Returns the kinds of a word's arguments, or refuses the word."""
        if word in self.words:
            return self.words[word].usage.split()
        if word in WORDS:
            raise InputError(f"{word} means nothing in the {self.config.traits.name}; try help")
        raise InputError(f"unknown command {quoted(word)}; {suggestion(word, self.words)}")

    def _value(self, kind: str, token: str) -> float:
        match kind:
            case "C" | "[C]":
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
                return self.time_us(token)
            case "P":
                return _number(token, 0, 1)
            case "X":
                return _number(token, PACES.low, PACES.high)
        return self.site.floors.number(token)

    def _spell(self, kind: str, value: float) -> str:
        if kind == "on|off":
            return "on" if value else "off"
        if kind in ("F", "G", "[F]"):
            name = self.site.floors.name(int(value))
            return name if name.isalnum() else shlex.quote(name)
        return str(abs(value)).removesuffix(".0")

    def time_us(self, token: str) -> int:
        time = microseconds(_number(token, 0, MAX_SECONDS))
        if time % self.config.time_scale.step_us:
            raise InputError(f"the {self.config.traits.name} has no fractions of a tick")
        return time

    def _letter(self, word: str, values: list[float]) -> Mail | None:
        """Returns the mail of a command that changes the building."""
        if word == "loss":
            return SWITCHBOARD, Loss(values[0])
        match word, [int(value) for value in values]:
            case "person", [floor, destination]:
                if floor == destination and not self.config.traits.same_floor_trips:
                    raise InputError("a person needs two different floors")
                self.site.check_trips([floor], [destination])
                return SCHEDULER, NewPerson(floor, destination)
            case _, [car, on] if word in FAULTS and FAULTS[word].of_one_car:
                return SWITCHBOARD, Switch(word, bool(on), car)
            case _, [on, floor] if word in FAULTS:
                if not on:
                    raise InputError(f"expected: {word} off")
                return SWITCHBOARD, Switch(word, True, floor=floor)
            case _, [on] if word in FAULTS:
                return SWITCHBOARD, Switch(word, bool(on))
        return None

    def why_nothing_happened(self, command: Command, scene: Scene) -> str:
        """Returns the answer to a command that was carried out, but led to no event."""
        if command.word == "person":
            floor = self.site.floors.name(int(command.arguments[0]))
            return f"Floor {floor} is occupied: they are put off until there is room."
        if command.word in FAULTS:
            state = "on" if "on" in command.text.split() else "off"
            return nothing_changes(f"{command.word} is {state} already")
        return "Nothing changes for now."


def nothing_changes(why: str) -> str:
    return f"Nothing changes: {why}."


def _number(token: str, low: float, high: float) -> float:
    try:
        if low <= (number := float(token)) <= high:
            return number
    except ValueError:
        pass
    raise InputError(f"expected a number from {low:,} to {high:,}, got {quoted(token)}")
