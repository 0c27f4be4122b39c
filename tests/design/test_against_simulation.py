"""One car with an endless queue makes the round trips that were worked out outside."""

import json
from random import Random

import pytest
import tomlkit

from controller import Run
from controller.building.site import Site
from controller.config.loading import config_table
from tests.design.outside import CASES, config, tower


def simulated(table, trips, **keys):
    one_car = config(table, elevators__count=1, **keys)
    site, draw = Site.of(one_car), Random(1)
    car = site.cars[1]
    decks = [[f for f, place in car.places.items() if place[n] == f] for n in range(car.decks)]
    arrivals = [
        (0, lobby, floor)
        for lobby, *floors in decks
        for floor in draw.choices(
            floors, [site.population[f - 1] for f in floors], k=trips * car.size.capacity
        )
    ]
    summary = Run(one_car, arrivals=arrivals).finish()
    assert (summary.people.delivered, summary.violations) == (len(arrivals), [])
    assert summary.banks.it.lobby_load == car.size.capacity * car.decks
    assert summary.banks.it.interval == summary.banks.it.round_trip
    return summary.banks.it


def test_the_shuttle():
    table, round_trip = CASES["shuttle"]
    assert simulated(table, 5).round_trip == pytest.approx(float(round_trip), abs=0.001)


@pytest.mark.slow
@pytest.mark.parametrize("case", [c for c in CASES if c not in ("shuttle", "three entrances")])
def test_within_one_and_a_half_percent(case):
    table, round_trip = CASES[case]
    assert simulated(table, 500).round_trip == pytest.approx(float(round_trip), rel=0.015)


@pytest.mark.slow
@pytest.mark.parametrize("case", ["unequal floors", "double deck"])
def test_the_summary_s_capacity_is_reached_with_a_dwell_and_every_delay(case):
    delays = {"doors__dwell": 4, "doors__closing_delay": 1, "doors__pre_opening": 1}
    delays |= {"elevators__levelling_delay": 0.7, "elevators__turn_time": 2}
    bank = simulated(CASES[case][0], 500, **delays)
    assert 300 * bank.lobby_load / bank.interval == pytest.approx(bank.capacity, rel=0.01)


def random_building(seed):
    """Every third has a double deck, and about half have an express zone."""
    draw, decks = Random(seed), 2 if seed % 3 == 0 else 1
    passed, floors = decks * draw.choice([0, draw.randint(1, 15)]), decks * draw.randint(2, 14)
    levels = [0]
    for _ in range(decks + passed + floors - 1):
        levels.append(levels[-1] + (4 if decks == 2 else draw.choice([3, 3.5, 4, 6])))
    population = [draw.randint(10, 150) for _ in range(floors)]
    if decks == 2:  # an endless queue fills both decks, so they must be equally busy
        population[1::2] = reversed(population[::2])
    table = tower(
        levels,
        population=population,
        riders=draw.randint(4, 20),
        motion=(draw.choice([1, 1.6, 2.5, 4, 8]), draw.uniform(0.6, 1.2), draw.uniform(0.6, 1.8)),
        stop=draw.uniform(4.5, 7),
        serves=[f"1..{decks}", f"{decks + passed + 1}..{len(levels)}"],
        decks=decks,
        levelling_delay=draw.random(),
        turn_time=draw.choice([0, 1]),
    )
    table["doors"] |= {"dwell": draw.uniform(0, 6), "transfer": draw.uniform(0.8, 1.5)}
    table["doors"] |= {"closing_delay": draw.choice([0, 2]), "pre_opening": draw.random()}
    return table


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_the_command_is_within_two_percent_in_random_buildings(seed, in_process, tmp_path):
    table = random_building(seed)
    (tmp_path / "it.toml").write_text(tomlkit.dumps(config_table(config(table))))
    calculated = json.loads(in_process("calculate", "it.toml", "--json").out)["banks"]["it"]
    assert simulated(table, 300).round_trip == pytest.approx(calculated["round_trip"], rel=0.02)
