"""The part of a building that is to be zoned, and the config that each way of cutting it gives."""

from collections.abc import Mapping, Sequence
from math import fsum

from attrs import evolve, frozen

from controller.analysis.calculation.demand import Rides, people_bound_for, rides_by_bank
from controller.analysis.zoning.tables import ranges, zone_names, zone_table
from controller.config.banks import SiteBank
from controller.config.schema import BankTable, Config
from controller.config.site import Site
from controller.errors import InputError


@frozen(kw_only=True)
class Tower:
    """A zone is a range of indexes into `floors`."""

    config: Config
    site: Site
    like: SiteBank  # the bank whose first car, doors and dispatcher the zones get
    kept: Mapping[str, BankTable]  # those that serve nothing above the lobby, as for a car park
    served: Sequence[int]  # by the other banks, which the zones replace
    rides: Rides  # if one bank served all of that
    entrances: frozenset[int]  # where those rides begin; every zone serves them
    floors: Sequence[int]  # those above the entrances for which anybody is bound

    @classmethod
    def of(cls, config: Config) -> "Tower":
        site = Site.of(config)
        replaced = [bank for bank in site.banks if bank.places[-1][0] > site.lobby]
        if not replaced:
            raise InputError("no bank goes above the lobby, so there is nothing to cut")
        like = _busiest_single_deck(replaced, rides_by_bank(config, site))
        names = {bank.name for bank in replaced}
        kept = {name: table for name, table in config.banks.items() if name not in names}
        served = sorted({floor for bank in replaced for car in bank.cars for floor in car.places})

        [name], lobby = zone_names(1, kept), site.floors.name(served[0])
        table = zone_table(config, like.sections, ranges(site.floors, served), lobby, 1, None)
        uncut = evolve(config, banks={name: table, **kept})
        rides = rides_by_bank(uncut, Site.of(uncut))[name]
        entrances = frozenset(origin for origin, _ in rides)
        floors = [floor for floor in people_bound_for(rides) if floor > max(entrances)]
        return cls(
            config=config,
            site=site,
            like=like,
            kept=kept,
            served=served,
            rides=rides,
            entrances=entrances,
            floors=floors,
        )

    def own_floors(self, zone: range) -> list[int]:
        """With those between: an empty floor goes to the zone above it, or else to the top one."""
        above = self.floors[zone.start - 1] if zone.start else 0
        last = self.floors[zone[-1]] if zone.stop < len(self.floors) else self.served[-1]
        return [floor for floor in self.served if above < floor <= last]

    def top(self, zone: range) -> int:
        return self.floors[zone[-1]]

    def rides_to(self, zone: range) -> Rides:
        return {
            (entrance, floor): self.rides[entrance, floor]
            for floor in self.own_floors(zone)
            for entrance in self.entrances
            if (entrance, floor) in self.rides
        }

    def with_zones(self, zones: Sequence[tuple[range, int, float | None]]) -> Config:
        """Each with its cars and their speed. They are the config's first banks."""
        config, floors, like = self.config, self.site.floors, self.like.sections
        common = self.entrances | {self.site.lobby}.intersection(self.served)
        lobby = floors.name(self.site.lobby if self.site.lobby in common else min(common))
        tables = []
        for zone, count, speed in zones:
            serves = ranges(floors, {*common, *self.own_floors(zone)})
            tables.append(zone_table(config, like, serves, lobby, count, speed))
        names = zone_names(len(zones), self.kept)
        return evolve(config, banks={**dict(zip(names, tables, strict=True)), **self.kept})


def _busiest_single_deck(banks: Sequence[SiteBank], rides: Mapping[str, Rides]) -> SiteBank:
    if not (single := [bank for bank in banks if bank.decks == 1]):
        key = banks[0].sections.key("elevators.decks")
        raise InputError(f"it plans cars with one deck; try --set {key}=1")
    return max(single, key=lambda bank: fsum(rides[bank.name].values()))
