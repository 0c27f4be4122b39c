"""What a controller can do to its car: the course's driver, and its protocol over TCP."""

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import Any

from controller.events.types import LabButton

BUTTONS: tuple[LabButton, ...] = ("up", "down", "cab")  # by their numbers on the wire
SIZE = 4  # bytes, of every message
LOCALHOST = "127.0.0.1"
FIRST_PORT, LAST_PORT = 15_657, 65_535
FOLDER_VARIABLE = "HOISTWAY_DIR"  # tells a controller that we start where it may keep files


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


class Code(IntEnum):
    """The first byte of a request. Only reads are answered."""

    RELOAD = 0
    MOTOR = 1
    BUTTON_LAMP = 2
    FLOOR_INDICATOR = 3
    DOOR_LAMP = 4
    STOP_LAMP = 5
    BUTTON = 6
    FLOOR_SENSOR = 7
    STOP_BUTTON = 8
    OBSTRUCTION = 9


def message(code: Code, a: int = 0, b: int = 0, c: int = 0) -> bytes:
    return bytes((code, a % 256, b, c))


def answer(hardware: Hardware, request: bytes) -> bytes:
    """Carry out one request. Like the hardware, it ignores a reload and unknown codes.

    A floor or a button that does not exist raises `ValueError`; see `refusal`.
    """
    code, a, b, c = request
    match code:
        case Code.BUTTON:
            return message(Code.BUTTON, hardware.button(a, b))
        case Code.FLOOR_SENSOR:
            floor = hardware.floor_sensor()
            return message(Code.FLOOR_SENSOR, floor is not None, floor or 0)
        case Code.STOP_BUTTON:
            return message(Code.STOP_BUTTON, hardware.stop_button())
        case Code.OBSTRUCTION:
            return message(Code.OBSTRUCTION, hardware.obstruction())
        case Code.MOTOR:
            hardware.set_motor(0 if a == 0 else 1 if a < 128 else -1)
        case Code.BUTTON_LAMP:
            hardware.set_button_lamp(a, b, bool(c))
        case Code.FLOOR_INDICATOR:
            hardware.set_floor_indicator(a)
        case Code.DOOR_LAMP:
            hardware.set_door_lamp(bool(a))
        case Code.STOP_LAMP:
            hardware.set_stop_lamp(bool(a))
    return b""


def refusal(request: bytes, error: ValueError) -> tuple[bytes, str]:
    """Returns the reply and the warning. A read is answered all the same, or it would hang."""
    code = Code(request[0])
    text = f"a {code.name.lower().replace('_', ' ')} request was ignored: {error}"
    if "255" in str(error):
        text += " (255 is the -1 that the sensor gives between floors)"
    return message(code) if code is Code.BUTTON else b"", text
