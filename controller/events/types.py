"""Every event, and its sentence. One class serves all the events that have the same fields.

A field's name says what it holds, such as `car`, `floor` or `call`. By that name it is given the
building's numbers, checked when a trace is read, and put in words.

A field whose default is None is optional, and is in a trace only where it has a value: `bank`
with `[banks]`, `deck` in a double-deck car, and `row` with an arrivals file.

Forks share their events, so none may be changed once it has been emitted.

The commonest have their `__init__` written out, as mypyc cannot compile a generated one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final, Literal

from mypy_extensions import mypyc_attr

from devices.shaft import Direction as Direction

LabButton = Literal["up", "down", "cab"]
Leaving = Literal["delivered", "transfer", "put_out", "evacuated"]
PassReason = Literal[
    "full", "other_direction", "other_car", "unassigned", "late_order", "fault", "mode"
]
Ending = Literal["finished", "stalled", "quit", "interrupted", "bad_input", "plugin_failed"]


@mypyc_attr(serializable=True)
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


@dataclass(slots=True, init=False)
class PersonArrived(Event):
    person: int
    floor: int
    destination: int
    row: int | None = None  # of the arrivals file's rows within the run, counted from 1
    population: str | None = None  # where the config has [populations]

    def __init__(
        self,
        t: float,
        event: str,
        person: int,
        floor: int,
        destination: int,
        row: int | None = None,
        population: str | None = None,
    ) -> None:
        self.t, self.event, self.population = t, event, population
        self.person, self.floor, self.destination, self.row = person, floor, destination, row

    def __iter__(self) -> Iterator[Any]:
        """Leaves out the row, so that a test from `make-test` does not depend on it."""
        values = [self.t, self.event, self.person, self.floor, self.destination]
        return iter([*values, self.population] if self.population else values)


@dataclass(slots=True)
class PersonTurnedAway(Event):
    floor: int
    population: str | None = None


@dataclass(slots=True, init=False)
class PersonQueued(Event):
    person: int
    floor: int
    destination: int  # of this ride
    bank: str

    def __init__(
        self, t: float, event: str, person: int, floor: int, destination: int, bank: str
    ) -> None:
        self.t, self.event = t, event
        self.person, self.floor, self.destination, self.bank = person, floor, destination, bank


@dataclass(slots=True)
class PersonLeftQueue(Event):
    """They go another way, and their wait goes on."""

    person: int
    floor: int
    bank: str


@dataclass(slots=True)
class PersonGaveUp(Event):
    """Their patience has run out, and their journey ends. What they have called stays called."""

    person: int
    floor: int
    bank: str | None = None


@dataclass(slots=True)
class PersonWalked(Event):
    person: int
    floor: int
    reason: Leaving


@dataclass(slots=True, init=False)
class PersonBoarded(Event):
    person: int
    car: int
    floor: int
    deck: int | None = None

    def __init__(
        self, t: float, event: str, person: int, car: int, floor: int, deck: int | None = None
    ) -> None:
        self.t, self.event = t, event
        self.person, self.car, self.floor, self.deck = person, car, floor, deck


@dataclass(slots=True, init=False)
class PersonLeft(Event):
    person: int
    car: int
    floor: int
    reason: Leaving
    deck: int | None = None

    def __init__(
        self,
        t: float,
        event: str,
        person: int,
        car: int,
        floor: int,
        reason: Leaving,
        deck: int | None = None,
    ) -> None:
        self.t, self.event = t, event
        self.person, self.car, self.floor, self.reason, self.deck = person, car, floor, reason, deck


@dataclass(slots=True)
class ArrivalDue(Event):
    floor: int
    until: float


@dataclass(slots=True, init=False)
class HallButton(Event):
    floor: int
    direction: Direction
    bank: str | None = None

    def __init__(
        self, t: float, event: str, floor: int, direction: Direction, bank: str | None = None
    ) -> None:
        self.t, self.event = t, event
        self.floor, self.direction, self.bank = floor, direction, bank


@dataclass(slots=True)
class KeypadsFitted(Event):
    bank: str | None = None


@dataclass(slots=True)
class DestinationKeyed(Event):
    call: int
    floor: int
    destination: int
    bank: str | None = None
    space: int | None = None  # if the call is only for the cars that are so large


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

    def __init__(self, t: float, event: str, car: int, floor: int, deck: int | None = None) -> None:
        self.t, self.event = t, event
        self.car, self.floor, self.deck = car, floor, deck


@dataclass(slots=True, init=False)
class CarDeparted(Event):
    car: int
    floor: int
    direction: Direction

    def __init__(self, t: float, event: str, car: int, floor: int, direction: Direction) -> None:
        self.t, self.event = t, event
        self.car, self.floor, self.direction = car, floor, direction


@dataclass(slots=True)
class CarHalted(Event):
    car: int
    position: float


@dataclass(slots=True, init=False)
class LanternLit(Event):
    car: int
    floor: int
    direction: Direction
    gongs: int
    deck: int | None = None

    def __init__(
        self,
        t: float,
        event: str,
        car: int,
        floor: int,
        direction: Direction,
        gongs: int,
        deck: int | None = None,
    ) -> None:
        self.t, self.event = t, event
        self.car, self.floor, self.deck = car, floor, deck
        self.direction, self.gongs = direction, gongs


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
class Delay(Event):
    seconds: float
    car: int | None = None


@dataclass(slots=True)
class CommandGiven(Event):
    text: str


@dataclass(slots=True)
class RunEnded(Event):
    reason: Ending


# The names of each class's events, and the sentence that tells each: see `sentences.py`.
_BY_CLASS: dict[type[Event], dict[str, str]] = {
    PersonArrived: {
        "person_arrived": "Person {person} arrives on floor {floor}, "
        "bound for floor {destination}.",
    },
    PersonTurnedAway: {
        "person_turned_away": "Floor {floor} is still occupied: its next person is turned away.",
    },
    PersonQueued: {
        "person_queued": "Person {person} waits on floor {floor} for a ride to "
        "floor {destination}.",
    },
    PersonLeftQueue: {
        "person_left_queue": "Person {person} leaves the queue on floor {floor}, "
        "to go another way.",
    },
    PersonGaveUp: {"person_gave_up": "Person {person} gives up waiting on floor {floor}."},
    PersonWalked: {"person_walked": "Person {person} has walked to floor {floor}{reason}."},
    PersonBoarded: {"person_boarded": "Person {person} boards car {car} on floor {floor}."},
    PersonLeft: {"person_left": "Person {person} leaves car {car} on floor {floor}{reason}."},
    ArrivalDue: {
        "arrival_scheduled": "The next person on floor {floor} is due at {until}.",
        "arrival_rescheduled": "Floor {floor} is occupied: "
        "its next person is put off until {until}.",
    },
    HallButton: {
        "hall_button_lit": "The {direction} button on floor {floor} lights up.",
        "hall_button_cleared": "The {direction} button on floor {floor} goes dark.",
    },
    KeypadsFitted: {"keypads_fitted": "People key in their floor, and are told which car to take."},
    DestinationKeyed: {
        "destination_keyed": "Floor {destination} is keyed in on floor {floor}.",
        "destination_cleared": "A call for floor {destination} on floor {floor} is cleared.",
    },
    CarAtFloor: {
        "car_button_lit": "Button {floor} in car {car} lights up.",
        "car_button_cleared": "Button {floor} in car {car} goes dark.",
        "car_stopped": "Car {car} stops at floor {floor}.",
        "car_moved": "Car {car} moves to floor {floor}.",
        "door_opening": "Car {car} begins to open its door.",
        "door_opened": "The door of car {car} is open.",
        "door_closing": "Car {car} begins to close its door.",
        "door_nudging": "Car {car} sounds its buzzer and nudges its blocked door.",
        "door_closed": "The door of car {car} is closed.",
        "landing_door_opened": "Landing door {car} on floor {floor} is open.",
        "landing_door_closed": "Landing door {car} on floor {floor} is closed.",
        "light_on": "The light for car {car} on floor {floor} comes on.",
        "light_off": "The light for car {car} on floor {floor} goes off.",
        "indicator_set": "Controller {car} shows floor {floor} on the indicator.",
        "floor_sensed": "Car {car} is on the sensor of floor {floor}.",
        "floor_left": "Car {car} leaves the sensor of floor {floor}.",
    },
    CallAssigned: {
        "call_assigned": "Car {car} is given the {direction} call on floor {floor}.",
        "call_taken_back": "The {direction} call on floor {floor} is taken back from car {car}.",
    },
    CallPassed: {
        "call_passed": "Car {car} passes the {direction} call on floor {floor}: {reason}.",
    },
    OfCar: {
        "car_held": "The dispatcher holds car {car}.",
        "car_released": "The dispatcher lets car {car} go.",
        "controller_connected": "The controller of car {car} connects.",
        "controller_disconnected": "The controller of car {car} is gone, so its motor stops.",
    },
    Delay: {
        "hoistway_lagged": "hoistway has kept the controllers waiting for {seconds} s.",
        "controller_starved": "Controller {car} has been kept from running for {seconds} s.",
        "controller_silent": "Controller {car} has not read its floor sensor for {seconds} s.",
    },
    CarDeparted: {"car_departed": "Car {car} leaves floor {floor}, going {direction}."},
    CarHalted: {"car_halted": "Car {car} halts {position}."},
    LanternLit: {
        "lantern_lit": "Lantern {car} on floor {floor} shows {direction}; the gong sounds {gongs}.",
    },
    ModeChanged: {"mode_changed": "Car {car} is now in {mode} mode."},
    UnsafeCommand: {"unsafe_command": "Car {car} refuses to {command}: {reason}."},
    Fault: {
        "fault_started": "{fault}",
        "fault_ended": "{fault}",
    },
    LossChanged: {
        "loss_changed": "The network now loses {share:.0%} of its packets.",
    },
    CarState: {"car_state": "Car {car} is {state}."},
    OperatorLog: {
        "operator_log": "Car {car}: {action} at floor {floor}; goal {goal}, inside {inside}, "
        "outside {outside}.",
    },
    MotorSet: {"motor_set": "Controller {car} sets the motor to {direction}."},
    LampSet: {"lamp_set": "Controller {car} switches the {lamp} lamp {on}."},
    ButtonLampSet: {
        "button_lamp_set": "Controller {car} switches the {button} lamp of floor {floor} {on}.",
    },
    PanelButton: {
        "button_pressed": "The {button} button of floor {floor} is pressed on panel {car}.",
        "button_read": "Controller {car} reads the {button} button of floor {floor}.",
        "button_released": "The {button} button of floor {floor} is let go on panel {car}.",
    },
    CommandGiven: {"command": "> {text}"},
    RunEnded: {"run_ended": "The run {reason}."},
}
EVENTS: Final = {name: kind for kind, names in _BY_CLASS.items() for name in names}
SENTENCES: Final = {name: text for names in _BY_CLASS.values() for name, text in names.items()}

# What comes into the lab from outside. The rest of a run follows from these and from its commands.
SIGNALS: Final = frozenset(
    (
        *("controller_connected", "controller_disconnected", "button_read"),
        *("motor_set", "lamp_set", "button_lamp_set", "indicator_set"),
        *("hoistway_lagged", "controller_starved", "controller_silent"),
    )
)
