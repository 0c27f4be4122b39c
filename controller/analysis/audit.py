"""The observers that every run has: the monitor and the statistics."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from controller.analysis.backlog import Backlog
from controller.analysis.by_bank import route_by_bank
from controller.analysis.figures import People, Record, Summary
from controller.analysis.loads import Loads
from controller.analysis.monitor.emergencies import FireRules, GeneratorRule
from controller.analysis.monitor.legs import LegRules
from controller.analysis.monitor.safety import SafetyRules
from controller.analysis.monitor.service import ServiceRules
from controller.analysis.monitor.stops import StopRules
from controller.analysis.monitor.violations import Violations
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
    from controller.design.capacity import BankPeak
    from controller.analysis.monitor.lab.monitor import LabMonitor

_NAME = itemgetter(RunEnded._fields.index("event"))  # the same in every event
_DISTURBANCES = frozenset(["command", "fault_started"])


class Audit:
    """Its observers get events late, and catch up at any question. The lab's gets them at once."""

    def __init__(
        self, config: Config, site: Site, file_times_us: Sequence[int] = (), skipped_rows: int = 0
    ) -> None:
        self._config, self._skipped_rows, self._ticks = config, skipped_rows, config.ticks
        self._site, self._backlog = site, Backlog()
        self._violations = Violations(self._backlog)
        self._statistics = Statistics(config, site)
        self._usage = Usage(config, site)
        self._queues = {bank.name: Queue(config, bank) for bank in site.banks}
        self._departures: dict[str, LobbyDepartures] = {}
        limited = config.building.floor_capacity is not None
        self._turned_away = TurnedAway(config, site, file_times_us) if limited else None
        self.lab: LabMonitor | None = None
        if config.lab and config.lab.rules:  # the lab has rules of its own, or none
            from controller.analysis.monitor.lab import monitor

            self.lab = monitor.LabMonitor(config, site)
        self._safety = SafetyRules(config, site, self._violations)
        self._general: list[object] = [] if config.lab else [self._safety]
        if site.has_legs:
            self._general.append(LegRules(config, site, self._violations))
        self._general += [self._statistics, self._usage, self._turned_away, self]
        self._of_bank = {bank.name: self._observers_of(config, site, bank) for bank in site.banks}
        self._route = self._new_route(in_emergencies=False)
        self._is_calm, self._stalled = True, False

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

    def _new_route(self, in_emergencies: bool) -> Callable[[Iterable[Event]], None]:
        idle = () if in_emergencies else (FireRules, GeneratorRule)
        of_bank = {
            bank: [each for each in observers if not isinstance(each, idle)]
            for bank, observers in self._of_bank.items()
        }
        return route_by_bank(self._site, self._general, of_bank)

    def on_run_ended(self, event: RunEnded) -> None:
        self._stalled = event.reason == "stalled"

    def feed(self, events: list[Event]) -> None:
        if self._backlog.add(events) or events[-1].event == "run_ended":
            self.catch_up()
        if self.lab:
            self.lab.feed(events)

    def catch_up(self) -> None:
        events = self._backlog.take()
        if self._is_calm and not _DISTURBANCES.isdisjoint(map(_NAME, events)):
            self._is_calm, self._route = False, self._new_route(in_emergencies=True)
        self._route(events)

    @property
    def statistics(self) -> Statistics:
        self.catch_up()
        return self._statistics

    def energy_kwh(self, now: float) -> float | None:
        self.catch_up()
        energy: float | None = self._usage.totals(now, self._site.cars).energy_kwh
        return energy

    def summary(
        self, now: float, classic: Record | None = None, statistics: Statistics | None = None
    ) -> Summary:
        """`statistics` take the place of its own."""
        from controller.design.capacity import capacities  # a run starts without it

        self.catch_up()
        statistics = statistics or self._statistics
        turned_away = self._turned_away.count if self._turned_away else 0
        idle = [queue.idle_beside_queue(now) for queue in self._queues.values()]
        peaks = {} if self._ticks else capacities(self._config)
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
            violations=self.lab.violations() if self.lab else list(self._violations.found),
            classic=classic or Record(),
            **self._usage.totals(now, self._site.cars),
            floors=statistics.by_floor(),
            cars=self._usage.by_car(now),
            banks=Record(banks),
            skipped_rows=self._skipped_rows,
        )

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
