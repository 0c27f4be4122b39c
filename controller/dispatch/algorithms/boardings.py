"""A fading memory of who has boarded where, and whether that makes a peak."""

from math import exp, fsum

from controller import Direction

Button = tuple[int, Direction]  # a floor, and the way from there

MEMORY_S = 150.0  # boardings fade with this time constant
BUSY_PEOPLE, BUSY_SHARE = 4.0, 0.12  # of the remembered boardings, to make one floor busy
PEAK_PEOPLE, PEAK_SHARE = 8.0, 0.6  # and for the busy floors together to make a peak
ONE_WAY_SHARE = 0.97
_RESCALE_AFTER_S = 20 * MEMORY_S  # long before a weight could overflow


class Boardings:
    """Old boardings are not faded one by one. Instead, each new one weighs more than the last."""

    def __init__(self) -> None:
        self.is_one_way = False  # whether nearly everybody goes with the peak
        self._unit_at = 0.0  # a boarding at this time weighs 1
        self._weights: dict[Button, float] = {}
        self._by_direction: dict[Direction, float] = {"up": 0, "down": 0}  # their sums
        self._leading: list[Button] = []  # those with a busy floor's share of all, most first
        self._busy: list[Button] = []  # as many of those as still have enough people
        self._in_peak = 0.0  # their weight, if that is a peak's share of all

    def add(self, now: float, button: Button, people: int) -> None:
        if now > self._unit_at + _RESCALE_AFTER_S:
            self._rescale(now)
        weights, weight = self._weights, people / self._people_per_weight(now)
        weights[button] = weights.get(button, 0) + weight
        self._by_direction[button[1]] += weight
        # All fade alike, so no other button can have gained in share.
        least, leading = BUSY_SHARE * self._total(), self._leading
        if button not in leading:
            leading.append(button)
        leading.sort(key=weights.__getitem__, reverse=True)
        while leading and weights[leading[-1]] < least:
            leading.pop()
        self._take_as_busy(leading)

    def peak(self, now: float) -> list[Button]:
        """The busy buttons, most first; or none, if they do not make a peak."""
        people = self._people_per_weight(now)
        while self._busy and self._weights[self._busy[-1]] * people < BUSY_PEOPLE:
            self._take_as_busy(self._busy[:-1])
        return self._busy if self._in_peak * people >= PEAK_PEOPLE else []

    def remembered(self, button: Button, now: float) -> float:
        return self._weights.get(button, 0) * self._people_per_weight(now)

    def rate(self, button: Button, now: float) -> float:
        """People a second. Early in a run the memory is not yet as long as it will be."""
        return self.remembered(button, now) / (MEMORY_S * (1 - exp(-max(now, 1) / MEMORY_S)))

    def _take_as_busy(self, busy: list[Button]) -> None:
        total, weight = self._total(), fsum(map(self._weights.__getitem__, busy))
        self._busy, self._in_peak = busy, weight if weight >= PEAK_SHARE * total else 0
        if busy:
            way = busy[0][1]
            with_peak = self._by_direction[way]
            for button in busy:
                if button[1] != way:
                    with_peak += self._weights[button]
            self.is_one_way = with_peak >= ONE_WAY_SHARE * total

    def _total(self) -> float:
        return self._by_direction["up"] + self._by_direction["down"]

    def _people_per_weight(self, now: float) -> float:
        return exp((self._unit_at - now) / MEMORY_S)

    def _rescale(self, now: float) -> None:
        left, self._unit_at = self._people_per_weight(now), now
        self._weights = {button: weight * left for button, weight in self._weights.items()}
        self._by_direction = {way: weight * left for way, weight in self._by_direction.items()}
