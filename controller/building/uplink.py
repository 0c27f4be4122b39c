"""A car's end of its link to the dispatcher, and what it does when that falls silent."""

from typing import NamedTuple

from attrs import define, field

from controller.building.addresses import DISPATCHER
from controller.building.control import Control
from controller.building.messages import Connection, FloorCalls, Keyed, Orders
from controller.dispatch.picture import Call, Car
from controller.kernel.actor import WAKE, build
from controller.kernel.time import SECOND
from devices.link import SILENCE_US, Link


class LinkTimer(NamedTuple):
    token: int


@define
class Uplink:
    control: Control
    reports_every_change: bool
    expecting: Keyed = ()
    _link: Link = field(factory=Link)
    _riser: dict[int, tuple[Call, ...]] = field(factory=dict)
    _plan: object = None
    _news: object = None

    def plug(self, plugged_in: bool) -> None:
        car = self.control.car
        if plugged_in:
            self._link.restore()
            car.actor.send(DISPATCHER, Connection(car.number, up=True))
        else:
            car.actor.after(SILENCE_US, LinkTimer(self._link.cut()))

    def rejoin(self) -> None:
        """Ask for fresh orders. If none can come, silence ends the wait."""
        if self._link.up and not self.control.supervisor.isolated:
            self.control.awaits_orders = True
            self.control.car.actor.send(DISPATCHER, Connection(self.control.car.number, up=True))

    def take_orders(self, orders: Orders) -> None:
        if self._link.up:
            self.control.take_hall_calls(orders.calls)
            self.control.park = orders.park

    def answer_roll_call(self) -> None:
        if self._link.up:
            self.control.supervisor.isolated, self._news = False, None

    def check_for_silence(self, timer: LinkTimer) -> None:
        if self._link.silent_since(timer.token):
            car = self.control.car
            car.actor.send(DISPATCHER, Connection(car.number, up=False))
            self.go_it_alone()

    def go_it_alone(self) -> None:
        """The simple rule: answer every button that the riser shows lit."""
        self.control.supervisor.isolated, self.control.park = True, None
        self.control.take_hall_calls(tuple(call for each in self._riser.values() for call in each))

    def read_riser(self, lit: FloorCalls) -> None:
        self._riser[lit.floor] = lit.calls
        if self.control.supervisor.isolated:
            self.go_it_alone()

    def report(self) -> None:
        """Keep the dispatcher's picture current, and wake it for what its algorithm follows."""
        if not self._link.up:
            return
        control = self.control
        car, mode = control.car, control.supervisor.mode
        door, scale, timing = car.door.state, car.scale, car.timing
        in_service = not mode.refuses_hall_calls
        available = in_service and scale.load < control.bypass_load
        if door == "open":
            closes_at = control.dwell_until_us / SECOND + timing.closing
        elif door == "opening":
            closes_at = car.door_done_us / SECOND + timing.dwell + timing.closing
        else:
            closes_at = car.door_done_us / SECOND
        fields = (  # in the order of Car's
            car.number,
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
            self.expecting if control.boarding else (),
            car.last_run,
            car.run,
            False,
        )
        car.actor.leave_note(DISPATCHER, build(Car, fields))
        news: object = fields
        if not self.reports_every_change:
            # The stop at the end of a run is no news: the run foretold it.
            if car.locked:
                self._plan = car.run or (car.drive.floor, car.stops, car.door_done_us)
            news = (self._plan, control.direction, available, mode.name)
        if news != self._news:
            self._news = news
            car.actor.send(DISPATCHER, WAKE)
