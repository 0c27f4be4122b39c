import json
import random

import pytest

from controller import load_config, simulate
from controller.design.calculation import Calculation
from tests.design.outside import CASES, config

# The worked example in CIBSE Guide D: 14 floors above the lobby.
EXAMPLE = {
    "building": {"floors": 15, "floor_height": 3.89},
    "elevators": {"count": 5, "speed": 2.5, "acceleration": 0.8, "jerk": 0.5, "start_delay": 1},
    "doors": {"opening": 1.8, "closing": 2.8, "transfer": 1.0, "dwell": 0, "closing_delay": 0},
}


def up_peak(config, riders=None, bank="main"):
    calculated = Calculation.of(config, riders).banks[bank]
    return calculated and calculated.textbook


def test_the_cibse_example():
    peak = up_peak(load_config("office", EXAMPLE), riders=8.064)
    assert peak.stops == pytest.approx(6.298226, abs=1e-5)
    assert peak.highest_floor == pytest.approx(12.907602, abs=1e-5)
    assert peak.round_trip == pytest.approx(131.722590, abs=1e-5)
    assert peak.interval == pytest.approx(26.344518, abs=1e-5)
    assert peak.capacity == pytest.approx(91.829, abs=1e-3)


def test_a_shuttle_to_the_only_populated_floor_ignores_the_basement_and_the_roof():
    building = {"floors": 6, "lobby": 2, "population": [9, 0, 0, 0, 50, 0]}
    elevators = {"count": 2, "capacity": 4, "floor_time": 2, "run_overhead": 3, "turn_time": 1}
    peak = up_peak(load_config("office", {**EXAMPLE, "building": building, "elevators": elevators}))
    one_way = 4 * 1.0 + 2.8 + 1 + (3 * 2 + 3) + 1.8  # pass, close, turn, fly, open
    assert (peak.stops, peak.highest_floor) == (1, 1)  # empty floors are an express zone
    assert (peak.round_trip, peak.interval) == pytest.approx((2 * one_way, one_way))


def test_there_is_no_formula_with_nobody_above_the_lobby():
    assert up_peak(load_config("office", {"building.lobby": 16})) is None


@pytest.mark.slow
def test_one_car_with_an_endless_queue_makes_the_formula_s_round_trip(tmp_path):
    trips, riders, draw = 300, 8, random.Random(1)
    arrivals, trace = tmp_path / "queue.csv", tmp_path / "trace.jsonl"
    arrivals.write_text("".join(f"0,1,{draw.randint(2, 15)}\n" for _ in range(trips * riders)))
    one_car = {"elevators.count": 1, "elevators.capacity": riders, "traffic.path": arrivals}
    config = load_config("office", EXAMPLE | one_car)

    simulate(config, trace=trace)

    events = map(json.loads, trace.read_text().splitlines()[1:])
    leaving = [e["t"] for e in events if e["event"] == "car_departed" and e["floor"] == 1]
    assert len(leaving) == trips
    simulated = (leaving[-1] - leaving[0]) / (trips - 1)
    assert simulated == pytest.approx(up_peak(config).round_trip, rel=0.04)


@pytest.mark.parametrize(
    ("zone", "published"), [("low", (164.9, 27.5, 142.9)), ("high", (173.2, 28.9, 136))]
)
def test_the_published_figures_of_annex_d(zone, published):
    """They were worked out from rounded stops, floors and flights."""
    peak = up_peak(config(CASES[f"Annex D, {zone}"][0]), riders=13.1, bank="it")
    assert (peak.round_trip, peak.interval, peak.capacity) == pytest.approx(published, rel=0.005)


def test_each_stop_has_the_closing_delay_and_levelling_less_the_pre_opening():
    delays = {"doors.closing_delay": 2, "doors.pre_opening": 0.5, "elevators.levelling_delay": 0.25}
    peak = up_peak(load_config("office", EXAMPLE | delays), riders=8.064)
    assert peak.round_trip == pytest.approx(131.722590 + 1.75 * (6.298226 + 1), abs=1e-5)


def test_it_takes_one_bank_of_like_cars_with_one_deck():
    tower = load_config("supertall")
    assert up_peak(tower, bank="mid_b").highest_floor == pytest.approx(14.5, abs=0.1)
    assert up_peak(tower, bank="mid_shuttle") is None
    assert up_peak(load_config("residential")) is None
