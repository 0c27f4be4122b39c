"""How full a car is, for somebody on one floor. A double deck is full by deck."""

from typing import NamedTuple

from controller.analysis.scene import CarScene
from controller.config.banks import SiteCar


class Load(NamedTuple):
    """The fuller of the two counts for the car's program, but only `theirs` limits who fits in."""

    theirs: int  # on the deck that stops at that floor
    other: int

    @classmethod
    def of(cls, car: SiteCar, scene: CarScene, floor: int) -> "Load":
        lower, upper = scene.loads if car.decks > 1 else (len(scene.riders), 0)
        return cls(upper, lower) if floor in car.upper_floors else cls(lower, upper)
