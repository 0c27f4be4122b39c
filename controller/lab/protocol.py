"""The course's protocol. Every message is 4 bytes, and only reads are answered."""

from enum import IntEnum

from controller.lab.driver import Hardware

SIZE = 4
LOCALHOST = "127.0.0.1"
FIRST_PORT, LAST_PORT = 15_657, 65_535
FOLDER_VARIABLE = "HOISTWAY_DIR"  # tells a controller that we start where it may keep files


class Code(IntEnum):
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
