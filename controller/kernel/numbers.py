"""Whole numbers from users' code. Compiled code takes only a true `int`, and NumPy's are not."""

from numbers import Integral
from operator import index
from typing import SupportsIndex


def as_int(number: SupportsIndex) -> int:
    return number if isinstance(number, int) else index(number)


def is_whole(value: object, low: int, high: int) -> bool:
    """Says whether it is an integer in that range. True and 2.0 are likely slips."""
    if isinstance(value, bool) or not isinstance(value, (int, Integral)):
        return False
    return low <= as_int(value) <= high
