"""What a config may say in each model, and how each counts time. `run/model.py` has the rest."""

import sys
from collections.abc import Mapping
from typing import Any, Literal

from attrs import evolve, field, frozen

from controller.config.limits import MAX_SECONDS, MAX_TICKS
from controller.kernel.time import SECOND

ModelName = Literal["collective", "state_machine", "request_queue", "operator", "rounds"]
TrafficKind = Literal["none", "file", "poisson", "per_floor", "random"]

UNLIMITED = sys.maxsize  # as a capacity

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
    *("model", "seed", "duration", "pace", "project", "statistics", "goal"),
    *("building.floors", "elevators.count"),
    *(f"traffic.{key}" for key in ("kind", "start", *TRAFFIC_KEYS["file"]) if key != "spread"),
)


@frozen
class TimeScale:
    """Time in seconds: how finely a model counts it, and how it is written."""

    unit: str = "s"
    singular: str = "second"
    heading: str = "time"  # of a column of times
    word: str = "seconds"  # the unit, in the console's help
    step_us: int = 1  # nothing happens between two steps
    digits: int = 1  # after the point, in a duration
    usual: int = 3600  # the length of a run
    longest: int = MAX_SECONDS

    @property
    def is_discrete(self) -> bool:
        return self.step_us == SECOND

    def duration(self, time: float) -> str:
        return f"{time:,.1f} s"

    def moment(self, t: float) -> str:
        return f"{t:.1f} s"


class _Ticks(TimeScale):
    """A tick counts as one second."""

    def duration(self, time: float) -> str:
        return "1 tick" if time == 1 else f"{time:,.0f} ticks"

    def moment(self, t: float) -> str:
        return f"tick {t:.0f}"


SECONDS = TimeScale()
TICKS = _Ticks(
    unit="ticks",
    singular="tick",
    heading="tick",
    word="rounds",
    step_us=SECOND,
    digits=0,
    usual=100,
    longest=MAX_TICKS,
)


@frozen(kw_only=True)
class ModelTraits:
    """The defaults are those of a tick model."""

    name: str  # after "the", in a message
    implementation: str  # a subclass of `Model`
    time_scale: TimeScale = TICKS
    keys: tuple[str, ...]  # the keys and sections that mean something
    defaults: Mapping[str, Any] = field(factory=dict)
    generators: tuple[str, ...] = ("random",)  # kinds of traffic, the usual one first
    fixed_capacity: int | None = None  # of a car, where no key sets it
    real_delays: bool = False  # whether those that a config leaves out are a real lift's
    first_time: int = 1
    last_tick_before_duration: int = 0  # by so many ticks
    same_floor_trips: bool = False
    one_arrival_per_tick: bool = False

    def uses(self, key: str) -> bool:
        return any(f"{key}.".startswith(f"{used}.") for used in (*_COMMON, *self.keys))


MODELS: dict[ModelName, ModelTraits] = {
    "collective": ModelTraits(
        name="collective model",
        implementation="controller.collective.model:CollectiveModel",
        time_scale=SECONDS,
        keys=(
            *("drain", "building", "elevators", "doors", "dispatch", "banks", "faults", "network"),
            *("populations", "lab"),
            *(f"traffic.{key}" for key in (*TRAFFIC_KEYS["poisson"], "gap", "spread")),
        ),
        generators=("poisson", "per_floor"),
        real_delays=True,
        first_time=0,
    ),
    "state_machine": ModelTraits(
        name="state_machine model",
        implementation="controller.classic.state_machine:StateMachineModel",
        keys=("rules.variant",),
        fixed_capacity=UNLIMITED,
    ),
    "request_queue": ModelTraits(
        name="request_queue model",
        implementation="controller.classic.request_queue:RequestQueueModel",
        keys=("rules.pickup", "rules.trace", "traffic.probability"),
        same_floor_trips=True,
        fixed_capacity=1,
        one_arrival_per_tick=True,
    ),
    "operator": ModelTraits(
        name="operator model",
        implementation="controller.classic.operator:OperatorModel",
        keys=("elevators.capacity", "dispatch", "traffic.people", "traffic.every"),
        defaults={"dispatch.algorithm": "oldest_first", "elevators.capacity": 5},
        same_floor_trips=True,
    ),
    "rounds": ModelTraits(
        name="rounds model",
        implementation="controller.classic.rounds:RoundsModel",
        keys=("elevators.capacity", "dispatch", "traffic.people"),
        defaults={"dispatch.algorithm": "short_sighted", "elevators.capacity": 3},
        first_time=0,
        last_tick_before_duration=1,
    ),
}
# A table [lab] chooses it, in a config that has the keys of the collective model.
LAB = evolve(
    MODELS["collective"],
    name="lab",
    implementation="controller.lab.model:LabModel",
    keys=tuple(key for key in MODELS["collective"].keys if key != "populations"),
    real_delays=False,
)
