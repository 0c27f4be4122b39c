"""All that is calculated for a building, and whether it meets the demand or a set of criteria."""

from collections.abc import Mapping, Sequence
from math import fsum
from typing import Any, NamedTuple

from attrs import asdict, fields_dict, frozen

from controller.building.site import Site
from controller.config.criteria import Criteria
from controller.config.schema import Config
from controller.design.capacity import AtDemand, BankPeak, at_demand, bank_peak
from controller.design.loads import Load, loads
from controller.design.rides import TripWays, choices
from controller.design.textbook import Textbook, textbook
from controller.errors import InputError

MAX_RIDERS = 1_000_000  # the most that `elevators.capacity` can be


@frozen(kw_only=True)
class BankCalculation:
    exact: BankPeak
    textbook: Textbook | None  # where it applies
    at_demand: AtDemand | None  # if its people have a demand
    demand: float | None  # % of its population
    populations: list[str]  # whom the figures count


@frozen(kw_only=True)
class Calculation:
    """The answer of `calculate`."""

    config: Config
    site: Site
    riders: float | None  # on the busier deck, if the cars are not simply full
    loads: Mapping[str, Load]  # of the banks that carry anybody
    banks: Mapping[str, BankCalculation | None]  # None for one without a load that has cars

    @classmethod
    def of(
        cls,
        config: Config,
        riders: float | None = None,
        percents: Mapping[str, float] | None = None,
    ) -> "Calculation":
        """Calculates every bank. `percents` are demands to take in place of populations' own."""
        check_riders(riders)
        site = Site.of(config)
        found, levels = loads(site, percents), site.levels

        def result(load: Load) -> BankCalculation:
            return BankCalculation(
                exact=bank_peak(
                    load.cars, load.rides, levels, lambda car: riders or load.when_full(car)
                ),
                textbook=textbook(load, levels, riders),
                at_demand=at_demand(load, levels, load.percent) if load.percent else None,
                demand=load.percent,
                populations=list(load.weights),
            )

        banks = {
            bank.name: result(load) if (load := found.get(bank.name)) and load.cars else None
            for bank in site.banks
        }
        return cls(config=config, site=site, riders=riders, loads=found, banks=banks)

    @property
    def demands(self) -> dict[str, float]:
        """Those of the banks that have figures, and a demand."""
        return {name: each.demand for name, each in self.banks.items() if each and each.demand}

    @property
    def demand(self) -> float | None:
        """The demand, if all banks with figures have the same."""
        demands = {each.demand for each in self.banks.values() if each}
        return demands.pop() if len(demands) == 1 else None

    @property
    def short(self) -> list[str]:
        """The banks that cannot carry their demand with that load."""
        results = {name: each for name, each in self.banks.items() if each}
        return [
            n for n, each in results.items() if each.exact.capacity_percent < (each.demand or 0)
        ]

    @property
    def passes(self) -> bool | None:
        """A calculation can fail a design. To pass one takes a simulation, so that is None."""
        return False if self.short else None

    def capacity_percent(self, bank: str, population: str) -> float:
        """Returns the demand of that population which fills the bank, if all others grow alike."""
        result = self.banks[bank]
        assert result
        return round(result.exact.capacity_percent * self.loads[bank].weights[population], 6)

    def to_json(self) -> dict[str, Any]:
        return {
            "riders": self.riders,
            "demand": self.demand,
            "banks": {name: _bank_json(result) for name, result in self.banks.items()},
        }


def check_riders(riders: float | None) -> None:
    if riders is not None and not 1 <= riders <= MAX_RIDERS:
        raise InputError(f"riders: expected a number from 1 up to {MAX_RIDERS:,}, got {riders:g}")


def _bank_json(result: BankCalculation | None) -> dict[str, Any]:
    """Returns the same keys for a bank that carries nobody, so that a script reads all alike."""
    if result is None:
        return dict.fromkeys(
            [*fields_dict(BankPeak), "textbook", "at_demand", "demand", "populations"]
        )
    document = asdict(result)
    return {**document.pop("exact"), **document}


class BankCheck(NamedTuple):
    """A bank in pure up-peak, against a set of criteria. An idle bank has no figures."""

    round_trip: float | None = None
    interval: float | None = None  # both intervals count the cars that its people can take instead
    capacity_percent: float | None = None
    interval_at_demand: float | None = None  # with cars just full enough for the criteria
    meets: bool | None = None  # None if the criteria ask nothing
    shares_with: tuple[str, ...] = ()  # the banks that some of its people can take instead


def check_banks(
    config: Config, criteria: Criteria, population: str | None = None
) -> dict[str, BankCheck]:
    """Returns the figures of a population's banks, and whether they meet the criteria's.

    Others who ride there come at their own demand, and take their share of the capacity.
    """
    demand, limits = criteria.calculated_demand, criteria.calculation
    people = Site.of(config).population_named(population)
    results = Calculation.of(config, percents={people.name: demand} if demand else None)
    used = {
        bank: result
        for bank, result in results.banks.items()
        if result and people.name in result.populations
    }
    trips = [[w for w in trip if used.keys() >= {*w}] for trip in choices(people.site)]
    when_full = {bank: result.exact.interval for bank, result in used.items()}
    at_demand = {
        bank: result.at_demand.interval
        for bank, result in used.items()
        if demand and result.at_demand and result.at_demand.interval
    }

    def judge(bank: str) -> BankCheck:
        full, meets = used[bank].exact, []
        percent = results.capacity_percent(bank, people.name)
        instead = [_instead_of(bank, trip, when_full) for trip in trips if _takes(bank, trip)]
        interval, lighter = (_interval(bank, instead, each) for each in (when_full, at_demand))
        if limits.capacity_percent:
            meets.append(percent >= limits.capacity_percent)
        if limits.interval:
            # Cars with room to spare do not wait to fill, so the interval is judged at the demand.
            judged = lighter if demand else interval
            meets.append(judged is not None and judged <= limits.interval)
        figures = full.round_trip, interval, percent, lighter
        others = tuple(name for name in used if any(name in each for each in instead))
        return BankCheck(*figures, all(meets) if meets else None, others)

    return {bank: judge(bank) if bank in used else BankCheck() for bank in people.banks}


def _takes(bank: str, trip: TripWays) -> bool:
    return any(bank in way for way in trip)


def _instead_of(bank: str, trip: TripWays, intervals: Mapping[str, float]) -> set[str]:
    """Returns, for each way that does without the bank, the least frequent bank in its place."""
    along = {name for way in trip if bank in way for name in way}
    in_place = ([name for name in way if name not in along] for way in trip)
    return {max(names, key=lambda name: intervals[name]) for names in in_place if names}


def _interval(
    bank: str, instead: Sequence[set[str]], intervals: Mapping[str, float]
) -> float | None:
    """Returns the seconds between cars, for those of its people who have fewest to choose from."""
    if bank not in intervals:
        return None
    rates = (fsum(1 / intervals[n] for n in (bank, *each) if n in intervals) for each in instead)
    return round(1 / min(rates, default=1 / intervals[bank]), 6)
