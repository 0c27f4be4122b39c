"""Every event. One class serves all the events that have the same fields."""

from typing import Literal, NamedTuple

Direction = Literal["up", "down"]
Leaving = Literal["delivered", "put_out", "evacuated"]
Passing = Literal["full", "other_direction", "other_car", "unassigned", "fault", "mode"]
Ending = Literal["finished", "stalled", "quit", "interrupted", "bad_input", "plugin_failed"]


class PersonArrived(NamedTuple):
    t: float
    event: str
    person: int
    floor: int
    destination: int


class PersonBoarded(NamedTuple):
    t: float
    event: str
    person: int
    car: int
    floor: int


class PersonLeft(NamedTuple):
    t: float
    event: str
    person: int
    car: int
    floor: int
    reason: Leaving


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


class DestinationKeyed(NamedTuple):
    t: float
    event: str
    call: int
    floor: int
    destination: int


class CallAssigned(NamedTuple):
    t: float
    event: str
    call: int
    floor: int
    direction: Direction
    car: int


class CallPassed(NamedTuple):
    t: float
    event: str
    call: int
    floor: int
    direction: Direction
    car: int
    reason: Passing


class CarAtFloor(NamedTuple):
    t: float
    event: str
    car: int
    floor: int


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


class ModeChanged(NamedTuple):
    t: float
    event: str
    car: int
    mode: str


class Fault(NamedTuple):
    t: float
    event: str
    kind: str
    car: int | None
    floor: int | None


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
    | Fault
    | CarState
    | OperatorLog
    | CommandGiven
    | RunEnded
)

EVENTS: dict[str, type[Event]] = {
    "person_arrived": PersonArrived,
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
    "call_passed": CallPassed,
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
    "fault_started": Fault,
    "fault_ended": Fault,
    "car_state": CarState,
    "operator_log": OperatorLog,
    "command": CommandGiven,
    "run_ended": RunEnded,
}
