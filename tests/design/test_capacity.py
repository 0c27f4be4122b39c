from collections import Counter
from itertools import pairwise, product
from math import prod

import pytest

from controller import InputError, Run, load_config
from controller.design import capacity
from controller.design.calculation import Calculation
from controller.design.capacity import capacities
from controller.design.loads import loads
from tests.bench import building
from tests.design.outside import CASES, config, to_its_digits


def populations(config):
    return {name: peak and peak.population for name, peak in capacities(config).items()}


@pytest.mark.parametrize("case", CASES)
def test_round_trips_that_other_programs_worked_out(case):
    table, round_trip = CASES[case]
    assert capacities(config(table))["it"].round_trip == to_its_digits(round_trip)


@pytest.mark.parametrize(("zone", "round_trip"), [("low", "165.566"), ("high", "179.757")])
def test_annex_d_with_a_fraction_of_a_rider(zone, round_trip):
    peak = Calculation.of(config(CASES[f"Annex D, {zone}"][0]), riders=13.1).banks["it"].exact
    capacity = 300 * 13.1 * 6 / peak.round_trip
    assert peak.round_trip == to_its_digits(round_trip)
    assert (peak.interval, peak.capacity) == pytest.approx((peak.round_trip / 6, capacity))
    assert (peak.population, peak.capacity_percent) == pytest.approx((1092, capacity / 10.92))


def test_every_time_counts_as_it_does_when_all_loads_are_listed():
    """An entrance lies among the floors, so people get in and out at one stop."""
    entrances, people = {1: 0.75, 3: 0.25}, {4: 0.5, 5: 0.3, 7: 0.2}
    rides = {(a, b): entrances[a] * people[b] for a in entrances for b in people}
    rides[1, 3] = 0.75 * 0.4
    expected = 0
    for load in product(rides, repeat=3):
        passing = Counter(floor for ride in load for floor in ride)
        stops = sorted(passing)
        runs = sum(2 * abs(b - a) + 3 + 0.25 for a, b in pairwise([*stops, stops[0]]))
        doors = sum(1 - 0.4 + max(3, 1.1 * n + 0.5) + 1 + 0.7 for n in passing.values())
        chance = prod(rides[ride] / sum(rides.values()) for ride in load)
        expected += chance * (runs + doors + 2 * 1.5)
    peak = capacities(
        building(
            building__entrances={"1": 75, "3": 25},
            building__population={"3": 40, "4": 50, "5": 30, "7": 20},
            elevators={"capacity": 3, "floor_time": 2, "run_overhead": 3, "start_delay": 0.7}
            | {"turn_time": 1.5, "levelling_delay": 0.25},
            doors__pre_opening=0.4,
            doors__closing_delay=0.5,
            doors__transfer=1.1,
        )
    )["main"]
    assert (peak.round_trip, peak.population) == pytest.approx((expected, 130))


# On the bench, a full car's two stops take 2 x (1 + 4 + 1) s, and a floor there and back 4 s.


def test_unlike_cars_add_up_their_own_capacities():
    cars = {"count": 2, "capacity": [4, 9], "floor_time": [2, 4]}
    peak = capacities(building(building__population={"8": 100}, elevators=cars))["main"]
    assert [car.round_trip for car in peak.cars.values()] == [12 + 28, 22 + 56]
    assert peak.capacity == pytest.approx(300 * 4 / 40 + 300 * 9 / 78)
    assert peak.interval == pytest.approx(1 / (1 / 40 + 1 / 78))
    assert peak.round_trip == pytest.approx(2 * peak.interval)


def test_loads_go_down_too_as_often_as_they_are_needed():
    peak = capacities(building(building__lobby=3, building__population={"1": 10, "8": 30}))["main"]
    assert (peak.round_trip, peak.population) == (12 + 0.25 * 8 + 0.75 * 20, 40)


def test_a_shuttle_carries_everyone_behind_its_sky_lobby_and_equal_banks_share():
    serves = {"shuttle": [1, 5], "east": ["5..8"], "west": ["5..8"], "idle": [2, 3]}
    tower = building(
        building__population={"2": 7, "4": 1000, "5..8": 10},  # no way leads to floor 4
        building__walks=[{"between": [1, 2], "seconds": 20}],
        banks={name: {"serves": floors} for name, floors in serves.items()},
    )
    assert populations(tower) == {"shuttle": 40, "east": 15, "west": 15, "idle": None}
    figures = Run(tower).summary.banks
    assert (figures.shuttle.capacity, figures.idle.capacity) == (pytest.approx(1200 / 28), None)
    assert figures.shuttle.capacity_percent == pytest.approx(100 * 1200 / 28 / 40)
    assert figures.idle.capacity_percent is None


def test_banks_that_join_the_same_floors_are_equally_busy():
    banks = {"main": {"elevators": {"count": 4}}, "annex": {"doors": {"closing": 0.9}}}
    tower = building(building__population={"2..8": 100}, banks=banks)
    assert populations(tower) == pytest.approx({"main": 560, "annex": 140}, rel=0.02)


def test_a_floor_in_two_zones_goes_to_the_one_that_has_less_to_do():
    banks = {"low": {"serves": ["1..5"]}, "high": {"serves": [1, "5..8"]}}
    tower = building(building__population={"2": 100, "5": 10, "8": 10}, banks=banks)
    assert populations(tower) == {"low": 100, "high": 20}


def test_nobody_is_counted_on_a_far_slower_bank_or_on_stairs_that_take_longer():
    tower = building(
        building__population={"8": 100},
        building__walks=[{"between": [1, 2], "seconds": 70}],  # the ride costs 64 s
        banks={
            "park": {"serves": [1, 2]},
            "main": {"serves": ["2..8"]},
            "slow": {"serves": ["2..8"], "elevators": {"floor_time": 20}},
        },
    )
    assert populations(tower) == {"park": 100, "main": 100, "slow": None}


def test_a_tick_model_has_no_figures_and_less_than_one_rider_is_refused():
    assert capacities(load_config("rounds")) == {"main": None}
    with pytest.raises(InputError, match="from 1 up"):
        Calculation.of(building(), riders=0.5)


def test_it_is_worked_out_when_first_asked_for_and_once_for_all_forks_and_seeds(monkeypatch):
    asked = []
    monkeypatch.setattr(capacity, "loads", lambda *a: asked.append(1) or loads(*a))
    run = Run(building(building__population=123.25))
    runs = [run, run.fork(), Run(building(building__population=123.25, seed=9))]
    assert not asked
    assert len({each.summary.banks.main.capacity for each in runs}) == len(asked) == 1


def test_the_largest_car_in_the_tallest_building():
    peak = capacities(building(building__floors=500, elevators__capacity=10**6))["main"]
    assert peak.round_trip == pytest.approx(2 * 10**6 + 500 * 2 + 499 * 4)
