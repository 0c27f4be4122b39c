"""The console's words: a line goes in, and a checked command comes out."""

import shlex
from typing import NamedTuple

from attrs import field, frozen

from controller.config.limits import MAX_LINE_CHARACTERS, MAX_SECONDS
from controller.config.models import MODELS
from controller.config.schema import PACES, Config
from controller.config.site import Site
from controller.errors import InputError, quoted, suggestion
from controller.kernel.time import SECOND, microseconds
from controller.kernel.wire import Loss
from controller.model.addresses import CAR, SCHEDULER, SWITCHBOARD
from controller.model.faults import FAULTS
from controller.model.layout import Layout
from controller.model.messages import CarPress, DoorPress, HallPress, NewPerson, Switch
from devices.shaft import Direction


class Word(NamedTuple):
    arguments: str
    meaning: str
    in_tick_models: bool = False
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
    "person": Word("F G", "a person arrives at F, bound for G", True),
    "loss": Word("P", "the wires lose the share P of their packets, from 0 to 1"),
    "wait": Word("S", "let S seconds pass", True),
    "at": Word("T COMMAND", "run to time T, then do COMMAND", True),
    "status": Word("", "show the shafts", True),
    "stats": Word("", "show the summary so far", True),
    "trace": Word("on|off", "switch the narration", True, "|".join(LEVELS)),
    "pause": Word("", "stop the clock", True),
    "resume": Word("", "start it again", True),
    "step": Word("", "run to the next event", True),
    "pace": Word("X", "X simulated seconds per second", True),
    "help": Word("", "show these words", True, "[WORD]"),
    "quit": Word("", "end the run now", True),
}
WORDS |= {
    word: Word("C " * fault.of_one_car + "on|off" + " [F]" * fault.takes_floor, fault.help)
    for word, fault in FAULTS.items()
}


@frozen
class Command:
    word: str
    text: str  # in its one standard spelling, without `at`
    at_us: int | None = None
    value: float = 0  # of wait, in microseconds; and of pace
    letter: tuple[int, object] | None = None  # for one that changes the building
    arguments: tuple[float, ...] = ()  # floors and cars by number
    choice: str = ""  # of trace and help


@frozen
class Parser:
    config: Config
    site: Site
    words: dict[str, Word] = field(init=False)  # those that mean something in this building
    _layout: Layout = field(init=False)

    @words.default
    def _default_words(self) -> dict[str, Word]:
        return self._choose_words()  # attrs would not call a subclass's own default method

    def _choose_words(self) -> dict[str, Word]:
        needless = "" if self.config.banks else " [BANK]"
        return {
            name: word._replace(arguments=word.arguments.removesuffix(needless))
            for name, word in WORDS.items()
            if word.in_tick_models or not self.config.ticks
        }

    @_layout.default
    def _lay_out(self) -> Layout:
        return Layout({}) if self.config.ticks else Layout.of(self.config, self.site)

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

    def choices(self, word: str) -> list[str]:
        """What may follow `trace` or `help`."""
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
        """Of its arguments."""
        if word not in WORDS:
            raise InputError(f"unknown command {quoted(word)}; {suggestion(word, self.words)}")
        if word not in self.words:
            raise InputError(f"{word} means nothing in the {self.config.model} model; try help")
        return WORDS[word].usage.split()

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
            case "[BANK]":
                names = [bank.name.casefold() for bank in self.site.banks]
                if token.casefold() not in names:
                    hint = suggestion(token, self._layout.banks)
                    raise InputError(f"there is no bank {quoted(token)}; {hint}")
                return names.index(token.casefold())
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
        if kind == "[BANK]":
            return self.site.banks[int(value)].name
        if kind in ("F", "G", "[F]"):
            name = self.site.floors.name(int(value))
            return name if name.isalnum() else shlex.quote(name)
        return str(abs(value)).removesuffix(".0")

    def time_us(self, token: str) -> int:
        time = microseconds(_number(token, 0, MAX_SECONDS))
        if self.config.ticks and time % SECOND:
            raise InputError(f"the {self.config.model} model has no fractions of a tick")
        return time

    def _letter(self, word: str, values: list[float]) -> tuple[int, object] | None:
        if word == "loss":
            return SWITCHBOARD, Loss(values[0])
        match word, [int(value) for value in values]:
            case "up" | "down", [floor, *bank]:
                direction: Direction = "up" if word == "up" else "down"
                return self._hall(floor, direction, *bank), HallPress(direction)
            case "car", [car, floor]:
                return CAR[car], self._car_press(car, floor)
            case "open" | "close", [car]:
                return CAR[car], DoorPress(word)
            case "person", [floor, destination]:
                if floor == destination and not MODELS[self.config.model].same_floor_trips:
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

    def _hall(self, floor: int, direction: Direction, bank_index: int | None = None) -> int:
        """The address of the hall that has such a button."""
        banks, name = list(self._layout.banks.values()), self.site.floors.name(floor)
        halls = {
            bank.name: bank.entry[floor].hall
            for bank in (banks if bank_index is None else [banks[bank_index]])
            if floor in bank.entry and bank.cars_for(bank.entry[floor].floor, direction)
        }
        if not halls:
            of_bank = "" if bank_index is None else f" for bank {banks[bank_index].name}"
            raise InputError(f"floor {name} has no {direction} button{of_bank}")
        if len(halls) > 1:
            example = f"{direction} {self._spell('F', floor)} {next(iter(halls))}"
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
        entry = self._layout.banks[car.bank].entry[floor]
        return CarPress(entry.floor, entry.deck)


def _number(token: str, low: float, high: float) -> float:
    try:
        if low <= (number := float(token)) <= high:
            return number
    except ValueError:
        pass
    raise InputError(f"expected a number from {low:,} to {high:,}, got {quoted(token)}")
