"""The building that a config describes, in numbers: its floors, banks, cars, walks and people.

To make one checks those keys. It never changes, so all parts and copies of a run share it.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, combinations, pairwise
from math import fsum

from attrs import evolve, frozen

from controller.building.banks import Bank, build_bank
from controller.building.cars import CarSpec
from controller.building.floors import Floors, by_floor
from controller.building.people import cars_that_take, people_by_floor
from controller.config.banks import bank_configs, one_each
from controller.config.limits import MAX_CARS, MAX_WALKS
from controller.config.populations import PopulationConfig, population_configs
from controller.config.schema import FLOOR_HEIGHT, Building, Config, FloorName
from controller.errors import InputError, blaming, quoted, suggestion

Walks = Mapping[tuple[int, int], float]  # seconds, by the floors from and to


@frozen(kw_only=True, eq=False)
class Population:
    """One kind of people."""

    name: str
    keys: PopulationConfig
    # The building as they have it: their floors and traffic, and the banks and cars that take them.
    site: "Site"
    banks: tuple[str, ...]
    space: int  # the places that each takes in a car
    transfer: float | None  # seconds through the doorway, in place of the door's
    patience: float | None
    criteria: str | None

    def key(self, dotted: str) -> str:
        """Returns the key that sets, for them, a value such as `building.entrances`."""
        return self.keys.key(dotted)

    def belongs_on(self, floor: int) -> bool:
        return bool(self.site.population[floor - 1] or self.site.entrances[floor - 1])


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
    populations: tuple[Population, ...] = ()  # none in a population's own site
    _limited_by: str = ""  # the keys of a population that keep it out of some cars

    @property
    def floor_numbers(self) -> range:
        return range(1, len(self.floors) + 1)

    def bank(self, name: str) -> Bank:
        return next(bank for bank in self.banks if bank.name == name)

    def population_named(self, name: str | None) -> Population:
        """Takes the name as an event has it: none where the config has no [populations]."""
        return self.populations[self.population_index(name) if name else 0]

    def population_index(self, name: str) -> int:
        """Returns its index in `populations`, for a name that a user has typed."""
        names = [each.name for each in self.populations]
        for index, each in enumerate(names):
            if each.casefold() == name.casefold():
                return index
        raise InputError(f"there is no population {quoted(name)}; {suggestion(name, names)}")

    def likeliest_population(self, origin: int, destination: int, among: Iterable[int]) -> int:
        """Returns the first that can make a trip, of those with most of its ends as their own."""

        def likelihood(index: int) -> tuple[bool, int]:
            each = self.populations[index]
            has_a_way = each.site._regions[origin - 1] == each.site._regions[destination - 1]
            return has_a_way, each.belongs_on(origin) + each.belongs_on(destination)

        return max(among, key=likelihood)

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
        if self._limited_by:
            return (
                f"give these people cars that go there, by {self._limited_by} or a bank's serves; "
                "or keep their population, entrances and traffic to the floors that they can reach"
            )
        cut_off = min(map(self.reachable_from, ends), key=len)
        if len(cut_off) == 1:  # name all such floors, not only the first that was met
            cut_off = [
                floor for floor in self.floor_numbers if self.reachable_from(floor) == [floor]
            ]
        return f"join {self.floors.listed(cut_off)} to the rest, in serves or in building.walks"

    @classmethod
    def of(cls, config: Config) -> "Site":
        building, people = config.building, population_configs(config)
        with blaming("building.floors"):
            floors = Floors.of(building.floors)
        lobby, recall_floor, alternate_floor = _lobby_and_refuges(building, floors)
        levels = _levels(building, floors)
        usual_entrances, entrances, population = people_by_floor(people[0], floors, lobby)
        banks, walks = _banks(config, floors, levels, lobby), _walks(building, floors)
        cars = {car.number: car for bank in banks for car in bank.cars}
        has_legs, regions = _connections(len(floors), cars, walks)
        site = cls(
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
            has_legs=has_legs,
            regions=regions,
        )
        if not config.populations:
            return evolve(site, populations=(_population_of(people[0], site),))
        return _shared(site, [_population_of(each, _own_site(each, site)) for each in people])


def _population_of(keys: PopulationConfig, site: Site) -> Population:
    table = keys.table
    return Population(
        name=keys.name,
        keys=keys,
        site=site,
        banks=tuple(bank.name for bank in site.banks),
        space=table.space,
        transfer=table.transfer,
        patience=table.patience,
        criteria=table.criteria,
    )


def _own_site(keys: PopulationConfig, site: Site) -> Site:
    """Returns the building as one population has it."""
    usual_entrances, entrances, population = people_by_floor(keys, site.floors, site.lobby)
    cars = cars_that_take(keys, site.banks)
    has_legs, regions = _connections(len(site.floors), cars, site.walks)
    limits = ["banks"] if keys.table.banks else []
    limits += ["space"] if keys.table.space > 1 else []
    return evolve(
        site,
        config=keys.config,
        usual_entrances=usual_entrances,
        entrances=entrances,
        population=population,
        banks=tuple(bank for bank in site.banks if any(car.number in cars for car in bank.cars)),
        cars=cars,
        has_legs=has_legs or site.has_legs,
        regions=regions,
        limited_by=", ".join(f"populations.{keys.name}.{key}" for key in limits),
    )


def _shared(site: Site, populations: Sequence[Population]) -> Site:
    """Returns the site of all these together. Those who share `building.population` count once."""
    sites = [each.site for each in populations]
    by_key = {
        each.key("building.population"): each.site.population
        for each in populations
        if any(each.site.population)
    }
    weights = [fsum(each.population) / fsum(each.usual_entrances) for each in sites]
    shares = [
        [share * weight for share in each.usual_entrances]
        for each, weight in zip(sites, weights, strict=True)
    ]
    usual = _sums(shares) if any(weights) else site.usual_entrances
    return evolve(
        site,
        populations=tuple(populations),
        population=_sums(by_key.values()) or site.population,
        usual_entrances=tuple(100 * share / fsum(usual) for share in usual),
        entrances=_sums(each.entrances for each in sites),
        has_legs=any(each.has_legs for each in sites),
    )


def _sums(rows: Iterable[Sequence[float]]) -> tuple[float, ...]:
    return tuple(map(fsum, zip(*rows, strict=True)))


def _connections(
    floors: int, cars: Mapping[int, CarSpec], walks: Walks
) -> tuple[bool, tuple[int, ...]]:
    """Returns `has_legs`, and the regions."""
    through = any(len(car.places) == floors and car.decks == 1 for car in cars.values())
    has_one_ride = through and len({car.bank for car in cars.values()}) == 1 and not walks
    served = dict.fromkeys(tuple(car.places) for car in cars.values())
    return not has_one_ride or _overlap(served), regions_of(floors, [*served, *walks])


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
