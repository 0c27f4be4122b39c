"""Emergency power: enough for one car. Each returns to the lobby in turn, then one serves."""

from attrs import define, field

from controller.building.addresses import CAR
from controller.building.messages import Power, PowerReport, Supply, Switch
from controller.kernel.actor import WAKE, Actor, handles
from controller.kernel.time import SECOND

START_UP_US = 10 * SECOND


@define(kw_only=True, eq=False)
class Generator(Actor):
    cars: range
    _running_from: int | None = None
    _reports: dict[int, PowerReport] = field(factory=dict)
    _holder: tuple[int, Supply] | None = None
    _last_holder: tuple[int, Supply] | None = None  # it resumes, if no other has had the power

    @handles(Switch)
    def _switch_mains(self, outage: Switch) -> None:
        self._running_from = self.now + START_UP_US if outage.on else None
        self._holder = self._last_holder = None
        for car in self.cars:
            self.send(CAR[car], Power("none" if outage.on else "mains"))
        if outage.on:
            self.after(START_UP_US, WAKE)

    @handles(PowerReport)
    def _take_report(self, report: PowerReport) -> None:
        self._reports[report.car] = report

    def react(self) -> None:
        if self._running_from is None or self.now < self._running_from:
            return
        before, self._holder = self._holder, self._choose()
        self._last_holder = self._holder or self._last_holder
        if before and (self._holder is None or self._holder[0] != before[0]):
            self.send(CAR[before[0]], Power("none"))
        if self._holder and self._holder != before:
            self.send(CAR[self._holder[0]], Power(self._holder[1]))

    def _choose(self) -> tuple[int, Supply] | None:
        reports = [self._reports[car] for car in self.cars]
        away = [report.car for report in reports if report.can_move and not report.home]
        if self._last_holder and self._last_holder[0] in away:
            car, supply = self._last_holder
            # A serving car goes home before it gives up the power, so that it strands nobody.
            serves = supply == "serve" and away == [car] and self._reports[car].can_serve
            return car, "serve" if serves else "return"
        if away:
            return away[0], "return"
        return next(((report.car, "serve") for report in reports if report.can_serve), None)
