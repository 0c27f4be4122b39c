"""Real time, as a thin layer: it says how far the virtual clock may run by now."""

import trio
from attrs import define, field

from controller.kernel.time import SECOND


@define(eq=False)
class Pacer:
    pace: float  # simulated seconds per second
    paused: bool = False
    _virtual: int = 0
    _wall: float = field(factory=trio.current_time)

    def resync(self, virtual: int) -> None:
        """Count on from here: after a jump, a pause or a change of pace."""
        self._virtual, self._wall = virtual, trio.current_time()

    def now(self) -> int:
        elapsed = 0.0 if self.paused else trio.current_time() - self._wall
        return self._virtual + int(elapsed * self.pace * SECOND)
