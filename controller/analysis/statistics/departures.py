"""A bank's interval, round trip and lobby load, from the cars that leave its lobby with riders."""

from math import fsum

from attrs import define

from controller.analysis.figures import Record
from controller.analysis.loads import Loads
from controller.analysis.statistics.window import measured_window
from controller.config.banks import SiteBank
from controller.config.schema import Config
from controller.trace import events as ev


@define(eq=False)
class _Series:
    count: int = 0
    first: float = 0
    last: float = 0

    def add(self, t: float) -> None:
        self.first, self.last = self.first if self.count else t, t
        self.count += 1


class LobbyDepartures:
    def __init__(self, config: Config, bank: SiteBank, loads: Loads) -> None:
        self._lobby, self._loads = bank.lobby, loads
        self._from, self._until = measured_window(config)
        self._halted: set[int] = set()  # such a car starts again between floors
        self._all, self._by_car = _Series(), {car.number: _Series() for car in bank.cars}
        self._carried = 0

    def on_car_halted(self, event: ev.CarHalted) -> None:
        self._halted.add(event.car)

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        car = event.car
        if car in self._halted:
            self._halted.remove(car)
        elif event.floor == self._lobby:
            t, load = event.t, self._loads.total(car)
            if load and self._from <= t <= self._until:
                self._all.add(t)
                self._by_car[car].add(t)
                self._carried += load

    def figures(self) -> Record:
        count = self._all.count
        return Record(
            interval=_mean_gap(self._all),
            round_trip=_mean_gap(*self._by_car.values()),
            lobby_load=round(self._carried / count, 6) if count else None,
        )


def _mean_gap(*series: _Series) -> float | None:
    gaps = sum(each.count - 1 for each in series if each.count)
    return round(fsum(each.last - each.first for each in series) / gaps, 6) if gaps else None
