"""Where idle cars wait: the option `parking` of the built-in algorithms."""

from collections.abc import Mapping

from controller import InputError, View
from controller.dispatch.algorithms.peaks import Peaks, Place
from controller.dispatch.algorithms.rates import Rates
from controller.dispatch.algorithms.spread import spread

PARKING = ("auto", "none", "lobby", "spread")


class Parking:
    def __init__(self, policy: str, keypads: bool, rates: Rates) -> None:
        if policy not in PARKING:
            raise InputError(f"parking is one of {', '.join(PARKING)}, not {policy!r:.40}")
        self._policy, self._peaks, self._rates = policy, Peaks(keypads), rates

    def watch(self, view: View) -> None:
        """Learn what the policy needs to know. To be called with every view."""
        if self._policy in ("auto", "spread"):
            self._peaks.watch(view)
        if self._policy == "spread":
            self._rates.learn(view)

    def park(self, view: View) -> Mapping[int, Place]:
        if self._policy == "lobby":
            return {car.number: view.lobby for car in view.idle_cars}
        self.watch(view)
        if (places := self._peaks.park(view)) or self._policy == "auto":
            return places
        return spread(view, self._rates.by_floor())
