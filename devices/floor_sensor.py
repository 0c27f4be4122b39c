"""The floor sensor: it sees a vane at each landing, and nothing between them.

A position is a floor number with a fraction, to three decimals.
"""

from math import ceil, floor
from typing import Final

from devices.shaft import Direction

REACH: Final = 100  # thousandths of a floor, on either side of the landing


def floor_at(position: float) -> int | None:
    nearest = round(position)
    return nearest if abs(round(position * 1000) - nearest * 1000) <= REACH else None


def next_change(position: float, direction: Direction) -> float:
    """Returns the first position on the way at which the sensor reads something else."""
    step, ahead = (1, ceil(position)) if direction == "up" else (-1, floor(position))
    if (here := floor_at(position)) is not None:
        return (here * 1000 + step * (REACH + 1)) / 1000
    return (ahead * 1000 - step * REACH) / 1000
