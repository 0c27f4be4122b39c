"""Draw a case's config. Each list has its simplest option first, which shrinking prefers."""

from collections.abc import Mapping
from typing import Any

from controller.config.banks import algorithms_named
from controller.config.loading import config_from, config_table
from controller.config.schema import Config
from controller.config.site import Site
from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.dispatch.algorithms.parking import PARKING
from controller.studies.fuzz.choices import Choices
from controller.studies.fuzz.layouts import Settings, draw_banks, draw_walks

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


def draw_config(base: Config | None, overrides: Mapping[str, Any], choices: Choices) -> Config:
    building = base or _building(choices, overrides)
    table = config_table(building)
    for key in ("traffic", "statistics", "pace", "drain"):
        table.pop(key, None)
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
        settings |= draw_banks(choices, floors, overrides)
        config = drawn_so_far()
    settings |= _details(choices, config)
    # A floor must be left for people to live on.
    if more := min(pick("more entrances", [0, 0, 1, 2]), len(floors) - 2):
        lobby = str(overrides.get("building.lobby", settings["building.lobby"]))
        others = [pick(f"entrance {n}", floors) for n in range(more)]
        settings["building.entrances"] = dict.fromkeys([lobby, *others], 1)
    return drawn_so_far()


def _details(choices: Choices, config: Config) -> Settings:
    """What can be drawn only once the floors, the cars and their doors are known."""
    site, pick = Site.of(config), choices.pick
    opening = min(car.doors.opening for car in site.cars.values())
    settings: Settings = {"doors.pre_opening": opening * pick("pre-opening", [0, 0, 0.25, 1])}
    for algorithm in algorithms_named(config).values():
        if algorithm in DISPATCHERS and algorithm != "nearest_car":
            settings[f"dispatch.options.{algorithm}.parking"] = pick("parking", PARKING)
    if all(bank.decks == 1 for bank in site.banks):
        gaps = site.floor_numbers[1:]
        settings["building.floor_height"] = [pick(f"gap {n}", [3.5, 7]) for n in gaps]
    if config.banks:
        settings["building.walks"] = draw_walks(choices, site)
    for bank in site.banks:
        cars = f"banks.{bank.name}.elevators" if config.banks else "elevators"
        starts = [pick(f"start {car.number}", list(car.places)) for car in bank.cars]
        settings[f"{cars}.start_floor"] = list(map(site.floors.name, starts))
        if bank.sections.elevators.rated_load is None:
            settings[f"{cars}.capacity"] = [
                pick(f"capacity {car.number}", [1, 2, 4, 8]) for car in bank.cars
            ]
    return settings


def _traffic(choices: Choices, building: Config) -> Settings:
    if "poisson" not in building.traits.generators:  # it keeps its own
        return {}
    site = Site.of(building)
    options: list[Settings] = [{"traffic.kind": "none"}] * 3
    floors = site.reachable_from(site.cars[1].start_floor)
    homes = [floor for floor in site.floor_numbers if site.population[floor - 1]]
    entrances = [floor for floor in site.floor_numbers if site.entrances[floor - 1]]
    if len(homes) > 1 and set(floors).issuperset(homes + entrances):
        # So many people a minute for each car, whatever the building's population.
        for per_car, group_size in [(4, 1), (12, 3)]:
            rates = dict.fromkeys(
                map(site.floors.name, floors), per_car * len(site.cars) / len(floors)
            )
            options.append({"traffic.rates": rates, "traffic.group_size": group_size})
    return choices.pick("traffic", options)
