"""The keys that hold for each population: its own, laid over those of the top level."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

from attrs import evolve, frozen

from controller.config.limits import MAX_POPULATIONS
from controller.config.schema import Config, PopulationTable, Traffic, mix_and_demand, periods_of
from controller.errors import InputError
from controller.kernel.randomness import stream
from controller.text import listed

ONLY_POPULATION = "main"  # the name of the one population in a config without [populations]


@frozen(kw_only=True)
class PopulationConfig:
    name: str
    table: PopulationTable  # as it is written
    config: Config  # with its people, entrances, traffic and seed in place of the top level's

    def key(self, dotted: str) -> str:
        """Returns the key that sets, for this population, a value such as `building.entrances`."""
        own = dotted.removeprefix("building.")
        is_set = getattr(self.table, own.partition(".")[0]) is not None
        return f"populations.{self.name}.{own}" if is_set else dotted

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """Where an error begins with a key of the top level, names its own in place of that."""
        try:
            yield
        except InputError as error:
            text = str(error)
            for key in ("building.population", "building.entrances", "traffic"):
                if text.startswith(key):
                    raise InputError(self.key(key) + text.removeprefix(key)) from None
            raise


def population_configs(config: Config) -> list[PopulationConfig]:
    """Returns the keys of each population, also of the one that a config without the table has."""
    if not (tables := config.populations):
        return [PopulationConfig(name=ONLY_POPULATION, table=PopulationTable(), config=config)]
    if len(tables) > MAX_POPULATIONS:
        raise InputError(
            f"populations: there are {len(tables)}, and the limit is {MAX_POPULATIONS}; "
            "join those that are alike"
        )
    return [
        PopulationConfig(name=name, table=table, config=_alone(config, name, table))
        for name, table in tables.items()
    ]


def traffic_by_key(config: Config) -> dict[str, Traffic]:
    """Returns [traffic], and that of each population that has its own."""
    own = {f"populations.{name}.traffic": each.traffic for name, each in config.populations.items()}
    return {"traffic": config.traffic} | {key: traffic for key, traffic in own.items() if traffic}


def reads_a_file(config: Config) -> bool:
    return any(traffic.kind == "file" for traffic in traffic_by_key(config).values())


def unreached(config: Config, overrides: Collection[str]) -> Iterator[str]:
    """Warns of an overridden key of [traffic] that populations with their own do not take."""
    if config.traffic.kind == "file":  # its rows may name any of them
        return
    for key in (key for key in overrides if key.startswith("traffic.")):
        missed = {
            each.name: each.key(key)
            for each in population_configs(config)
            if each.key(key) not in overrides and each.key("traffic") not in ("traffic", *overrides)
        }
        # If nobody takes [traffic], `checks.py` has said so, unless it is switched off.
        if missed and (len(missed) < len(config.populations) or config.traffic.kind == "none"):
            yield (
                f"{key} has no effect on {listed(list(missed))}, whose traffic is their own; "
                f"for them, set {listed(list(missed.values()))}"
            )


def without_own_traffic(config: Config, names: Iterable[str]) -> Config:
    """Returns the config with these populations on [traffic]. Each keeps its headcount."""
    tables = dict(config.populations)
    for name in names:
        tables[name] = evolve(tables[name], traffic=None, population=_headcount(tables[name]))
    return evolve(config, populations=tables)


def _alone(config: Config, name: str, table: PopulationTable) -> Config:
    building = config.building
    if (headcount := _headcount(table)) is not None:
        building = evolve(building, population=headcount)
    if table.entrances is not None:
        building = evolve(building, entrances=table.entrances)
    seed = config.seed
    if name != ONLY_POPULATION:  # so that to add a population leaves the others' draws alone
        seed = int(stream(seed, f"population/{name}").random() * 2**53)
    traffic = table.traffic or config.traffic
    return evolve(config, seed=seed, building=building, traffic=traffic, populations={})


def _headcount(table: PopulationTable) -> float | tuple[float, ...] | Mapping[str, float] | None:
    """Returns what it has in place of `building.population`, if anything."""
    if table.population is None and table.traffic and not _goes_by_population(table.traffic):
        return 0.0  # porters do not live in the hotel's rooms
    return table.population


def _goes_by_population(traffic: Traffic) -> bool:
    """Returns whether it draws floors by who lives there, as a matrix alone does not."""
    if traffic.kind != "poisson":
        return traffic.kind == "file"
    demands = (mix_and_demand(traffic, period)[1] for period in periods_of(traffic))
    return bool(traffic.rates) or any(demands)
