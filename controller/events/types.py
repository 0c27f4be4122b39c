"""Every event. One class serves all the events that have the same fields.

A field whose default is None is optional, and is in a trace only where it has a value: `bank`
with `[banks]`, `deck` in a double-deck car, and `row` with an arrivals file.

Forks share their events, so none may be changed once it has been emitted.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from devices.shaft import Direction as Direction

LabButton = Literal["up", "down", "cab"]
Leaving = Literal["delivered", "transfer", "put_out", "evacuated"]
PassReason = Literal[
    "full", "other_direction", "other_car", "unassigned", "late_order", "fault", "mode"
]
Ending = Literal["finished", "stalled", "quit", "interrupted", "bad_input", "plugin_failed"]


@dataclass(slots=True)
class Event:
    t: float  # in seconds
    event: str  # its name in `EVENTS`

    def _asdict(self) -> dict[str, Any]:
        """Returns its fields as a trace has them. It is public, as a named tuple's is."""
        return {
            name: value
            for name, field in self.__dataclass_fields__.items()
            if (value := getattr(self, name)) is not None or field.default is not None
        }

    def __iter__(self) -> Iterator[Any]:
        """Yields the values that a test from `make-test` compares."""
        return iter(self._asdict().values())


@dataclass(slots=True)
class PersonArrived(Event):
    person: int
    floor: int
    destination: int
    row: int | None = None  # of the arrivals file's rows within the run, counted from 1

    def __iter__(self) -> Iterator[Any]:
        """Leaves out the row, so that a test from `make-test` does not depend on it."""
        return iter((self.t, self.event, self.person, self.floor, self.destination))


@dataclass(slots=True)
class PersonTurnedAway(Event):
    floor: int


@dataclass(slots=True)
class PersonQueued(Event):
    person: int
    floor: int
    destination: int  # of this ride
    bank: str


@dataclass(slots=True)
class PersonLeftQueue(Event):
    """They go another way, and their wait goes on."""

    person: int
    floor: int
    bank: str


@dataclass(slots=True)
class PersonWalked(Event):
    person: int
    floor: int
    reason: Leaving


@dataclass(slots=True)
class PersonBoarded(Event):
    person: int
    car: int
    floor: int
    deck: int | None = None


@dataclass(slots=True)
class PersonLeft(Event):
    person: int
    car: int
    floor: int
    reason: Leaving
    deck: int | None = None


@dataclass(slots=True)
class ArrivalDue(Event):
    floor: int
    until: float


@dataclass(slots=True)
class HallButton(Event):
    floor: int
    direction: Direction
    bank: str | None = None


@dataclass(slots=True)
class KeypadsFitted(Event):
    bank: str | None = None


@dataclass(slots=True)
class DestinationKeyed(Event):
    call: int
    floor: int
    destination: int
    bank: str | None = None


@dataclass(slots=True)
class CallAssigned(Event):
    call: int
    floor: int
    direction: Direction
    car: int
    bank: str | None = None


@dataclass(slots=True)
class CallPassed(Event):
    call: int
    floor: int
    direction: Direction
    car: int
    reason: PassReason
    bank: str | None = None


@dataclass(slots=True, init=False)
class CarAtFloor(Event):
    car: int
    floor: int
    deck: int | None = None

    # Most events are of this class, and mypyc compiles only an `__init__` that is written out.
    def __init__(self, t: float, event: str, car: int, floor: int, deck: int | None = None) -> None:
        self.t, self.event = t, event
        self.car, self.floor, self.deck = car, floor, deck


@dataclass(slots=True)
class CarDeparted(Event):
    car: int
    floor: int
    direction: Direction


@dataclass(slots=True)
class CarHalted(Event):
    car: int
    position: float


@dataclass(slots=True)
class LanternLit(Event):
    car: int
    floor: int
    direction: Direction
    gongs: int
    deck: int | None = None


@dataclass(slots=True)
class ModeChanged(Event):
    car: int
    mode: str


@dataclass(slots=True)
class UnsafeCommand(Event):
    car: int
    command: str
    reason: str


@dataclass(slots=True)
class Fault(Event):
    kind: str
    car: int | None
    floor: int | None


@dataclass(slots=True)
class LossChanged(Event):
    share: float


@dataclass(slots=True)
class CarState(Event):
    car: int
    state: str
    direction: Direction | None
    person: int | None


@dataclass(slots=True)
class OperatorLog(Event):
    car: int
    action: str
    floor: int
    goal: int
    inside: tuple[int, ...]
    outside: tuple[int, ...]


@dataclass(slots=True)
class MotorSet(Event):
    car: int
    direction: Direction | None


@dataclass(slots=True)
class LampSet(Event):
    car: int
    lamp: Literal["door", "stop"]
    on: bool


@dataclass(slots=True)
class ButtonLampSet(Event):
    car: int
    button: LabButton
    floor: int
    on: bool


@dataclass(slots=True)
class PanelButton(Event):
    car: int
    button: LabButton
    floor: int


@dataclass(slots=True)
class OfCar(Event):
    car: int


@dataclass(slots=True)
class CommandGiven(Event):
    text: str


@dataclass(slots=True)
class RunEnded(Event):
    reason: Ending


EVENTS: dict[str, type[Event]] = {
    "person_arrived": PersonArrived,
    "person_turned_away": PersonTurnedAway,
    "person_queued": PersonQueued,
    "person_left_queue": PersonLeftQueue,
    "person_walked": PersonWalked,
    "person_boarded": PersonBoarded,
    "person_left": PersonLeft,
    "arrival_scheduled": ArrivalDue,
    "arrival_rescheduled": ArrivalDue,
    "hall_button_lit": HallButton,
    "hall_button_cleared": HallButton,
    "keypads_fitted": KeypadsFitted,
    "destination_keyed": DestinationKeyed,
    "destination_cleared": DestinationKeyed,
    "car_button_lit": CarAtFloor,
    "car_button_cleared": CarAtFloor,
    "call_assigned": CallAssigned,
    "call_taken_back": CallAssigned,
    "call_passed": CallPassed,
    "car_held": OfCar,
    "car_released": OfCar,
    "car_departed": CarDeparted,
    "car_stopped": CarAtFloor,
    "car_halted": CarHalted,
    "car_moved": CarAtFloor,
    "door_opening": CarAtFloor,
    "door_opened": CarAtFloor,
    "door_closing": CarAtFloor,
    "door_nudging": CarAtFloor,
    "door_closed": CarAtFloor,
    "landing_door_opened": CarAtFloor,
    "landing_door_closed": CarAtFloor,
    "light_on": CarAtFloor,
    "light_off": CarAtFloor,
    "lantern_lit": LanternLit,
    "mode_changed": ModeChanged,
    "unsafe_command": UnsafeCommand,
    "fault_started": Fault,
    "fault_ended": Fault,
    "loss_changed": LossChanged,
    "car_state": CarState,
    "operator_log": OperatorLog,
    "controller_connected": OfCar,
    "controller_disconnected": OfCar,
    "motor_set": MotorSet,
    "lamp_set": LampSet,
    "button_lamp_set": ButtonLampSet,
    "indicator_set": CarAtFloor,
    "button_pressed": PanelButton,
    "button_read": PanelButton,
    "button_released": PanelButton,
    "floor_sensed": CarAtFloor,
    "floor_left": CarAtFloor,
    "command": CommandGiven,
    "run_ended": RunEnded,
}

# What a controller does in the lab. The rest of a run follows from these and from its commands.
SIGNALS = frozenset(
    (
        *("controller_connected", "controller_disconnected", "button_read"),
        *("motor_set", "lamp_set", "button_lamp_set", "indicator_set"),
    )
)
