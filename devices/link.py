from attrs import define

from devices.errors import IllegalMoveError

SILENCE_US = 3_000_000


@define
class Link:
    """A supervised connection: the far end notices after `SILENCE_US` without keep-alives.

    The keep-alives are not simulated one by one, which would make an idle hour costly. A timer
    set when the link is cut runs out when they would have been missed.
    """

    up: bool = True
    _cuts: int = 0

    def cut(self) -> int:
        """The answer is the token for that timer."""
        if not self.up:
            raise IllegalMoveError("the link is already cut")
        self.up = False
        self._cuts += 1
        return self._cuts

    def restore(self) -> None:
        if self.up:
            raise IllegalMoveError("the link is not cut")
        self.up = True

    def silent_since(self, token: int) -> bool:
        return not self.up and token == self._cuts
