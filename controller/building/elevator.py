"""An elevator: machinery, a control program, riders, and their mail with the other actors."""

from typing import NamedTuple

from attrs import define, field

from controller.building.addresses import DISPATCHER, FLOOR, GENERATOR
from controller.building.cabin import Cabin, TransferDone
from controller.building.control import Control, Rescan
from controller.building.machinery import DoorTimer, DriveTimer, Machinery
from controller.building.messages import (
    Boarder,
    CarPress,
    Connection,
    DispatcherSilent,
    DoorPress,
    Doorway,
    FloorCalls,
    Gone,
    Hail,
    Locked,
    Offer,
    Orders,
    Power,
    PowerReport,
    RollCall,
    Switch,
)
from controller.building.supervisor import Supervisor
from controller.config.schema import Config
from controller.config.site import Site
from controller.dispatch.picture import Call, Car
from controller.dispatch.timing import Timing
from controller.kernel.actor import Actor, handles
from controller.kernel.time import SECOND, microseconds
from devices.drive import Drive
from devices.link import SILENCE_US, Link
from devices.load_sensor import LoadSensor


class LinkTimer(NamedTuple):
    token: int


@define(kw_only=True, eq=False)
class Elevator(Actor):
    number: int
    config: Config
    site: Site
    timing: Timing
    _car: Machinery = field(init=False)
    _supervisor: Supervisor = field(init=False)
    _control: Control = field(init=False)
    _cabin: Cabin = field(init=False)
    _link: Link = field(factory=Link)
    _riser: dict[int, tuple[Call, ...]] = field(factory=dict)
    _troubled: bool = False  # whether the mode needs watching
    _hailed: bool = False  # whether someone may be waiting to get in
    _floor_wants_gone: int | None = None
    _shown: Doorway | None = None
    _reported: Car | None = None
    _news: tuple[object, ...] = ()
    _power_report: PowerReport | None = None

    def start(self) -> None:
        site, index = self.site, self.number - 1
        drive = Drive(len(site.floors), site.start_floors[index])
        self._car = Machinery(
            self, self.number, self.timing, drive, LoadSensor(site.capacities[index])
        )
        self._supervisor = Supervisor(self._car, site.lobby)
        self._cabin = Cabin(self._car, self._supervisor)
        self._control = Control(
            self._car,
            self._supervisor,
            bypass_load=site.bypass_loads[index],
            reopens=self.config.doors.reopen,
            dwell_us=microseconds(self.timing.dwell),
        )
        self._report()

    def react(self) -> None:
        car, control = self._car, self._control
        if self._troubled:
            self._supervisor.update()
        if car.door.state == "open" and not (car.passing or control.offering):
            self._cabin.let_one_out()
        control.scan()
        if not car.locked:
            self._work_the_doorway()
        if self._floor_wants_gone and car.drive.state != "starting":
            self.send(FLOOR[self._floor_wants_gone], Gone(self.number))
            self._floor_wants_gone = None
        if self._troubled:
            self._watch_mode()
        self._report()

    # Timers.

    @handles(DriveTimer)
    def _drive_timer(self, timer: DriveTimer) -> None:
        self._car.finish_drive_move(timer)

    @handles(DoorTimer)
    def _door_timer(self, timer: DoorTimer) -> None:
        if self._car.finish_door_move(timer):
            self._control.notice_door()
            if self._car.door.state == "open" and self._car.scale.load:
                self._cabin.fill_doorway(0)  # riders wait for the landing door to follow
            # With no dwell, the doors could close before the floor's hail has come.
            self._hailed = self._car.door.state == "open" and (
                self._hailed or not self.timing.dwell
            )

    @handles(TransferDone)
    def _transfer_done(self, done: TransferDone) -> None:
        self._car.passing = False

    @handles(Rescan)
    def _rescan(self, rescan: Rescan) -> None:
        """`react` follows."""

    # The floor.

    @handles(Hail)
    def _hear_hail(self, hail: Hail) -> None:
        self._control.hear(hail)
        self._hailed |= hail.people

    @handles(Boarder)
    def _take_answer(self, boarder: Boarder) -> None:
        self._control.offering = False
        self._hailed |= boarder.more
        if boarder.person:
            self._control.committed = True
            self._cabin.take_in(boarder.person)

    @handles(Locked)
    def _lock(self, locked: Locked) -> None:
        self._car.locked = True
        if locked.left_behind:
            self._floor_wants_gone = self._car.drive.floor

    def _work_the_doorway(self) -> None:
        car, control = self._car, self._control
        self._show_doorway()
        if car.door.state != "open" or car.passing or control.offering:
            return
        if self._hailed and control.boarding and car.scale.load < car.scale.capacity:
            self._hailed, control.offering = False, True
            self.send(FLOOR[car.drive.floor], Offer(self.number))
        else:
            control.close_if_due()
            self._show_doorway()

    def _show_doorway(self) -> None:
        car, control = self._car, self._control
        if car.door.state == "closed":
            state: tuple[object, ...] = (self.number, "closed", None, False, ())
        else:
            state = (self.number, car.door.state, control.direction, control.boarding)
            state += (control.answered,)
        if state != self._shown:
            self._shown = Doorway._make(state)
            self.send(FLOOR[car.drive.floor], self._shown)

    # Buttons, faults and switches.

    @handles(CarPress)
    def _press(self, press: CarPress) -> None:
        if not self._supervisor.mode.refuses_car_calls:
            self._car.press(press.floor)

    @handles(DoorPress)
    def _press_door_button(self, press: DoorPress) -> None:
        self._control.press_door_button(press.button)

    @handles(Switch)
    def _throw(self, switch: Switch) -> None:
        self._troubled = True
        if switch.kind != "unplug":
            self._car.throw(switch)
        elif switch.on:
            self.after(SILENCE_US, LinkTimer(self._link.cut()))
        else:
            self._link.restore()
            self.send(DISPATCHER, Connection(self.number, up=True))

    @handles(Power)
    def _take_power(self, power: Power) -> None:
        self._troubled = True
        self._car.supply = power.supply
        if power.supply == "mains":
            self._power_report = None

    def _watch_mode(self) -> None:
        supervisor = self._supervisor
        before = supervisor.mode
        supervisor.update()
        if supervisor.mode != before:  # the scan itself has changed it
            self.after(0, Rescan())
        if (
            self._car.supply != "mains"
            and (report := supervisor.power_report()) != self._power_report
        ):
            self._power_report = report
            self.send(GENERATOR, report)
        self._troubled = not supervisor.settled

    # The dispatcher.

    @handles(Orders)
    def _take_orders(self, orders: Orders) -> None:
        if self._link.up:
            self._control.take_hall_calls(orders.calls)
            self._control.park = orders.park

    @handles(RollCall)
    def _answer_roll_call(self, roll_call: RollCall) -> None:
        if self._link.up:
            self._supervisor.isolated, self._reported, self._news = False, None, ()

    @handles(LinkTimer)
    def _link_timer(self, timer: LinkTimer) -> None:
        if self._link.silent_since(timer.token):
            self.send(DISPATCHER, Connection(self.number, up=False))
            self._go_it_alone(DispatcherSilent())

    @handles(DispatcherSilent)
    def _go_it_alone(self, silent: DispatcherSilent) -> None:
        self._troubled = self._supervisor.isolated = True
        self._control.park = None
        self._answer_every_lit_button()

    @handles(FloorCalls)
    def _read_riser(self, lit: FloorCalls) -> None:
        self._riser[lit.floor] = lit.calls
        if self._supervisor.isolated:
            self._answer_every_lit_button()

    def _answer_every_lit_button(self) -> None:
        self._control.take_hall_calls(tuple(call for each in self._riser.values() for call in each))

    def _report(self) -> None:
        """Keep the dispatcher's picture current, but wake it only for what may change its mind."""
        if not self._link.up:
            return
        car, control, mode = self._car, self._control, self._supervisor.mode
        door, scale = car.door.state, car.scale
        in_service = not mode.refuses_hall_calls
        available = in_service and scale.load < control.bypass_load
        if door == "closed":
            closes_at = 0.0
        elif door == "closing":
            closes_at = car.door_done_us / SECOND
        else:
            until = (
                control.dwell_until_us if door == "open" else car.door_done_us + control.dwell_us
            )
            closes_at = until / SECOND + self.timing.closing
        report = Car(
            self.number,
            car.drive.floor,
            control.direction,
            door,
            car.lit,
            scale.load,
            scale.capacity,
            available,
            in_service,
            mode.name,
            control.bypass_load,
            scale.entered,
            closes_at,
            control.committed,
            car.last_run,
            car.run,
        )
        if report == self._reported:
            return
        self._reported = report
        news = (car.run, car.locked, control.direction, car.stops, available, mode.name)
        if news == self._news:
            self.leave_note(DISPATCHER, report)
        else:
            self._news = news
            self.send(DISPATCHER, report)
