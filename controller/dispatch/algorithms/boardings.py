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
        self._people: dict[Button, float] = {}  # as they had faded by `_faded_at`
        self._by_direction: dict[Direction, float] = {"up": 0, "down": 0}  # their sums
        self._total = 0.0
        self._leading: list[Button] = []  # those with a busy floor's share of them, most first
        self._faded_at = 0.0

    def add(self, now: float, button: Button, new: int) -> None:
        """All fade alike, so their shares change only here."""
        people, by_direction = self._people, self._by_direction
        left, self._faded_at = self._left(now), now
        for each in people:
            people[each] *= left
        people[button] = people.get(button, 0) + new
        by_direction["up"] *= left
        by_direction["down"] *= left
        by_direction[button[1]] += new
        self._total = by_direction["up"] + by_direction["down"]
        least = BUSY_SHARE * self._total
        self._leading = [each for each in people if people[each] >= least]
        self._leading.sort(key=people.__getitem__, reverse=True)

    def peak(self, now: float) -> list[Button]:
        """The busy buttons, most first; or none, if they do not make a peak."""
        people, left = self._people, self._left(now)
        busy = [button for button in self._leading if people[button] * left >= BUSY_PEOPLE]
        in_peak = fsum(map(people.__getitem__, busy))
        return busy if in_peak * left >= PEAK_PEOPLE and in_peak >= PEAK_SHARE * self._total else []

    def is_one_way(self, busy: list[Button]) -> bool:
        """Whether nearly everybody goes the way of that peak, or is part of it."""
        way = busy[0][1]
        against = sum([self._people[button] for button in busy if button[1] != way])
        return self._by_direction[way] + against >= ONE_WAY_SHARE * self._total

    def remembered(self, button: Button, now: float) -> float:
        return self._people.get(button, 0) * self._left(now)

    def rate(self, button: Button, now: float) -> float:
        """People a second. Early in a run the memory is not yet as long as it will be."""
        return self.remembered(button, now) / (MEMORY_S * (1 - exp(-max(now, 1) / MEMORY_S)))

    def _left(self, now: float) -> float:
        """The share of `_people` that has not faded by now."""
        return exp((self._faded_at - now) / MEMORY_S)
