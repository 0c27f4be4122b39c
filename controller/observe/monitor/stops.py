"""The rules of a sensible stop: a car opens for its own call, and buttons cannot keep it there."""

from collections.abc import Mapping
from typing import Final

from mypy_extensions import mypyc_attr

from controller.building.banks import Bank
from controller.building.site import Site
from controller.events import types as ev
from controller.observe.monitor.safety import WatchedCar
from controller.observe.monitor.violations import Violations

MAX_HOLD_S: Final = 20


@mypyc_attr(serializable=True)
class StopRules:
    """A fault can explain a shut or a reopened door: one of that car, or of the building."""

    def __init__(
        self,
        site: Site,
        bank: Bank,
        watched: Mapping[int, WatchedCar],
        violations: Violations,
    ) -> None:
        config = site.config
        self._report, self._name = violations.report, site.floors.name
        self._cars = watched
        self._stop_for = {floor: place[0] for place in bank.places for floor in place}.get
        self._faults: set[tuple[str, int | None]] = set()
        self._calls: dict[int | None, dict[int, ev.CallAssigned]] = {}  # surely lit: by stop, id
        self._keyed: set[int] = set()  # the ids of the calls that were keyed in
        self._owed: dict[int, ev.CallAssigned] = {}  # the call for which a car has stopped
        self._closing_since: dict[int, float] = {}
        self._held_since: dict[int, float] = {}  # the first closing in vain, since someone boarded
        self._last_command = (0.0, "")
        # Where an order can be late or lost, a car may not know that a call is its own.
        self._orders_arrive = not (config.network.loss or any(config.network.delays))

    def on_loss_changed(self, event: ev.LossChanged) -> None:
        self._orders_arrive &= not event.share

    def on_fault_started(self, event: ev.Fault) -> None:
        self._faults.add((event.kind, event.car))
        for car in [event.car] if event.car else self._cars:
            self._forget_calls_of(car)
            self._owed.pop(car, None)
            self._held_since.pop(car, None)

    def on_fault_ended(self, event: ev.Fault) -> None:
        self._faults.discard((event.kind, event.car))

    def _forget_calls_of(self, car: int) -> None:
        """Drops the calls that it may have lost, as no event would say so."""
        for floor, calls in self._calls.items():
            self._calls[floor] = {n: call for n, call in calls.items() if call.car != car}

    def _excused(self, car: int) -> bool:
        return any(faulty in (car, None) for _, faulty in self._faults)

    def on_command(self, event: ev.CommandGiven) -> None:
        self._last_command = (event.t, event.text)
        word, _, car = event.text.partition(" ")
        if word == "open" and car.isdecimal():  # a car that is held open gives up its calls
            self._forget_calls_of(int(car))

    def on_call_assigned(self, event: ev.CallAssigned) -> None:
        self._calls.setdefault(self._stop_for(event.floor), {})[event.call] = event
        if self._faults and self._excused(event.car):
            self._forget_calls_of(event.car)

    def on_call_taken_back(self, event: ev.CallAssigned | ev.DestinationKeyed) -> None:
        self._calls.get(self._stop_for(event.floor), {}).pop(event.call, None)

    def on_destination_keyed(self, event: ev.DestinationKeyed) -> None:
        self._keyed.add(event.call)

    def on_destination_cleared(self, event: ev.DestinationKeyed) -> None:
        self._keyed.discard(event.call)
        self.on_call_taken_back(event)

    def on_hall_button_cleared(self, event: ev.HallButton) -> None:
        if calls := self._calls.get(stop := self._stop_for(event.floor)):
            way = event.direction
            self._calls[stop] = {n: call for n, call in calls.items() if call.direction != way}

    def on_lantern_lit(self, event: ev.LanternLit) -> None:
        """Any car answers a button. A keyed-in call may keep the lamp lit, so none need go dark."""
        if calls := self._calls.get(stop := self._stop_for(event.floor)):
            way, keyed = event.direction, self._keyed
            self._calls[stop] = {n: c for n, c in calls.items() if c.direction != way or n in keyed}

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        self._held_since.pop(event.car, None)
        self._calls.pop(self._stop_for(event.floor), None)  # any of them may have been theirs

    def on_car_stopped(self, event: ev.CarAtFloor) -> None:
        car = self._cars[event.car]
        for call in self._calls.get(event.floor, {}).values():
            # Riders must go on, so with any aboard it owes only a call that goes their way.
            fits = (call.direction == "up") == car.going_up and not car.is_full
            if call.car == event.car and (fits or not car.riders) and self._orders_arrive:
                self._owed[event.car] = call

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        if call := self._owed.pop(event.car, None):
            which = f"its {call.direction} call on floor {self._name(call.floor)}"
            message = f"car {event.car} stopped for {which} and left without opening"
            self._report("stayed_shut", event, message, car=event.car, cause=call)

    def on_door_closing(self, event: ev.CarAtFloor) -> None:
        self._closing_since[event.car] = event.t

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        self._closing_since.pop(car := event.car, None)
        self._held_since.pop(car, None)
        self._calls.pop(event.floor, None)

    def on_door_opening(self, event: ev.CarAtFloor) -> None:
        car = event.car
        self._owed.pop(car, None)
        if car not in self._closing_since or self._excused(car):
            return
        if self._last_command == (event.t, f"open {car}"):  # the door must always obey this one
            self._held_since.pop(car, None)
        elif car not in self._held_since:
            self._held_since[car] = self._closing_since[car]
        elif event.t > self._held_since[car] + MAX_HOLD_S:
            del self._held_since[car]
            message = f"presses kept car {car} for over {MAX_HOLD_S} s, with nobody boarding"
            self._report("door_held", event, message, car=car)
