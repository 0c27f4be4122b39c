"""The observers that every run has: the monitor and the statistics."""

from collections import deque
from collections.abc import Callable, Mapping
from itertools import chain
from typing import ClassVar

from mypy_extensions import mypyc_attr

from controller.building.site import Population, Site
from controller.events.observer import Router, bank_of
from controller.events.types import Event, RunEnded
from controller.observe.figures import Record, Summary, Violation
from controller.observe.monitor.violations import LOOK_BACK, Violations
from controller.observe.statistics.journey import Statistics
from controller.observe.statistics.queue import BankQueue
from controller.observe.statistics.usage import CarUsage, Departures
from controller.observe.summary_text import ALL_CLEAR

Observers = tuple[list[object], Mapping[str, list[object]]]  # of the building, and by bank


@mypyc_attr(allow_interpreted_subclasses=True)
class Audit:
    """Keeps the figures. A model's subclass adds the rules that it is to be checked by."""

    MEANINGLESS: ClassVar[tuple[str, ...]] = ()  # figures that are None in this model
    USAGE: ClassVar[type[CarUsage]] = CarUsage

    def __init__(
        self,
        site: Site,
        capacities: Callable[[], Mapping[str, Record]],
        skipped_rows: int,
    ) -> None:
        """`capacities` gives the calculated figures of each bank that the summary is to list."""
        config = self._config = site.config
        self._site = site
        self._capacities, self._skipped_rows = capacities, skipped_rows
        self.recent_events: deque[Event] = deque(maxlen=LOOK_BACK)
        self._violations = Violations(self.recent_events)
        self.statistics = Statistics(site)
        several = site.populations if len(site.populations) > 1 else ()
        self._by_population = {each.name: Statistics(site, each.name) for each in several}
        usage = self._usage = self.USAGE(site)
        self._queues = {bank.name: BankQueue(config, bank, usage) for bank in site.banks}
        self._departures = {bank.name: Departures(config, bank, usage) for bank in site.banks}
        general, own = self._own_observers()
        of_bank = {
            name: [*own.get(name, ()), queue, self._departures[name]]
            for name, queue in self._queues.items()
        }
        general = [*general, self.statistics, *self._by_population.values(), usage, self]
        self._to_bank = {name: Router(*own, *general) for name, own in of_bank.items()}
        self._to_all = Router(*chain(*of_bank.values()), *general)
        self._stalled = False

    def _own_observers(self) -> Observers:
        """Makes the model's own observers. They get each event before the statistics do."""
        return [], {}

    def on_run_ended(self, event: RunEnded) -> None:
        self._stalled = event.reason == "stalled"

    def feed(self, events: list[Event]) -> None:
        """Gives each event to the observers of its own bank, and then to the general ones.

        `GeneratorRule` counts on that order. An event with neither a car nor a bank, such as a fire
        alarm, goes to every bank.
        """
        has_banks = len(self._to_bank) > 1
        for event in events:
            self.recent_events.append(event)
            bank = bank_of(event, self._site) if has_banks else None
            router = self._to_bank[bank] if bank else self._to_all
            for handler in router.handlers[event.event]:
                handler(event)

    def saturated(self, bank: str, now: float) -> bool:
        """Whether a bank has saturated so far. Nothing later undoes that."""
        return self._queues[bank].saturated(now)

    def energy_kwh(self, now: float) -> float | None:
        energy: float | None = self._blanked(self._usage.totals(now, self._site.cars)).energy_kwh
        return energy

    def advance(self, now: float) -> list[str]:
        """Lets time pass, and returns the findings that the user should hear of at once."""
        return []

    def violations(self) -> list[Violation]:
        return list(self._violations.found)

    def all_clear(self) -> str:
        """Returns the last words of a run that has no violations."""
        return ALL_CLEAR

    def judgement(self) -> list[str]:
        """Returns the lines that judge a user's controller, if one was judged."""
        return []

    def summary(self, now: float, cut_off: bool = False) -> Summary:
        """Returns the figures. With `cut_off`, an unfinished time counts as far as it has got."""
        statistics = self.statistics.cut_off(now) if cut_off else self.statistics
        queues = self._queues.values()
        banks = {
            bank: self._blanked(self._bank_figures(bank, statistics, calculated, now))
            for bank, calculated in self._capacities().items()
        }
        journeys = Record(people=statistics.people(), **statistics.times(now))
        populations = {
            each.name: self._population_figures(each, now, cut_off)
            if self._by_population
            else journeys
            for each in self._site.populations
        }
        summary = Summary(
            **journeys,
            saturated=any(queue.saturated(now) for queue in queues),
            idle_beside_queue=max(queue.idle_beside_queue(now) for queue in queues),
            stalled=self._stalled,
            violations=self.violations(),
            classic=self._classic_figures(now, cut_off),
            **self._usage.totals(now, self._site.cars),
            floors=statistics.by_floor(),
            cars=[self._blanked(car) for car in self._usage.by_car(now)],
            banks=Record(banks),
            populations=Record(populations),
            skipped_rows=self._skipped_rows,
        )
        return Summary(self._blanked(summary))

    def _classic_figures(self, now: float, cut_off: bool) -> Record:
        return Record()

    def _bank_figures(
        self, bank: str, statistics: Statistics, calculated: Record, now: float
    ) -> Record:
        cars = [number for number, car in self._site.cars.items() if car.bank == bank]
        return Record(
            **statistics.rides(now, bank),
            **self._usage.totals(now, cars),
            **self._departures[bank].figures(),
            queue=self._queues[bank].length.figures(now),
            **calculated,
            saturated=self.saturated(bank, now),
        )

    def _population_figures(self, population: Population, now: float, cut_off: bool) -> Record:
        statistics = self._by_population[population.name]
        if cut_off:
            statistics = statistics.cut_off(now)
        banks = Record({bank: statistics.rides(now, bank) for bank in population.banks})
        return Record(people=statistics.people(), **statistics.times(now), banks=banks)

    def _blanked(self, figures: Record) -> Record:
        return Record(figures | {name: None for name in self.MEANINGLESS if name in figures})
