"""What a case is drawn from. The first of each choice is the simplest, which shrinking prefers."""

import shlex
from collections.abc import Mapping
from typing import Any

from hypothesis import strategies as st

from controller.building.switchboard import BUILDING_SWITCHES, CAR_SWITCHES
from controller.config.loading import config_from, config_table
from controller.config.schema import Config
from controller.config.site import Site
from controller.dispatch.built_in import DISPATCHERS
from controller.dispatch.parking import PARKING
from controller.kernel.time import seconds_text
from controller.studies.fuzz.case import Case

Settings = dict[str, Any]  # by dotted key
Lines = list[tuple[float, str]]

CHOICES: dict[str, list[Any]] = {
    "building.floors": [3, 2, 4, 5, 6, 9, 14],
    "building.floor_capacity": [None, None, None, 1, 3],
    "elevators.count": [1, 2, 2, 3, 4],
    "elevators.bypass_load": [0.8, 1, 0.3],
    "elevators.start_delay": [0, 0.5, 2],
    "elevators.turn_time": [0, 1],
    "doors.opening": [2, 0, 0.5],
    "doors.closing": [3, 0, 0.5],
    "doors.dwell": [3, 0, 8],
    "doors.reopen": [True, False],
    "dispatch.algorithm": list(DISPATCHERS),
}
# Keys that only make sense together. If the user sets one of a group, the group is theirs.
GROUPS: list[list[Settings]] = [
    [
        {"elevators.floor_time": 2},
        {"elevators.floor_time": 1.5, "elevators.run_overhead": 3},
        {"elevators.speed": 2.5, "elevators.acceleration": 1, "elevators.jerk": 1.5},
        {"elevators.speed": 0.8, "elevators.acceleration": 1, "elevators.jerk": 0.5},
    ],
    [{"doors.transfer": 1}, {"doors.transfer": 0}, {"doors.transfer": 2, "doors.transfer_sd": 1}],
]
SPAN_S = 60  # presses and faults crowd into this time, so that they overlap
FAULT_LENGTHS_S = [5, 0, 0.5, 2, 3, 12, 25, 45, 90]


@st.composite
def cases(draw: st.DrawFn, base: Config | None, overrides: Mapping[str, Any]) -> Case:
    building = base or draw(_buildings(overrides))
    table = config_table(building)
    for key in ("traffic", "statistics", "pace", "drain"):
        table.pop(key, None)
    site = Site.of(building)
    settings = {"seed": draw(st.integers(0, 999)), "duration": SPAN_S}
    settings |= {**draw(_traffic(building, site)), **overrides}
    config = config_from(table, settings, building._source)
    lines = sorted(draw(_lines(site, config.ticks)), key=lambda line: line[0])
    return Case(config_table(config), [f"at {seconds_text(t)} {text}" for t, text in lines])


@st.composite
def _buildings(draw: st.DrawFn, overrides: Mapping[str, Any]) -> Config:
    settings = {key: draw(st.sampled_from(values)) for key, values in CHOICES.items()}
    for group in GROUPS:
        if not any(key in overrides for choice in group for key in choice):
            settings |= draw(st.sampled_from(group))
    site = Site.of(config_from({}, {**settings, **overrides}, "--set"))
    floor, cars = st.sampled_from(site.floors.names), len(site.cars)
    algorithm = settings["dispatch.algorithm"]
    if algorithm in ("eta", "etd", "destination"):
        settings[f"dispatch.options.{algorithm}.parking"] = draw(st.sampled_from(PARKING))
    settings |= {
        "building.lobby": draw(floor),
        "building.floor_height": [draw(st.sampled_from([3.5, 7])) for _ in site.levels[1:]],
        "elevators.start_floor": [draw(floor) for _ in range(cars)],
        "elevators.capacity": [draw(st.sampled_from([4, 1, 2, 8])) for _ in range(cars)],
    }
    return config_from({}, {**settings, **overrides}, "--set")


def _traffic(building: Config, site: Site) -> st.SearchStrategy[Settings]:
    if building.ticks:
        return st.just({})
    homes = [
        name for name, people in zip(site.floors.names, site.population, strict=True) if people
    ]
    choices: list[Settings] = [{"traffic.kind": "none"}] * 2
    # So many people a minute for each car, whatever the building's population.
    for per_car, group_size in [(4, 1), (12, 3)] if len(homes) > 1 else []:
        rates = dict.fromkeys(site.floors.names, per_car * len(site.cars) / len(site.floors))
        choices.append({"traffic.rates": rates, "traffic.group_size": group_size})
    return st.sampled_from(choices)


@st.composite
def _lines(draw: st.DrawFn, site: Site, ticks: bool) -> Lines:
    names = [shlex.quote(name) for name in site.floors.names]
    floor, car = st.sampled_from(names), st.sampled_from(site.cars)
    # Half seconds, because what goes wrong tends to need two things in one instant.
    time = st.integers(0, SPAN_S) if ticks else st.integers(0, 2 * SPAN_S).map(lambda n: n / 2)
    trip = st.tuples(st.integers(0, len(names) - 1), st.integers(1, len(names) - 1))
    people = draw(st.lists(st.tuples(time, trip, st.sampled_from([1, 1, 2, 6])), max_size=12))
    lines: Lines = [
        (t, f"person {names[origin]} {names[(origin + floors) % len(names)]}")
        for t, (origin, floors), crowd in people
        for _ in range(crowd)
    ]
    if ticks:
        return lines
    press = st.one_of(
        st.sampled_from(names[:-1]).map("up {}".format),
        st.sampled_from(names[1:]).map("down {}".format),
        st.builds("car {} {}".format, car, floor),
        st.builds("{} {}".format, st.sampled_from(["open", "close"]), car),
    )
    lines += draw(st.lists(st.tuples(time, press), max_size=12))
    kind = st.sampled_from(CAR_SWITCHES + BUILDING_SWITCHES)
    fault = st.tuples(time, kind, car, floor, st.sampled_from(FAULT_LENGTHS_S))
    for t, word, number, alarm, length in draw(st.lists(fault, max_size=12)):
        switch = f"{word} {number}" if word in CAR_SWITCHES else word
        on = f"fire on {alarm}" if word == "fire" else f"{switch} on"
        lines += [(t, on), (t + length, f"{switch} off")]
    return lines
