"""The observers that every run has: the monitor and the statistics."""

from math import fsum

from controller.analysis.figures import Record, Summary
from controller.analysis.safety import SafetyRules
from controller.analysis.service import ServiceRules
from controller.analysis.statistics import Statistics
from controller.analysis.usage import Usage
from controller.analysis.violations import Violations
from controller.config.schema import Config
from controller.config.site import Site
from controller.trace.events import Event, RunEnded
from controller.trace.observer import route_to


class Audit:
    def __init__(self, config: Config, site: Site) -> None:
        self._violations = Violations()
        self.statistics = Statistics(config, site)
        self.service = None if config.ticks else ServiceRules(config, site, self._violations)
        self._usage = Usage(config, site)
        safety = SafetyRules(config, site, self._violations)
        self._route = route_to(safety, self.service, self.statistics, self._usage, self)
        self._stalled = False

    def on_run_ended(self, event: RunEnded) -> None:
        self._stalled = event.reason == "stalled"

    def feed(self, events: list[Event]) -> None:
        self._violations.remember(events)
        self._route(events)

    def summary(self, now: float, classic: Record | None = None) -> Summary:
        cars = self._usage.by_car(now)
        energies = [car.energy_kwh for car in cars if car.energy_kwh is not None]
        return Summary(
            people=self.statistics.people(),
            **self.statistics.times(),
            saturated=self.statistics.saturated(now),
            stalled=self._stalled,
            violations=list(self._violations.found),
            classic=classic or Record(),
            energy_kwh=round(fsum(energies), 6) if energies else None,
            floors=self.statistics.by_floor(),
            cars=cars,
        )
