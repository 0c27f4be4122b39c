"""Draw from lists, on `random()` alone, so that a seed's cases are the same in any Python."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from attrs import Factory, frozen

from controller.kernel.randomness import between

T = TypeVar("T")


@frozen
class Choices:
    """Remembers each choice by name, so that a config can be made again with one of them changed.

    The options are listed with the simplest first.
    """

    random: Random
    indexes: dict[str, int] = Factory(dict)

    def pick(self, name: str, options: Sequence[T]) -> T:
        if name not in self.indexes:
            self.indexes[name] = between(self.random, 0, len(options) - 1)
        return options[min(self.indexes[name], len(options) - 1)]  # the building may have shrunk

    def but(self, name: str, index: int) -> "Choices":
        return Choices(self.random, self.indexes | {name: index})
