"""The dispatcher builds a picture from its mail, and asks the algorithm who takes which call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from controller.building.banks import Bank
from controller.control.group.optional_answers import ParkingOrders, Timekeeping
from controller.control.group.passing import PassingTimer, PassingWatch
from controller.control.group.state import GroupState
from controller.dispatch.answers import Answer, Assignment, wrong_in_assignment
from controller.dispatch.plugins import Plugin
from controller.dispatch.protocol import Traits
from controller.dispatch.view import View
from controller.events.types import CallAssigned, KeypadsFitted
from controller.kernel.actor import OUTSIDE, Actor, Wake
from controller.kernel.numbers import as_int
from controller.kernel.time import SECOND
from controller.kernel.wire import (
    SILENCE_US,
    WIRE_MAIL,
    Ack,
    Link,
    Loss,
    Packet,
    Resend,
    WireEnd,
    Wiring,
)
from controller.signals.addresses import car_address, hall_addresses
from controller.signals.messages import (
    AlgorithmTimer,
    Connection,
    DispatcherAlive,
    Disturbed,
    FloorCalls,
    Orders,
    Riser,
    RollCall,
    Switch,
)
from controller.signals.reports import Call, Car

_WRONG_CAR: Final = (
    "gave a call to a car that cannot serve it, so such calls go to the soonest car that can; "
    "to choose that car, keep to call.cars"
)
_NOT_IN_SERVICE: Final = (
    "gave a call to a car that is out of service, which is ignored; look at available"
)

Asks = Callable[[View], bool]


class Retry:
    """A timer to ask again about calls with no car. Stale unless it comes at `_retry_at`."""


class Watchdog(NamedTuple):
    """Runs out when a dispatcher that crashed has been silent for too long."""

    token: int


@dataclass(kw_only=True, eq=False)
class Dispatcher(Actor):
    bank: Bank
    algorithm: Plugin
    wiring: Wiring
    # Only in a manual run, which never calls `assign`: whether a view goes outside as a question.
    asks_outside: Asks | None = None
    _traits: Traits = field(init=False)
    _is_always_asked: bool = field(init=False)  # even when there is no call
    _state: GroupState = field(init=False)  # lost in a crash
    _passing: PassingWatch = field(init=False)
    _parking: ParkingOrders = field(init=False)
    _timekeeping: Timekeeping = field(init=False)
    _wire: WireEnd = field(init=False)
    _bus: Link = field(default_factory=Link)  # down while it is crashed: it then ignores all mail
    _cut_off: set[int] = field(default_factory=set)  # the cars whose links are silent
    _orders: dict[int, Orders] = field(default_factory=dict)  # the last that each car was sent
    _riser: bool | None = False  # None after a restart, when the floors may have either
    _asked_at: int | None = None
    _retry_at: int | None = None
    # Whether this delivery is a reason to ask the algorithm. One that learns or counts time would
    # answer differently if it were also asked for stale timers, or the wires' own traffic.
    _has_news: bool = False

    def start(self) -> None:
        self._wire = WireEnd(self, self.wiring)
        self._parking = ParkingOrders(self.bank, self.algorithm)
        self._timekeeping = Timekeeping(self, self.algorithm)
        self._boot()
        if self._traits.keypads:
            self.emit(KeypadsFitted(self.t, "keypads_fitted"))

    def _boot(self) -> None:
        self._state = GroupState(self.bank)
        self._passing = PassingWatch(self, self._state, self.bank)
        traits = self._traits = Traits.of(self.algorithm.instance)
        self._is_always_asked = traits.park or traits.hold_cars or traits.wake_at

    # Mail.

    def read(self, message: object) -> None:
        if isinstance(message, Car):
            self._take_report(message)  # one that is news comes with a `Wake`
        elif isinstance(message, Wake):
            self._has_news = True
        elif isinstance(message, FloorCalls):
            self._take_calls(message)
        elif isinstance(message, PassingTimer):
            if self._bus.up:
                self._passing.confirm(message)
        elif isinstance(message, Retry):
            self._has_news |= self._retry_at == self.now
        elif isinstance(message, AlgorithmTimer):
            self._has_news |= self._timekeeping.alarm_us == self.now
        elif isinstance(message, Answer):
            self._carry_out(message.assignment, message.view)
        elif isinstance(message, Disturbed):
            self._asked_at = None
        elif isinstance(message, WIRE_MAIL):
            self._take_from_wire(message)
        elif isinstance(message, Connection):
            self._notice_link(message)
        elif isinstance(message, Switch):
            if message.on:
                self._crash()
            else:
                self._restart()
        elif isinstance(message, Watchdog):
            self._trip_watchdog(message)
        else:
            super().read(message)

    def _take_report(self, car: Car) -> None:
        if self._bus.up:
            before = self._state.update_car(car)
            if car.run != before.run:
                self._passing.watch(car, self._state.oldest_first)

    def _take_calls(self, lit: FloorCalls) -> None:
        if not self._bus.up:
            return
        self._has_news = True
        if new := self._state.update_hall(lit.hall, lit.calls):
            self._asked_at = None
            for car in self._state.cars.values():
                self._passing.watch(car, new)

    def _take_from_wire(self, mail: Packet | Ack | Resend | Loss) -> None:
        message = self._wire.take(mail)
        if isinstance(message, Car) and message.number in self._cut_off:
            return  # a late packet must not make a car that is cut off look alive
        if message is not None:
            self.read(message)
            self._has_news = True
        elif isinstance(mail, Loss) and self._wire.is_dead:
            self._has_news = True  # no report will come, but `_follow_up` must switch the riser on

    def _notice_link(self, connection: Connection) -> None:
        if connection.up:
            self._cut_off.discard(connection.car)
            if self._bus.up:
                self._call_roll(connection.car)
        else:
            self._cut_off.add(connection.car)
            if self._bus.up:
                self._state.lose_car(connection.car)
            self._has_news = True

    def _crash(self) -> None:
        self._wire.forget()
        self._timekeeping.forget(self._state)
        self.after(SILENCE_US, Watchdog(self._bus.cut()))

    def _restart(self) -> None:
        self._bus.restore()
        self.algorithm.renew(self.t)
        self._boot()
        self._riser = self._asked_at = None
        for number in self.bank.local_cars:
            self.send(car_address(self.bank, number), DispatcherAlive(True))
            self._call_roll(number)
        for hall in hall_addresses(self.bank):
            self._wire.send(hall, RollCall())
        self._has_news |= self._wire.is_dead  # if not, it waits for the answers

    def _trip_watchdog(self, watchdog: Watchdog) -> None:
        if self._bus.silent_since(watchdog.token):
            for number in self.bank.local_cars:
                self.send(car_address(self.bank, number), DispatcherAlive(False))
            self._switch_riser(True)

    # Deciding.

    def react(self) -> None:
        has_news, self._has_news = self._has_news, False
        if not (has_news and self._bus.up):
            return
        # What changes within the instant of an answer follows from that answer, so the algorithm
        # is asked once an instant. A new call, or the console, sets `_asked_at` back.
        if self._asked_at == self.now or not (self._state.calls or self._is_always_asked):
            self._follow_up()
            return
        self._asked_at, view = self.now, self._view()
        if not self._state.calls:
            self._carry_out({}, view)
        elif self.asks_outside:
            self._ask_outside(view, self.asks_outside(view))
        else:
            self._carry_out(self._ask(view), view)

    def _ask(self, view: View) -> Assignment:
        answer: Assignment = self.algorithm.ask("assign", self.t, view)
        if reason := wrong_in_assignment(answer, view):
            raise self.algorithm.illegal("assign", self.t, answer, reason)
        return answer

    def _ask_outside(self, view: View, wanted: bool) -> None:
        if self._traits.watch:  # its `park` may go by what it would have seen in `assign`
            self.algorithm.ask("watch", self.t, view)
        if wanted:
            self.send(OUTSIDE, view)
        else:
            self._carry_out({}, view)

    def _carry_out(self, assignment: Assignment, view: View) -> None:
        state, traits = self._state, self._traits
        if assignment:
            self._assign(assignment)
            if view.calls is not state.oldest_first and self._is_always_asked:
                view = self._view()  # the algorithm's other members see what `assign` has done
        openings = self._parking.ask(view, state, self._wire.uses_packets) if traits.park else {}
        if traits.hold_cars or traits.wake_at:
            self._timekeeping.ask(view, state, traits)
        self._follow_up()
        # After the orders: a car opens only if it has no calls, and they may take its last away.
        for number, opening in openings.items():
            self._wire.send(car_address(self.bank, number), opening)

    def _follow_up(self) -> None:
        state = self._state
        # With no car in service there is nothing to ask, and a car that returns reports itself.
        retries = state.could_assign()
        self._retry_at = self.now + SECOND if retries else None
        if retries:
            self.after(SECOND, Retry())
        self._send_orders()
        if state.silent or self._riser is not False:
            # Cars that are cut off answer the buttons themselves only if no other car can.
            self._switch_riser(state.needs_silent_cars())

    def _view(self) -> View:
        state, random = self._state, self.algorithm.random
        cars = tuple(state.cars.values())
        return View(self.t, self.bank, state.oldest_first, cars, state.boardings, random)

    def _assign(self, answer: Assignment) -> None:
        state, who = self._state, "an answer" if self.asks_outside else self.algorithm.name
        for call in state.oldest_first:
            given = answer.get(call, call.car)
            number = None if given is None else as_int(given)
            if number and number not in call.cars:
                self.algorithm.warn_once(f"{who} {_WRONG_CAR}")
                number = _car_that_can(self._view(), call) or call.car
            if number == call.car:
                continue
            if number and not state.cars[number].in_service:
                self.algorithm.warn_once(f"{who} {_NOT_IN_SERVICE}")
                continue
            state.assign(call, number)
            name, car = ("call_assigned", number) if number else ("call_taken_back", call.car or 0)
            self.emit(CallAssigned(self.t, name, call.id, call.floor, call.direction, car))

    def _send_orders(self) -> None:
        state = self._state
        for number in sorted(state.stale_orders):
            calls = tuple(call for call in state.oldest_first if call.car == number)
            orders = Orders(calls, state.parking.get(number), number in self._timekeeping.held)
            if orders != self._orders.get(number):
                self._orders[number] = orders
                self._wire.send(car_address(self.bank, number), orders)
        state.stale_orders.clear()

    def _call_roll(self, number: int) -> None:
        self._orders.pop(number, None)
        self._state.stale_orders.add(number)
        self._wire.send(car_address(self.bank, number), RollCall())

    def _switch_riser(self, on: bool) -> None:
        if on != self._riser:
            self._riser = on
            for hall in hall_addresses(self.bank):
                self.send(hall, Riser(on))


def _car_that_can(view: View, call: Call) -> int | None:
    """Returns the soonest car that can serve the call. One that has it, and has room, keeps it."""
    if call.car and view.is_available(call.car):
        return call.car
    able = [car for car in view.cars if car.in_service and car.number in call.cars]
    best = min(able, key=lambda car: (not car.available, view.eta(car, call)), default=None)
    return best.number if best else None
