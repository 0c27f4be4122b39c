"""A fading memory of who has boarded where, and whether that makes a peak."""

from math import exp, fsum

from controller import Direction

Button = tuple[int, Direction]  # a floor, and the way from there

MEMORY_S = 150.0  # boardings fade with this time constant
BUSY_PEOPLE, BUSY_SHARE = 4.0, 0.12  # of the remembered boardings, to make one floor busy
PEAK_PEOPLE, PEAK_SHARE = 8.0, 0.6  # and for the busy floors together to make a peak
ONE_WAY_SHARE = 0.97


class Boardings:
    def __init__(self) -> None:
        self._people: dict[Button, float] = {}  # as they were remembered at `_since`
        self._since = 0.0

    def add(self, now: float, button: Button, new: int) -> None:
        left = self._left(now)
        self._people = {each: people * left for each, people in self._people.items()}
        self._people[button] = self._people.get(button, 0) + new
        self._since = now

    def peak(self, now: float) -> list[Button]:
        """Returns the busy buttons, most first; or none, if they do not make a peak."""
        people, left = self._people, self._left(now)
        total = fsum(people.values()) * left
        least = max(BUSY_PEOPLE, BUSY_SHARE * total)
        busy = [button for button in people if people[button] * left >= least]
        if fsum(people[button] for button in busy) * left < max(PEAK_PEOPLE, PEAK_SHARE * total):
            return []
        return sorted(busy, key=lambda button: -people[button])

    def is_one_way(self, busy: list[Button]) -> bool:
        """Returns whether nearly everybody goes the way of that peak, or is part of it."""
        people, (_, way) = self._people, busy[0]
        with_it = fsum(people[button] for button in people if button[1] == way or button in busy)
        return with_it >= ONE_WAY_SHARE * fsum(people.values())

    def remembered(self, button: Button, now: float) -> float:
        return self._people.get(button, 0) * self._left(now)

    def rate(self, button: Button, now: float) -> float:
        """People a second. Early in a run the memory is not yet as long as it will be."""
        return self.remembered(button, now) / (MEMORY_S * (1 - exp(-max(now, 1) / MEMORY_S)))

    def _left(self, now: float) -> float:
        """Returns the share of `_people` that has not faded by now."""
        return exp((self._since - now) / MEMORY_S)
