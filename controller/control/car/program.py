"""A car's program. Like a PLC it is scanned after each new input: read, decide, command.

Each part alone writes its own fields:

- `Calls`: the floors that the car has been asked to visit.
- `Stop`: the door, from the wish to open it until it has closed.
- `Supervisor`: the mode, which says what faults and switches forbid.
- `Steering`: the direction and the drive. It asks the three above.
- `Uplink`: reports to the dispatcher, and its orders.
"""

from collections.abc import Callable
from typing import Any

from attrs import define, field

from controller.control.car.calls import Calls
from controller.control.car.reopenings import Reopenings
from controller.control.car.steering import Steering
from controller.control.car.stop import Stop
from controller.control.car.supervisor import Supervisor
from controller.control.car.uplink import LinkTimer, Uplink
from controller.kernel.actor import WAKE, IsNews, Reader, handles
from controller.kernel.time import microseconds
from controller.kernel.wire import WIRE_MAIL, Loss, Port
from controller.model.car_io import CarIO, SteppedUp
from controller.model.collective import bypass_from
from controller.model.layout import Bank, CarSpec
from controller.model.messages import (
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


@define(eq=False)
class CollectiveCar(Reader):
    spec: CarSpec
    bank: Bank
    reports_every_change: bool
    scan: Callable[[], None] = field(init=False)  # it is all the steering's
    _io: CarIO = field(init=False)
    _calls: Calls = field(init=False)
    _stop: Stop = field(init=False)
    _supervisor: Supervisor = field(init=False)
    _steering: Steering = field(init=False)
    _uplink: Uplink = field(init=False)
    _port: Port = field(init=False)
    troubled: bool = False  # the mode may be other than normal; only then is it worked out

    def start(self, io: CarIO) -> None:
        spec, timing, terminals = self.spec, self.spec.timing, (io, io.sensors, io.signs)
        reopenings = Reopenings(microseconds(timing.opening), spec.hall_reopenings)
        self._io, self._calls = io, Calls(io.panel, spec.decks)
        delays_us = microseconds(timing.dwell), microseconds(timing.closing_delay)
        self._stop = Stop(*terminals, spec.capacity, *delays_us, reopenings)
        self._supervisor = Supervisor(io, spec.number, spec.lobby, self.bank.generator, self._stop)
        self._steering = Steering(
            *terminals, bypass_from(spec.bypass_load), self._calls, self._stop, self._supervisor
        )
        self.scan = self._steering.scan
        self._port = Port(io.actor, self.bank.wiring)
        self._uplink = Uplink(
            io, self._port, spec, self.bank.dispatcher, self._steering, self.reports_every_change
        )
        self._uplink.check_link()
        self._uplink.report()

    # The steps before and after each `scan`.

    def supervise(self) -> None:
        self._update_mode()

    def conclude(self) -> None:
        sensors = self._io.sensors
        if sensors.door == "open" and not (
            sensors.entering
            or sensors.leaving
            or self._calls.awaits_orders  # back in service: a call here may be among them
            or ((self.troubled or self._calls.hold) and self._steering.keeps_door_open())
        ):
            self._stop.close_if_due(self._supervisor.mode)
        if self.troubled:
            if self._update_mode():  # the scan itself has changed it, so scan again
                self._io.actor.after(0, WAKE)
            self._supervisor.report_to_generator()
            self.troubled = not self._supervisor.settled
        # With the beam clear, whoever is entering steps in within this instant, before the
        # dispatcher looks. There will be a report then, so this one can be skipped.
        if not sensors.entering or sensors.beam:
            self._uplink.report()

    def _update_mode(self) -> bool:
        """Whether it has changed."""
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

    @handles(SteppedUp)
    def _notice_people(self, stepped_up: SteppedUp) -> IsNews:
        return self._steering.hear(stepped_up.direction)

    @handles(CarPress)
    def _take_press(self, press: CarPress) -> None:
        if not self._supervisor.mode.refuses_car_calls:
            self._calls.press(press.floor, press.deck)

    @handles(DoorPress)
    def _take_door_press(self, press: DoorPress) -> None:
        if press.button == "close":
            self._stop.take("hurry")
        elif self._io.sensors.drive == "resting" and not self._supervisor.mode.recalls:
            self._stop.press_open()
            self.troubled |= self._stop.held

    @handles(Switch)
    def _notice_switch(self, switch: Switch) -> None:
        self.troubled = True
        if switch.kind == "unplug":
            self._uplink.check_link()

    @handles(Power)
    def _notice_power(self, power: Power) -> None:
        self.troubled = True

    # The floor at which the car stands.

    @handles(Hail)
    def _hear_hail(self, hail: Hail) -> IsNews:
        heeded = self._steering.hear(hail.direction)
        return self._uplink.expect(hail.keyed, hail.deck) or heeded

    @handles(StillKeyed)
    def _count_keyed(self, still: StillKeyed) -> None:
        self._uplink.expect(still.keyed, still.deck)

    # The dispatcher.

    @handles(*WIRE_MAIL)
    def _take_from_wire(self, mail: Any) -> None:
        if (message := self._port.take(mail)) is not None:
            self.read(message)
        elif isinstance(mail, Loss):
            self._uplink.check_link()

    @handles(Orders)
    def _take_orders(self, orders: Orders) -> None:
        self._uplink.take_orders(orders)

    @handles(OpenFor)
    def _open_for_queue(self, order: OpenFor) -> None:
        self._uplink.open_for(order)

    @handles(RollCall)
    def _answer_roll_call(self, roll_call: RollCall) -> None:
        self._uplink.answer_roll_call()

    @handles(LinkTimer)
    def _link_timer(self, timer: LinkTimer) -> None:
        self.troubled = True
        self._uplink.check_for_silence(timer)

    @handles(DispatcherAlive)
    def _notice_watchdog(self, dispatcher: DispatcherAlive) -> None:
        self.troubled = True
        self._uplink.notice_watchdog(dispatcher.alive)

    @handles(FloorCalls)
    def _read_riser(self, lit: FloorCalls) -> None:
        self._uplink.read_riser(lit)
