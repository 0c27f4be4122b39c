"""Steps: how anybody says where the clock is to go.

Only `Run.drive` turns the clock. All else that moves a run (a script, a lab scenario, a replay) is
a generator that yields a time, and goes on when the clock has got there. So each is written once,
for both runners and for real time.
"""

from collections.abc import Iterator
from typing import Literal

Steps = Iterator[int]  # times, in microseconds
RunnerName = Literal["trio", "inline"]


class Portions:
    """Hands out steps a portion at a time, as real time passes."""

    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._next: int | None = 0

    @property
    def used_up(self) -> bool:
        return self._next is None

    def up_to(self, goal_us: int) -> Steps:
        """Yields the steps that are due by then, and the goal itself if more are to come."""
        while self._next is not None and self._next <= goal_us:
            yield self._next
            self._next = next(self._steps, None)
        if self._next is not None:
            yield goal_us
