"""The dispatcher builds a picture from its mail, and asks the algorithm who takes which call."""

from collections.abc import Mapping
from typing import NamedTuple

from attrs import define, field

from controller.building.addresses import CAR, FLOOR
from controller.building.board import Board
from controller.building.messages import (
    Connection,
    DispatcherSilent,
    Disturbed,
    FloorCalls,
    Orders,
    Riser,
    RollCall,
    Switch,
)
from controller.building.passing import Passing, PassingWatch
from controller.config.site import Site
from controller.dispatch.picture import Call, Car
from controller.dispatch.plugins import Plugin, is_whole
from controller.dispatch.timing import Timing
from controller.dispatch.view import View
from controller.kernel.actor import Actor, handles
from controller.kernel.time import SECOND
from controller.trace.events import CallAssigned
from devices.link import SILENCE_US, Link


class Retry(NamedTuple):
    pass


class Watchdog(NamedTuple):
    token: int


@define(kw_only=True, eq=False)
class Dispatcher(Actor):
    site: Site
    timing: Timing
    algorithm: Plugin
    _board: Board = field(init=False)
    _passing: PassingWatch = field(init=False)
    _bus: Link = field(factory=Link)
    _orders: dict[int, Orders] = field(factory=dict)
    _riser: bool | None = False  # None after a restart, when the floors may have either
    _changed: bool = False
    _asked_at: int | None = None
    _retry_at: int | None = None
    _parks: bool = False

    def start(self) -> None:
        self._board = Board(self.site)
        self._passing = PassingWatch(self, self._board, self.timing.shaft)
        self._parks = callable(getattr(self.algorithm.instance, "park", None))

    @handles(Car)
    def _take_report(self, car: Car) -> None:
        if self._bus.up:
            self._changed = True
            if self._board.update_car(car).run != car.run and car.run and self._board.calls:
                self._passing.watch(car, self._board.calls.values())

    @handles(FloorCalls)
    def _take_calls(self, lit: FloorCalls) -> None:
        if self._bus.up:
            self._changed = True
            if new := self._board.update_floor(lit.floor, lit.calls):
                self._asked_at = None
                for car in self._board.cars:
                    self._passing.watch(car, new)

    @handles(Passing)
    def _note_passing(self, passing: Passing) -> None:
        if self._bus.up:
            self._passing.confirm(passing)

    @handles(Disturbed)
    def _expect_news(self, disturbed: Disturbed) -> None:
        self._asked_at = None

    @handles(Retry)
    def _retry(self, retry: Retry) -> None:
        self._changed |= self._retry_at == self.now

    @handles(Connection)
    def _notice_link(self, connection: Connection) -> None:
        if not self._bus.up:
            return
        if connection.up:
            self._call_roll(connection.car)
        else:
            self._changed = True
            self._board.lose_car(connection.car)

    @handles(Switch)
    def _crash(self, crash: Switch) -> None:
        if crash.on:
            self.after(SILENCE_US, Watchdog(self._bus.cut()))
            return
        self._bus.restore()
        self.algorithm.renew(self.t)
        self.start()
        self._riser = self._asked_at = None
        for number in self.site.cars:
            self._call_roll(number)
        for floor in self.site.floor_numbers:
            self.send(FLOOR[floor], RollCall())

    @handles(Watchdog)
    def _trip_watchdog(self, watchdog: Watchdog) -> None:
        if self._bus.silent_since(watchdog.token):
            for number in self.site.cars:
                self.send(CAR[number], DispatcherSilent())
            self._switch_riser(True)

    def react(self) -> None:
        changed, self._changed = self._changed, False
        if not (changed and self._bus.up):
            return
        board = self._board
        # What changes within the instant of an answer follows from that answer.
        if self._asked_at != self.now and (board.calls or self._parks):
            self._asked_at = self.now
            if board.calls:
                self._assign()
            if self._parks:
                self._park()
        self._retry_at = self.now + SECOND if board.unassigned else None
        if board.unassigned:
            self.after(SECOND, Retry())
        if board.stale_orders:
            self._send_orders()
        if board.silent or self._riser is not False:
            # Cars that are cut off answer the buttons themselves only if no other car can.
            self._switch_riser(bool(board.silent) and not any(c.in_service for c in board.cars))

    def _view(self) -> View:
        board, site = self._board, self.site
        return View(
            self.t,
            len(site.levels),
            site.lobby,
            board.oldest_first,
            self.algorithm.random,
            self.timing,
            tuple(board.cars),
            board.boardings,
        )

    def _assign(self) -> None:
        board, answer = self._board, self.algorithm.ask("assign", self.t, self._view())
        if type(answer) is dict and not answer:
            return
        if not isinstance(answer, Mapping):
            raise self.algorithm.illegal("assign", self.t, answer, "it must be {call: car number}")
        for call, number in answer.items():
            if not isinstance(call, Call) or call.id not in board.calls:
                raise self.algorithm.illegal("assign", self.t, answer, "a key is not in view.calls")
            if not is_whole(number, 1, len(board.cars)):
                reason = f"{number!r:.40} is not a car number from 1 to {len(board.cars)}"
                raise self.algorithm.illegal("assign", self.t, answer, reason)
        for call in board.oldest_first:
            number = int(answer.get(call, 0))
            if number and number != call.car and board.cars[number - 1].in_service:
                board.assign(call, number)
                self.events.append(
                    CallAssigned(
                        self.t, "call_assigned", call.id, call.floor, call.direction, number
                    )
                )

    def _park(self) -> None:
        view, board = self._view(), self._board
        idle = [car.number for car in view.idle_cars]
        answer = self.algorithm.ask("park", self.t, view) if idle else {}
        if not isinstance(answer, Mapping) or not all(
            is_whole(number, 1, len(board.cars)) and is_whole(floor, 1, view.floors)
            for number, floor in answer.items()
        ):
            reason = "it must be {car number: floor}, for cars and floors that exist"
            raise self.algorithm.illegal("park", self.t, answer, reason)
        for number in self.site.cars:
            floor = answer.get(number, board.parking.get(number)) if number in idle else None
            board.park(number, floor and int(floor))

    def _send_orders(self) -> None:
        board = self._board
        for number in sorted(board.stale_orders):
            calls = tuple([call for call in board.oldest_first if call.car == number])
            orders = Orders(calls, board.parking.get(number))
            if orders != self._orders.get(number):
                self._orders[number] = orders
                self.send(CAR[number], orders)
        board.stale_orders.clear()

    def _call_roll(self, number: int) -> None:
        self._orders.pop(number, None)
        self._board.stale_orders.add(number)
        self.send(CAR[number], RollCall())

    def _switch_riser(self, on: bool) -> None:
        if on != self._riser:
            self._riser = on
            for floor in self.site.floor_numbers:
                self.send(FLOOR[floor], Riser(on))
