"""All that is calculated for a building: exactly, by the textbook, and at its demand."""

from collections.abc import Mapping
from typing import Any

from attrs import asdict, fields_dict, frozen

from controller.analysis.calculation.at_demand import AtDemand, Demand, at_demand, demand_of
from controller.analysis.calculation.banks import BankPeak, bank_peak, check_riders
from controller.analysis.calculation.demand import Rides, rides_by_bank
from controller.analysis.up_peak import UpPeak, textbook
from controller.config.banks import SiteBank
from controller.config.schema import Config
from controller.config.site import Site


@frozen(kw_only=True)
class BankResult:
    exact: BankPeak
    textbook: UpPeak | None  # where it applies
    at_demand: AtDemand | None  # if the config has a demand


@frozen(kw_only=True)
class Results:
    site: Site
    riders: float | None  # on the busier deck, if the cars are not simply full
    demand: Demand | None
    banks: Mapping[str, BankResult | None]  # None for one that carries nobody, and in a tick model

    @classmethod
    def of(
        cls, config: Config, riders: float | None = None, percent: float | None = None
    ) -> "Results":
        """`percent` is a demand to take in place of the config's."""
        check_riders(riders)
        site = Site.of(config)
        demand = Demand(percent=percent, pattern=None) if percent else demand_of(config)
        rides = rides_by_bank(config, site) if config.traits.uses("doors") else {}

        def result(bank: SiteBank, own: Rides) -> BankResult:
            cars, levels = bank.cars, site.levels
            return BankResult(
                exact=bank_peak(cars, own, levels, lambda car: riders or car.size.capacity),
                textbook=textbook(bank, own, levels, riders),
                at_demand=at_demand(cars, own, levels, demand.percent) if demand else None,
            )

        banks = {
            bank.name: result(bank, own) if (own := rides.get(bank.name)) else None
            for bank in site.banks
        }
        return cls(site=site, riders=riders, demand=demand, banks=banks)

    @property
    def short(self) -> list[str]:
        """The banks that cannot carry the demand with that load."""
        demand = self.demand.percent if self.demand else 0
        peaks = {name: result.exact for name, result in self.banks.items() if result}
        return [name for name, peak in peaks.items() if peak.capacity_percent < demand]

    @property
    def passes(self) -> bool | None:
        """A calculation can fail a design. To pass one takes a simulation, so that is None."""
        return False if self.short else None

    def document(self) -> dict[str, Any]:
        return {
            "riders": self.riders,
            "demand": self.demand.percent if self.demand else None,
            "banks": {name: _bank_document(result) for name, result in self.banks.items()},
        }


def _bank_document(result: BankResult | None) -> dict[str, Any]:
    """A bank that carries nobody has the same keys, so that a script can read all alike."""
    if result is None:
        return dict.fromkeys([*fields_dict(BankPeak), "textbook", "at_demand"])
    document = asdict(result)
    return {**document.pop("exact"), **document}
