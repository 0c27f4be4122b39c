"""The busiest deck sets a bank's capacity, and so do the busiest of unlike cars.

On the bench, a floor there and back takes 4 s, and a stop 2 s more than its dwell or its people.
"""

import json
from collections import Counter
from itertools import pairwise, product
from math import prod
from random import Random

import pytest
import tomlkit

from controller import Run
from controller.config.loading import config_table
from tests.bench import building

# One car of four serves the entrance on floor 1. Everybody works on floor 8.
BASEMENT = {
    "building__lobby": 2,
    "building__population": {"8": 100},
    "elevators__count": 4,
    "elevators__serves": [["1..8"], ["2..8"], ["2..8"], ["2..8"]],
}


def capacity(**keys):
    return Run(building(**keys)).summary.banks.main.capacity


@pytest.fixture
def calculate(in_process, tmp_path):
    def run(text=False, **keys):
        (tmp_path / "it.toml").write_text(tomlkit.dumps(config_table(building(**keys))))
        if text:
            return " ".join(in_process("calculate", "it.toml").out.split())
        return json.loads(in_process("calculate", "it.toml", "--json").out)["banks"]["main"]

    return run


@pytest.mark.parametrize("lower", [0, 1, 500, 1000, 2000])
def test_the_busier_deck_is_full_and_the_other_takes_its_share(lower):
    riders = 4 * (lower + 1000) / max(lower, 1000)
    found = capacity(building__population={"7": lower, "8": 1000}, elevators__decks=2)
    assert found == pytest.approx(300 * riders / (12 + 24))


def test_loads_go_each_way_as_often_as_that_way_s_busier_deck_needs():
    people = {"1": 12, "2": 12, "7": 28}  # three loads down, of 20 s, and seven up, of 28 s
    found = capacity(building__lobby=3, building__population=people, elevators__decks=2)
    assert found == pytest.approx(300 * 52 / (3 * 20 + 7 * 28))


def test_a_deck_that_is_not_full_asks_for_stops_as_it_does_when_all_loads_are_listed(calculate):
    lower, upper = {3: 0.5, 5: 0.5}, {5: 0.1, 7: 0.2, None: 0.7}  # for one place, by the stop
    round_trip = highest = 0
    for load in product(lower, lower, upper, upper):
        chance = prod(map(dict.get, [lower, lower, upper, upper], load))
        passing = Counter(load[:2]) | Counter(filter(None, load[2:])) | Counter({1: 2})
        runs = sum(2 * abs(b - a) + 3 for a, b in pairwise([*sorted(passing), 1]))
        round_trip += chance * (runs + sum(2 + 2 * people for people in passing.values()))
        highest += chance * (max(passing) // 2)
    found = calculate(
        building__population={"3": 50, "5": 50, "6": 10, "8": 20},
        elevators={"decks": 2, "capacity": 2, "floor_time": 2, "run_overhead": 3},
        doors__transfer=2,
        doors__dwell=0,
    )
    assert found["round_trip"] == pytest.approx(round_trip)
    assert found["working"]["highest_floor"] == pytest.approx(highest)
    assert found["capacity"] == pytest.approx(300 * 2.6 / round_trip)


def test_the_one_car_that_serves_a_busy_basement_sets_the_capacity(calculate):
    """It takes 4 people in 40 s, so 30 in 5 minutes. The others take as many, in trips of 36 s."""
    keys = BASEMENT | {"building__entrances": {"1": 50, "2": 50}}
    bank, text = calculate(**keys), calculate(text=True, **keys)
    assert (bank["capacity"], bank["interval"]) == pytest.approx((60, 20))
    assert [car["busy_percent"] for car in bank["cars"].values()] == [100, 30, 30, 30]
    assert "The interval at 1, served only by car 1, is 40.0 s." in text
    assert "is set by the rides that only car 1 can make" in text


def test_floors_that_are_served_as_often_as_the_rest_get_no_interval_of_their_own(calculate):
    serves = [["1..7"], *[["2..8"]] * 3]
    keys = BASEMENT | {"building__entrances": {"1": 50, "2": 50}, "elevators__serves": serves}
    text = calculate(text=True, **keys | {"building__population": {"7..8": 50}})
    assert text.count("The interval at") == text.count("served only by car 1,") == 1


@pytest.mark.parametrize(("later_demand", "expected"), [(5, 60), (20, 4 * 300 * 4 / 36)])
def test_of_a_profile_the_entrances_are_those_of_the_up_peak(later_demand, expected):
    morning = {"at": 0, "demand": 10, "entrances": {"1": 50, "2": 50}}
    traffic = {"kind": "poisson", "profile": [morning, {"at": 60, "demand": later_demand}]}
    assert capacity(**BASEMENT, traffic=traffic) == pytest.approx(expected)


@pytest.mark.parametrize(("demand", "load"), [(61, None), (50, 80)])
def test_the_demand_must_fit_in_that_car(calculate, demand, load):
    """With P riders its trip takes 32 + 2 P seconds. At 25 people in 5 minutes, P is 3.2."""
    keys = {"building__entrances": {"1": 50, "2": 50}, "doors__dwell": 0, "traffic__demand": demand}
    found = calculate(**BASEMENT, **keys)["at_demand"]
    assert found["state"] == ("carried" if load else "overloaded")
    assert found["load_percent"] == pytest.approx(load)


def test_a_car_with_time_to_spare_takes_rides_from_the_others(calculate):
    """A rider takes 18 s to floor 3, and 38 s to floor 8. So 30 of the 41 go in car 1."""
    cars = {"count": 3, "capacity": 1, "floor_time": 2, "serves": [[1, 3], [1, 3, 8], [1, 2]]}
    keys = {"building__population": {"3": 41, "8": 9}, "elevators": cars}
    bank = calculate(**keys)
    assert bank["capacity"] == pytest.approx(300 * 50 / (30 * 18))
    assert {n: car["busy_percent"] for n, car in bank["cars"].items()} == {"1": 100, "2": 100}
    assert "is set by" not in calculate(text=True, **keys)


def test_a_few_long_rides_that_slow_every_trip_of_a_car_are_shared_out_too(calculate):
    cars = {"count": 2, "capacity": 20, "floor_time": 2, "serves": [[1, 2, 99], [1, 99]]}
    people = {"2": 1000, "99": 120}
    bank = calculate(building={"floors": 99, "population": people}, elevators=cars)
    assert [car["busy_percent"] for car in bank["cars"].values()] == [100, 100]


def random_bank(seed):
    """Every car serves floors 1 to 4, and some of the pairs above. Many floors have nobody."""
    draw = Random(seed)
    pairs = [f"{floor}..{floor + 1}" for floor in range(5, 12, 2)]
    count = draw.randint(2, 5)
    return {
        "building__floors": 12,
        "building__population": [0, 0, 100] + [draw.choice([0, 0, 50, 400]) for _ in range(9)],
        "elevators__count": count,
        "elevators__decks": draw.randint(1, 2),
        "elevators__capacity": [draw.choice([6, 13]) for _ in range(count)],
        "elevators__serves": [
            ["1..4", *draw.sample(pairs, draw.randint(0, 4))] for _ in range(count)
        ],
    }


@pytest.mark.parametrize("seed", range(20))
def test_a_trace_of_people_on_the_empty_floors_changes_nothing(calculate, seed):
    keys = random_bank(seed) | {"traffic__demand": 2}
    keys["elevators__serves"][0] = ["1..12"]
    before = calculate(**keys)
    keys["building__population"][2:] = [n or 0.001 for n in keys["building__population"][2:]]
    after = calculate(**keys)
    for figure in ("capacity", "interval", "round_trip"):
        assert after[figure] == pytest.approx(before[figure], rel=0.001)
    at_demand = [each["at_demand"]["interval"] for each in (before, after)]
    assert at_demand[1] == pytest.approx(at_demand[0], rel=0.001)


def test_a_car_that_one_person_needs_adds_room_for_one(calculate):
    keys = {"elevators__count": 2, "elevators__serves": [[1, 8], [1, 2]]}
    bank = calculate(building__population={"2": 1, "8": 1000}, **keys)
    assert (bank["capacity"], bank["interval"]) == pytest.approx((30 * 1.001, 40 / 1.001))


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"building__population": [0, 0] + [90, 30] * 5, "elevators__decks": 2},
        BASEMENT | {"building__entrances": {"1": 40, "2": 60}, "building__population": 50},
        BASEMENT | {"building__entrances": {"1": 10, "2": 90}, "building__population": 50},
    ],
    ids=["unequal decks", "a busy basement", "a quiet basement"],
)
def test_a_saturated_run_carries_the_capacity(keys):
    keys = keys | {"building__floors": 12, "elevators__capacity": 10, "dispatch": {}}
    if "elevators__serves" in keys:
        keys["elevators__serves"] = [["1..12"], ["2..12"], ["2..12"], ["2..12"]]
    bank = Run(building(**keys)).summary.banks.main
    traffic = {"kind": "poisson", "mix": [100, 0, 0], "demand": 1.15 * bank.capacity_percent}
    run = Run(building(**keys, duration=10_000, traffic=traffic))
    delivered = run.finish().people.delivered
    assert 300 * delivered / run.now == pytest.approx(bank.capacity, rel=0.05)
