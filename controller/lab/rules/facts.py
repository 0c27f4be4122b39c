"""What has happened in the lab so far, as far as the rules need it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from controller.building.site import Site
from controller.events import types as ev

RESTART_S = 10  # and after any fault, until several cars have to agree again
MEETING_S = 3  # the same, when they first start
AT_REST_S = 0.5
SPREADING_S = 1  # for a press to reach another car
NOTICE_S = 0.5  # a call must be lit for this long before the car comes, to be stopped for
STOP_GRACE_S = 4  # where the stop button is not judged, it may hold the door for this long


class LabCall(NamedTuple):
    button: ev.LabButton
    floor: int
    car: int | None  # for a cab call; a hall call is the same on every panel

    @classmethod
    def of(cls, event: ev.PanelButton | ev.ButtonLampSet) -> "LabCall":
        return cls(event.button, event.floor, event.car if event.button == "cab" else None)


def never() -> float:
    return -inf


@dataclass(eq=False)
class CarFacts:
    """What the events have told of one car and its panel."""

    number: int
    connected: bool = False
    connected_at: float = -inf
    restarted: bool = False
    has_sensed: bool = False  # a floor, since it connected
    ready_at: float = inf  # from when it is judged: it has found a floor, and rested there
    was_called: bool = False  # it has seen a press; until then it may go where it likes
    recovering: str | None = None  # the rule that is to blame if it serves no call again
    faults: set[str] = field(default_factory=set)
    fault_changed_at: defaultdict[str, float] = field(default_factory=lambda: defaultdict(never))
    out_of_shaft: bool = False
    floor: int | None = None  # on the sensor
    last_floor: int | None = None
    arrived_at: float = -inf
    came: ev.Direction | None = None  # to that floor
    went: ev.Direction | None = None  # from it
    motor: ev.Direction | None = None
    set_off_at: float = -inf
    lost_its_call: bool = False  # it may have made this stop because another car took that call
    door: bool = False
    door_floor: int | None = None  # where it is open, or last was
    opened_at: float = -inf
    # By floor.
    closed_at: defaultdict[int | None, float] = field(default_factory=lambda: defaultdict(never))
    stop_lamp: bool = False
    indicator: int | None = None
    lamps: dict[LabCall, float] = field(default_factory=dict)  # those that are lit, each since when

    def calls_ahead(self) -> list[LabCall]:
        """Returns those beyond the floor that it has come to, if they were lit in good time."""
        if not (self.came and self.last_floor):
            return []
        sign = 1 if self.came == "up" else -1
        in_time = (call for call, since in self.lamps.items() if since < self.arrived_at - NOTICE_S)
        return [call for call in in_time if (call.floor - self.last_floor) * sign > 0]

    def calls_at(self, floor: int) -> list[LabCall]:
        return [
            LabCall("up", floor, None),
            LabCall("down", floor, None),
            LabCall("cab", floor, self.number),
        ]


class Facts:
    """Follows the events, and answers the checks' questions about them."""

    def __init__(self, site: Site) -> None:
        config = site.config
        self.now = 0.0
        # The two courses differ most in that this one judges the stop button, for one car.
        self.ttk4235 = config.lab is not None and config.lab.rules == "ttk4235"
        self.cars = {number: CarFacts(number) for number in site.cars}
        self.several = len(self.cars) > 1
        self.spreading_s = SPREADING_S if self.several else 0
        self.floors, self.name = len(site.floors), site.floors.name
        self.loss = config.network.loss
        self.changed_at = 0.0  # any fault, or any connection
        self.pressed_at: dict[LabCall, float] = {}  # when it was let go; infinite until then
        self.served_at: defaultdict[LabCall, float] = defaultdict(never)
        self.unlit_at: defaultdict[LabCall, float] = defaultdict(never)
        self.ignored: dict[LabCall, str] = {}  # presses that a rule says are not to be taken
        self._slow_wires = config.network.delays[-1] > 0.2
        self._settled_at = 0.0

    # Questions.

    def lamp_text(self, call: LabCall) -> str:
        return f"the {call.button} lamp of floor {self.name(call.floor)}"

    def is_judged(self, car: CarFacts) -> bool:
        return self.now >= car.ready_at

    def is_healthy(self, car: CarFacts) -> bool:
        """Whether it can be expected to serve calls."""
        blocked = "obstruct" in car.faults and (car.door or not self.ttk4235)
        halted = car.out_of_shaft or "stop" in car.faults or "breakdown" in car.faults
        return car.connected and not (blocked or halted)

    @property
    def bad_network(self) -> bool:
        cut_off = any("unplug" in car.faults for car in self.cars.values())
        return self.several and bool(self.loss or self._slow_wires or cut_off)

    @property
    def agree_from(self) -> float:
        """From when several cars must see things alike."""
        trouble = any(car.faults or not car.connected for car in self.cars.values())
        return inf if trouble or self.bad_network else self._settled_at

    @property
    def disrupted(self) -> bool:
        return self.several and self.now < self.agree_from

    @property
    def is_calm(self) -> bool:
        return not any(c.lamps or c.door or c.motor for c in self.cars.values() if c.connected)

    def is_lit(self, call: LabCall) -> bool:
        return any(call in car.lamps for car in self.cars.values())

    def is_asked(self, call: LabCall) -> bool:
        return self.pressed_at.get(call, -inf) > self.served_at[call]

    def is_wanted(self, call: LabCall, slack: float) -> bool:
        return self.is_lit(call) or self.is_asked(call) or self.unlit_at[call] >= self.now - slack

    def last_press_at(self, car: CarFacts, floor: int) -> float:
        return max(self.pressed_at.get(call, -inf) for call in car.calls_at(floor))

    def last_open(self, floor: int, car: int | None = None) -> float:
        """Returns when a door was last open there: that of this car, or of any."""
        return max(
            self.now if each.door and each.door_floor == floor else each.closed_at[floor]
            for each in self.cars.values()
            if car in (None, each.number)
        )

    def others_at(self, car: CarFacts, floor: int, since: float) -> bool:
        return any(self.last_open(floor, n) >= since for n in self.cars if n != car.number)

    def stop_is_on(self, car: CarFacts, slack: float) -> bool:
        return "stop" in car.faults or car.fault_changed_at["stop"] >= self.now - slack

    def ignores_presses(self, car: CarFacts) -> str | None:
        """Returns the rule by which the car must ignore presses now, if there is one."""
        if not (self.ttk4235 and car.connected):
            return None
        if "stop" in car.faults:
            return "stop_button"
        return None if car.has_sensed else "finds_floor"

    def connected(self) -> Iterator[CarFacts]:
        return (car for car in self.cars.values() if car.connected)

    # Events.

    def on_controller_connected(self, event: ev.OfCar) -> None:
        car = self.cars[event.car]
        car.restarted = car.connected_at > -inf
        car.connected, car.connected_at, car.was_called = True, event.t, False
        car.has_sensed = car.floor is not None
        car.recovering = "recovery" if car.restarted and self.several else None
        self._note_change(RESTART_S if car.restarted else MEETING_S)
        self._note_rest(car, AT_REST_S)

    def on_controller_disconnected(self, event: ev.OfCar) -> None:
        car = self.cars[event.car]
        car.connected, car.motor, car.ready_at = False, None, inf
        self._note_change(RESTART_S)

    def on_motor_set(self, event: ev.MotorSet) -> None:
        car = self.cars[event.car]
        if not car.motor:
            car.set_off_at = event.t
        car.motor = event.direction
        if not self.is_judged(car):
            self._note_rest(car, AT_REST_S)

    def on_floor_sensed(self, event: ev.CarAtFloor) -> None:
        car = self.cars[event.car]
        if car.out_of_shaft:  # it has been put back
            car.out_of_shaft, car.motor = False, None
        car.floor = car.last_floor = event.floor
        car.arrived_at, car.came, car.has_sensed = event.t, car.motor, True
        if car.door:
            car.door_floor = event.floor
        if not self.is_judged(car):
            self._note_rest(car, AT_REST_S)

    def on_floor_left(self, event: ev.CarAtFloor) -> None:
        car = self.cars[event.car]
        car.floor, car.went = None, car.motor

    def on_unsafe_command(self, event: ev.UnsafeCommand) -> None:
        car = self.cars[event.car]
        car.out_of_shaft, car.ready_at = True, inf

    def on_indicator_set(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].indicator = event.floor

    def on_lamp_set(self, event: ev.LampSet) -> None:
        car = self.cars[event.car]
        if event.lamp == "stop":
            car.stop_lamp = event.on
        elif event.on:
            car.lost_its_call = self._may_have_lost_its_call(car)
            car.door, car.door_floor, car.opened_at = True, car.floor, event.t
        else:
            car.door, car.closed_at[car.door_floor] = False, event.t
            for call in car.calls_at(car.door_floor) if car.door_floor else ():
                if not self.is_lit(call):
                    self.served_at[call] = event.t

    def on_button_lamp_set(self, event: ev.ButtonLampSet) -> None:
        car, call = self.cars[event.car], LabCall.of(event)
        if event.on:
            car.lamps[call] = event.t
            car.was_called |= call in self.pressed_at
            return
        car.lamps.pop(call, None)
        self.unlit_at[call] = event.t
        if self.last_open(call.floor, car.number) >= event.t - AT_REST_S:
            self.served_at[call] = event.t
            if "stop" not in car.faults:
                car.recovering = None

    def on_button_pressed(self, event: ev.PanelButton) -> None:
        self.pressed_at[LabCall.of(event)] = inf

    def on_button_read(self, event: ev.PanelButton) -> None:
        self.cars[event.car].was_called = True

    def on_button_released(self, event: ev.PanelButton) -> None:
        call = LabCall.of(event)
        if rule := self.ignores_presses(self.cars[event.car]):
            self.pressed_at.pop(call, None)
            self.ignored[call] = rule
        else:
            self.pressed_at[call] = event.t
            self.ignored.pop(call, None)

    def on_fault_started(self, event: ev.Fault) -> None:
        car = self._note_fault(event)
        car.faults.add(event.kind)
        if event.kind == "stop" and self.ttk4235:
            self.served_at.update(dict.fromkeys(self.pressed_at, event.t))
        elif event.kind == "stop":
            car.ready_at = inf

    def on_fault_ended(self, event: ev.Fault) -> None:
        car = self._note_fault(event)
        car.faults.discard(event.kind)
        if event.kind == "stop" and self.ttk4235:
            car.recovering = "stop_button"
        elif event.kind == "stop":
            self._note_rest(car, STOP_GRACE_S)
        elif event.kind == "breakdown" and not self.ttk4235:
            car.recovering = "recovery"

    def on_loss_changed(self, event: ev.LossChanged) -> None:
        self.loss = event.share
        self._note_change(RESTART_S)

    def _may_have_lost_its_call(self, car: CarFacts) -> bool:
        """Whether it has just come, with no cab call ahead, from a run during some hall call."""
        if not (self.several and car.floor and car.opened_at < car.arrived_at):
            return False
        if any(call.car for call in car.calls_ahead()):
            return False
        slack = self.now - car.set_off_at + SPREADING_S
        return any(self.is_wanted(call, slack) for call in self.pressed_at if not call.car)

    def _note_fault(self, event: ev.Fault) -> CarFacts:
        car = self.cars[event.car or 1]
        car.fault_changed_at[event.kind] = event.t
        self._note_change(RESTART_S)
        return car

    def _note_change(self, grace: float) -> None:
        self.changed_at, self._settled_at = self.now, max(self._settled_at, self.now + grace)

    def _note_rest(self, car: CarFacts, length: float) -> None:
        unjudged_stop = "stop" in car.faults and not self.ttk4235
        rests = car.connected and car.floor and not (car.motor or unjudged_stop)
        car.ready_at = self.now + length if rests else inf
