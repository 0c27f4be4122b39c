"""What an engineer expects of any building. No rule forbids the opposite, so only these notice."""

from random import Random
from statistics import mean

import pytest

from controller import load_config, simulate
from controller.building.site import Site
from controller.design.calculation import Calculation

ALGORITHMS = ["eta", "etd", "destination", "lookahead"]


def summary(keys):
    result = simulate(load_config("office", keys)).summary
    assert result.violations == []
    return result


def pure_up_peak(keys, share):
    """With that share of the formula's capacity as its demand."""
    config = load_config("office", keys)
    capacity = Calculation.of(config).banks["main"].textbook.capacity
    demand = 100 * share * capacity / sum(Site.of(config).population)
    return {"duration": 1500, "traffic.mix": [100, 0, 0], "traffic.demand": demand} | keys


def random_building(seed):
    draw = Random(seed).random

    def one_of(*choices):
        return choices[int(draw() * len(choices))]

    floors, lobby = one_of(6, 10, 16, 24), one_of(1, 1, 2, 3)
    return {
        "seed": seed,
        "building.floors": floors,
        "building.lobby": lobby,
        "building.population": [0] * lobby + [one_of(20, 60, 90) for _ in range(floors - lobby)],
        "elevators.count": one_of(2, 3, 4, 6, 8),
        "elevators.capacity": one_of(6, 10, 16, 20),
        "elevators.speed": one_of(1, 1.6, 2.5, 4),
        "elevators.start_floor": one_of(1, lobby, floors),
        "elevators.start_delay": one_of(0, 0.6),
        "doors.dwell": one_of(1, 2, 3),
        "dispatch.algorithm": ALGORITHMS[seed % len(ALGORITHMS)],
    }


SEEDS = [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 32))]


@pytest.mark.parametrize("seed", SEEDS)
def test_demand_well_below_the_formula_s_capacity_does_not_saturate(seed):
    result = summary(pure_up_peak(random_building(seed), 0.6))
    assert not result.saturated
    assert result.wait.mean < 90


@pytest.mark.parametrize("seed", SEEDS)
def test_more_cars_do_not_make_waits_much_worse(seed):
    keys = pure_up_peak(random_building(seed), 0.5) | {"duration": 900}
    keys["traffic.mix"] = [[100, 0, 0], [85, 10, 5], [45, 45, 10], [10, 85, 5]][seed // 4 % 4]
    few, many = (summary(keys | {"elevators.count": keys["elevators.count"] * n}) for n in (1, 2))
    assert many.wait.mean < 1.1 * few.wait.mean + 1


def test_cars_do_not_stand_idle_upstairs_in_an_up_peak():
    keys = {"duration": 900, "traffic.mix": [100, 0, 0], "traffic.demand": 18}
    result = summary(keys | {"elevators.count": 12})
    assert (result.saturated, result.idle_beside_queue) == (False, 0)
    assert result.wait.mean < 1


BASEMENTS = {"building.lobby": 3, "building.population": [0] * 3 + [60] * 13}
PEAKS = {
    "6 cars": ({}, 0.8),
    "16 cars, more than one doorway lets in": ({"elevators.count": 16}, 0.8),
    "over basements": (BASEMENTS | {"elevators.count": 8}, 0.8),
    "three entrances": (BASEMENTS | {"building.entrances": {"1": 10, "2": 20, "3": 70}}, 0.7),
    "two equal entrances": (BASEMENTS | {"building.entrances": {"2": 50, "3": 50}}, 0.7),
}


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("peak", PEAKS)
def test_a_heavy_up_peak_does_not_saturate(algorithm, peak):
    keys = pure_up_peak(*PEAKS[peak]) | {"dispatch.algorithm": algorithm}
    assert not any(summary(keys | {"seed": seed}).saturated for seed in (1, 2))


@pytest.mark.slow
@pytest.mark.parametrize("peak", PEAKS)
def test_eta_then_waits_at_most_a_second_longer_than_with_all_cars_sent_to_the_lobby(peak):
    def wait(parking):
        keys = pure_up_peak(*PEAKS[peak]) | {"dispatch.options.eta.parking": parking}
        return mean(summary(keys | {"seed": seed}).wait.mean for seed in range(1, 13))

    assert wait("auto") <= wait("lobby") + 1
