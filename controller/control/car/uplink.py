"""A car's end of its link to the dispatcher, and what the car does when that falls silent."""

from typing import NamedTuple

from attrs import define, field

from controller.control.car.steering import Steering
from controller.control.link import SILENCE_US, Link
from controller.kernel.actor import WAKE, build
from controller.kernel.time import SECOND
from controller.kernel.wire import Port
from controller.model.car_io import CarIO
from controller.model.layout import CarSpec
from controller.model.messages import Connection, FloorCalls, Keyed, OpenFor, Orders
from controller.model.picture import Call, Car


class LinkTimer(NamedTuple):
    token: int


@define(eq=False)
class Uplink:
    io: CarIO
    port: Port
    spec: CarSpec
    dispatcher: int  # its address
    steering: Steering
    reports_every_change: bool  # or wakes the dispatcher only when its plan changes
    isolated: bool = False  # the dispatcher has been silent for too long
    _dispatcher_alive: bool = True  # if not, what still comes from it has been long on its way
    _expecting: Keyed = ()  # who has keyed in for this stop, and is yet to board
    _expecting_by_deck: dict[int, Keyed] = field(factory=dict)
    _link: Link = field(factory=Link)
    _riser: dict[int, tuple[Call, ...]] = field(factory=dict)  # each hall's calls
    # These two are only ever compared, to tell whether a report has anything new.
    _plan: object = None  # the present run, or else the present rest
    _news: object = None  # the last report, or the part of it that the algorithm follows

    def _listens(self) -> bool:
        return self._link.up and self._dispatcher_alive

    def check_link(self) -> None:
        """A dead wire is to the car as a pulled plug."""
        works = not ("unplug" in self.io.sensors.switches or self.port.is_dead)
        if works and not self._link.up:
            self._link.restore()
            self._tell_connection(up=True)
        elif self._link.up and not works:
            self.io.actor.after(SILENCE_US, LinkTimer(self._link.cut()))

    def rejoin(self) -> None:
        """Back in service, ask for fresh orders. If none can come, silence ends the wait."""
        if self._link.up and not self.isolated:
            self.steering.calls.await_orders()
            self._tell_connection(up=True)

    def expect(self, keyed: Keyed, deck: int) -> bool:
        """The answer is whether that is news."""
        before, self._expecting_by_deck[deck] = self._expecting, keyed
        self._expecting = keyed + self._expecting_by_deck.get(1 - deck, ())
        return self._expecting != before

    def expect_nobody(self) -> None:
        self._expecting, self._expecting_by_deck = (), {}

    def take_orders(self, orders: Orders) -> None:
        if not self._listens():
            return
        if self.isolated:  # the roll call that ends this may be late, or lost; orders do as well
            self.answer_roll_call()
        calls, given = self.steering.calls, orders.calls
        if self.port.uses_packets:  # the dispatcher may not have heard of the last stop yet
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
        """The simple rule: answer every call on the riser that it can serve."""
        self.isolated = True
        lit = [call for calls in self._riser.values() for call in calls]
        own = tuple(call for call in lit if self.spec.number in call.cars)
        self.steering.calls.take_orders(own, park=None, hold=False)

    def read_riser(self, lit: FloorCalls) -> None:
        self._riser[lit.hall] = lit.calls
        if self.isolated:
            self._go_it_alone()

    def _tell_connection(self, up: bool) -> None:
        self.io.actor.send(self.dispatcher, Connection(self.spec.number, up))

    def report(self) -> None:
        """Keep the dispatcher's picture current, and wake it for what its algorithm follows."""
        if not self._link.up:
            return
        spec, steering, sensors = self.spec, self.steering, self.io.sensors
        signs, stop, mode = steering.signs, steering.stop, steering.supervisor.mode
        door, in_service = sensors.door, not mode.refuses_hall_calls
        available = in_service and sensors.load < steering.bypass_from
        if door == "open":
            closes_us = stop.dwell_until_us
            if stop.closing_delay_us and sensors.beam_clear_us + stop.closing_delay_us > closes_us:
                closes_us = sensors.beam_clear_us + stop.closing_delay_us
            closes_at = closes_us / SECOND + spec.timing.closing
        elif door == "opening":
            closes_at = sensors.door_done_us / SECOND + spec.timing.dwell + spec.timing.closing
        else:
            closes_at = sensors.door_done_us / SECOND
        # By position, in the order of Car's fields: by name, a whole run takes 7% longer.
        fields = (
            spec.number,
            sensors.floor,
            signs.direction,
            door,
            steering.calls.lit,  # car_calls
            sensors.load,
            spec.capacity,
            available,
            in_service,
            mode.name,  # mode
            spec.bypass_load,
            sensors.entered,
            closes_at,
            stop.committed,
            self._expecting if signs.admits else (),  # expecting
            sensors.last_run,
            sensors.run,
            False,  # braking: it changes with time alone, so `View` works it out
            spec.serves,
        )
        if self.port.uses_packets:  # then every report goes as one, and can be lost
            if fields != self._news:
                self._news = fields
                self.port.send(self.dispatcher, build(Car, fields))
            return
        self.io.actor.leave_note(self.dispatcher, build(Car, fields))
        if self.reports_every_change:
            news: object = fields
        else:
            # The algorithm foresaw the stop at the end of a run, with all its door moves. So the
            # plan changes only when the doors have closed again.
            if sensors.locked:
                self._plan = sensors.run or (
                    sensors.floor,
                    steering.calls.stops,
                    sensors.door_done_us,
                )
            news = (self._plan, signs.direction, available, mode.name)
        if news != self._news:
            self._news = news
            self.io.actor.send(self.dispatcher, WAKE)
