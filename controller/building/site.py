"""The building that a config describes, in numbers: its floors, banks, cars and walks.

To make one checks those keys. It never changes, so all parts and copies of a run share it.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, combinations, pairwise

from attrs import evolve, frozen

from controller.building.banks import Bank, build_bank
from controller.building.cars import CarSpec
from controller.building.floors import Floors, by_floor, entrance_shares
from controller.config.banks import bank_configs, one_each
from controller.config.limits import MAX_CARS, MAX_WALKS
from controller.config.schema import FLOOR_HEIGHT, Building, Config, FloorName, Traffic
from controller.errors import InputError, blaming

Walks = Mapping[tuple[int, int], float]  # seconds, by the floors from and to


@frozen(kw_only=True, eq=False)
class Site:
    """A tuple here that has a value for each floor begins with floor 1."""

    config: Config
    floors: Floors
    levels: tuple[float, ...]  # metres above the bottom floor
    lobby: int
    recall_floor: int
    alternate_floor: int
    usual_entrances: tuple[float, ...]  # the shares in `building.entrances`
    entrances: tuple[float, ...]  # the same, but above 0 also where only some period has one
    population: tuple[float, ...]
    banks: tuple[Bank, ...]
    cars: Mapping[int, CarSpec]  # by number
    walks: Walks  # stairs and escalators
    has_legs: bool  # whether a journey can be anything but one ride in the only bank
    _regions: tuple[int, ...]  # for each floor, the lowest that can be reached from it

    @property
    def floor_numbers(self) -> range:
        return range(1, len(self.floors) + 1)

    def bank(self, name: str) -> Bank:
        return next(bank for bank in self.banks if bank.name == name)

    def check_trips(self, origins: Iterable[int], destinations: Iterable[int]) -> None:
        """Raise unless there is a way from each of these floors to each of those."""
        name, regions = self.floors.name, dict[int, int]()
        for floor in destinations:
            regions.setdefault(self._regions[floor - 1], floor)
        for origin in origins:
            for region, destination in regions.items():
                if region != self._regions[origin - 1]:
                    raise InputError(
                        f"no way leads from floor {name(origin)} to floor {name(destination)}; "
                        f"{self._remedy(origin, destination)}"
                    )

    def reachable_from(self, floor: int) -> list[int]:
        region = self._regions[floor - 1]
        return [number for number in self.floor_numbers if self._regions[number - 1] == region]

    def _remedy(self, *ends: int) -> str:
        cut_off = min(map(self.reachable_from, ends), key=len)
        if len(cut_off) == 1:  # name all such floors, not only the first that was met
            cut_off = [
                floor for floor in self.floor_numbers if self.reachable_from(floor) == [floor]
            ]
        return f"join {self.floors.listed(cut_off)} to the rest, in serves or in building.walks"

    @classmethod
    def of(cls, config: Config) -> "Site":
        building = config.building
        with blaming("building.floors"):
            floors = Floors.of(building.floors)
        lobby, recall_floor, alternate_floor = _lobby_and_refuges(building, floors)
        levels = _levels(building, floors)
        lobby_alone = {floors.name(lobby): 100.0}
        shares = lobby_alone if building.entrances is None else building.entrances
        usual_entrances = entrance_shares("building.entrances", shares, floors)
        entrances = _entrances_at_any_time(config.traffic, floors, usual_entrances)
        population = _population(building, floors, entrances)
        banks, walks = _banks(config, floors, levels, lobby), _walks(building, floors)
        cars = {car.number: car for bank in banks for car in bank.cars}
        through = any(len(car.places) == len(floors) and car.decks == 1 for car in cars.values())
        has_one_ride = through and len(banks) == 1 and not walks
        served = dict.fromkeys(tuple(car.places) for car in cars.values())
        return cls(
            config=config,
            floors=floors,
            levels=levels,
            lobby=lobby,
            recall_floor=recall_floor,
            alternate_floor=alternate_floor,
            usual_entrances=usual_entrances,
            entrances=entrances,
            population=population,
            banks=banks,
            cars=cars,
            walks=walks,
            has_legs=not has_one_ride or _overlap(served),
            regions=regions_of(len(floors), [*served, *walks]),
        )


def _lobby_and_refuges(building: Building, floors: Floors) -> tuple[int, int, int]:
    def floor(key: str, name: FloorName | None, default: int) -> int:
        with blaming(key):
            return default if name is None else floors.number(name)

    lobby = floor("building.lobby", building.lobby, 1)
    recall = floor("building.recall_floor", building.recall_floor, lobby)
    beside = recall + 1 if recall < len(floors) else recall - 1
    alternate = floor("building.alternate_floor", building.alternate_floor, beside)
    if alternate == recall:
        raise InputError("building.alternate_floor: it must differ from the recall floor")
    return lobby, recall, alternate


def _levels(building: Building, floors: Floors) -> tuple[float, ...]:
    key, given = "building.floor_height", building.floor_height
    if isinstance(given, Mapping):
        heights = by_floor(key, given, floors, FLOOR_HEIGHT)[:-1]
    else:
        heights = one_each(key, given, len(floors) - 1, "gap")
    return tuple(accumulate(heights, initial=0.0))


def _entrances_at_any_time(
    traffic: Traffic, floors: Floors, shares: tuple[float, ...]
) -> tuple[float, ...]:
    """Add each period's entrances: a car park of the morning has no offices in the afternoon."""
    for period in traffic.profile if traffic.kind == "poisson" else ():
        if period.entrances is not None:
            own = entrance_shares(period.key("entrances"), period.entrances, floors)
            shares = tuple(share or other for share, other in zip(shares, own, strict=True))
    return shares


def _population(
    building: Building, floors: Floors, entrances: Sequence[float]
) -> tuple[float, ...]:
    key, given = "building.population", building.population
    if isinstance(given, Mapping):
        return by_floor(key, given, floors)
    if isinstance(given, tuple):
        return one_each(key, given, len(floors), "floor")
    return tuple(0.0 if share else given for share in entrances)


def _banks(
    config: Config, floors: Floors, levels: tuple[float, ...], lobby: int
) -> tuple[Bank, ...]:
    if capacity := config.traits.fixed_capacity:
        config = evolve(config, elevators=evolve(config.elevators, capacity=capacity))
    sections = bank_configs(config)
    if (cars := sum(keys.elevators.count for keys in sections)) > MAX_CARS:
        raise InputError(f"banks: they have {cars} cars in all, and the limit is {MAX_CARS}")
    banks: list[Bank] = []
    for keys in sections:
        banks.append(build_bank(keys, floors, levels, lobby, banks))
    return tuple(banks)


def _walks(building: Building, floors: Floors) -> Walks:
    """Returns each walk's seconds. With more than two floors, they are from each to the next."""
    walks: dict[tuple[int, int], float] = {}
    with blaming("building.walks"):
        if len(building.walks) > MAX_WALKS:
            raise InputError(f"there are {len(building.walks):,}, and the limit is {MAX_WALKS:,}")
        for walk in building.walks:
            joined = sorted({floor for name in walk.between for floor in floors.span(name)})
            if len(joined) < 2:
                raise InputError('a walk joins different floors, such as between = ["B1", "G"]')
            for low, high in pairwise(joined):
                seconds = min(walk.seconds, walks.get((low, high), walk.seconds))
                walks[low, high] = walks[high, low] = seconds
    return walks


def _overlap(served: Iterable[Sequence[int]]) -> bool:
    """Returns whether a change between two cars makes a trip that neither makes alone."""
    pairs = combinations(map(set, served), 2)
    return any(one & other and one - other and other - one for one, other in pairs)


def regions_of(floors: int, links: Iterable[Sequence[int]]) -> tuple[int, ...]:
    """Returns, for each floor, the lowest that those links lead to."""
    regions = list(range(1, floors + 1))
    for link in links:
        if len(merged := {regions[floor - 1] for floor in link}) > 1:
            lowest = min(merged)
            regions = [lowest if region in merged else region for region in regions]
    return tuple(regions)
