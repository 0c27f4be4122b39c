"""Draw a case's config. Each list has its simplest option first, which shrinking prefers."""

from collections.abc import Mapping, Sequence
from inspect import signature
from itertools import pairwise
from random import Random
from typing import Any, TypeVar

from attrs import Factory, frozen

from controller.building.site import Site
from controller.config.banks import algorithms_named
from controller.config.loading import config_from, config_table
from controller.config.schema import Config
from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.dispatch.algorithms.parking import PARKING
from controller.kernel.randomness import between

T = TypeVar("T")
Settings = dict[str, Any]  # by dotted key

SEEDS = range(1000)
DURATIONS_S = [60, 60, 60, 180]  # mostly short, so that presses and faults overlap
KEYS: dict[str, list[Any]] = {
    "building.floors": [2, 3, 4, 5, 6, 9, 14],
    "building.floor_capacity": [None, None, None, None, 1, 3],
    "elevators.count": [1, 2, 2, 3, 4],
    "elevators.bypass_load": [0.8, 1, 0.3],
    "elevators.start_delay": [0, 0.5, 2],
    "elevators.turn_time": [0, 1],
    "elevators.levelling_delay": [0, 0, 0.5],
    "doors.opening": [2, 0, 0.5],
    "doors.closing": [3, 0, 0.5],
    "doors.dwell": [3, 0, 8],
    "doors.closing_delay": [0, 0, 2, 9],
    "doors.reopen": [True, False],
    "doors.max_reopenings": [None, None, 0, 1, 3],
    "dispatch.algorithm": list(DISPATCHERS),
}
# Keys that only make sense together. If the user sets one of a group, the group is theirs.
GROUPS: dict[str, list[Settings]] = {
    "motion": [
        {"elevators.floor_time": 2},
        {"elevators.floor_time": 1.5, "elevators.run_overhead": 3},
        {"elevators.speed": 2.5, "elevators.acceleration": 1, "elevators.jerk": 1.5},
        {"elevators.speed": 0.8, "elevators.acceleration": 1, "elevators.jerk": 0.5},
    ],
    "transfer": [
        {"doors.transfer": 1},
        {"doors.transfer": 0},
        {"doors.transfer": 2, "doors.transfer_sd": 1},
    ],
    "network": [
        *[{"network.loss": 0}] * 5,
        {"network.loss": 0.3},
        {"network.delay": [0, 2]},
        {"network.loss": 0.3, "network.duplicate": 0.1, "network.delay": [0, 0.5]},
        {"network.loss": 0.7, "network.duplicate": 0.5, "network.delay": [0.5, 4]},
    ],
}
BANK_NAMES = ("a", "b", "c")
BANK_COUNTS = [0, 0, 0, 1, 1, 2, 2, 3]  # 0 is the plain building, without [banks]
POPULATION_NAMES = ("people", "porters", "beds")
POPULATION_COUNTS = [0, 0, 0, 0, 1, 2, 3]  # 0 is without [populations]
POPULATION_KEYS: dict[str, list[Any]] = {
    "transfer": [None, None, 0, 6],
    "patience": [None, None, 5, 60],
}
# A car's own times. Each goes with any value that the other keys are drawn with.
CAR_KEYS: dict[str, list[float]] = {
    "elevators.start_delay": [0, 2],
    "elevators.levelling_delay": [0, 1],
    "doors.closing": [3, 0.5],
    "doors.closing_delay": [0, 2],
    "doors.transfer": [1, 2],
}


@frozen
class Choices:
    """Remembers each choice by name, so that a config can be made again with one of them changed.

    It draws on `random()` alone, so that a seed's cases are the same in any Python.
    """

    random: Random
    indexes: dict[str, int] = Factory(dict)

    def pick(self, name: str, options: Sequence[T]) -> T:
        if name not in self.indexes:
            self.indexes[name] = between(self.random, 0, len(options) - 1)
        return options[min(self.indexes[name], len(options) - 1)]  # the building may have shrunk

    def but(self, name: str, index: int) -> "Choices":
        return Choices(self.random, self.indexes | {name: index})


def draw_config(base: Config | None, overrides: Mapping[str, Any], choices: Choices) -> Config:
    building = base or _building(choices, overrides)
    table = config_table(building)
    for key in ("traffic", "statistics", "pace", "drain"):
        table.pop(key, None)
    for population in table.get("populations", {}).values():
        population.pop("traffic", None)
    settings: Settings = {"seed": choices.pick("seed", SEEDS)}
    if building.lab:  # its script is all that happens
        settings["duration"] = 1
    else:
        settings["duration"] = choices.pick("duration", DURATIONS_S)
        settings |= _traffic(choices, building)
    return config_from(table, {**settings, **overrides}, building.source)


def _building(choices: Choices, overrides: Mapping[str, Any]) -> Config:
    pick = choices.pick
    settings = {key: pick(key, values) for key, values in KEYS.items()}
    for name, group in GROUPS.items():
        if not any(key in overrides for option in group for key in option):
            settings |= pick(name, group)

    def drawn_so_far() -> Config:
        return config_from({}, {**settings, **overrides}, "--set")

    config = drawn_so_far()
    floors = Site.of(config).floors.names
    settings["building.lobby"] = pick("lobby", floors)
    if not any(key.startswith(("banks", "building.", "elevators.")) for key in overrides):
        settings |= _banks(choices, floors, overrides)
        config = drawn_so_far()
    settings |= _details(choices, config)
    # A floor must be left for people to live on.
    if more := min(pick("more entrances", [0, 0, 1, 2]), len(floors) - 2):
        lobby = str(overrides.get("building.lobby", settings["building.lobby"]))
        others = [pick(f"entrance {n}", floors) for n in range(more)]
        settings["building.entrances"] = dict.fromkeys([lobby, *others], 1)
    config = drawn_so_far()
    if not config.populations and config.traits.uses("populations"):
        settings |= _populations(choices, Site.of(config))
    return drawn_so_far()


def _populations(choices: Choices, site: Site) -> Settings:
    """Draws none, or some of which the first can go everywhere."""
    settings: Settings = {}
    for name in POPULATION_NAMES[: choices.pick("populations", POPULATION_COUNTS)]:
        keys = {
            key: choices.pick(f"{name}: {key}", POPULATION_KEYS[key]) for key in POPULATION_KEYS
        }
        if settings:
            banks = choices.pick(f"{name}: banks", [site.banks, site.banks[:1], site.banks[-2:]])
            room = min(max(car.size.capacity for car in bank.cars) for bank in banks)
            keys["banks"] = [bank.name for bank in banks]
            keys["space"] = min(room, choices.pick(f"{name}: space", [1, 2, 3, 4, 8]))
        settings[f"populations.{name}"] = keys
    return settings


def _details(choices: Choices, config: Config) -> Settings:
    """Draws what can be drawn only once the floors, the cars and their doors are known."""
    site, pick = Site.of(config), choices.pick
    opening = min(car.doors.opening for car in site.cars.values())
    settings: Settings = {"doors.pre_opening": opening * pick("pre-opening", [0, 0, 0.25, 1])}
    for algorithm in algorithms_named(config).values():
        if algorithm in DISPATCHERS and "parking" in signature(DISPATCHERS[algorithm]).parameters:
            settings[f"dispatch.options.{algorithm}.parking"] = pick("parking", PARKING)
    if all(bank.decks == 1 for bank in site.banks):
        gaps = site.floor_numbers[1:]
        settings["building.floor_height"] = [pick(f"gap {n}", [3.5, 7]) for n in gaps]
    if config.banks:
        settings["building.walks"] = _walks(choices, site)
    for bank in site.banks:
        cars = f"banks.{bank.name}.elevators" if config.banks else "elevators"
        starts = [pick(f"start {car.number}", list(car.places)) for car in bank.cars]
        settings[f"{cars}.start_floor"] = list(map(site.floors.name, starts))
        if bank.config.elevators.rated_load is None:
            settings[f"{cars}.capacity"] = [
                pick(f"capacity {car.number}", [1, 2, 4, 8]) for car in bank.cars
            ]
    return settings


def _traffic(choices: Choices, building: Config) -> Settings:
    if "poisson" not in building.traits.generators:  # it keeps its own
        return {}
    populations, settings = Site.of(building).populations, Settings()
    for each in populations:
        key = f"populations.{each.name}.traffic" if building.populations else "traffic"
        options = _traffic_options(each.site, share=1 / len(populations) / each.space)
        settings |= {f"{key}.{name}": value for name, value in choices.pick(key, options).items()}
    return settings


def floors_in_reach(site: Site) -> list[int]:
    return site.reachable_from(next(iter(site.cars.values())).start_floor)


def _traffic_options(site: Site, share: float) -> list[Settings]:
    options: list[Settings] = [{"kind": "none"}] * 3
    floors = floors_in_reach(site)
    homes = [floor for floor in site.floor_numbers if site.population[floor - 1]]
    entrances = [floor for floor in site.floor_numbers if site.entrances[floor - 1]]
    if len(homes) > 1 and set(floors).issuperset(homes + entrances):
        # So many people a minute for each car, whatever the building's population.
        for per_car, group_size in [(4, 1), (12, 3)]:
            rate = share * per_car * len(site.cars) / len(floors)
            rates = dict.fromkeys(map(site.floors.name, floors), rate)
            options.append({"rates": rates, "group_size": group_size})
    return options


def _parts(whole: Sequence[T]) -> list[Sequence[T]]:
    """Returns what a bank may serve of a building's floors, or a car of a bank's."""
    middle = len(whole) // 2
    return [
        whole,
        whole[1:],
        whole[:-1],
        whole[: middle + 1],  # a low zone
        [whole[0], *whole[middle:]],  # an express zone
        whole[middle:],  # from a sky lobby
        [whole[0], whole[middle]],  # a shuttle
        whole[::2],
    ]


def _banks(choices: Choices, floors: Sequence[str], overrides: Mapping[str, Any]) -> Settings:
    """Draws who serves what. No bank has a key of its own that the user has set for all."""
    settings: Settings = {}
    for name in BANK_NAMES[: choices.pick("banks", BANK_COUNTS)]:
        own = _bank(choices, name, floors)
        settings |= {f"banks.{name}.{key}": own[key] for key in own if key not in overrides}
    if settings:
        settings["building.transfer_time"] = choices.pick("transfer time", [0, 0, 4])
        settings["building.deck_walk"] = choices.pick("deck walk", [0, 5, 100])
    return settings


def _bank(choices: Choices, name: str, floors: Sequence[str]) -> Settings:
    def pick(what: str, options: Sequence[Any]) -> Any:
        return choices.pick(f"bank {name}: {what}", options)

    decks = pick("decks", [1, 1, 2] if len(floors) >= 4 else [1])
    places = [floors[start : start + decks] for start in range(0, len(floors) - decks + 1, decks)]
    places = _at_least_two(pick("serves", _parts(places)), places)
    cars = range(pick("cars", [1, 2, 2, 3]))
    settings = {"serves": _flat(places), "elevators.decks": decks, "elevators.count": len(cars)}
    if pick("unlike floors", [False, True]):
        own = [_at_least_two(pick(f"serves {car}", _parts(places)), places) for car in cars]
        settings["elevators.serves"] = list(map(_flat, own))
    if pick("unlike times", [False, True]):
        for key, values in CAR_KEYS.items():
            settings[key] = [pick(f"{key} {car}", values) for car in cars]
    if algorithm := pick("algorithm", [None, None, None, *DISPATCHERS]):
        settings["dispatch.algorithm"] = algorithm
    return settings


def _at_least_two(part: Sequence[T], whole: Sequence[T]) -> list[T]:
    return list(part if len(part) > 1 else whole)


def _flat(places: Sequence[Sequence[str]]) -> list[str]:
    return [floor for place in places for floor in place]


def _walks(choices: Choices, site: Site) -> list[Settings]:
    """Draws stairs to wherever the cars do not lead, and perhaps to somewhere that they do."""
    walks, joined = [], set(site.reachable_from(1))
    for low, high in pairwise(site.floor_numbers):
        if high not in joined or choices.pick(f"stairs {low}", [False] * 11 + [True]):
            seconds = choices.pick(f"walk {low}", [0, 5, 30])
            walks.append({"between": [*map(site.floors.name, (low, high))], "seconds": seconds})
            joined.update(site.reachable_from(high))
    return walks
