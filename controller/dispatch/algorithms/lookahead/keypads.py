"""`destination_lookahead`: `destination`, with a thought for the people who have yet to come."""

from collections.abc import Mapping

from controller import Stop, View
from controller.dispatch.algorithms.destination import Destination
from controller.dispatch.algorithms.lookahead.forecast import Forecast
from controller.dispatch.algorithms.lookahead.options import check_option
from controller.dispatch.algorithms.peaks import Place


class DestinationLookahead(Destination):
    def __init__(self, *, busy: float = 10, squared_busy: float = 0.1, memory: float = 200) -> None:
        super().__init__("auto")
        for name, value in {"busy": busy, "squared_busy": squared_busy, "memory": memory}.items():
            check_option(name, value)
        self._busy, self._squared_busy, self._memory = busy, squared_busy, memory
        self._forecast: Forecast | None = None
        self._park_for_peaks, self.park = self.park, self._park

    def watch(self, view: View) -> None:
        super().watch(view)
        self._forecast_for(view).rates.learn(view)

    def _park(self, view: View) -> Mapping[int, Place]:
        (forecast := self._forecast_for(view)).rates.learn(view)
        return self._park_for_peaks(view) or forecast.park(view)

    def journeys(self, view: View, route: list[Stop]) -> float:
        """Until its route ends, a car is less use to those who come meanwhile.

        `destination` spends a whole car's minute to save one person a few seconds.
        """
        busy_s = route[-1].until - view.now if route else 0
        rate_per_car = self._forecast_for(view).rates.total / len(view.reports)
        lost = rate_per_car * busy_s * (self._busy + self._squared_busy * busy_s)
        return super().journeys(view, route) + lost

    def _forecast_for(self, view: View) -> Forecast:
        self._forecast = self._forecast or Forecast(view.floors, view.lobby, self._memory)
        return self._forecast
