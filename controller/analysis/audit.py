"""The observers that every run has: the monitor and the statistics."""

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

from controller.analysis.by_bank import route_by_bank
from controller.analysis.figures import People, Record, Summary, Violation
from controller.analysis.loads import Loads
from controller.analysis.monitor.emergencies import FireRules, GeneratorRule
from controller.analysis.monitor.legs import LegRules
from controller.analysis.monitor.safety import SafetyRules
from controller.analysis.monitor.service import ServiceRules
from controller.analysis.monitor.stops import StopRules
from controller.analysis.monitor.violations import LOOK_BACK, Violations
from controller.analysis.statistics.departures import LobbyDepartures
from controller.analysis.statistics.queue import Queue
from controller.analysis.statistics.times import Statistics
from controller.analysis.statistics.turned_away import TurnedAway
from controller.analysis.statistics.usage import Usage
from controller.config.banks import SiteBank
from controller.config.schema import Config
from controller.config.site import Site
from controller.trace.events import Event, RunEnded

if TYPE_CHECKING:
    from controller.analysis.calculation.banks import BankPeak


class Audit:
    def __init__(
        self, config: Config, site: Site, file_times_us: Sequence[int] = (), skipped_rows: int = 0
    ) -> None:
        self._config, self._skipped_rows, self._ticks = config, skipped_rows, config.ticks
        self._site = site
        self.recent_events: deque[Event] = deque(maxlen=LOOK_BACK)
        self._violations = Violations(self.recent_events)
        self.statistics = Statistics(config, site)
        self._usage = Usage(config, site)
        self._queues = {bank.name: Queue(config, bank) for bank in site.banks}
        self._departures: dict[str, LobbyDepartures] = {}
        limited = config.building.floor_capacity is not None
        self._turned_away = TurnedAway(config, site, file_times_us) if limited else None
        self._safety = SafetyRules(config, site, self._violations)
        self._general: list[object] = [] if config.lab else [self._safety]
        if site.has_legs:
            self._general.append(LegRules(config, site, self._violations))
        self._general += [self.statistics, self._usage, self._turned_away, self]
        of_bank = {bank.name: self._observers_of(config, site, bank) for bank in site.banks}
        self._route = route_by_bank(site, self._general, of_bank)
        self._stalled = False

    def _observers_of(self, config: Config, site: Site, bank: SiteBank) -> list[object]:
        if config.ticks:
            return [self._queues[bank.name]]
        loads, violations = Loads(bank), self._violations
        self._departures[bank.name] = LobbyDepartures(config, bank, loads)
        if config.lab:
            return [loads, self._queues[bank.name], self._departures[bank.name]]
        service = ServiceRules(config, site, bank, loads, violations)
        cars = {car.number: self._safety.cars[car.number] for car in bank.cars}
        return [
            *(loads, service, StopRules(config, site, bank, loads, violations)),
            *(FireRules(config, site, cars, service, violations), GeneratorRule(cars, violations)),
            *(self._queues[bank.name], self._departures[bank.name]),
        ]

    def on_run_ended(self, event: RunEnded) -> None:
        self._stalled = event.reason == "stalled"

    def feed(self, events: list[Event]) -> None:
        for event in events:
            self.recent_events.append(event)
            self._route([event])

    def energy_kwh(self, now: float) -> float | None:
        energy: float | None = self._usage.totals(now, self._site.cars).energy_kwh
        return energy

    def advance(self, now: float) -> list[str]:
        """Let time pass, and return the findings that the user should hear of at once."""
        return []

    def violations(self) -> list[Violation]:
        return list(self._violations.found)

    def judgement(self) -> list[str]:
        """Returns the lines that judge a user's controller, if one was judged."""
        return []

    def summary(self, now: float, cut_off: bool = False) -> Summary:
        """With `cut_off`, a time that has not ended counts as far as it has got."""
        from controller.analysis.calculation.banks import calculate  # a run starts without it

        statistics = self.statistics.cut_off(now) if cut_off else self.statistics
        turned_away = self._turned_away.count if self._turned_away else 0
        idle = [queue.idle_beside_queue(now) for queue in self._queues.values()]
        peaks = {} if self._ticks else calculate(self._config)
        banks = {
            bank.name: self._bank_figures(bank, statistics, peaks[bank.name], now)
            for bank in self._site.banks
            if bank.name in peaks
        }
        return Summary(
            people=People(statistics.people(), turned_away=turned_away),
            **statistics.times(now),
            saturated=any(queue.saturated(now) for queue in self._queues.values()),
            idle_beside_queue=None if self._ticks or self._config.lab else max(idle),
            stalled=self._stalled,
            violations=self.violations(),
            classic=self._classic_figures(statistics, now),
            **self._usage.totals(now, self._site.cars),
            floors=statistics.by_floor(),
            cars=self._usage.by_car(now),
            banks=Record(banks),
            skipped_rows=self._skipped_rows,
        )

    def _classic_figures(self, statistics: Statistics, now: float) -> Record:
        return Record()

    def _bank_figures(
        self, bank: SiteBank, statistics: Statistics, peak: "BankPeak | None", now: float
    ) -> Record:
        name = bank.name
        return Record(
            **statistics.times(now, name),
            **self._usage.totals(now, (car.number for car in bank.cars)),
            **self._departures[name].figures(),
            only_cars=statistics.restricted_times(name),
            capacity=peak.capacity if peak else None,
            capacity_percent=peak.capacity_percent if peak else None,
            saturated=self._queues[name].saturated(now),
        )
