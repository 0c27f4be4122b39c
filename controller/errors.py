"""The errors that users see. Each message stands alone: where, what and why."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A config, arrivals file, console line or trace cannot be used."""


class ArgumentError(InputError):
    """An argument of a study is at fault. It has its name in Python; a command shows its option."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(name, problem)
        self.name, self.problem = name, problem

    def __str__(self) -> str:
        return f"{self.name}: {self.problem}"


class MissingMethodError(InputError):
    """A user's algorithm lacks the method that its model calls."""


class PluginError(RuntimeError):
    """A user's algorithm raised an exception or gave an illegal answer."""


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Put a file, key or line in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def suggestion(word: str, known: Iterable[str], most: int = 1, otherwise: str = "") -> str:
    """Returns the end of a message about an unknown word: the closest, `most` of them at most.

    If none is close, it is `otherwise`, or else a list of them all.
    """
    choices = list(known)
    if close := get_close_matches(word.lower(), choices, n=most):
        *others, last = close
        return f"did you mean {', '.join(others)} or {last}?" if others else f"did you mean {last}?"
    return otherwise or f"choose from {', '.join(choices)}"


def quoted(value: object) -> str:
    """Returns a user's value, short and without control characters, to go in a message."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def printable(text: str) -> str:
    """Escape control characters, so that users' text cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
