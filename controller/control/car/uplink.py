"""A car's end of its link to the dispatcher, and what the car does when that falls silent."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from controller.building.cars import CarSpec
from controller.control.car.steering import Steering
from controller.kernel.actor import Wake
from controller.kernel.time import SECOND
from controller.kernel.wire import SILENCE_US, Link, WireEnd
from controller.signals.io import CarIO
from controller.signals.messages import Connection, FloorCalls, Keyed, OpenFor, Orders
from controller.signals.reports import Call, Car


class LinkTimer(NamedTuple):
    """Runs out when a link that was cut has been silent for too long."""

    token: int


@dataclass(eq=False)
class Uplink:
    io: CarIO
    wire: WireEnd
    spec: CarSpec
    dispatcher: int  # its address
    steering: Steering
    reports_every_change: bool  # or wakes the dispatcher only when its plan changes
    isolated: bool = False  # the dispatcher has been silent for too long
    _dispatcher_alive: bool = True  # if not, what still comes from it has been long on its way
    _expecting: Keyed = ()  # who has keyed in for this stop, and is yet to board
    _expecting_by_deck: dict[int, Keyed] = field(default_factory=dict)
    _link: Link = field(default_factory=Link)
    _riser: dict[int, tuple[Call, ...]] = field(default_factory=dict)  # each hall's calls
    # These two are only ever compared, to tell whether a report has anything new.
    _plan: Any = None  # the present run, or else the present rest
    _news: Any = None  # the last report, or the part of it that the algorithm follows

    def _listens(self) -> bool:
        return self._link.up and self._dispatcher_alive

    def check_link(self) -> None:
        """Notices that the link has failed or is back. A dead wire is like a pulled plug."""
        works = not ("unplug" in self.io.sensors.switches or self.wire.is_dead)
        if works and not self._link.up:
            self._link.restore()
            self._tell_connection(up=True)
        elif self._link.up and not works:
            self.io.actor.after(SILENCE_US, LinkTimer(self._link.cut()))

    def rejoin(self) -> None:
        """Asks for fresh orders, once back in service. If none can come, silence ends the wait."""
        if self._link.up and not self.isolated:
            self.steering.calls.await_orders()
            self._tell_connection(up=True)

    def expect(self, keyed: Keyed, deck: int) -> None:
        self._expecting_by_deck[deck] = keyed
        self._expecting = keyed + self._expecting_by_deck.get(1 - deck, ())

    def expect_nobody(self) -> None:
        self._expecting, self._expecting_by_deck = (), {}

    def take_orders(self, orders: Orders) -> None:
        if not self._listens():
            return
        if self.isolated:  # the roll call that ends this may be late, or lost; orders do as well
            self.answer_roll_call()
        calls, given = self.steering.calls, orders.calls
        if self.wire.uses_packets:  # the dispatcher may not have heard of the last stop yet
            given = tuple([call for call in given if call not in calls.lately_answered])
        calls.take_orders(given, orders.park, orders.hold)

    def open_for(self, order: OpenFor) -> None:
        if self._listens() and order.floor == self.io.sensors.floor:
            self.steering.open_for(order.direction)

    def answer_roll_call(self) -> None:
        if self._listens():
            self.isolated, self._news = False, None

    def notice_watchdog(self, dispatcher_alive: bool) -> None:
        self._dispatcher_alive = dispatcher_alive
        if not dispatcher_alive:
            self._go_it_alone()

    def check_for_silence(self, timer: LinkTimer) -> None:
        if self._link.silent_since(timer.token):
            self._tell_connection(up=False)
            self._go_it_alone()

    def _go_it_alone(self) -> None:
        """Takes, for want of orders, every call on the riser that it can serve."""
        self.isolated = True
        lit = [call for calls in self._riser.values() for call in calls]
        own = tuple(call for call in lit if self.spec.local_number in call.cars)
        self.steering.calls.take_orders(own, park=None, hold=False)

    def read_riser(self, lit: FloorCalls) -> None:
        self._riser[lit.hall] = lit.calls
        if self.isolated:
            self._go_it_alone()

    def _tell_connection(self, up: bool) -> None:
        self.io.actor.send(self.dispatcher, Connection(self.spec.local_number, up))

    def report(self) -> None:
        """Keeps the dispatcher's picture current, and wakes it for what its algorithm follows."""
        if not self._link.up:
            return
        car = self._picture()
        if self.wire.uses_packets:  # then every report goes as one, and can be lost
            if car != self._news:
                self._news = car
                self.wire.send(self.dispatcher, car)
            return
        self.io.actor.leave_note(self.dispatcher, car)
        news = car if self.reports_every_change else self._outline(car)
        if news != self._news:
            self._news = news
            self.io.actor.send(self.dispatcher, Wake())

    def _picture(self) -> Car:
        spec, steering, sensors, signs = self.spec, self.steering, self.io.sensors, self.io.signs
        # By position, as keywords would make the commonest message three times as dear.
        return Car(
            sensors.floor,
            False,  # braking
            spec.local_number,
            spec.capacity,
            spec.bypass_load,
            spec.local_floors,
            steering.supervisor.mode.name,
            signs.in_service,
            steering.is_available(),
            signs.direction,
            steering.calls.lit,
            sensors.run,
            sensors.last_run,
            sensors.door,
            self._closes_at(),
            steering.stop.committed,
            self._expecting if signs.admits else (),
            sensors.load,
            sensors.entered,
        )

    def _closes_at(self) -> float:
        sensors, stop, timing = self.io.sensors, self.steering.stop, self.spec.timing
        if sensors.door == "open":
            return stop.after_closing_delay(stop.dwell_until_us) / SECOND + timing.closing
        if sensors.door == "opening":
            return sensors.door_done_us / SECOND + timing.dwell + timing.closing
        return sensors.door_done_us / SECOND

    def _outline(self, car: Car) -> object:
        """Returns the part of a report that an algorithm with `follows_runs_only` cares for."""
        # The algorithm foresaw the stop at the end of a run, with all its door moves. So the plan
        # changes only when the doors have closed again.
        sensors = self.io.sensors
        if sensors.locked:
            self._plan = car.run or (car.floor, self.steering.calls.stops, sensors.door_done_us)
        return self._plan, car.direction, car.available, car.mode
