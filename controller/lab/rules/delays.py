"""Says when a breach may be the computer's doing, and when a controller was not looking."""

from dataclasses import dataclass, field
from math import inf

from controller.events.types import Delay

NEAR_S = 4  # a short delay matters only to a time that is measured this soon after it
HARMFUL_S = 0.2  # after a longer one a car may have run past a sensor, with effects until it rests
HINDSIGHT_S = 0.5  # it takes up to this long to find that a controller was starved


@dataclass(eq=False)
class Delays:
    """The last delay of each kind, for as long as it can explain a breach."""

    excuse: str | None = None  # while there is one, no breach counts
    longest: Delay | None = None  # of those that were no controller's own doing
    _until: float = -inf
    _until_rest: bool = False
    _silences: dict[int | None, Delay] = field(default_factory=dict)  # the last of each car

    def add(self, delay: Delay) -> None:
        if delay.event == "controller_silent":
            self._silences[delay.car] = delay
            return
        if not self.longest or delay.seconds > self.longest.seconds:
            self.longest = delay
        if delay.seconds > HARMFUL_S or not self._until_rest:
            self.excuse = excuse_for(delay)
        self._until = max(self._until, delay.t + delay.seconds + NEAR_S)
        self._until_rest |= delay.seconds > HARMFUL_S

    def expire(self, t: float, at_rest: bool) -> None:
        if t > self._until and (at_rest or not self._until_rest):
            self.excuse, self._until_rest = None, False

    def silence_near(self, car: int, t: float) -> str | None:
        """Tells of a silence that the controller itself chose, if one came shortly before."""
        if (last := self._silences.get(car)) and t < last.t + last.seconds + NEAR_S:
            since = last.t - last.seconds
            return (
                f"from {since:.1f} s the controller did not poll its floor sensor "
                f"for {last.seconds:.1f} s or more"
            )
        return None


def excuse_for(delay: Delay) -> str:
    if delay.car is None:
        return f"hoistway itself lagged by {delay.seconds:.2f} s"
    return f"the controller of car {delay.car} was kept from running, and so did not poll"
