"""An elevator: machinery, a control program, riders, and their mail with the other actors."""

from attrs import define, field

from controller.building.addresses import FLOOR, GENERATOR
from controller.building.cabin import Cabin
from controller.building.control import Control
from controller.building.machinery import DoorTimer, DriveTimer, Machinery
from controller.building.messages import (
    Boarder,
    CarPress,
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
from controller.building.uplink import LinkTimer, Uplink
from controller.config.schema import Config
from controller.config.site import Site
from controller.dispatch.timing import Timing
from controller.kernel.actor import WAKE, Actor, build, handles
from controller.kernel.time import microseconds
from devices.drive import Drive
from devices.load_sensor import LoadSensor

_CLOSED = Doorway(0, "closed")


@define(kw_only=True, eq=False)
class Elevator(Actor):
    number: int
    config: Config
    site: Site
    timing: Timing
    reports_every_change: bool
    _car: Machinery = field(init=False)
    _supervisor: Supervisor = field(init=False)
    _control: Control = field(init=False)
    _cabin: Cabin = field(init=False)
    _uplink: Uplink = field(init=False)
    _troubled: bool = False  # whether the mode needs watching
    _hailed: bool = False  # whether someone may be waiting to get in
    _floor_wants_gone: int | None = None
    _awaits_landing_door: bool = False
    _shown: Doorway = _CLOSED
    _shown_at: int = -1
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
        self._uplink = Uplink(self._control, self.reports_every_change)
        self._uplink.report()

    def react(self) -> None:
        car, control = self._car, self._control
        if self._awaits_landing_door:
            # More mail is sure to come in this instant, so everything else can wait for it.
            self._awaits_landing_door = False
            self._show_doorway()
            return
        if self._troubled:
            self._update_mode()
        riders_leaving = car.door.state == "open" and not control.offering and self._cabin.let_out()
        control.scan()
        if not car.locked:
            self._work_the_doorway(riders_leaving)
        if self._floor_wants_gone and car.drive.state != "starting":
            self.send(FLOOR[self._floor_wants_gone], Gone(self.number))
            self._floor_wants_gone = None
        if self._troubled:
            self._watch_mode()
        # An offer for this instant is answered before the dispatcher looks.
        if not control.offering or car.passing_until_us > self.now:
            self._uplink.report()

    # Timers.

    @handles(DriveTimer)
    def _drive_timer(self, timer: DriveTimer) -> None:
        self._car.finish_drive_move()

    @handles(DoorTimer)
    def _door_timer(self, timer: DoorTimer) -> None:
        car = self._car
        if not car.finish_door_move():
            return
        self._control.notice_door()
        if car.door.state == "closed":
            self._hailed, self._uplink.expecting, self._awaits_landing_door = False, (), True
            return
        if car.scale.load:
            self._awaits_landing_door = True
            self.after(0, WAKE)

    # The floor.

    @handles(Hail)
    def _hear_hail(self, hail: Hail) -> None:
        self._control.hear(hail)
        self._hailed |= hail.people
        self._uplink.expecting = hail.keyed

    @handles(Boarder)
    def _take_answer(self, boarder: Boarder) -> None:
        self._control.offering = False
        self._hailed |= boarder.more
        self._uplink.expecting = boarder.keyed
        if boarder.person:
            self._control.committed = True
            self._cabin.take_in(boarder.person)

    @handles(Locked)
    def _lock(self, locked: Locked) -> None:
        self._car.locked = True
        if locked.left_behind:
            self._floor_wants_gone = self._car.drive.floor

    def _work_the_doorway(self, riders_leaving: bool) -> None:
        car, control = self._car, self._control
        self._show_doorway()
        if car.door.state != "open" or control.offering:
            return
        if riders_leaving:
            control.rescan_at(car.passing_until_us)
        elif self._hailed and control.boarding and car.scale.load < car.scale.capacity:
            self._hailed, control.offering = False, True
            until_free = max(0, car.passing_until_us - self.now)
            self.send(FLOOR[car.drive.floor], Offer(self.number), until_free)
        else:
            control.close_if_due()
            if car.door.state != self._shown.door:
                self._show_doorway()

    def _show_doorway(self) -> None:
        car, control = self._car, self._control
        door, boarding = car.door.state, control.boarding
        state = (self.number, door, control.direction, boarding, control.answered)
        if state == self._shown or (door == "closed" and self._shown.door == "closed"):
            return
        self._shown = doorway = build(Doorway, state)
        if door == "open" and control.dwell_until_us <= self.now:
            self._hailed = True  # with no dwell left, only an offer makes the doors wait for a hail
        # That the doors are closing matters to nobody until someone comes or they have closed.
        if door == "closing" and boarding and self._shown_at != self.now:
            self.leave_note(FLOOR[car.drive.floor], doorway)
        else:
            self._shown_at = self.now
            self.send(FLOOR[car.drive.floor], doorway)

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
        if switch.kind == "unplug":
            self._uplink.plug(not switch.on)
        else:
            self._car.throw(switch)

    @handles(Power)
    def _take_power(self, power: Power) -> None:
        self._troubled = True
        self._car.supply = power.supply
        if power.supply == "mains":
            self._power_report = None

    def _update_mode(self) -> bool:
        """Whether it has changed."""
        before = self._supervisor.mode
        self._supervisor.update()
        if before.refuses_hall_calls and not self._supervisor.mode.refuses_hall_calls:
            self._uplink.rejoin()
        return self._supervisor.mode != before

    def _watch_mode(self) -> None:
        supervisor = self._supervisor
        if self._update_mode():  # the scan itself has changed it
            self.after(0, WAKE)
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
        self._uplink.take_orders(orders)

    @handles(RollCall)
    def _answer_roll_call(self, roll_call: RollCall) -> None:
        self._uplink.answer_roll_call()

    @handles(LinkTimer)
    def _link_timer(self, timer: LinkTimer) -> None:
        self._troubled = True
        self._uplink.check_for_silence(timer)

    @handles(DispatcherSilent)
    def _notice_silence(self, silent: DispatcherSilent) -> None:
        self._troubled = True
        self._uplink.go_it_alone()

    @handles(FloorCalls)
    def _read_riser(self, lit: FloorCalls) -> None:
        self._uplink.read_riser(lit)
