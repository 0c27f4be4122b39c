"""The console's parser: a line goes in, and a checked command comes out."""

import shlex
from collections.abc import Iterable
from typing import Any, Protocol

from attrs import frozen

from controller.building.site import Site
from controller.config.limits import MAX_LINE_CHARACTERS, MAX_SECONDS
from controller.config.schema import PACES
from controller.errors import InputError, quoted, suggestion
from controller.kernel.time import microseconds
from controller.kernel.wire import Loss
from controller.observe.scene import Scene
from controller.run.words import ALIASES, CAR, COMMON_WORDS, HELP_TOPICS, LEGEND, WORDS, Argument
from controller.signals.addresses import SCHEDULER, SWITCHBOARD
from controller.signals.faults import FAULTS
from controller.signals.messages import NewPerson, Switch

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
            unknown = f"unknown command {quoted(word)}; {_nearest(word, self.words)}"
            raise InputError(self.refusals.get(word, unknown))
        expected = self.words[word].arguments
        needed = sum(not argument.is_optional for argument in expected)
        if self.implies_car(word) and len(given) == needed - 1:
            given = ["1", *given]
        if word == "at" or not needed <= len(given) <= len(expected):
            usage = f"{word} {self.words[word].usage}".strip()
            raise InputError(f"expected: {usage}" + (f" ({LEGEND})" if expected else ""))
        values = tuple(map(self._read, expected, given))
        text = " ".join([word, *map(self._spell, expected, values)])
        return Command(word, values, text, at_us, self._letter(word, values))

    def implies_car(self, word: str) -> bool:
        """Returns whether the word takes a car that may be left out, as there is no other."""
        return len(self.site.cars) == 1 and self.words[word].arguments[:1] == (CAR,)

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
        word, *given = before
        if word not in self.words:
            return []
        if self.implies_car(word) and given[:1] != ["1"]:
            given = ["1", *given]
        offered = self.words[word].offered
        if len(given) >= len(offered):
            return []
        argument = offered[len(given)]
        match argument.kind:
            case "floor":
                return list(map(shlex.quote, self.site.floors.names))
            case "car":
                return list(map(str, self.site.cars))
            case "bank":
                return [bank.name for bank in self.site.banks]
            case "population":
                return [each.name for each in self.site.populations]
            case "topic":
                return self.help_topics
        return list(argument.choices)

    def single_keys(self, scene: Scene) -> SingleKeys | None:
        return None

    def why_nothing_happened(self, command: Command, scene: Scene) -> str:
        """Returns the answer to a command that was carried out, but led to no event."""
        if command.word == "person":
            floor = self.site.floors.name(command.value)
            until = "there is room"
            if not scene.waiting[command.value]:  # so it looks empty
                until = "the door has closed on those who have just boarded"
            return f"Floor {floor} is occupied: they are put off until {until}."
        if command.word in FAULTS:
            state = "on" if "on" in command.arguments else "off"
            return nothing_changes(f"{command.word} is {state} already")
        return "Nothing changes for now."

    def _read(self, argument: Argument, token: str) -> Any:
        """Returns the value of one argument."""
        match argument.kind:
            case "floor":
                return self.site.floors.number(token)
            case "car":
                return self._car(token)
            case "bank":
                return self._bank(token)
            case "population":
                return self.site.population_named(token).name
            case "time":
                return self.time_us(token)
            case "share":
                return _number(token, 0, 1)
            case "pace":
                return _number(token, PACES.low, PACES.high)
            case "topic":
                return self._help_topic(token.lower())
        return _one_of(token, argument.choices)

    def _car(self, token: str) -> int:
        if token not in map(str, self.site.cars):
            cars = len(self.site.cars)
            known = f"the cars are 1 to {cars}" if cars > 1 else "the only car is 1"
            raise InputError(f"there is no car {quoted(token)}; {known}")
        return int(token)

    def _bank(self, token: str) -> str:
        names = [bank.name for bank in self.site.banks]
        for name in names:
            if name.casefold() == token.casefold():
                return name
        raise InputError(f"there is no bank {quoted(token)}; {suggestion(token, names)}")

    def _help_topic(self, token: str) -> str:
        if (topic := ALIASES.get(token, token)) not in self.help_topics:
            unknown = f"there is no help on {quoted(token)}; {_nearest(token, self.help_topics)}"
            raise InputError(self.refusals.get(topic, unknown))
        return topic

    def _spell(self, argument: Argument, value: Any) -> str:
        if argument.kind == "floor":
            name = self.site.floors.name(value)
            return name if name.isalnum() else shlex.quote(name)
        return value if isinstance(value, str) else str(abs(value)).removesuffix(".0")

    def _letter(self, word: str, arguments: tuple[Any, ...]) -> Mail | None:
        """Returns the mail of a command that changes the building."""
        match word, arguments:
            case "person", [floor, destination, *named]:
                if floor == destination and not self.config.traits.same_floor_trips:
                    raise InputError("a person needs two different floors")
                site = self.site
                among = [site.population_index(*named)] if named else range(len(site.populations))
                index = site.likeliest_population(floor, destination, among)
                site.populations[index].site.check_trips([floor], [destination])
                return SCHEDULER, NewPerson(floor, destination, index)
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


def _nearest(token: str, words: Iterable[str]) -> str:
    """The words are too many to list, and short ones are much alike."""
    return suggestion(token, words, most=3, otherwise="try help")


def _one_of(token: str, choices: tuple[str, ...]) -> str:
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
