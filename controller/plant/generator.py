"""A bank's emergency power: enough for one car. Each returns to the lobby, then one serves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from controller.building.cars import CarSpec
from controller.kernel.actor import Actor, Wake
from controller.kernel.time import SECOND
from controller.signals.addresses import CAR
from controller.signals.messages import Power, PowerReport, Supply, Switch

START_UP_US: Final = 10 * SECOND


class Grant(NamedTuple):
    """Which car has the power, and for what."""

    car: int
    supply: Supply


@dataclass(kw_only=True, eq=False)
class Generator(Actor):
    cars: Mapping[int, CarSpec]
    _running_from: int | None = None
    _reports: dict[int, PowerReport] = field(default_factory=dict)
    _holder: Grant | None = None
    _last_holder: Grant | None = None  # it resumes, if no other has had the power

    def read(self, message: object) -> None:
        if isinstance(message, Switch):
            self._switch_mains(message)
        elif isinstance(message, PowerReport):
            self._reports[message.car] = message
        else:
            super().read(message)

    def _switch_mains(self, outage: Switch) -> None:
        self._running_from = self.now + START_UP_US if outage.on else None
        self._holder = self._last_holder = None
        for car in self.cars:
            self.send(CAR[self.cars[car].number], Power("none" if outage.on else "mains"))
        if outage.on:
            self.after(START_UP_US, Wake())

    def react(self) -> None:
        if self._running_from is None or self.now < self._running_from:
            return
        before, self._holder = self._holder, self._choose()
        self._last_holder = self._holder or self._last_holder
        if before and (self._holder is None or self._holder.car != before.car):
            self.send(CAR[self.cars[before.car].number], Power("none"))
        if self._holder and self._holder != before:
            self.send(CAR[self.cars[self._holder.car].number], Power(self._holder.supply))

    def _choose(self) -> Grant | None:
        reports = [self._reports[car] for car in self.cars if car in self._reports]
        away = [report.car for report in reports if report.can_move and not report.home]
        if self._last_holder and self._last_holder.car in away:
            car, supply = self._last_holder
            # A serving car goes home before it gives up the power, so that it strands nobody.
            serves = supply == "serve" and away == [car] and self._reports[car].can_serve
            return Grant(car, "serve" if serves else "return")
        if away:
            return Grant(away[0], "return")
        able = [report.car for report in reports if report.can_serve]
        if not able:
            return None
        return Grant(max(able, key=lambda car: len(self.cars[car].local_floors)), "serve")
