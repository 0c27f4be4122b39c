"""Every config key with its type, range and default. None means that it follows from others."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from attrs import field, frozen

from controller.config.limits import MAX_CARS, MAX_SECONDS


@frozen
class Range:
    low: float
    high: float


Model = Literal["collective", "state_machine", "request_queue", "operator", "rounds"]
TrafficKind = Literal["none", "file", "poisson", "per_floor", "random"]
Pattern = Literal["up_peak", "lunch", "down_peak", "hotel", "residential"]
FloorName = int | str
Time = Annotated[float, Range(0, MAX_SECONDS)]
Delay = Annotated[float, Range(0, 600)]
Height = Annotated[float, Range(0.1, 1000)]
Amount = Annotated[float, Range(0, 100_000)]
People = Annotated[int, Range(1, 1_000_000)]
Kinematic = Annotated[float, Range(0.01, 100)]
PACES = Range(0.001, 1_000_000)
Pace = Annotated[float, PACES]


@frozen(kw_only=True)
class Building:
    floors: int | tuple[FloorName, ...] = 10
    floor_height: Height | tuple[Height, ...] = 3.5
    lobby: FloorName | None = None
    entrances: Mapping[str, Amount] | None = None
    population: Amount | tuple[Amount, ...] = 60.0
    floor_capacity: People | None = None
    recall_floor: FloorName | None = None
    alternate_floor: FloorName | None = None


@frozen(kw_only=True)
class Elevators:
    count: Annotated[int, Range(1, MAX_CARS)] = 1
    capacity: People | tuple[People, ...] = 10
    bypass_load: Annotated[float, Range(0.01, 1)] = 0.8
    start_floor: FloorName | tuple[FloorName, ...] | None = None
    speed: Kinematic | None = None
    acceleration: Kinematic | None = None
    jerk: Kinematic | None = None
    floor_time: Annotated[float, Range(0.001, 600)] | None = None
    run_overhead: Delay | None = None
    start_delay: Delay = 0.0
    turn_time: Delay = 0.0


@frozen(kw_only=True)
class Doors:
    opening: Delay = 1.8
    closing: Delay = 2.8
    dwell: Delay = 3.0
    transfer: Delay = 1.0
    transfer_sd: Delay = 0.0
    reopen: bool = True


@frozen(kw_only=True)
class Dispatch:
    algorithm: str = "eta"
    options: Mapping[str, Mapping[str, Any]] = field(factory=dict)


@frozen(kw_only=True)
class Period:
    at: Time | str
    pattern: Pattern | None = None
    mix: tuple[Amount, ...] | None = None
    demand: Amount | None = None


@frozen(kw_only=True)
class Traffic:
    kind: TrafficKind = "none"
    path: str | None = None
    start: str | None = None
    # poisson
    pattern: Pattern | None = None
    mix: tuple[Amount, ...] | None = None
    demand: Amount | None = None
    group_size: Annotated[float, Range(1, 100)] = 1.0
    rates: Mapping[str, Amount] = field(factory=dict)
    profile: tuple[Period, ...] = ()
    # per_floor
    gap: tuple[Annotated[int, Range(1, MAX_SECONDS)], ...] = (5, 30)
    # random, in the tick models
    probability: Annotated[float, Range(0, 1)] = 0.3
    people: Annotated[int, Range(0, 10_000)] = 1
    every: Annotated[int, Range(1, MAX_SECONDS)] = 1


@frozen(kw_only=True)
class Statistics:
    warm_up: Time = 0.0
    cool_down: Time = 0.0


@frozen(kw_only=True)
class Rules:
    variant: Literal["written", "course"] = "written"
    pickup: Literal["example", "next_step"] = "example"
    trace: bool = False


@frozen(kw_only=True)
class Reliability:
    mean_time_between: Annotated[float, Range(1, 100 * MAX_SECONDS)]
    mean_time_to_repair: Annotated[float, Range(0.001, MAX_SECONDS)]


@frozen(kw_only=True)
class Faults:
    obstruct: Reliability | None = None
    overload: Reliability | None = None
    stop: Reliability | None = None
    breakdown: Reliability | None = None
    unplug: Reliability | None = None
    crash: Reliability | None = None
    fire: Reliability | None = None
    outage: Reliability | None = None


@frozen(kw_only=True)
class Config:
    """A checked config. Make one with `load_config`."""

    model: Model = "collective"
    seed: Annotated[int, Range(0, 2**63 - 1)] = 1
    duration: Time | None = None
    drain: bool = True
    pace: Pace | None = None
    building: Building = Building()
    elevators: Elevators = Elevators()
    doors: Doors = Doors()
    dispatch: Dispatch = Dispatch()
    traffic: Traffic = Traffic()
    statistics: Statistics = Statistics()
    rules: Rules = Rules()
    faults: Faults = Faults()
    # Not keys: where it came from, and what it said to no effect.
    _source: str = field(default="config", alias="_source", eq=False)
    _warnings: tuple[str, ...] = field(default=(), alias="_warnings", eq=False)

    @property
    def ticks(self) -> bool:
        return self.model != "collective"
