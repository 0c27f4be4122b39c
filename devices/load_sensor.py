from dataclasses import dataclass

from devices.errors import IllegalMoveError


@dataclass
class LoadSensor:
    """Weighs the car, in places: one for a person, and more for a bed or a trolley."""

    capacity: int
    load: int = 0
    entered: int = 0  # how often the load has risen, which is all a controller knows of traffic
    overweight: bool = False

    def step_in(self, places: int = 1) -> None:
        if self.load + places > self.capacity:
            raise IllegalMoveError(f"the car already holds {self.load} of {self.capacity}")
        self.load += places
        self.entered += 1

    def step_out(self, places: int = 1) -> None:
        if self.load < places:
            raise IllegalMoveError("the car is empty")
        self.load -= places
