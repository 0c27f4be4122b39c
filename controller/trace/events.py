"""Every event. One class serves all the events that have the same fields.

With `[banks]`, a hall's events have the further field `bank`; and those of a double deck have
`deck`. Elsewhere these read as None, and are in no trace.
"""

from collections import namedtuple
from typing import Any, Literal, NamedTuple

Direction = Literal["up", "down"]
LabButton = Literal["up", "down", "cab"]
Leaving = Literal["delivered", "transfer", "put_out", "evacuated"]
Passing = Literal[
    "full", "other_direction", "other_car", "unassigned", "late_order", "fault", "mode"
]
Ending = Literal["finished", "stalled", "quit", "interrupted", "bad_input", "plugin_failed"]


class PersonArrived(NamedTuple):
    t: float
    event: str
    person: int
    floor: int
    destination: int

    @property
    def bank(self) -> str | None:
        return None


class PersonQueued(NamedTuple):
    """Only where journeys have legs. Elsewhere `person_arrived` says the same."""

    t: float
    event: str
    person: int
    floor: int
    destination: int  # of this ride
    bank: str


class PersonLeftQueue(NamedTuple):
    """For another way. Their wait goes on."""

    t: float
    event: str
    person: int
    floor: int
    bank: str


class PersonWalked(NamedTuple):
    t: float
    event: str
    person: int
    floor: int
    reason: Leaving


class PersonBoarded(NamedTuple):
    t: float
    event: str
    person: int
    car: int
    floor: int

    @property
    def deck(self) -> int | None:
        return None


class PersonLeft(NamedTuple):
    t: float
    event: str
    person: int
    car: int
    floor: int
    reason: Leaving

    @property
    def deck(self) -> int | None:
        return None


class ArrivalDue(NamedTuple):
    t: float
    event: str
    floor: int
    until: float


class HallButton(NamedTuple):
    t: float
    event: str
    floor: int
    direction: Direction

    @property
    def bank(self) -> str | None:
        return None


class DestinationKeyed(NamedTuple):
    t: float
    event: str
    call: int
    floor: int
    destination: int

    @property
    def bank(self) -> str | None:
        return None


class CallAssigned(NamedTuple):
    t: float
    event: str
    call: int
    floor: int
    direction: Direction
    car: int

    @property
    def bank(self) -> str | None:
        return None


class CallPassed(NamedTuple):
    t: float
    event: str
    call: int
    floor: int
    direction: Direction
    car: int
    reason: Passing

    @property
    def bank(self) -> str | None:
        return None


class CarAtFloor(NamedTuple):
    t: float
    event: str
    car: int
    floor: int

    @property
    def deck(self) -> int | None:
        return None


class CarDeparted(NamedTuple):
    t: float
    event: str
    car: int
    floor: int
    direction: Direction


class CarHalted(NamedTuple):
    t: float
    event: str
    car: int
    position: float


class LanternLit(NamedTuple):
    t: float
    event: str
    car: int
    floor: int
    direction: Direction
    gongs: int

    @property
    def deck(self) -> int | None:
        return None


class ModeChanged(NamedTuple):
    t: float
    event: str
    car: int
    mode: str


class UnsafeCommand(NamedTuple):
    t: float
    event: str
    car: int
    command: str
    reason: str


class Fault(NamedTuple):
    t: float
    event: str
    kind: str
    car: int | None
    floor: int | None


class LossChanged(NamedTuple):
    t: float
    event: str
    share: float


class CarState(NamedTuple):
    t: float
    event: str
    car: int
    state: str
    direction: Direction | None
    person: int | None


class OperatorLog(NamedTuple):
    t: float
    event: str
    car: int
    action: str
    floor: int
    goal: int
    inside: tuple[int, ...]
    outside: tuple[int, ...]


class MotorSet(NamedTuple):
    t: float
    event: str
    car: int
    direction: Direction | None


class LampSet(NamedTuple):
    t: float
    event: str
    car: int
    lamp: Literal["door", "stop"]
    on: bool


class ButtonLampSet(NamedTuple):
    t: float
    event: str
    car: int
    button: LabButton
    floor: int
    on: bool


class PanelButton(NamedTuple):
    t: float
    event: str
    car: int
    button: LabButton
    floor: int


class OfCar(NamedTuple):
    t: float
    event: str
    car: int


class CommandGiven(NamedTuple):
    t: float
    event: str
    text: str


class RunEnded(NamedTuple):
    t: float
    event: str
    reason: Ending


Event = (
    PersonArrived
    | PersonQueued
    | PersonLeftQueue
    | PersonWalked
    | PersonBoarded
    | PersonLeft
    | ArrivalDue
    | HallButton
    | DestinationKeyed
    | CallAssigned
    | CallPassed
    | CarAtFloor
    | CarDeparted
    | CarHalted
    | LanternLit
    | ModeChanged
    | UnsafeCommand
    | Fault
    | LossChanged
    | CarState
    | OperatorLog
    | MotorSet
    | LampSet
    | ButtonLampSet
    | PanelButton
    | OfCar
    | CommandGiven
    | RunEnded
)

EVENTS: dict[str, type[Event]] = {
    "person_arrived": PersonArrived,
    "person_queued": PersonQueued,
    "person_left_queue": PersonLeftQueue,
    "person_walked": PersonWalked,
    "person_boarded": PersonBoarded,
    "person_left": PersonLeft,
    "arrival_scheduled": ArrivalDue,
    "arrival_rescheduled": ArrivalDue,
    "hall_button_lit": HallButton,
    "hall_button_cleared": HallButton,
    "destination_keyed": DestinationKeyed,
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

# In the lab these only echo what the controller did, or are too small to tell.
UNTOLD_IN_LAB = frozenset(
    (
        *("door_opening", "door_opened", "door_closing", "door_closed", "floor_left"),
        *("hall_button_lit", "hall_button_cleared", "car_button_lit", "car_button_cleared"),
        *("button_read", "button_released"),
    )
)

Queued = PersonArrived | PersonQueued  # somebody begins to wait for a ride


def _with_field(name: str, *classes: type[Event]) -> dict[type, Any]:
    longer = {}
    for cls in classes:
        title = f"{cls.__name__}With{name.title()}"
        # Pickle looks a class up by its name in the module.
        longer[cls] = globals()[title] = namedtuple(title, [*cls._fields, name])
    return longer


WITH_BANK = _with_field("bank", HallButton, DestinationKeyed, CallAssigned, CallPassed)
WITH_DECK = _with_field("deck", PersonBoarded, PersonLeft, CarAtFloor, LanternLit)
