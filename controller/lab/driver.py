"""What a controller can do to its car, be it simulated or real: the driver's interface."""

from abc import ABC, abstractmethod
from typing import Any

from controller.trace.events import LabButton

BUTTONS: tuple[LabButton, ...] = ("up", "down", "cab")  # by their numbers on the wire


class Hardware(ABC):
    """The verbs of the course's driver. As on the wire, floors count from 0.

    A button is 0 for hall up, 1 for hall down, and 2 for cab.
    """

    floors: int

    @abstractmethod
    def set_motor(self, direction: int) -> None:
        """Turn the motor: 1 is up, -1 down, and 0 stop."""

    @abstractmethod
    def set_button_lamp(self, button: int, floor: int, on: bool) -> None: ...

    @abstractmethod
    def set_floor_indicator(self, floor: int) -> None: ...

    @abstractmethod
    def set_door_lamp(self, on: bool) -> None: ...

    @abstractmethod
    def set_stop_lamp(self, on: bool) -> None: ...

    @abstractmethod
    def button(self, button: int, floor: int) -> bool:
        """Whether it is held down now."""

    @abstractmethod
    def floor_sensor(self) -> int | None:
        """Returns the floor, or None between floors."""

    @abstractmethod
    def stop_button(self) -> bool: ...

    @abstractmethod
    def obstruction(self) -> bool: ...

    def _check(self, button: object, floor: object) -> None:
        if button not in range(len(BUTTONS)):
            raise ValueError(f"there is no button {button!r}; they are 0, 1 and 2")
        if floor not in range(self.floors):
            raise ValueError(f"there is no floor {floor!r}; they are 0 to {self.floors - 1}")

    def _check_motor(self, direction: object) -> None:
        if direction not in (1, 0, -1):
            raise ValueError(f"the motor takes 1, 0 or -1, not {direction!r}")


class Driver(Hardware):
    """What a lab program is given: the hardware, the time, a store, and the other cars."""

    car: int  # counted from 1
    cars: int
    now: float  # seconds; it stands still during a scan

    @abstractmethod
    def save(self, data: Any) -> None:
        """Keep something that JSON can hold, in place of what was kept. It survives a crash."""

    @abstractmethod
    def load(self) -> Any:
        """Returns what was last saved, or None."""

    @abstractmethod
    def broadcast(self, message: Any) -> None:
        """Send something that JSON can hold to the other cars. It may be lost, late or doubled."""

    @abstractmethod
    def receive(self) -> list[tuple[int, Any]]:
        """Returns the messages that have come since the last call, each after its car's number."""
