"""A stop: when the door opens, how long it stays open, and whether people may get in.

A stop is in one of the states of `TRANSITIONS`. Its inputs are:

- `wanted`: something asks for an open door: its button, a call at this floor, or a releveling.
- `hurry`: the door-close button.
- `open`, `close`: the program has given the door that command.
- `closed`: the door has closed.
- `move_on`: the program has chosen what to do next, and it is not to open.

An input that a state does not list leaves it as it is.
"""

from dataclasses import dataclass
from typing import Final, Literal

from mypy_extensions import mypyc_attr

from controller.building.cars import CarSpec
from controller.kernel.time import SECOND, microseconds
from controller.signals.io import CarIO
from controller.signals.modes import Mode
from controller.signals.reports import Call

HOLD_LIMIT_US: Final = 20 * SECOND

StopState = Literal["none", "due", "dwelling", "hurried", "closing", "reopening", "ended"]
StopInput = Literal["wanted", "hurry", "open", "close", "closed", "move_on"]

TRANSITIONS: Final[dict[StopState, dict[StopInput, StopState]]] = {
    # The door is closed, and the car may be anywhere.
    "none": {"wanted": "due", "open": "dwelling"},
    # It will open as soon as the car is at rest, with the landing door locked.
    "due": {"open": "dwelling", "move_on": "none"},
    # It is opening or open, and stays so for the dwell.
    "dwelling": {"hurry": "hurried", "close": "closing"},
    # Likewise, but it closes as soon as nobody is passing.
    "hurried": {"wanted": "dwelling", "close": "closing"},
    "closing": {"wanted": "reopening", "open": "dwelling", "closed": "ended"},
    # It is still closing, and the next scan turns it round.
    "reopening": {"open": "dwelling", "closed": "due"},
    # It has only just closed. A new call here, going the same way, need not open it again.
    "ended": {"wanted": "due", "open": "dwelling", "move_on": "none"},
}


@dataclass(eq=False)
class Reopenings:
    """A call button at the car's own floor reopens its door, but cannot keep the car for ever.

    Once the door has been reopened, somebody has to pass. If nobody does, the car leaves at most
    20 s later than it would have, however often the button is pressed.
    """

    opening_us: int
    hall_limit: int | None  # how often hall presses may reopen the door at one stop
    must_close_by_us: int | None = None  # set from the first reopening until somebody passes
    _closing_since_us: int = 0
    _by_hall: int = 0

    def begin_closing(self, now: int) -> None:
        self._closing_since_us = now

    def spent(self, now: int) -> bool:
        """Returns whether the door could not open again in the time that is left."""
        return self.must_close_by_us is not None and now + self.opening_us >= self.must_close_by_us

    def grant(self, now: int) -> bool:
        if self.spent(now):
            return False
        if self.must_close_by_us is None:
            self.must_close_by_us = self._closing_since_us + HOLD_LIMIT_US
        return True

    def grant_hall_press(self, now: int) -> bool:
        granted = self._by_hall != self.hall_limit and self.grant(now)
        self._by_hall += granted
        return granted

    def end_stop(self) -> None:
        self._by_hall = 0

    def reset(self) -> None:
        """Lifts the limit: somebody has passed, the car has left, or it has nowhere else to be."""
        self.must_close_by_us = None


@mypyc_attr(serializable=True)
class StopSequence:
    """Commands the door, and sets the signs `admits`, `answered` and `dwell_over`."""

    def __init__(self, io: CarIO, spec: CarSpec) -> None:
        self.io, self.sensors, self.signs = io, io.sensors, io.signs
        self.capacity = spec.capacity
        self.dwell_us = microseconds(spec.timing.dwell)
        self.closing_delay_us = microseconds(spec.timing.closing_delay)
        self.reopenings = Reopenings(microseconds(spec.timing.opening), spec.hall_reopenings)
        self.state: StopState = "none"
        self.committed = False  # people count on the direction that is shown, so it must not change
        self.held = False  # its button or an obstruction has kept the door open for too long
        self.dwell_until_us = 0
        self._held_since_us: int | None = None  # when one of those two first kept it open
        self._blocked_since_us: int | None = None  # when the present obstruction was first noticed

    def take(self, what: StopInput) -> None:
        self.state = TRANSITIONS[self.state].get(what, self.state)

    # Inputs.

    def want_open(self) -> None:
        self.take("wanted")
        self.dwell_until_us = self.io.actor.now + self.dwell_us

    def press_open(self) -> None:
        self.want_open()
        self._notice_hold()

    def reopen_for_hall_call(self) -> bool:
        """Reopens, and returns True, unless presses have kept the car for too long."""
        if granted := self.reopenings.grant_hall_press(self.io.actor.now):
            self.want_open()
        return granted

    def commit(self) -> None:
        self.committed = True

    def answer(self, calls: list[Call]) -> None:
        signs, self.committed = self.signs, True
        for call in calls:
            if call.id not in signs.answered:
                signs.answered += (call.id,)

    def notice_boarder(self) -> None:
        self.committed = True
        self.reopenings.reset()

    def notice_door(self) -> None:
        signs = self.signs
        if self.sensors.door == "open":
            self.dwell_until_us = self.io.actor.now + self.dwell_us
            signs.dwell_over = not self.dwell_us
            return
        self.take("closed")
        self.committed = self.held = signs.admits = False
        self._held_since_us = self._blocked_since_us = None
        signs.answered = ()
        self.reopenings.end_stop()

    def _notice_hold(self) -> None:
        """Times a held door. It must obey its button and beam, so the car gives up its calls."""
        now = self.io.actor.now
        if self._held_since_us is None:
            self._held_since_us = now
        self.held = now >= self._held_since_us + HOLD_LIMIT_US
        if self.sensors.load == self.capacity and not self.sensors.one_deck_has_room:
            self.signs.admits = False  # those whom it cannot take need not wait for it to go

    # The scan.

    def open(self) -> None:
        self.take("open")
        self.io.door.open()

    def scan(self, mode: Mode, must_be_open: bool) -> bool:
        """Scans a door that is not closed. Returns whether it is now opening or open."""
        sensors, signs = self.sensors, self.signs
        if not sensors.blocked:
            self._blocked_since_us = None
        elif self._blocked_since_us is None and sensors.door != "opening":
            self._blocked_since_us = self.io.actor.now
            self._notice_hold()
        if sensors.door == "closing":
            obstructed = sensors.blocked and not sensors.nudging
            if not (self.state == "reopening" or obstructed or must_be_open):
                signs.admits &= not mode.refuses_people
                return False
            self.open()
        if mode.refuses_people:
            signs.admits = False
        # A car that fills up does not take this back. So those whom it cannot take still see it as
        # their car, and call another only when it has gone.
        elif not signs.admits:
            signs.admits = sensors.load < self.capacity or sensors.one_deck_has_room
        signs.dwell_over = self.dwell_until_us <= self.io.actor.now
        return True

    def after_closing_delay(self, time_us: int) -> int:
        """Returns that time, or the end of the delay that follows the last person if later."""
        if not self.closing_delay_us:
            return time_us
        return max(time_us, self.sensors.beam_clear_us + self.closing_delay_us)

    def close_if_due(self, mode: Mode) -> None:
        """Closes the open door, or asks for a scan when that is due. Nobody waits to pass."""
        now, due = self.io.actor.now, 0
        if self.state == "dwelling" and not mode.recalls:
            due = self.dwell_until_us
            if (limit := self.reopenings.must_close_by_us) and self._held_since_us is None:
                due = min(due, limit)
        if self._blocked_since_us is not None:  # after this long, it nudges
            due = max(due, self._blocked_since_us + HOLD_LIMIT_US)
        due = self.after_closing_delay(due)
        if now < due or self.sensors.beam:
            self.io.door.scan_at(due)
        else:
            self.take("close")
            self.reopenings.begin_closing(now)
            self.io.door.close()
