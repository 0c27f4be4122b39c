from dataclasses import dataclass

from devices.errors import IllegalMoveError


@dataclass
class LoadSensor:
    """Weighs the car, in people."""

    capacity: int
    load: int = 0
    entered: int = 0  # how often the load has risen, which is all a controller knows of traffic
    overweight: bool = False

    def step_in(self) -> None:
        if self.load >= self.capacity:
            raise IllegalMoveError(f"the car already holds {self.capacity}")
        self.load += 1
        self.entered += 1

    def step_out(self) -> None:
        if not self.load:
            raise IllegalMoveError("the car is empty")
        self.load -= 1
