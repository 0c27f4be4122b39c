"""The part of a building that is to be zoned, and the config that each way of cutting it gives."""

from collections.abc import Collection, Mapping, Sequence
from math import fsum
from typing import Any

import tomlkit
from attrs import asdict, evolve, frozen

from controller.building.banks import Bank
from controller.building.floors import Floors, consecutive
from controller.building.site import Site
from controller.config.banks import BankConfig
from controller.config.files import toml_value
from controller.config.schema import BankTable, Config
from controller.design.rides import RideCounts, people_bound_for, rides_by_bank
from controller.errors import InputError

_NAMES = {1: ["main"], 2: ["low", "high"], 3: ["low", "mid", "high"]}


@frozen(kw_only=True)
class Tower:
    """The floors and rides that are to be zoned. A zone is a range of indexes into `floors`."""

    config: Config
    site: Site
    like: Bank  # the bank whose first car, doors and dispatcher the zones get
    kept: Mapping[str, BankTable]  # those that serve nothing above the lobby, as for a car park
    served: Sequence[int]  # by the other banks, which the zones replace
    rides: RideCounts  # if one bank served all of that
    entrances: frozenset[int]  # where those rides begin; every zone serves them
    floors: Sequence[int]  # those above the entrances for which anybody is bound

    @classmethod
    def of(cls, config: Config) -> "Tower":
        site = Site.of(config)
        replaced = [bank for bank in site.banks if bank.places[-1][0] > site.lobby]
        if not replaced:
            raise InputError("no bank goes above the lobby, so there is nothing to cut")
        like = _busiest_single_deck(replaced, rides_by_bank(site))
        names = {bank.name for bank in replaced}
        kept = {name: table for name, table in config.banks.items() if name not in names}
        served = sorted({floor for bank in replaced for car in bank.cars for floor in car.places})

        [name], lobby = zone_names(1, kept), site.floors.name(served[0])
        table = _zone_table(config, like.config, ranges(site.floors, served), lobby, 1, None)
        uncut = evolve(config, banks={name: table, **kept})
        rides = rides_by_bank(Site.of(uncut))[name]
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
        """Returns a zone's floors. An empty one goes to the zone above it, or else to the top."""
        above = self.floors[zone.start - 1] if zone.start else 0
        last = self.floors[zone[-1]] if zone.stop < len(self.floors) else self.served[-1]
        return [floor for floor in self.served if above < floor <= last]

    def top(self, zone: range) -> int:
        return self.floors[zone[-1]]

    def rides_to(self, zone: range) -> RideCounts:
        return {
            (entrance, floor): self.rides[entrance, floor]
            for floor in self.own_floors(zone)
            for entrance in self.entrances
            if (entrance, floor) in self.rides
        }

    def with_zones(self, zones: Sequence[tuple[range, int, float | None]]) -> Config:
        """Returns the config whose first banks are these zones, with their cars and speed."""
        config, floors, like = self.config, self.site.floors, self.like.config
        common = self.entrances | {self.site.lobby}.intersection(self.served)
        lobby = floors.name(self.site.lobby if self.site.lobby in common else min(common))
        tables = []
        for zone, count, speed in zones:
            serves = ranges(floors, {*common, *self.own_floors(zone)})
            tables.append(_zone_table(config, like, serves, lobby, count, speed))
        names = zone_names(len(zones), self.kept)
        return evolve(config, banks={**dict(zip(names, tables, strict=True)), **self.kept})


def _busiest_single_deck(banks: Sequence[Bank], rides: Mapping[str, RideCounts]) -> Bank:
    if not (single := [bank for bank in banks if bank.decks == 1]):
        key = banks[0].config.key("elevators.decks")
        raise InputError(f"it plans cars with one deck; try --set {key}=1")
    return max(single, key=lambda bank: fsum(rides[bank.name].values()))


def zone_names(count: int, taken: Collection[str]) -> list[str]:
    names = _NAMES.get(count) or [f"zone_{n}" for n in range(1, count + 1)]
    while any(name.casefold() in names for name in taken):
        names = [f"new_{name}" for name in names]
    return names


def _zone_table(
    config: Config,
    like: BankConfig,
    serves: tuple[str, ...],
    lobby: str,
    count: int,
    speed: float | None,
) -> BankTable:
    """Makes a `[banks]` table with the doors, the dispatcher and the first car of `like`."""
    own = config.banks.get(like.name, BankTable())
    chosen: dict[str, Any] = {"count": count, "speed": speed} if speed else {"count": count}
    others = _for_first_car(own.elevators, asdict(like.elevators))
    elevators = chosen | {key: value for key, value in others.items() if key not in chosen}
    # These two name floors, which the zone may not serve. A bank can replace a key of the top
    # level, but it cannot unset one.
    replacements = {"serves": (serves,) * count, "start_floor": lobby}
    for key, replacement in replacements.items():
        elevators.pop(key, None)
        if getattr(config.elevators, key) is not None:
            elevators[key] = replacement
    doors = _for_first_car(own.doors, asdict(like.doors))
    return BankTable(serves=serves, elevators=elevators, doors=doors or None, dispatch=own.dispatch)


def _for_first_car(own: Mapping[str, Any] | None, merged: Mapping[str, Any]) -> dict[str, Any]:
    """Keeps the first value of each list, as a list for each car would not fit another count."""
    firsts = {key: each[0] for key, each in merged.items() if isinstance(each, list | tuple)}
    return {**(own or {}), **firsts}


def ranges(floors: Floors, numbers: Collection[int]) -> tuple[str, ...]:
    """Names these floors as `serves` takes them."""
    names: list[str] = []
    for each in consecutive(numbers):
        run = list(map(floors.name, each))
        whole = f"{run[0]}..{run[-1]}"
        misread = whole in floors or whole.count(".") > 2
        names += run if len(run) < 3 or misread else [whole]
    return tuple(names)


def banks_toml(banks: Mapping[str, BankTable]) -> str:
    """Writes each key on one line, as the shipped configs have it."""
    tables = []
    for name, bank in banks.items():
        lines = [f"{key} = {toml_value(value)}" for key, value in asdict(bank).items() if value]
        tables.append("\n".join([f"[banks.{tomlkit.key(name).as_string()}]", *lines]))
    return "\n\n".join(tables) + "\n"
