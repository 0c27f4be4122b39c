"""A car's program. Like a PLC it is scanned after each new input: read, decide, command.

Each part alone writes its own fields:

- `Calls`: the floors that the car has been asked to visit.
- `StopSequence`: the door, from the wish to open it until it has closed.
- `Supervisor`: the mode, which says what faults and switches forbid.
- `Steering`: the direction and the drive. It asks the three above.
- `Uplink`: reports to the dispatcher, and its orders.
"""

from dataclasses import dataclass, field

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.control.car.calls import Calls
from controller.control.car.steering import Steering
from controller.control.car.stop import StopSequence
from controller.control.car.supervisor import Supervisor
from controller.control.car.uplink import LinkTimer, Uplink
from controller.kernel.actor import Wake
from controller.kernel.wire import WIRE_MAIL, Loss, WireEnd, Wiring
from controller.signals.addresses import DISPATCHER, GENERATOR
from controller.signals.io import CarIO, CarProgram, SteppedUp
from controller.signals.messages import (
    CarPress,
    DispatcherAlive,
    DoorPress,
    FloorCalls,
    Hail,
    OpenFor,
    Orders,
    Power,
    RollCall,
    StillKeyed,
    Switch,
)


@dataclass(eq=False)
class CollectiveCar(CarProgram):
    """The built-in program: it passes each input to one of its parts."""

    spec: CarSpec
    bank: Bank
    reports_every_change: bool
    wiring: Wiring
    _io: CarIO = field(init=False)
    _calls: Calls = field(init=False)
    _stop: StopSequence = field(init=False)
    _supervisor: Supervisor = field(init=False)
    _steering: Steering = field(init=False)
    _uplink: Uplink = field(init=False)
    _wire: WireEnd = field(init=False)

    def start(self, io: CarIO) -> None:
        spec, bank = self.spec, self.bank
        self._io, self._wire = io, WireEnd(io.actor, self.wiring)
        calls = self._calls = Calls(io.panel, spec.decks)
        stop = self._stop = StopSequence(io, spec)
        self._supervisor = Supervisor(io, spec, GENERATOR[bank.index], calls, stop)
        self._steering = Steering(io, spec, calls, stop, self._supervisor)
        self._uplink = Uplink(
            io, self._wire, spec, DISPATCHER[bank.index], self._steering, self.reports_every_change
        )
        self._uplink.check_link()
        self._uplink.report()

    # The scan.

    def supervise(self) -> None:
        if not self._supervisor.settled:
            self._update_mode()

    def scan(self) -> None:
        self._steering.scan()

    def conclude(self) -> None:
        sensors = self._io.sensors
        nobody_waits = not (sensors.entering or sensors.leaving)
        if sensors.door == "open" and nobody_waits and not self._steering.keeps_door_open():
            self._stop.close_if_due(self._supervisor.mode)
        if not self._supervisor.settled:
            if self._update_mode():  # the scan itself has changed it, so scan again
                self._io.actor.after(0, Wake())
            self._supervisor.report_to_generator()
        # With the beam clear, whoever is entering steps in within this instant, before the
        # dispatcher looks. There will be a report then, so this one can be skipped.
        if not sensors.entering or sensors.beam:
            self._uplink.report()

    def _update_mode(self) -> bool:
        """Returns whether it has changed."""
        before = self._supervisor.mode
        self._supervisor.update(self._uplink.isolated)
        if before.refuses_hall_calls and not self._supervisor.mode.refuses_hall_calls:
            self._uplink.rejoin()
        return self._supervisor.mode != before

    # The machinery.

    def notice_landing(self) -> None:
        self._steering.notice_landing()

    def notice_door(self) -> None:
        self._stop.notice_door()
        if self._io.sensors.door == "closed":
            self._uplink.expect_nobody()

    def notice_boarder(self) -> None:
        self._stop.notice_boarder()

    # Mail.

    def read(self, message: object) -> None:
        if isinstance(message, CarPress):
            if not self._supervisor.mode.refuses_car_calls:
                self._calls.press(message.floor, message.deck)
        elif isinstance(message, SteppedUp):
            self._steering.hear(message.direction)
        elif isinstance(message, Orders):
            self._uplink.take_orders(message)
        elif isinstance(message, Hail):
            self._steering.hear(message.direction)
            self._uplink.expect(message.keyed, message.deck)
        elif isinstance(message, StillKeyed):
            self._uplink.expect(message.keyed, message.deck)
        elif isinstance(message, OpenFor):
            self._uplink.open_for(message)
        elif isinstance(message, RollCall):
            self._uplink.answer_roll_call()
        elif isinstance(message, FloorCalls):
            self._uplink.read_riser(message)
        elif isinstance(message, WIRE_MAIL):
            if (carried := self._wire.take(message)) is not None:
                self.read(carried)
            elif isinstance(message, Loss):
                self._uplink.check_link()
        else:
            self._read_disturbance(message)

    def _read_disturbance(self, message: object) -> None:
        """Handles the mail that can take the car out of its normal mode."""
        self._supervisor.alert()
        if isinstance(message, DoorPress):
            self._take_door_press(message.button)
        elif isinstance(message, Switch):
            self._uplink.check_link()  # it may be the plug
        elif isinstance(message, LinkTimer):
            self._uplink.check_for_silence(message)
        elif isinstance(message, DispatcherAlive):
            self._uplink.notice_watchdog(message.alive)
        elif not isinstance(message, Power):  # the sensors tell of that
            raise TypeError(f"a car's program cannot read {message!r}")

    def _take_door_press(self, button: str) -> None:
        if button == "close":
            self._stop.take("hurry")
        elif self._io.sensors.drive == "resting" and not self._supervisor.mode.recalls:
            self._stop.press_open()
