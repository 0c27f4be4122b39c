"""How often, and for how long, call buttons may reopen a car's door."""

from dataclasses import dataclass

from controller.kernel.time import SECOND

HOLD_LIMIT_US = 20 * SECOND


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
        """Whether the door could not open again in the time that is left."""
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
        """Somebody has passed, the car has left, or it has nowhere else to be."""
        self.must_close_by_us = None
