"""A car's control program. Like a PLC it is scanned after every input: read, decide, command."""

from attrs import define

from controller.building.machinery import Machinery
from controller.building.messages import Hail
from controller.building.modes import NORMAL
from controller.building.supervisor import Supervisor
from controller.dispatch.collective import beyond, heading, next_stop, opens, toward
from controller.dispatch.picture import Call
from controller.kernel.actor import WAKE
from controller.kernel.time import SECOND
from devices.shaft import Direction

NUDGE_AFTER_US = 20 * SECOND


@define
class Control:
    car: Machinery
    supervisor: Supervisor
    bypass_load: int
    reopens: bool
    dwell_us: int
    direction: Direction | None = None
    park: int | None = None
    awaits_orders: bool = False  # back in service, it must not leave a call here unheard
    # The present stop.
    committed: bool = False  # it has answered a hall call, so its direction is fixed
    boarding: bool = False
    offering: bool = False  # the floor has yet to answer, so the direction must not change
    answered: tuple[int, ...] = ()
    dwell_until_us: int = 0
    _hall_calls: tuple[Call, ...] = ()
    _ups: int = 0
    _downs: int = 0
    _just_served: Direction | None = None
    _open_wanted: bool = False
    _close_wanted: bool = False
    _blocked_since_us: int | None = None
    _rescan_at_us: int = -1

    @property
    def available(self) -> bool:
        return (
            self.car.scale.load < self.bypass_load and not self.supervisor.mode.refuses_hall_calls
        )

    # Inputs.

    def take_hall_calls(self, calls: tuple[Call, ...]) -> None:
        self._hall_calls, self._ups, self._downs = calls, 0, 0
        self.awaits_orders = False
        for call in calls:
            if call.direction == "up":
                self._ups |= 1 << call.floor
            else:
                self._downs |= 1 << call.floor

    def press_door_button(self, button: str) -> None:
        if button == "close":
            self._close_wanted = self.car.door.state in ("opening", "open")
        elif self.car.drive.state == "resting" and not self.supervisor.mode.recalls:
            self._open_wanted = True

    def hear(self, hail: Hail) -> None:
        if self.direction not in (hail.direction, None) or not self.boarding:
            return
        closing = self.car.door.state == "closing"
        if not closing or (self.reopens and self.available):
            self.direction, self.committed = hail.direction, True
            self._open_wanted |= closing

    def notice_door(self) -> None:
        if self.car.door.state == "open":
            self.dwell_until_us = self.car.actor.now + self.dwell_us
        else:
            self._just_served, self._blocked_since_us = self.direction, None
            self.committed = self.boarding = self._close_wanted = False
            self.answered = ()

    # The scan.

    def scan(self) -> None:
        car, mode = self.car, self.supervisor.mode
        if mode.cancels_calls:
            for button in car.lit:
                car.clear(button)
        if car.drive.state != "resting":
            self._drive()
        if car.drive.state == "resting":
            if car.locked:
                self._choose_next_move()
            if car.door.state != "closed":
                self._mind_stop()

    def close_if_due(self) -> None:
        """The last step of a scan, taken when the door is open and nobody else wants to pass."""
        car, mode = self.car, self.supervisor.mode
        if self._must_be_open():
            return
        due = car.passing_until_us
        if self.dwell_until_us > due and not (self._close_wanted or mode.recalls):
            due = self.dwell_until_us
        if self._blocked_since_us is not None:
            due = max(due, self._blocked_since_us + NUDGE_AFTER_US)
        if car.actor.now < due:
            self.rescan_at(due)
        else:
            self._close_wanted = False
            car.close_door()

    def rescan_at(self, due_us: int) -> None:
        if due_us != self._rescan_at_us:
            self._rescan_at_us = due_us
            self.car.actor.after(due_us - self.car.actor.now, WAKE)

    def _calls(self) -> tuple[int, int, int]:
        if self._hall_calls and self.available:
            return self.car.stops, self._ups, self._downs
        return self.car.stops, 0, 0

    def _drive(self) -> None:
        car, mode = self.car, self.supervisor.mode
        if car.drive.state == "halted":
            if not mode.halts:
                car.relevel()
                self._open_wanted = True
        elif mode.halts or (mode.stands and car.drive.state == "starting"):
            car.halt()
        elif self.direction and (first := car.first_stop()):
            stops, ups, downs = self._calls()
            if mode.recalls or not stops | ups | downs:
                aim = self.supervisor.refuge if mode.recalls else self._parking_floor()
                stops, ups, downs = 1 << (aim or first), 0, 0
            car.retarget(next_stop(first, self.direction, stops, ups, downs) or first)

    def _choose_next_move(self) -> None:
        """At a landing, with both doors closed."""
        car, mode, floor = self.car, self.supervisor.mode, self.car.drive.floor
        just_served, self._just_served = self._just_served, None
        open_wanted, self._open_wanted = self._open_wanted and not mode.recalls, False
        if open_wanted or self._must_be_open():
            car.open_door()
            return
        if mode.recalls:
            target = self.supervisor.refuge
        elif self.awaits_orders:
            return
        else:
            stops, ups, downs = self._calls()
            direction = self.direction = self._heading(stops, ups, downs)
            if opens(floor, direction, just_served, stops, ups, downs):
                car.open_door()
                return
            target = self._parking_floor()
            if direction:
                first = floor + (1 if direction == "up" else -1)
                target = next_stop(first, direction, stops, ups, downs)
        if target and target != floor and not mode.stands:
            self.direction = toward(floor, target)
            car.start(target)

    def _mind_stop(self) -> None:
        """At a landing, with the doors not closed."""
        car, mode, floor = self.car, self.supervisor.mode, self.car.drive.floor
        if not car.door.blocked:
            self._blocked_since_us = None
        elif self._blocked_since_us is None and car.door.state != "opening":
            self._blocked_since_us = car.actor.now
        if car.stops >> floor & 1 and (car.door.state != "closing" or not mode.recalls):
            car.clear(floor)
            self._open_wanted |= car.door.state == "closing"
        if mode.refuses_hall_calls:
            self.boarding = False
        if car.door.state == "closing":
            obstructed = car.door.blocked and not car.nudging
            held = self._must_be_open()
            if not (self._open_wanted or obstructed or held):
                self.direction = self.direction or self._heading(*self._calls())
                return
            car.open_door()
        if self._open_wanted:
            self._open_wanted = self._close_wanted = False
            self.dwell_until_us = car.actor.now + self.dwell_us
        fixed = self.committed or self.offering
        if not (fixed or (self.direction and beyond(floor, self.direction, car.stops))):
            self.direction = self._heading(*self._calls())
        # Once it has had room, a car goes on being there for the people whom it cannot take.
        if not mode.refuses_hall_calls and car.scale.load < car.scale.capacity:
            self.boarding = True
        if self.boarding and (self._ups if self.direction == "up" else self._downs) >> floor & 1:
            self._answer_calls_here()

    def _answer_calls_here(self) -> None:
        here = (self.car.drive.floor, self.direction)
        if calls := [call for call in self._hall_calls if (call.floor, call.direction) == here]:
            self.committed = True
            self.answered += tuple(call.id for call in calls if call.id not in self.answered)
            self.take_hall_calls(tuple(call for call in self._hall_calls if call not in calls))

    def _heading(self, stops: int, ups: int, downs: int) -> Direction | None:
        floor = self.car.drive.floor
        if self.direction:
            return heading(floor, self.direction, stops, ups, downs)
        # With no direction, head for the oldest call.
        for button in self.car.lit:
            if button != floor:
                return toward(floor, button)
        if not ups | downs:
            return None
        oldest = min(self._hall_calls, key=lambda call: (call.since, call.id))
        return oldest.direction if oldest.floor == floor else toward(floor, oldest.floor)

    def _parking_floor(self) -> int | None:
        return self.park if self.available else None

    def _must_be_open(self) -> bool:
        mode, car = self.supervisor.mode, self.car
        return mode is not NORMAL and (
            mode.holds_open
            or self.supervisor.at_refuge
            or (mode.empties and car.scale.load > 0)
            or (mode.waits_open and not car.stops)
        )
