"""What `help` says: a few lines on everything, or more on one word or on the picture."""

from textwrap import fill

from controller.observe.picture import Picture
from controller.run.commands import Parser
from controller.run.words import BANK, LEGEND, written
from controller.signals.faults import FAULTS

WIDTH = 79
_ONLY_CAR = "C, the only car, may be left out"

# Every other word is listed under "Faults".
_GROUPS = {
    "Press": ("up", "down", "car", "open", "close", "hold", "release"),
    "People": ("person",),
    "Clock": ("pause", "resume", "step", "pace", "wait", "at"),
    "Run": ("status", "stats", "trace", "quit"),
}
_MORE = {
    "up": "That calls a car, for somebody who wants to go up.",
    "down": "That calls a car, for somebody who wants to go down.",
    "car": "That sends the car there.",
    "at": "Example: at 30 status",
    "step": "The clock is then paused. Under trace full, every step has a line.",
    "trace": "brief has a few lines for a stop, and says why; full has one for every event.\n"
    "on goes back to the level that there was before off.",
    "help": "Also: help WORD, help picture, help all. ? is the same as help.",
    "quit": "So do exit and Ctrl-D.",
}


def help_text(parser: Parser, picture: Picture, topic: str = "") -> str:
    """Returns the help on a `topic`, which is one of `parser.help_topics`, or nothing."""
    match topic:
        case "":
            return _summary(parser, picture)
        case "all":
            return _explained(parser, list(parser.words))
        case "picture":
            return picture.LEGEND
    if topic in parser.words:
        return _one_word(parser, topic)
    if words := _groups(parser)[topic.capitalize()]:
        return _explained(parser, words)
    return f"The {parser.config.traits.name} has no such words."


def _groups(parser: Parser) -> dict[str, list[str]]:
    """Under each heading, the words that this building has."""
    grouped = {"help", *(word for words in _GROUPS.values() for word in words)}
    groups = {title: [w for w in words if w in parser.words] for title, words in _GROUPS.items()}
    return groups | {"Faults": [word for word in parser.words if word not in grouped]}


def _summary(parser: Parser, picture: Picture) -> str:
    rows = {}
    for title, known in _groups(parser).items():
        if title in ("Press", "People"):  # a newcomer's first words, so with their arguments
            rows[title] = ", ".join(_usual(parser, word) for word in known)
        else:
            rows[title] = " ".join(known)
    car = _ONLY_CAR if any(map(parser.implies_car, parser.words)) else "C is a car"
    rows["People"] += f"   (F and G are floors; {car})"
    rows["Picture"] = picture.SHORT_LEGEND
    rows["More"] = "help WORD, help faults or another heading, help all"
    return "\n".join(
        fill(text, WIDTH, initial_indent=f"{title:8}", subsequent_indent=" " * 8)
        for title, text in rows.items()
        if text
    )


def _usual(parser: Parser, word: str) -> str:
    """Without the arguments that are optional or long."""
    needed = [argument for argument in parser.words[word].arguments if not argument.is_optional]
    if any(argument.choices for argument in needed):
        return word
    return f"{word} {written(needed)}"


def _explained(parser: Parser, names: list[str]) -> str:
    words = {name: parser.words[name] for name in names}
    lines = [f"{f'{name} {w.short_usage}':20}  {w.meaning}" for name, w in words.items()]
    lines.append(LEGEND)
    if any(map(parser.implies_car, names)):
        lines.append(_ONLY_CAR)
    if parser.config.banks:
        lines.append(BANK.legend)
    return "\n".join(lines)


def _one_word(parser: Parser, name: str) -> str:
    word = parser.words[name]
    lines = [f"{f'{name} {word.usage}'.strip()}: {word.meaning}"]
    if legend := [argument.legend for argument in word.offered if argument.legend]:
        lines.append("; ".join(legend).format(unit=parser.config.time_scale.word) + ".")
    if parser.implies_car(name):
        lines.append(f"{_ONLY_CAR}.")
    if name in FAULTS:
        lines.append("It lasts until you switch it off.")
    if name in _MORE:
        lines.append(_MORE[name])
    return "\n".join(lines)
