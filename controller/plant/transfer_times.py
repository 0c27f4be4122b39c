"""How long each person takes to step in and out of a bank's cars."""

from random import Random

from attrs import define, field

from controller.kernel.actor import build
from controller.kernel.randomness import stream
from controller.kernel.time import SECOND
from controller.model.layout import DoorKind
from controller.model.messages import Transfer

LEAST_DEVIATION_S = 0.001  # times are drawn in whole milliseconds


@define(eq=False)
class TransferTimes:
    """Every bank has its own, so the people of one bank never shift the draws of another."""

    seed: int
    door_kinds: tuple[DoorKind, ...]
    _fixed: tuple[Transfer, ...] | None = None  # if nothing varies
    _streams: dict[str, Random] = field(factory=dict)

    def __attrs_post_init__(self) -> None:
        if all(deviation < LEAST_DEVIATION_S for _, deviation in self.door_kinds):
            self._fixed = self.draw("")

    def draw(self, purpose: str) -> tuple[Transfer, ...]:
        """For each kind of door, as nobody knows yet which car will come."""
        return self._fixed or tuple([self._draw(mean, sd, purpose) for mean, sd in self.door_kinds])

    def _draw(self, mean: float, deviation: float, purpose: str) -> Transfer:
        if deviation < LEAST_DEVIATION_S:
            return Transfer(round(mean * SECOND), round(mean * SECOND))
        if purpose not in self._streams:
            self._streams[purpose] = stream(self.seed, purpose)
        random, shape, scale = self._streams[purpose], (mean / deviation) ** 2, deviation**2 / mean
        boarding, leaving = random.gammavariate(shape, scale), random.gammavariate(shape, scale)
        return build(Transfer, (round(boarding * 1000) * 1000, round(leaving * 1000) * 1000))
