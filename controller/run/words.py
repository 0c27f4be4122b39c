"""The console's grammar: its words, and the arguments of each. Parser and help both follow it."""

from collections.abc import Iterable
from typing import Literal

from attrs import evolve, frozen

from controller.signals.faults import FAULTS, FaultKind


@frozen
class Argument:
    """What may follow a word. `Parser` reads and completes it by its kind."""

    kind: Literal[
        "floor", "car", "bank", "population", "time", "share", "pace", "topic", "choice", "command"
    ]
    name: str  # in the help
    legend: str = ""  # what the help says of that name
    choices: tuple[str, ...] = ()
    is_optional: bool = False
    is_hidden: bool = False  # it is taken, but never offered

    def __str__(self) -> str:
        return f"[{self.name}]" if self.is_optional else self.name


@frozen
class Word:
    """A word of the console."""

    meaning: str
    arguments: tuple[Argument, ...] = ()
    usual: tuple[Argument, ...] | None = None  # for lists of words, if they are to show less

    @property
    def offered(self) -> list[Argument]:
        return [argument for argument in self.arguments if not argument.is_hidden]

    @property
    def usage(self) -> str:
        """Its arguments as the help writes them, such as "on|off [F]"."""
        return written(self.offered)

    @property
    def short_usage(self) -> str:
        return self.usage if self.usual is None else written(self.usual)


def written(arguments: Iterable[Argument]) -> str:
    return " ".join(map(str, arguments))


def choice(*choices: str) -> Argument:
    return Argument("choice", "|".join(choices), choices=choices)


def optional(argument: Argument) -> Argument:
    return evolve(argument, is_optional=True)


LEGEND = "C is a car, F and G are floors, S and T are seconds"
CAR = Argument("car", "C", "C is a car")
FLOOR = Argument("floor", "F", "F is a floor")
DESTINATION = Argument("floor", "G", "G is another")
BANK = optional(Argument("bank", "BANK", "BANK is needed where several banks serve the floor"))
POPULATION = optional(Argument("population", "WHO", "WHO is a population"))
DURATION = Argument("time", "S", "S is {unit}")
TIME = Argument("time", "T", "T is {unit} from the start")
SHARE = Argument("share", "P")
ON_OFF = choice("on", "off")


def _switch(fault: FaultKind) -> Word:
    car = (CAR,) if fault.of_one_car else ()
    floor = (optional(FLOOR),) if fault.takes_floor else ()
    return Word(fault.help, (*car, ON_OFF, *floor))


WORDS = {
    "up": Word("press the up button on floor F", (FLOOR, BANK)),
    "down": Word("press the down button on floor F", (FLOOR, BANK)),
    "car": Word("press floor F in car C", (CAR, FLOOR)),
    "open": Word("press the door-open button", (CAR,)),
    "close": Word("press the door-close button", (CAR,)),
    "person": Word("a person arrives at F, bound for G", (FLOOR, DESTINATION)),
    "loss": Word("the wires lose the share P of their packets, from 0 to 1", (SHARE,)),
    "wait": Word("let S seconds pass", (DURATION,)),
    "at": Word("run to time T, then do COMMAND", (TIME, Argument("command", "COMMAND"))),
    "status": Word("show the shafts"),
    "stats": Word("show the summary so far"),
    "trace": Word("switch the narration", (choice("on", "off", "brief", "full"),), usual=(ON_OFF,)),
    "pause": Word("stop the clock"),
    "resume": Word("start it again"),
    "step": Word("run to the next event"),
    "pace": Word("X simulated seconds per second", (Argument("pace", "X"),)),
    "help": Word("show these words", (optional(Argument("topic", "WORD")),), usual=()),
    "quit": Word("end the run now"),
    **{name: _switch(fault) for name, fault in FAULTS.items()},
}
ALIASES = {"exit": "quit", "?": "help"}
PACE_WORDS = ("pause", "resume", "step", "pace")
COMMON_WORDS = ("person", "wait", "at", "status", "stats", "trace", *PACE_WORDS, "help", "quit")
HELP_TOPICS = ("press", "people", "clock", "run", "faults", "picture", "all")  # besides the words
