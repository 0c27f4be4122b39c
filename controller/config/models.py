"""How the five models differ in what a config may say."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from controller.config.schema import Model, TrafficKind

# The keys under [traffic] that only one kind of traffic reads.
TRAFFIC_KEYS: dict[TrafficKind, tuple[str, ...]] = {
    "file": ("path", "sheet", "columns", "time_unit", "date_order", "skip_bad_rows", "spread"),
    "poisson": (
        *("pattern", "mix", "demand", "group_size"),
        *("rates", "attractions", "matrix", "profile"),
    ),
    "per_floor": ("gap",),
    "random": ("probability", "people", "every"),
}
_COMMON = (
    *("model", "seed", "duration", "pace", "project", "statistics"),
    *("building.floors", "elevators.count"),
    *(f"traffic.{key}" for key in ("kind", "start", *TRAFFIC_KEYS["file"]) if key != "spread"),
)


@frozen(kw_only=True)
class ModelTraits:
    keys: tuple[str, ...]  # the keys and sections that mean something
    defaults: Mapping[str, Any] = field(factory=dict)
    generators: tuple[str, ...] = ("random",)
    first_time: int = 1
    last_tick_before_duration: int = 0  # by so many ticks
    same_floor_trips: bool = False
    one_arrival_per_tick: bool = False

    def uses(self, key: str) -> bool:
        return any(f"{key}.".startswith(f"{used}.") for used in (*_COMMON, *self.keys))


MODELS: dict[Model, ModelTraits] = {
    "collective": ModelTraits(
        keys=(
            *("drain", "building", "elevators", "doors", "dispatch", "banks", "faults", "network"),
            "lab",
            *(f"traffic.{key}" for key in (*TRAFFIC_KEYS["poisson"], "gap", "spread")),
        ),
        generators=("poisson", "per_floor"),
        first_time=0,
    ),
    "state_machine": ModelTraits(keys=("rules.variant",)),
    "request_queue": ModelTraits(
        keys=("rules.pickup", "rules.trace", "traffic.probability"),
        same_floor_trips=True,
        one_arrival_per_tick=True,
    ),
    "operator": ModelTraits(
        keys=("elevators.capacity", "dispatch", "traffic.people", "traffic.every"),
        defaults={"dispatch.algorithm": "oldest_first", "elevators.capacity": 5},
        same_floor_trips=True,
    ),
    "rounds": ModelTraits(
        keys=("elevators.capacity", "dispatch", "traffic.people"),
        defaults={"dispatch.algorithm": "short_sighted", "elevators.capacity": 3},
        first_time=0,
        last_tick_before_duration=1,
    ),
}
