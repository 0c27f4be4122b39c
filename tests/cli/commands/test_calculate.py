import json
import subprocess
import sys

import pytest
import tomlkit

from controller import load_config
from controller.config.loading import config_table
from controller.design.calculation import Calculation
from controller.report.calculation import working
from controller.report.document import bare
from tests.bench import PLAIN
from tests.design.outside import CASES, config, to_its_digits
from tests.design.test_textbook import EXAMPLE


@pytest.fixture
def calculate(in_process, tmp_path):
    """Runs the command on a table with overrides. Gives its JSON, or with `text` what it says."""

    def run(table, *options, text=False, **keys):
        (tmp_path / "it.toml").write_text(tomlkit.dumps(config_table(config(table, **keys))))
        if text:
            return " ".join(in_process("calculate", "it.toml", *options).out.split())
        return json.loads(in_process("calculate", "it.toml", "--json", *options).out)["banks"]

    return run


@pytest.mark.parametrize("case", CASES)
def test_round_trips_that_other_programs_worked_out(calculate, case):
    table, round_trip = CASES[case]
    assert calculate(table)["it"]["round_trip"] == to_its_digits(round_trip)


@pytest.mark.parametrize(("zone", "round_trip"), [("low", "165.566"), ("high", "179.757")])
def test_annex_d_with_a_fraction_of_a_rider(calculate, zone, round_trip):
    bank = calculate(CASES[f"Annex D, {zone}"][0], "--riders", 13.1)["it"]
    assert bank["round_trip"] == to_its_digits(round_trip)


def test_the_cibse_example(calculate):
    bank = calculate(EXAMPLE, "--riders", 8.064)["main"]
    assert bank["textbook"]["round_trip"] == to_its_digits("131.722590")
    assert bank["working"]["stops_out"] == to_its_digits("6.298226")
    assert bank["working"]["highest_floor"] == to_its_digits("12.907602")
    assert bank["working"]["travel"] == pytest.approx(12.907602 * 3.89)


def test_the_textbook_s_figures_add_up_by_hand_with_unequal_floors(calculate):
    book = calculate(CASES["unequal floors"][0])["it"]["textbook"]
    tv, te = 32 / 7 / 4, (6 - 32 / 7) / 4  # eight floors from 6 to 38 m, at 4 m/s
    ts = 1 + (1 + 4 * 32 / 7) ** 0.5 + 5 - tv
    by_hand = 2 * book["highest_floor"] * tv + 2 * te + (book["stops"] + 1) * ts + 2 * 10
    shown = [book[key] for key in ("floor_time", "express_time", "stop_time", "round_trip")]
    assert shown == pytest.approx([tv, te, ts, by_hand], abs=1e-4)


def test_an_express_zone_gives_the_same_figures_however_it_is_typed(calculate):
    table, traffic = CASES["express zone"][0], {"traffic__demand": 300}
    one_gap = {"floors": 12, "floor_height": [106] + [4] * 10, "population": 1}
    as_serves = calculate(table, **traffic)["it"]
    assert calculate(table | {"banks": {}}, **traffic)["main"] == as_serves
    assert calculate(table | {"banks": {}, "building": one_gap}, **traffic)["main"] == as_serves
    assert as_serves["textbook"]["express_time"] == (106 - 4) / 6


def test_the_working_of_a_shuttle(calculate):
    """Four people ride 7 floors of 2 s. At each end they take 4 s of a dwell of 6."""
    keys = {"building__population": {"8": 100}, "doors__dwell": 6, "elevators__turn_time": 0.5}
    text = calculate(PLAIN, text=True, **keys)
    for row in [
        "round trip time, s 45.00",
        "people in 5 min 27 ",
        "(S) 1.00 probable stops, with the entrances 2.00",
        "mean travel, m 24.50",
        "per stop, s 2.00",
        "flights, s 29.00",
        "doors and starts, s 4.00",
        "passengers, s 8.00",
        "dwell left over, s 4.00",
        "textbook: round trip time, s 41.00",
        "No demand is given",
    ]:
        assert row in text


@pytest.mark.parametrize(
    ("demand", "state", "riders", "interval", "words"),
    [
        (5, "light", 1, 34, "cars will stand idle"),
        (20, "carried", 32 / 13, 480 / 13, "The demand is 20%"),
        (30, "carried", 4, 40, "% of full 100.00"),
        (31, "overloaded", None, None, "bank main cannot carry the demand"),
    ],
)
def test_the_load_at_the_demand(calculate, demand, state, riders, interval, words):
    """A trip with P riders takes 32 + 2 P seconds, in which P people must have come."""
    keys = {"building__population": {"8": 100}, "doors__dwell": 0, "traffic__demand": demand}
    solved = calculate(PLAIN, **keys)["main"]["at_demand"]
    assert solved["state"] == state
    assert [solved["riders"], solved["interval"]] == pytest.approx([riders, interval])
    assert words in calculate(PLAIN, text=True, **keys)


def test_of_a_profile_the_demand_is_that_of_the_up_peak(calculate):
    profile = [{"at": 0, "pattern": "lunch"}, {"at": 60, "demand": 10}, {"at": 99, "demand": 2}]
    assert "The demand is 10%" in calculate(PLAIN, text=True, traffic__profile=profile)


def test_a_bank_that_carries_nobody_and_people_who_are_cut_off(calculate):
    keys = {"banks": {"busy": {"serves": ["1..4"]}, "idle": {"serves": ["7..8"]}}}
    banks, text = calculate(PLAIN, **keys), calculate(PLAIN, text=True, **keys)
    assert banks["idle"] == dict.fromkeys(banks["busy"])
    assert "No figures for bank idle" in text
    assert "floors: 5 to 8. The 240 people there are in no figure" in text


def test_the_sheet_has_a_column_for_each_bank_and_numbers_as_they_are():
    made = working(Calculation.of(load_config("zoned_office"), riders=12.5))
    rows = {label: list(map(bare, cells)) for label, *cells in made.rows}
    assert made.heads == ["bank", "low", "mid", "high", "car_park"]
    assert (rows["cars"], rows["passengers per trip (P)"]) == ([6, 7, 7, 2], [12.5] * 4)
    assert rows["textbook: round trip time, s"][3] is None  # it has three entrances and no lobby
    assert "That load is more than a car of bank car_park holds." in made.notes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rounds", "a tick model has no speeds"),
        ("office --riders nan", "error: riders: expected a number from 1 up"),
        ("office --riders 1e300 --zones 2", "error: riders: expected a number from 1 up"),
        ("office --interval 25", "the limit for --zones"),
        ("office --zones 2 --interval 0", "an interval from 1 s up"),
        ("office --zones 0", "from 1 to 12 zones"),
        ("office --zones 13", "from 1 to 12 zones"),
        ("office --zones 4 --set building.floors=4", "3 populated floors"),
        ("office --zones 2 --set building.floors=122", "the limit is 120"),
        ("office --zones 2 --set building.lobby=16", "no bank goes above the lobby"),
        ("office --zones 2 --set traffic.demand=0", "no demand"),
        ("office --zones 2 --set elevators.decks=2", "--set elevators.decks=1"),
        ("office --zones 2 --set building.population=9999", "limit of 200 cars"),
    ],
)
def test_bad_input(in_process, arguments, message):
    assert message in in_process("calculate", *arguments.split(), status=2).err


@pytest.mark.slow
def test_it_does_not_wait_for_the_simulator_to_be_imported():
    command = [sys.executable, "-X", "importtime", "-m", "controller", "calculate", "office"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "round trip" in done.stdout
    assert [name for name in ("controller.run", "trio") if name in done.stderr] == []


def test_the_report_has_a_dash_for_a_car_without_a_time_that_others_have(in_process, tmp_path):
    settings = ["--set=elevators.count=2", "--set=elevators.turn_time=[0,2]"]
    in_process("calculate", "office", *settings, "--report=p.html")
    assert "car 1: \N{EN DASH}; car 2: 2<" in (tmp_path / "p.html").read_text("utf-8")
