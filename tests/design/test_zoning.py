import json
import re
from itertools import combinations

import pytest
import tomli
import tomlkit

from controller import Run, load_config
from controller.config.loading import config_table
from controller.design.calculation import Calculation
from controller.design.tower import banks_toml
from controller.design.zoning import zonings
from tests.design.outside import CASES, config

BASEMENTS = {
    "building.floors": ["B2", "B1", "G", "1..12"],
    "building.lobby": "G",
    "building.entrances": {"G": 70, "B1": 20, "B2": 10},
    "building.floor_height": {"G": 6, "5": 9},
    "building.population": {"1..4": 150, "6..12": 70},
}


def meets(config, interval):
    solved = [bank.at_demand for bank in Calculation.of(config).banks.values()]
    return all(each.state != "overloaded" and each.interval <= interval for each in solved)


def test_annex_d_s_building_gets_annex_d_s_speeds_and_no_more_cars():
    """It has 26 floors of 84 people, in two zones of six cars at 2.5 and 5 m/s."""
    keys = {"building__population": 84, "elevators__capacity": 16, "traffic__demand": 12}
    found = zonings(config(CASES["Annex D, high"][0] | {"banks": {}}, **keys), 2)
    halves = [range(13), range(13, 26)]
    assert [found.brief.motion(found.tower.top(zone)).speed for zone in halves] == [2.5, 5]
    needed = [found.brief.cars(found.tower.rides_to(z), found.tower.top(z)) for z in halves]
    assert needed == pytest.approx([165.566 / 30, 179.757 / 30], rel=0.0005)
    assert found.best[0].cars <= 12


@pytest.mark.parametrize("capacity", [6, pytest.param(16, marks=pytest.mark.slow)])
def test_each_zone_meets_the_demand_and_would_not_with_a_car_fewer(capacity):
    keys = BASEMENTS | {"elevators.capacity": capacity}
    best = zonings(load_config("office", keys), 2, interval=25).best[0]
    keys |= tomli.loads(banks_toml(best.config.banks))
    assert meets(load_config("office", keys), 25)
    for name, zone in best.zones.items():
        fewer = {f"banks.{name}.elevators.count": zone.cars - 1}
        assert not meets(load_config("office", keys | fewer), 25)


@pytest.mark.parametrize(
    "keys", [{}, {"doors.dwell": 9, "elevators.turn_time": 2}, {"building.population.B1": 40}]
)
def test_the_quick_bound_is_never_too_high(keys):
    found = zonings(load_config("office", BASEMENTS | keys), 1)
    for zone in (range(*ends) for ends in combinations(range(12), 2)):
        asked = found.tower.rides_to(zone), found.tower.top(zone)
        assert found.brief.cars_at_least(*asked) <= found.brief.cars(*asked) + 1e-6


@pytest.mark.slow
def test_no_zone_is_tiny_unless_it_is_crowded():
    def lowest(**keys):
        return zonings(load_config("zoned_office", keys), 3).best[0].zones["low"]

    assert lowest().population >= 35 * 75 / 6
    crowded = {"building.population": {"1": 900, "2..6": 500, "7..35": 10}}
    assert lowest(**crowded).floors in ("1", "1..2", "1..3", "1..4")


ODD_NAMES = ["G", 'a"b', "1..3x", "é", "5", "6", "7", "8."]
BUILDINGS = {
    "basements": ("office", BASEMENTS | {"traffic.attractions": {"5": 20}}),
    "a bank to keep": ("zoned_office", {}),
    "unlike cars": ("residential", {"elevators.start_floor": "18"}),
    "odd names": ("office", {"building.floors": ODD_NAMES}),
    "a fixed time a floor": ("crites_barto", {"traffic": {"demand": 12}}),
}


@pytest.mark.filterwarnings("ignore:.*is one floor")
@pytest.mark.parametrize(
    ("case", "runs"),
    [("unlike cars", False), ("odd names", False)]
    + [pytest.param(case, True, marks=pytest.mark.slow) for case in BUILDINGS],
)
def test_an_option_can_be_pasted_as_it_is_printed(case, runs, in_process, tmp_path):
    table, path = config_table(load_config(*BUILDINGS[case])), tmp_path / "it.toml"
    path.write_text(tomlkit.dumps(table), "utf-8")
    printed = in_process("calculate", path, "--zones", 2).out
    option = printed[printed.index("# Option 1") : printed.index("# Option 2")]
    table.pop("banks", None)
    path.write_text(tomlkit.dumps(table) + option, "utf-8")

    banks = json.loads(in_process("calculate", path, "--json").out)["banks"]
    assert list(banks) == ["low", "high", *["car_park"] * (case == "a bank to keep")]
    [cars] = re.findall(r"Option 1: (\d+) cars", option)
    assert len(banks["low"]["cars"]) + len(banks["high"]["cars"]) == int(cars)
    if runs:
        whole_run = {"duration": 900, "statistics": {}}
        summary = Run(load_config(path, whole_run)).finish()
        assert summary.people.delivered == summary.people.arrived > 0
        assert summary.violations == []


def test_the_json_has_the_limit_for_the_building_s_use_and_each_option_s_config(in_process):
    document = json.loads(in_process("calculate", "residential", "--zones", 2, "--json").out)
    assert (document["interval_limit"], list(document["banks"])) == (60, ["main"])
    for option in document["zonings"]:
        banks = tomli.loads(option["config"])["banks"].values()
        assert sum(bank["elevators"]["count"] for bank in banks) == option["cars"]


def test_an_option_holds_with_its_own_cars_where_people_choose_between_zones():
    """Both zones serve floor 3, and the one with more cars draws more of its people."""
    keys = {"building.floors": 9, "building.entrances": {"1": 70, "3": 30}}
    keys |= {"building.population": {"1..3": 200, "4..9": 60}}
    for option in zonings(load_config("office", keys), 2, interval=25).best:
        assert meets(option.config, 25)
        pasted = Calculation.of(option.config).banks
        for name, zone in option.zones.items():
            assert zone.at_demand == pasted[name].at_demand
            assert zone.population == pasted[name].exact.population
