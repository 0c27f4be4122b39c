import random
import re
import tomllib
from pathlib import Path

import pytest
from scipy.special import stdtrit

from controller.cli.study import parse_axis
from controller.studies.compare import contrasts, verdict
from controller.studies.intervals import Estimate, critical_t, estimate, paired_difference
from controller.studies.runs import Sample, open_executor
from controller.studies.schedule import Step, make_runs, runs_of
from controller.studies.study import MAX_RUNS
from controller.studies.variants import grid


def by_seed(*values):
    return dict(enumerate(values))


def covers(difference, truth):
    return difference.low is not None and difference.low <= truth <= difference.high


def test_student_s_sleep_data_give_the_textbook_interval():
    first = by_seed(0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0)
    second = by_seed(1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4)
    assert paired_difference(second, first) == Estimate(10, 1.58, 0.700114, 2.459886)


def test_the_quantile_is_scipy_s():
    degrees = [*range(1, 31), 99, 999, 9999, MAX_RUNS - 1]
    assert list(map(critical_t, degrees)) == pytest.approx(stdtrit(degrees, 0.975), rel=1e-9)


def test_a_plain_install_is_light_and_fits_beside_any_version_of_its_libraries():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    heavy_or_capped = re.compile("scipy|numpy|hypothesis|<|==|~=")
    assert list(filter(heavy_or_capped.search, project["dependencies"])) == []


def test_there_is_no_interval_without_scatter():
    assert estimate([]) == Estimate(0)
    assert estimate([4]) == Estimate(1, 4)
    assert estimate([0.1] * 3) == Estimate(3, 0.1)
    assert paired_difference(by_seed(0.3, 1.3), by_seed(0.2, 1.2)) == Estimate(2, 0.1)


def test_only_shared_seeds_are_paired():
    assert paired_difference({1: 99, 2: 12, 3: 22}, {2: 10, 3: 20, 4: 0}) == Estimate(2, 2)


@pytest.mark.parametrize(
    ("name", "values", "baseline", "expected"),
    [
        ("wait.mean", (9, 48.9, 89.1), (10, 50, 90), "better"),  # only pairing can see it
        ("wait.mean", (11, 51.1, 90.9), (10, 50, 90), "worse"),
        ("people.delivered", (11, 51.1, 90.9), (10, 50, 90), "better"),
        ("classic.people_completed", (9, 48.9, 89.1), (10, 50, 90), "worse"),
        ("people.arrived", (11, 51.1, 90.9), (10, 50, 90), "higher"),
        ("wait.mean", (9, 51, 88), (10, 50, 90), "too close to call"),
        ("wait.mean", (10, 50), (10, 50), "identical"),
        ("wait.mean", (9, 9), (10, 10), "better"),  # no randomness at all
        ("wait.max", (9, 49), (10, 50), "too close to call"),
        ("wait.max", range(6), range(1, 7), "better"),
        ("wait.mean", (1,), (99,), "too few runs"),
        ("wait.mean", (), (1, 2), "no data"),
    ],
)
def test_verdicts(name, values, baseline, expected):
    assert verdict(name, by_seed(*values), by_seed(*baseline)) == expected


def test_the_interval_covers_a_known_difference_95_times_in_100():
    draw, studies, covered = random.Random(1), 4000, 0
    for _ in range(studies):
        luck = [draw.gauss(30, 10) for _ in range(5)]
        baseline = by_seed(*(each + draw.gauss(0, 1) for each in luck))
        other = by_seed(*(each + 2 + draw.gauss(0, 1) for each in luck))
        covered += covers(paired_difference(other, baseline), 2)
    assert covered / studies == pytest.approx(0.95, abs=0.011)  # three standard errors


@pytest.mark.slow
def test_the_interval_covers_a_known_difference_between_simulated_buildings():
    # Everyone rides alone from the lobby, 1 to 9 floors with equal chances. So a second more a
    # floor adds 5 s to the mean transit.
    building = {
        "duration": 300,
        "building": {"floors": 10, "population": 10},
        "elevators": {"count": 1, "capacity": 1},
        "traffic": {"mix": [1, 0, 0], "demand": 8},
    }
    variants = grid("office", building, [parse_axis("elevators.floor_time=1,2")])
    studies, runs, covered = 600, 5, 0
    for study in range(studies):
        samples = [Sample(variant) for variant in variants]
        seeds = range(study * runs, (study + 1) * runs)
        make_runs([[Step(runs_of(samples, seeds))]], open_executor(1))
        covered += covers(contrasts(samples, "transit.mean")[1].difference, 5)
    assert covered / studies == pytest.approx(0.95, abs=0.027)  # three standard errors
