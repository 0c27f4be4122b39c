"""How long each person takes to step in and out of a bank's cars."""

from dataclasses import dataclass, field
from random import Random
from typing import Final

from controller.building.banks import DoorKind
from controller.kernel.randomness import stream
from controller.kernel.time import SECOND
from controller.signals.messages import Transfer

LEAST_DEVIATION_S: Final = 0.001  # times are drawn in whole milliseconds


@dataclass(eq=False)
class TransferTimes:
    """Every bank has its own, so the people of one bank never shift the draws of another."""

    seed: int
    door_kinds: tuple[DoorKind, ...]
    _streams: dict[str, Random] = field(default_factory=dict)  # by purpose
    _fixed: tuple[Transfer, ...] | None = None  # if nothing varies

    def __post_init__(self) -> None:
        if all(deviation < LEAST_DEVIATION_S for _, deviation in self.door_kinds):
            self._fixed = tuple([_exactly(mean) for mean, _ in self.door_kinds])

    def draw(self, purpose: str) -> tuple[Transfer, ...]:
        """Draws times for each kind of door, as nobody knows yet which car will come."""
        if self._fixed:
            return self._fixed
        if purpose not in self._streams:
            self._streams[purpose] = stream(self.seed, purpose)
        return _draw_for_each(self.door_kinds, self._streams[purpose])

    def draw_for(self, person: int) -> tuple[Transfer, ...]:
        """Draws them for a ride that was not foreseen. It shifts nobody else's draws."""
        return self._fixed or _draw_for_each(self.door_kinds, stream(self.seed, f"person/{person}"))


def _draw_for_each(door_kinds: tuple[DoorKind, ...], random: Random) -> tuple[Transfer, ...]:
    return tuple([_draw(mean, deviation, random) for mean, deviation in door_kinds])


def _draw(mean: float, deviation: float, random: Random) -> Transfer:
    if deviation < LEAST_DEVIATION_S:
        return _exactly(mean)
    shape, scale = (mean / deviation) ** 2, deviation**2 / mean
    boarding, leaving = random.gammavariate(shape, scale), random.gammavariate(shape, scale)
    return Transfer(round(boarding * 1000) * 1000, round(leaving * 1000) * 1000)


def _exactly(seconds: float) -> Transfer:
    return Transfer(round(seconds * SECOND), round(seconds * SECOND))
