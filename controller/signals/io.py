"""All that passes between the plant and its programs, as at the terminals of a PLC.

A car's machinery writes `Sensors`, and its program writes `Signs`. A command that is not safe is
refused, and becomes an `unsafe_command` event for the monitor. A floor's fittings and its program
meet likewise. The rest is mail with other programs and the generator: see `messages.py`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from sys import maxsize
from typing import NamedTuple, Protocol

from mypy_extensions import mypyc_attr

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.kernel.actor import Actor, Message
from controller.signals.messages import Doorway, Supply
from controller.signals.reports import CarRun
from devices.door import DoorState
from devices.drive import DriveState
from devices.shaft import Direction


@dataclass(eq=False)
class Sensors:
    """What the machinery tells the program."""

    floor: int  # the last landing that the car reached
    # The drive.
    drive: DriveState = "resting"
    run: CarRun | None = None  # the flight that `go_to` began, until it ends or is halted
    last_run: Direction | None = None  # which way its last run went; to turn takes longer
    landed_us: int = -1  # when it last came to rest at a landing
    off_landing: bool = False  # from a halt until the next landing
    dead: bool = False
    # The doors.
    door: DoorState = "closed"
    door_done_us: int = 0  # when the door finishes, or finished, its move
    locked: bool = True  # the landing door's contact; it is made a moment after the door closes
    blocked: bool = False  # an obstruction
    nudging: bool = False  # the door is pressing against that obstruction
    # People at the open door.
    beam: bool = False  # somebody is passing
    beam_clear_us: int = -maxsize  # when the last person to enter the doorway has passed
    entering: bool = False  # somebody on the landing is next to pass
    leaving: bool = False  # a rider is next to pass
    # The load sensor, in people. Two decks count as twice the fuller one.
    load: int = 0
    one_deck_has_room: bool = False  # of two decks, whatever the other holds
    entered: int = 0  # people so far: the dispatcher counts boardings from it
    overweight: bool = False
    # The building.
    switches: set[str] = field(default_factory=set)  # the words of the plain switches that are on
    fire_recall: int | None = None  # under an alarm, the floor to which it recalls
    supply: Supply = "mains"


@dataclass(eq=False)
class Signs:
    """What the program shows to people, and to the floor at which the car stands."""

    direction: Direction | None = None  # the arrow, which the landing's lantern repeats
    admits: bool = False  # people may get in; if not, "no entry" is lit
    in_service: bool = True  # if not, every landing shows "out of service"
    asks_out: bool = False  # "please leave the car" is lit
    dwell_over: bool = False  # the door is about to close: this is the last chance to step up
    answered: tuple[int, ...] = ()  # the ids of the hall calls that this stop is for


class HoistCommands(Protocol):
    """The drive with its own floor selector: it is told where to go, and plans the flight."""

    def go_to(self, floor: int) -> None: ...

    def first_stop(self) -> int | None:
        """Returns the nearest floor at which the flight can still end; None once it is braking."""

    def retarget(self, floor: int) -> None:
        """Ends the flight at another floor, no nearer than `first_stop`."""

    def halt(self) -> None:
        """Ends the flight at once, between floors too."""

    def relevel(self, refuge: int | None = None) -> None:
        """Goes on from a halt to the next landing; but in an express zone, towards the refuge."""


class MotorCommands(Protocol):
    """The same drive, bare. The program is scanned whenever the floor sensor changes."""

    def turn(self, direction: Direction | None) -> None:
        """Runs the motor up or down, or stops it."""

    def floor_sensor(self) -> int | None: ...


class DoorCommands(Protocol):
    def open(self) -> None: ...

    def close(self) -> None: ...

    def scan_at(self, time_us: int) -> None:
        """Has the program scanned again then, or as soon after it as the beam is clear."""


class PanelCommands(Protocol):
    def is_down(self, floor: int, deck: int = 0) -> bool: ...

    def light(self, floor: int, on: bool, deck: int = 0) -> None: ...


@dataclass(frozen=True)
class CarIO:
    """All that a car's program can reach."""

    actor: Actor  # for the time, timers, mail and events
    sensors: Sensors
    signs: Signs
    hoist: HoistCommands
    motor: MotorCommands
    door: DoorCommands
    panel: PanelCommands


class SteppedUp(Message):
    """People on the landing have come to the door, having seen this arrow."""

    def __init__(self, direction: Direction) -> None:
        self.direction = direction


@mypyc_attr(allow_interpreted_subclasses=True)
class CarProgram:
    """After each delivery the car calls `supervise`, `scan` and `conclude`.

    People move in between: riders step out before the scan, and those on the landing step up
    after it, when they have seen the signs.
    """

    def start(self, io: CarIO) -> None:
        """Called once, at time 0."""

    def read(self, message: object) -> None:
        """Handles `SteppedUp`, a press, a switch, `Power`, a timer, or another program's mail."""

    # Interrupts: it is told of these changes as they happen.

    def notice_landing(self) -> None:
        """Called when a flight has ended at a landing."""

    def notice_door(self) -> None:
        """Called when the door has become fully open, or fully closed."""

    def notice_boarder(self) -> None:
        """Called when somebody has stepped in."""

    # The scan.

    def supervise(self) -> None:
        """Sets the signs that riders go by."""

    def scan(self) -> None:
        """Steers, and sets the signs for the landing."""

    def conclude(self) -> None:
        """Closes the door if that is due, and reports."""


class HallRequest(NamedTuple):
    """What somebody asks for in a hall. Those who ask for the same form a queue."""

    direction: Direction
    destination: int | None = None  # if it is keyed in
    space: int = 1  # keyed in by somebody who is too large for some of the cars


class HallPanelCommands(Protocol):
    def is_down(self, direction: Direction) -> bool: ...

    def light(self, direction: Direction, on: bool) -> None: ...


@dataclass(frozen=True)
class FloorIO:
    """All that a floor's program can reach."""

    actor: Actor  # for the time, timers, mail and events
    panel: HallPanelCommands
    # Sensors. The first two are by car, for the cars whose door is not closed here.
    doorways: Mapping[int, Doorway]
    room: Mapping[int, int]  # how many places are free
    tickets: Mapping[HallRequest, int]  # how many have keyed it in, and not yet boarded
    # The sign over each car's door: the keyed-in requests that the car is here for.
    signs: dict[int, list[HallRequest]]


# A floor tells its program of these as they happen. It also passes on a `HallPress`, the fire
# alarm's `Switch`, and a `Doorway` that offers something new.


class KeyedIn(NamedTuple):
    request: HallRequest
    again: bool = False  # by people who hold tickets, and whose car has gone without them


class TicketsChecked(Message):
    """A car's door was free for the next ticket holder, who has gone in if there was one."""

    def __init__(self, car: int) -> None:
        self.car = car


@mypyc_attr(allow_interpreted_subclasses=True)
class FloorProgram:
    """A hall's program. Like `CarProgram`, it does nothing until a subclass overrides it."""

    def start(self, io: FloorIO) -> None:
        """Called once, at time 0."""

    def read(self, message: object) -> None:
        """Handles what the floor passes on, one of its own timers, or another program's mail."""

    def scan(self) -> None:
        """Called after each delivery."""


class Firmware(NamedTuple):
    """Makes a program for each car and each hall. The classes of the programs will do.

    `tests/plant/bare.py` installs some of its own.
    """

    car: Callable[[CarSpec, Bank, bool], CarProgram]  # and whether it reports every change
    floor: Callable[[int, int, Bank, bool], FloorProgram]  # floor, deck, bank, keypads
