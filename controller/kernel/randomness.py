"""One random stream per purpose, so that a draw for one never shifts another."""

from bisect import bisect
from collections.abc import Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


def stream(seed: int, purpose: str) -> Random:
    # A text seed goes through SHA-512, not hash(), so it is the same in every process.
    return Random(f"{seed}/{purpose}")


def between(random: Random, low: int, high: int) -> int:
    """Draws as `randint`, but on `random()`, the one method whose sequence Python keeps stable."""
    return low + int(random.random() * (high - low + 1))


def by_weight(random: Random, running_sums: list[float]) -> int:
    """Draws a number from 1 on, as `choices` would by weights with these running sums."""
    return 1 + bisect(running_sums, random.random() * running_sums[-1], 0, len(running_sums) - 1)


def other_than(random: Random, taken: int, high: int) -> int:
    """Draws any of 1 to `high` but `taken`, in one draw."""
    other = between(random, 1, high - 1)
    return other + (other >= taken)


def one_of(random: Random, options: Sequence[T]) -> T:
    return options[between(random, 0, len(options) - 1)]
