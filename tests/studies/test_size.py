import json

import pytest

from controller import InputError
from controller.analysis.figures import People, Summary
from controller.studies.intervals import Estimate
from controller.studies.runs import Sample
from controller.studies.size import Limit, Search, shortfalls, size
from controller.studies.variants import grid

SEEDS = range(1, 4)


def made_up(waits, saturated=(), violated=(), failed=(), turned_away=()):
    """Workers whose answer for each count of cars is given, a wait for each seed."""

    def workers(jobs):
        for index, job in enumerate(jobs):
            count = job.inputs.config.elevators.count
            case = (count, job.seed)
            summary = Summary(
                wait={"mean": waits[count][job.seed - 1]},
                people=People(turned_away=int(case in turned_away)),
                saturated=case in saturated,
                violations=["a rule"] * (case in violated),
            )
            yield index, "it failed" if case in failed else summary

    return workers


def searched(workers, config="office"):
    search, limits = Search.over(range(1, 6), *grid(config, {}, [])), [Limit("wait.mean", 25)]
    size([search], limits, SEEDS, workers)
    return search.answer, [shortfalls(sample, limits, SEEDS) for sample in search.tried]


def test_the_upper_end_decides_and_the_search_stops_at_the_first_pass():
    # t is 4.303 for three runs: 23 ± 2.48 reaches over 25, and 22 ± 2.48 stays under it.
    waits = {1: (40, 41, 42), 2: (22, 23, 24), 3: (21, 22, 23)}
    assert searched(made_up(waits)) == (3, [["wait.mean"], ["wait.mean"], []])


def test_a_count_that_turns_people_away_does_not_pass():
    workers = made_up(dict.fromkeys((1, 2), (1, 1, 1)), turned_away=[(1, 2)])
    assert searched(workers) == (2, [["people turned away"], []])


def test_one_bad_run_fails_a_count_whatever_its_figures():
    waits = dict.fromkeys(range(1, 6), (1, 1, 1)) | {4: (None,) * 3}
    workers = made_up(waits, saturated=[(1, 2)], violated=[(2, 3)], failed=[(3, 1)])
    reasons = [["saturated"], ["violations"], ["failed runs"], ["no wait.mean"], []]
    assert searched(workers) == (5, reasons)


def test_a_count_that_was_cut_short_does_not_pass():
    sample = Sample(*grid("office", {}, []))
    sample.add(1, Summary(wait={"mean": 1}, saturated=False, violations=[]))
    assert shortfalls(sample, [Limit("wait.mean", 25)], SEEDS) == ["unfinished"]


def test_where_more_is_better_the_limit_is_a_minimum():
    delivered = Estimate(5, mean=100, low=90, high=110)
    assert Limit("people.delivered", 90).met_by(delivered)
    assert not Limit("people.delivered", 95).met_by(delivered)


@pytest.mark.parametrize("text", ["wait.mean", "wait.mean=soon", "wait.mean=nan", "wait.mean=-1"])
def test_bad_limits(text):
    with pytest.raises(InputError, match=r"such as wait\.mean=25"):
        Limit.parse(text)


def test_a_value_per_car_is_cut_or_its_last_repeated():
    search = Search.over(range(2, 5), *grid("hotel", {}, []))
    capacities = [each.inputs.config.elevators.capacity for each in search.candidates]
    assert capacities == [(8, 8), (8, 8, 13), (8, 8, 13, 13)]


def test_slow_cars_are_needed_in_greater_numbers(hoistway, tmp_path):
    options = "--limit wait.mean=30 --vary elevators.floor_time=1,6 --runs 3 --duration 400"
    building = "--set building.floors=5 --set building.floor_capacity=9 --set traffic.gap=[40,60]"
    outputs = "--json --report size.html"
    done = hoistway("size", "three_floor", *f"{options} {building} {outputs}".split())
    fast, slow = json.loads(done.stdout)["variants"]
    assert fast["cars"] < slow["cars"]
    counts = slow["counts"]
    assert [count["cars"] for count in counts] == list(range(1, slow["cars"] + 1))
    assert [count["passes"] for count in counts] == [False] * (len(counts) - 1) + [True]
    assert counts[1]["up_peak"]["interval"] == pytest.approx(counts[0]["up_peak"]["interval"] / 2)
    assert "The fewest cars" in (tmp_path / "size.html").read_text(encoding="utf-8")


def test_nothing_passes(hoistway):
    options = "--limit time_to_destination.mean=1 --runs 2 --max-cars 2"
    options += " --set building.floor_capacity=99"
    lines = hoistway("size", "three_floor", *options.split(), status=1).stdout.splitlines()
    assert lines[0].split()[-5:] == ["round", "trip", "interval", "capacity", "verdict"]
    assert [line.endswith("fails: time_to_destination.mean") for line in lines[1:3]] == [True] * 2
    assert lines[-1] == "No count from 1 to 2 passes time_to_destination.mean at most 1."


def test_a_percentage_is_not_taken_for_a_share(hoistway):
    done = hoistway("size", "office", "--limit", "long_waits.over_60=5", status=2)
    assert "write 0.05 for 5%" in done.stderr
