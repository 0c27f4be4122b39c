"""Every config key with its type, range and default. None means that it follows from others."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from attrs import field, frozen
from attrs.converters import optional

from controller.config.limits import MAX_CARS, MAX_PERIOD_SECONDS, MAX_SECONDS
from controller.config.models import (
    LAB,
    MODELS,
    SECONDS,
    ModelName,
    ModelTraits,
    TimeScale,
    TrafficKind,
)
from controller.errors import InputError


@frozen
class Range:
    low: float
    high: float


Pattern = Literal["up_peak", "lunch", "down_peak", "hotel", "residential"]
TimeUnit = Literal["microseconds", "milliseconds", "seconds", "minutes", "hours", "days"]
DateOrder = Literal["day_first", "month_first"]
RuleSet = Literal["ttk4145", "ttk4235"]
RuleName = Literal[
    "stays_in_shaft", "finds_floor", "door_only_at_rest", "door_time", "obstruction", "lamp_lights",
    "lamp_clears", "service", "no_needless_stop", "one_direction", "clears_all", "indicator",
    "stop_button", "lamps_agree", "takeover", "recovery", "network",
]  # fmt: skip
FloorName = int | str
RunTime = Annotated[float, Range(0, MAX_SECONDS)]
Delay = Annotated[float, Range(0, 600)]
WireDelay = Annotated[float, Range(0, 10)]
Height = Annotated[float, Range(0.1, 1000)]
Amount = Annotated[float, Range(0, 100_000)]
Headcount = Annotated[int, Range(1, 1_000_000)]
Kinematic = Annotated[float, Range(0.01, 100)]
FloorTime = Annotated[float, Range(0.001, 600)]
LoadShare = Annotated[float, Range(0.01, 1)]
Kilograms = Annotated[float, Range(100, 20_000)]
Repeats = Annotated[int, Range(0, 1_000_000)]
Seed = Annotated[int, Range(0, 2**63 - 1)]
Bound = Annotated[float, Range(0, 10**12)]
PACES = Range(0.001, 1_000_000)
Pace = Annotated[float, PACES]
Percent = Annotated[float, Range(0, 100)]
Matrix = Mapping[str, Mapping[str, Amount]]  # people a minute: by origin, and then by destination


FLOOR_HEIGHT = 3.5
JERK_LIMITED = {"speed": 2.5, "acceleration": 1.0, "jerk": 1.5}  # unless `floor_time` is given
REAL_DELAYS = {"elevators.start_delay": 0.5, "doors.closing_delay": 2.0, "doors.transfer": 1.2}
# With `floor_time`, in a tick model and in the lab. These are the defaults of the fields below.
IDEAL_DELAYS = {"elevators.start_delay": 0.0, "doors.closing_delay": 0.0, "doors.transfer": 1.0}
# Shares of incoming, outgoing and between floors; demand in % of the population per 5 minutes.
PATTERNS: dict[Pattern, tuple[tuple[float, ...], float]] = {
    "up_peak": ((85, 10, 5), 12),
    "lunch": ((45, 45, 10), 13),
    "down_peak": ((10, 85, 5), 12),
    "hotel": ((50, 50, 0), 12),
    "residential": ((50, 50, 0), 7),
}


@frozen(kw_only=True)
class Project:
    """Free text for reports. `--set` makes a number of a text such as 2."""

    title: float | str | None = field(default=None, converter=optional(str))
    client: float | str | None = field(default=None, converter=optional(str))
    author: float | str | None = field(default=None, converter=optional(str))
    date: float | str | None = field(default=None, converter=optional(str))
    revision: float | str | None = field(default=None, converter=optional(str))
    number: float | str | None = field(default=None, converter=optional(str))
    checked_by: float | str | None = field(default=None, converter=optional(str))
    company: float | str | None = field(default=None, converter=optional(str))
    notes: float | str | None = field(default=None, converter=optional(str))
    logo: str | None = None  # a path; only a report reads the file
    paper: Literal["A4", "Letter"] = "A4"


@frozen(kw_only=True)
class WalkTable:
    between: tuple[FloorName, ...]
    seconds: Delay


@frozen(kw_only=True)
class Building:
    floors: int | tuple[FloorName, ...] = 10
    floor_height: Height | tuple[Height, ...] | Mapping[str, Height] = FLOOR_HEIGHT
    lobby: FloorName | None = None
    entrances: Mapping[str, Amount] | None = None
    population: Amount | tuple[Amount, ...] | Mapping[str, Amount] = 60.0
    floor_capacity: Headcount | None = None
    recall_floor: FloorName | None = None
    alternate_floor: FloorName | None = None
    transfer_time: Delay = 0.0
    walks: tuple[WalkTable, ...] = ()
    deck_walk: Delay = 15.0


@frozen(kw_only=True)
class Elevators:
    """Here and in `Doors`, a list has one value for each car."""

    count: Annotated[int, Range(1, MAX_CARS)] = 1
    capacity: Headcount | tuple[Headcount, ...] | None = 10
    rated_load: Kilograms | tuple[Kilograms, ...] | None = None
    bypass_load: LoadShare | tuple[LoadShare, ...] = 0.8
    start_floor: FloorName | tuple[FloorName, ...] | None = None
    speed: Kinematic | tuple[Kinematic, ...] | None = None
    acceleration: Kinematic | tuple[Kinematic, ...] | None = None
    jerk: Kinematic | tuple[Kinematic, ...] | None = None
    floor_time: FloorTime | tuple[FloorTime, ...] | None = None
    run_overhead: Delay | tuple[Delay, ...] | None = None
    start_delay: Delay | tuple[Delay, ...] = 0.0
    turn_time: Delay | tuple[Delay, ...] = 0.0
    levelling_delay: Delay | tuple[Delay, ...] = 0.0
    serves: tuple[tuple[FloorName, ...] | FloorName, ...] | None = None
    decks: Annotated[int, Range(1, 2)] = 1


@frozen(kw_only=True)
class Doors:
    opening: Delay | tuple[Delay, ...] = 1.8
    closing: Delay | tuple[Delay, ...] = 2.8
    dwell: Delay | tuple[Delay, ...] = 3.0
    transfer: Delay | tuple[Delay, ...] = 1.0
    transfer_sd: Delay | tuple[Delay, ...] = 0.0
    closing_delay: Delay | tuple[Delay, ...] = 0.0
    pre_opening: Delay | tuple[Delay, ...] = 0.0
    reopen: bool | tuple[bool, ...] = True
    max_reopenings: Repeats | tuple[Repeats, ...] | None = None


@frozen(kw_only=True)
class Dispatch:
    algorithm: str = "eta"
    options: Mapping[str, Mapping[str, Any]] = field(factory=dict)


@frozen(kw_only=True)
class BankTable:
    """The three sections hold only the keys in which the bank differs from the top level."""

    serves: tuple[FloorName, ...] | None = None
    elevators: Mapping[str, Any] | None = None
    doors: Mapping[str, Any] | None = None
    dispatch: Mapping[str, Any] | None = None


@frozen(kw_only=True)
class Period:
    at: RunTime | str
    pattern: Pattern | None = None
    mix: tuple[Amount, ...] | None = None
    demand: Amount | None = None
    entrances: Mapping[str, Amount] | None = None
    attractions: Mapping[str, Percent] | None = None
    matrix: Matrix | None = None

    def key(self, name: str) -> str:
        """Returns one of its keys, as a message names it."""
        at = self.at if isinstance(self.at, str) else f"{self.at:.10g}"
        return f"traffic.profile.{name}, in the period at {at}"


@frozen(kw_only=True)
class Columns:
    """Names in an arrivals file's header. An empty one means that there is no such column."""

    # `--set` makes a number of a name such as 1.
    time: int | str | None = field(default=None, converter=optional(str))
    origin: int | str | None = field(default=None, converter=optional(str))
    destination: int | str | None = field(default=None, converter=optional(str))
    date: int | str | None = field(default=None, converter=optional(str))
    count: int | str | None = field(default=None, converter=optional(str))
    # of a survey
    direction: int | str | None = field(default=None, converter=optional(str))
    incoming: int | str | None = field(default=None, converter=optional(str))
    outgoing: int | str | None = field(default=None, converter=optional(str))
    floor: int | str | None = field(default=None, converter=optional(str))
    entrance: int | str | None = field(default=None, converter=optional(str))


@frozen(kw_only=True)
class Traffic:
    kind: TrafficKind = "none"
    path: str | None = None
    start: str | None = None
    # file
    sheet: int | str | None = None
    columns: Columns | None = None
    time_unit: TimeUnit | None = None
    date_order: DateOrder | None = None
    skip_bad_rows: bool | None = None
    spread: Annotated[float, Range(0, MAX_PERIOD_SECONDS)] | None = None
    # poisson
    pattern: Pattern | None = None
    mix: tuple[Amount, ...] | None = None
    demand: Amount | None = None
    group_size: Annotated[float, Range(1, 100)] = 1.0
    rates: Mapping[str, Amount] = field(factory=dict)
    attractions: Mapping[str, Percent] | None = None
    matrix: Matrix | None = None
    profile: tuple[Period, ...] = ()
    # per_floor
    gap: tuple[Annotated[int, Range(1, MAX_SECONDS)], ...] = (5, 30)
    # random, in the tick models
    probability: Annotated[float, Range(0, 1)] = 0.3
    people: Annotated[int, Range(0, 10_000)] = 1
    every: Annotated[int, Range(1, MAX_SECONDS)] = 1


@frozen(kw_only=True)
class PopulationTable:
    """The first three are in place of the keys of those names at the top level."""

    population: Amount | tuple[Amount, ...] | Mapping[str, Amount] | None = None
    entrances: Mapping[str, Amount] | None = None
    traffic: Traffic | None = None
    banks: tuple[str, ...] | None = None
    space: Headcount = 1
    transfer: Delay | None = None
    patience: Annotated[float, Range(1, MAX_SECONDS)] | None = None
    criteria: str | None = None


@frozen(kw_only=True)
class MeasuredPeriod:
    warm_up: RunTime = 0.0
    cool_down: RunTime = 0.0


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
class Network:
    loss: Annotated[float, Range(0, 1)] = 0.0
    duplicate: Annotated[float, Range(0, 1)] = 0.0
    delay: WireDelay | tuple[WireDelay, ...] = 0.0

    @property
    def delays(self) -> tuple[float, ...]:
        """Returns the least and the most."""
        return self.delay if isinstance(self.delay, tuple) else (self.delay, self.delay)


@frozen(kw_only=True)
class Lab:
    """With this table, the cars are the teaching lab's, and have no program of ours."""

    rules: RuleSet | None = None
    program: str | None = None  # without one, the controllers come over TCP
    start: Literal["random", "at_floor", "between"] = "random"
    waive: tuple[RuleName, ...] = ()


@frozen(kw_only=True)
class Goal:
    """Limits on the summary's figures, by dotted name."""

    at_least: Mapping[str, Bound] = field(factory=dict)
    at_most: Mapping[str, Bound] = field(factory=dict)
    seeds: tuple[Seed, ...] = ()  # for a challenge; without any, the config's own


@frozen(kw_only=True)
class Config:
    """A checked config. Make one with `load_config`."""

    model: ModelName = "collective"
    seed: Seed = 1
    duration: RunTime | None = None
    drain: bool = True
    pace: Pace | None = None
    project: Project = Project()
    building: Building = Building()
    elevators: Elevators = Elevators()
    doors: Doors = Doors()
    dispatch: Dispatch = Dispatch()
    banks: Mapping[str, BankTable] = field(factory=dict)
    traffic: Traffic = Traffic()
    populations: Mapping[str, PopulationTable] = field(factory=dict)
    statistics: MeasuredPeriod = MeasuredPeriod()
    rules: Rules = Rules()
    faults: Faults = Faults()
    network: Network = Network()
    lab: Lab | None = None
    goal: Goal | None = None
    # The fields that take no part in equality are not keys.
    # Where it came from, and what it says that is probably not meant.
    source: str = field(default="config", eq=False)  # as the user named it, for messages
    file: str | None = field(default=None, eq=False)  # absolute
    warnings: tuple[str, ...] = field(default=(), eq=False)
    # What `load_config` made it from, so that a study can vary it as `--vary` does.
    file_table: dict[str, Any] = field(factory=dict, eq=False, repr=False)
    overrides: dict[str, Any] = field(factory=dict, eq=False, repr=False)

    @property
    def traits(self) -> ModelTraits:
        """What is known of its model before that is made. This is where the model is chosen."""
        return LAB if self.lab and self.model == "collective" else MODELS[self.model]

    @property
    def time_scale(self) -> TimeScale:
        return self.traits.time_scale

    def require_seconds(self, reason: str) -> None:
        """Refuse a tick model, at the entrance of a command that needs speeds and door times."""
        if self.time_scale != SECONDS:
            raise InputError(f'{self.source}: {reason}; it takes model = "collective"')


def check_mix(key: str, mix: tuple[float, ...]) -> None:
    if len(mix) != 3 or not any(mix):
        raise InputError(f"{key}: expected three shares: incoming, outgoing, between floors")


def periods_of(traffic: Traffic) -> tuple[Period, ...]:
    return traffic.profile or (Period(at=0),)


def mix_and_demand(traffic: Traffic, period: Period) -> tuple[tuple[float, ...], float]:
    """Returns what holds in a period. The mix is as written: its shares may have any sum."""
    mix, demand = PATTERNS["up_peak"]
    has_matrix = period.matrix is not None or traffic.matrix is not None
    if has_matrix or (traffic.rates and not traffic.profile):
        demand = 0  # a matrix or rates bring only their own people, unless a demand is given
    for level in (traffic, period):
        if level.pattern is not None:
            mix, demand = PATTERNS[level.pattern]
        mix = mix if level.mix is None else level.mix
        demand = demand if level.demand is None else level.demand
    return mix, demand
