"""The console's words: a line goes in, and a checked command comes out."""

import shlex
from typing import Any, NamedTuple, Protocol

from attrs import frozen

from controller.building.site import Site
from controller.config.limits import MAX_LINE_CHARACTERS, MAX_SECONDS
from controller.config.schema import PACES
from controller.errors import InputError, quoted, suggestion
from controller.kernel.time import microseconds
from controller.kernel.wire import Loss
from controller.observe.scene import Scene
from controller.signals.addresses import SCHEDULER, SWITCHBOARD
from controller.signals.faults import FAULTS
from controller.signals.messages import NewPerson, Switch


class Word(NamedTuple):
    """A word of the console. Its arguments are written as in the help, and are read by that."""

    arguments: str  # such as "C on|off [F]"
    meaning: str
    all_arguments: str = ""  # where the list of words shows only the usual ones

    @property
    def usage(self) -> str:
        return self.all_arguments or self.arguments


LEGEND = "C is a car, F and G are floors, S and T are seconds"
BANK_LEGEND = "BANK is needed where several banks serve the floor"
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
    "trace": Word("on|off", "switch the narration", "on|off|brief|full"),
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
    arguments: tuple[Any, ...]  # floors and cars by number, times in microseconds
    text: str  # in its one standard spelling, without `at`
    at_us: int | None
    letter: Mail | None  # for one that changes the building

    @property
    def value(self) -> Any:
        """Its first argument, or None."""
        return self.arguments[0] if self.arguments else None


class SingleKeys(Protocol):
    """Keys that act at once, in place of words."""

    @property
    def help(self) -> str: ...

    def lines(self, typed: str) -> list[str]:
        """Returns the console lines that a key stands for."""


class Parser:
    """Reads the words that every model has. A model with words of its own has a subclass."""

    def __init__(self, site: Site) -> None:
        config = self.config = site.config
        self.site = site
        self.words = {name: WORDS[name] for name in COMMON_WORDS}
        # What to say of a known word that is not among them.
        self.refusals = {
            name: f"{name} means nothing in the {config.traits.name}; try help" for name in WORDS
        }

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
        if word not in self.words:
            unknown = f"unknown command {quoted(word)}; {suggestion(word, self.words)}"
            raise InputError(self.refusals.get(word, unknown))
        kinds = self._kinds(word)
        needed = [kind for kind in kinds if not kind.startswith("[")]
        if word == "at" or not len(needed) <= len(given) <= len(kinds):
            usage = f"{word} {self.words[word].usage}".strip()
            raise InputError(f"expected: {usage}" + (f" ({LEGEND})" if kinds else ""))
        arguments = tuple(map(self._argument, kinds, given))
        text = " ".join([word, *map(self._spell, kinds, arguments)])
        return Command(word, arguments, text, at_us, self._letter(word, arguments))

    def time_us(self, token: str) -> int:
        time = microseconds(_number(token, 0, MAX_SECONDS))
        if time % self.config.time_scale.step_us:
            raise InputError(f"the {self.config.traits.name} has no fractions of a tick")
        return time

    @property
    def help_topics(self) -> list[str]:
        return [*self.words, *HELP_TOPICS]

    def completions(self, before: list[str]) -> list[str]:
        """Returns what may be typed after these words of a line."""
        if before[:1] == ["at"] and before[1:]:
            before = before[2:]
        if not before:
            return list(self.words)
        kinds = self.words[before[0]].usage.split() if before[0] in self.words else []
        match kinds[len(before) - 1 :]:
            case ["C" | "[C]", *_]:
                return list(map(str, self.site.cars))
            case ["F" | "G" | "[F]", *_]:
                return list(map(shlex.quote, self.site.floors.names))
            case ["[WORD]"]:
                return self.help_topics
            case ["[BANK]"]:
                return [bank.name for bank in self.site.banks]
            case [choices, *_] if "|" in choices:
                return choices.split("|")
        return []

    def single_keys(self, scene: Scene) -> SingleKeys | None:
        return None

    def why_nothing_happened(self, command: Command, scene: Scene) -> str:
        """Returns the answer to a command that was carried out, but led to no event."""
        if command.word == "person":
            floor = self.site.floors.name(command.value)
            return f"Floor {floor} is occupied: they are put off until there is room."
        if command.word in FAULTS:
            state = "on" if "on" in command.arguments else "off"
            return nothing_changes(f"{command.word} is {state} already")
        return "Nothing changes for now."

    def _kinds(self, word: str) -> list[str]:
        """Returns the kinds of a word's arguments."""
        return self.words[word].usage.split()

    def _argument(self, kind: str, token: str) -> Any:
        """Reads one argument."""
        match kind:
            case "F" | "G" | "[F]":
                return self.site.floors.number(token)
            case "C" | "[C]":
                return self._car(token)
            case "S":
                return self.time_us(token)
            case "P":
                return _number(token, 0, 1)
            case "X":
                return _number(token, PACES.low, PACES.high)
            case "[WORD]":
                return self._help_topic(token.lower())
        return _one_of(token, kind.split("|"))

    def _car(self, token: str) -> int:
        if token not in map(str, self.site.cars):
            cars = len(self.site.cars)
            known = f"the cars are 1 to {cars}" if cars > 1 else "the only car is 1"
            raise InputError(f"there is no car {quoted(token)}; {known}")
        return int(token)

    def _help_topic(self, token: str) -> str:
        if (topic := ALIASES.get(token, token)) not in self.help_topics:
            unknown = f"there is no help on {quoted(token)}; {suggestion(token, self.help_topics)}"
            raise InputError(self.refusals.get(topic, unknown))
        return topic

    def _spell(self, kind: str, argument: Any) -> str:
        if kind in ("F", "G", "[F]"):
            name = self.site.floors.name(argument)
            return name if name.isalnum() else shlex.quote(name)
        return argument if isinstance(argument, str) else str(abs(argument)).removesuffix(".0")

    def _letter(self, word: str, arguments: tuple[Any, ...]) -> Mail | None:
        """Returns the mail of a command that changes the building."""
        match word, arguments:
            case "person", [floor, destination]:
                if floor == destination and not self.config.traits.same_floor_trips:
                    raise InputError("a person needs two different floors")
                self.site.check_trips([floor], [destination])
                return SCHEDULER, NewPerson(floor, destination)
            case "loss", [share]:
                return SWITCHBOARD, Loss(share)
            case _, [car, state] if word in FAULTS and FAULTS[word].of_one_car:
                return SWITCHBOARD, Switch(word, state == "on", car)
            case _, [state, floor] if word in FAULTS:
                if state == "off":
                    raise InputError(f"expected: {word} off")
                return SWITCHBOARD, Switch(word, True, floor=floor)
            case _, [state] if word in FAULTS:
                return SWITCHBOARD, Switch(word, state == "on")
        return None


def nothing_changes(why: str) -> str:
    return f"Nothing changes: {why}."


def _one_of(token: str, choices: list[str]) -> str:
    if token.lower() not in choices:
        *others, last = choices
        raise InputError(f"expected {', '.join(others)} or {last}, got {quoted(token)}")
    return token.lower()


def _number(token: str, low: float, high: float) -> float:
    try:
        if low <= (number := float(token)) <= high:
            return number
    except ValueError:
        pass
    raise InputError(f"expected a number from {low:,} to {high:,}, got {quoted(token)}")
