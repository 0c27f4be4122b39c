"""How a program notices that the other end of its link has gone."""

from dataclasses import dataclass

from controller.kernel.time import SECOND

SILENCE_US = 3 * SECOND


@dataclass(eq=False)
class Link:
    """A supervised connection: each end gives up after `SILENCE_US` without keep-alives.

    The keep-alives are not simulated one by one, which would make an idle hour costly. A timer
    set when the link is cut runs out when they would have been missed.
    """

    up: bool = True
    _cuts: int = 0

    def cut(self) -> int:
        """The answer is the token for that timer."""
        self.up = False
        self._cuts += 1
        return self._cuts

    def restore(self) -> None:
        self.up = True

    def silent_since(self, token: int) -> bool:
        return not self.up and token == self._cuts
