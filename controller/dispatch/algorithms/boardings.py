"""A fading memory of who has boarded where, and whether that makes a peak."""

from math import exp, inf

from controller import Direction

Button = tuple[int, Direction]  # a floor, and the way from there

MEMORY_S = 150.0  # boardings fade with this time constant
RESCALE_S = 200 * MEMORY_S  # before the weights overflow
BUSY_PEOPLE, BUSY_SHARE = 4.0, 0.12  # of the remembered boardings, to make one floor busy
PEAK_PEOPLE, PEAK_SHARE = 8.0, 0.6  # and for the busy floors together to make a peak
ONE_WAY_SHARE = 0.97


class Boardings:
    """To fade all that is remembered takes long, so each newcomer is given more weight instead."""

    def __init__(self) -> None:
        self._weights: dict[Button, float] = {}
        self._by_direction: dict[Direction, float] = {"up": 0, "down": 0}  # their sums
        self._total = 0.0
        self._leading: list[Button] = []  # those with a busy floor's share of them, most first
        self._since = 0.0  # when a person weighed 1

    def add(self, now: float, button: Button, new: int) -> None:
        """All fade alike, so their shares change only here, and only that button's can rise."""
        weights, by_direction = self._weights, self._by_direction
        if now > self._since + RESCALE_S:
            left, self._since = exp((self._since - now) / MEMORY_S), now
            weights = self._weights = {each: weight * left for each, weight in weights.items()}
            by_direction["up"] *= left
            by_direction["down"] *= left
        weight = new * self._person(now)
        weights[button] = weights.get(button, 0) + weight
        by_direction[button[1]] += weight
        self._total = by_direction["up"] + by_direction["down"]
        least, leading = BUSY_SHARE * self._total, self._leading
        if weights[button] >= least:
            if button not in leading:
                leading.append(button)
            leading.sort(key=weights.__getitem__, reverse=True)
        while leading and weights[leading[-1]] < least:
            leading.pop()

    def peak(self, now: float) -> list[Button]:
        """The busy buttons, most first; or none, if they do not make a peak."""
        person, busy, in_peak = self._person(now), [], 0.0
        for button in self._leading:
            if (weight := self._weights[button]) >= BUSY_PEOPLE * person:
                busy.append(button)
                in_peak += weight
        is_peak = in_peak >= PEAK_PEOPLE * person and in_peak >= PEAK_SHARE * self._total
        return busy if is_peak else []

    def is_one_way(self, busy: list[Button]) -> bool:
        """Whether nearly everybody goes the way of that peak, or is part of it."""
        way = busy[0][1]
        with_it = self._by_direction[way]
        for button in busy:
            if button[1] != way:
                with_it += self._weights[button]
        return with_it >= ONE_WAY_SHARE * self._total

    def remembered(self, button: Button, now: float) -> float:
        return self._weights.get(button, 0) / self._person(now)

    def rate(self, button: Button, now: float) -> float:
        """People a second. Early in a run the memory is not yet as long as it will be."""
        return self.remembered(button, now) / (MEMORY_S * (1 - exp(-max(now, 1) / MEMORY_S)))

    def _person(self, now: float) -> float:
        """The weight of somebody who boards now. After so long with nobody, all is forgotten."""
        elapsed = now - self._since
        return exp(elapsed / MEMORY_S) if elapsed < 2 * RESCALE_S else inf
