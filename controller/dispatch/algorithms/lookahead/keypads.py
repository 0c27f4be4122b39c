"""`destination_lookahead`: `destination`, with a thought for the people who have yet to come."""

from controller import Car, Stop, View
from controller.dispatch.algorithms.destination import Destination
from controller.dispatch.algorithms.lookahead.options import check_option


class DestinationLookahead(Destination):
    def __init__(
        self,
        *,
        busy: float = 10,
        squared_busy: float = 0.1,
        memory: float = 200,
        parking: str = "spread",
    ) -> None:
        for name, value in {"busy": busy, "squared_busy": squared_busy, "memory": memory}.items():
            check_option(name, value)
        self._busy, self._squared_busy, self.memory = busy, squared_busy, memory
        super().__init__(parking)

    def watch(self, view: View) -> None:
        super().watch(view)
        self._rates.learn(view)

    def price(self, view: View, car: Car, route: list[Stop]) -> float:
        """Until its route ends, a car is less use to those who come meanwhile.

        `destination` spends a whole car's minute to save one person a few seconds.
        """
        busy_s = route[-1].until - view.now if route else 0
        rate_per_car = self._rates.total / len(view.reports)
        lost = rate_per_car * busy_s * (self._busy + self._squared_busy * busy_s)
        return super().price(view, car, route) + lost
