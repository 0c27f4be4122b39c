"""Which way a car faces and where it goes next, by the rules of `signals/rules.py`."""

from mypy_extensions import mypyc_attr

from controller.building.cars import CarSpec
from controller.control.car.calls import Calls
from controller.control.car.stop import StopSequence
from controller.control.car.supervisor import Supervisor
from controller.signals.io import CarIO
from controller.signals.rules import (
    arriving,
    beyond,
    first_heading,
    has_floor,
    heading,
    just,
    next_stop,
    opens,
    toward,
)
from devices.shaft import Direction


@mypyc_attr(serializable=True)
class Steering:
    """Commands the hoist, and sets the sign `direction`."""

    def __init__(
        self, io: CarIO, spec: CarSpec, calls: Calls, stop: StopSequence, supervisor: Supervisor
    ) -> None:
        self.io, self.sensors, self.signs, self.spec = io, io.sensors, io.signs, spec
        self.calls, self.stop, self.supervisor = calls, stop, supervisor

    def is_available(self) -> bool:
        """Returns whether it can take a hall call now."""
        return self.signs.in_service and self.sensors.load < self.spec.bypass_load

    # Inputs.

    def open_for(self, direction: Direction) -> None:
        """Opens an idle car for a queue that has no button lit, as another car is loading."""
        sensors, calls = self.sensors, self.calls
        idle = sensors.drive == "resting" and sensors.locked and not (calls.stops or calls.hall)
        if idle and self.is_available():
            self._commit_to(direction)
            self.stop.want_open()

    def hear(self, direction: Direction) -> None:
        """Takes the direction that somebody at this floor wants, if it can."""
        signs, stop = self.signs, self.stop
        if signs.direction not in (direction, None) or not signs.admits:
            return
        if stop.state == "closing":
            if self.is_available() and stop.reopen_for_hall_call():
                self._commit_to(direction)
        else:
            self._commit_to(direction)

    def notice_landing(self) -> None:
        signs, sensors = self.signs, self.sensors
        if signs.direction and self.calls.hall and not sensors.load:
            signs.direction = arriving(sensors.floor, signs.direction, *self._floors())

    def _commit_to(self, direction: Direction) -> None:
        self.signs.direction = direction
        self.stop.commit()

    # The scan.

    def scan(self) -> None:
        sensors = self.sensors
        if self.supervisor.mode.cancels_calls:
            for floor in self.calls.lit:
                self.calls.clear(floor)
        if sensors.drive != "resting":
            self._scan_under_way()
        if sensors.locked and sensors.drive == "resting":
            self._choose_next_move()
        if sensors.door != "closed":
            self._scan_at_stop()

    def _scan_under_way(self) -> None:
        hoist, mode, drive = self.io.hoist, self.supervisor.mode, self.sensors.drive
        if drive == "halted":
            if not mode.halts:
                heading_before = self.sensors.last_run
                hoist.relevel(self.supervisor.refuge if mode.recalls else None)
                if self.sensors.last_run != heading_before:
                    self.signs.direction = self.sensors.last_run
                self.stop.want_open()
        elif mode.halts or (mode.stands and drive == "starting"):
            hoist.halt()
        elif (direction := self.signs.direction) and (first := hoist.first_stop()):
            stops, ups, downs = self._floors()
            if mode.recalls or not stops | ups | downs:
                aim = self.supervisor.refuge if mode.recalls else self._parking_floor()
                stops, ups, downs = just(aim or first), 0, 0
            # With nothing ahead it stops as soon as it can, and may turn there.
            hoist.retarget(next_stop(first, direction, stops, ups, downs) or first)

    def _choose_next_move(self) -> None:
        """Opens, sets off or stays. It is at a landing, with both doors closed."""
        stop, mode = self.stop, self.supervisor.mode
        if (stop.state == "due" and not mode.recalls) or self.supervisor.must_be_open():
            stop.open()
            return
        just_served = self.signs.direction if stop.state == "ended" else None
        stop.take("move_on")
        if mode.recalls:
            self._set_off(self.supervisor.refuge)
        elif not self.calls.awaits_orders:
            self._follow_calls(just_served)

    def _follow_calls(self, just_served: Direction | None) -> None:
        """Opens for a call here, or sets off for the next one, or else parks.

        `just_served` is the direction that it showed, if its door has only just closed.
        """
        stop, floor = self.stop, self.sensors.floor
        stops, ups, downs = self._floors()
        if stop.reopenings.must_close_by_us is not None:
            ups, downs = self._without_spent_floor(stops, ups, downs)
        direction = self.signs.direction = self._heading(stops, ups, downs)
        if opens(floor, direction, just_served, stops, ups, downs):
            if just_served and direction == just_served:  # this counts as a reopening
                stop.reopenings.grant(self.io.actor.now)
            stop.open()
        elif direction:
            first = floor + (1 if direction == "up" else -1)
            self._set_off(next_stop(first, direction, stops, ups, downs))
        else:
            self._set_off(self._parking_floor())

    def _set_off(self, target: int | None) -> None:
        """Starts for that floor, unless it is there, or its mode or a hold keeps it here."""
        floor = self.sensors.floor
        if not target or target == floor:
            return
        if self.supervisor.mode.stands or (self.calls.hold and self._may_be_held()):
            return
        self.signs.direction = toward(floor, target)
        self.stop.reopenings.reset()
        self.io.hoist.go_to(target)

    def _scan_at_stop(self) -> None:
        """Answers this floor's calls, and sets the arrow, while the door is not closed."""
        sensors, calls, stop = self.sensors, self.calls, self.stop
        mode, floor, signs = self.supervisor.mode, sensors.floor, self.signs
        if has_floor(calls.stops, floor) and (sensors.door != "closing" or not mode.recalls):
            calls.clear(floor)
            if sensors.door == "closing" and stop.reopenings.grant(self.io.actor.now):
                stop.want_open()
        if not stop.scan(mode, self.supervisor.must_be_open()):
            signs.direction = signs.direction or self._present_heading()
            return
        # It may still turn, unless people count on the arrow or its riders have further to go.
        if not (
            stop.committed
            or sensors.entering
            or (signs.direction and beyond(floor, signs.direction, calls.stops))
        ):
            signs.direction = self._present_heading()
        if calls.hall and signs.admits and (answered := calls.answer(floor, signs.direction)):
            stop.answer(answered)

    def keeps_door_open(self) -> bool:
        """Returns whether the door stays open, whatever the dwell says.

        The close button ends a hold on the door, but not on the car.
        """
        if self.calls.awaits_orders:  # back in service: a call here may be among them
            return True
        if not self.supervisor.is_normal:
            return self.supervisor.must_be_open()
        return self.calls.hold and self._may_be_held() and self.stop.state == "dwelling"

    def _may_be_held(self) -> bool:
        """Returns False for a full car: those it leaves would call no other until it had gone."""
        return self.sensors.load < self.spec.capacity and self.supervisor.is_normal

    def _floors(self) -> tuple[int, int, int]:
        """Returns its own stops, and the up and down calls that it can take now."""
        calls = self.calls
        if calls.hall and self.is_available():
            return calls.stops, calls.ups, calls.downs
        return calls.stops, 0, 0

    def _without_spent_floor(self, stops: int, ups: int, downs: int) -> tuple[int, int]:
        """Returns the hall calls, less those of a floor that has kept the car too long."""
        reopenings, elsewhere = self.stop.reopenings, ~just(self.sensors.floor)
        if not (stops | ups | downs) & elsewhere:
            reopenings.reset()
        elif reopenings.spent(self.io.actor.now):
            return ups & elsewhere, downs & elsewhere
        return ups, downs

    def _present_heading(self) -> Direction | None:
        return self._heading(*self._floors()) if self.calls.stops or self.calls.hall else None

    def _heading(self, stops: int, ups: int, downs: int) -> Direction | None:
        floor = self.sensors.floor
        if self.signs.direction:
            return heading(floor, self.signs.direction, stops, ups, downs)
        calls = [
            call
            for call in self.calls.hall
            if has_floor(ups if call.direction == "up" else downs, call.floor)
        ]
        return first_heading(floor, self.calls.lit, calls)

    def _parking_floor(self) -> int | None:
        return self.calls.park if self.is_available() else None
