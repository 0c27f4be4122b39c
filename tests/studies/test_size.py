import json
import re

import pytest

from controller import load_config, size
from controller.studies.intervals import Estimate
from controller.studies.limits import Limit
from controller.studies.runs import Sample
from controller.studies.size import LimitSearch, LimitSizing
from controller.studies.study import StudyPlan
from controller.studies.variants import grid
from tests.studies.made_up import BLANK, BROKEN, answer_with


@pytest.fixture
def searched(monkeypatch):
    """Each count of cars has a wait for each seed. `flaws` spoil its second run."""

    def run(waits, flaws=None):
        def figures(config, seed):
            count = config.elevators.count
            flaw = (flaws or {}).get(count, {}) if seed == 2 else {}
            return flaw if isinstance(flaw, str) else {"wait.mean": waits[count][seed - 1], **flaw}

        answer_with(monkeypatch, figures)
        sized = size(load_config("three_floor"), limits={"wait.mean": 25}, seeds=3, jobs=1)
        return sized.cars, [row["shortfalls"] for row in sized.table]

    return run


def test_the_upper_end_decides_and_the_search_stops_at_the_first_pass(searched):
    # t is 4.303 for three runs: 23 ± 2.48 reaches over 25, and 22 ± 2.48 stays under it.
    waits = {1: (40, 41, 42), 2: (22, 23, 24), 3: (21, 22, 23)}
    assert searched(waits) == (3, ["wait.mean", "wait.mean", ""])


@pytest.mark.filterwarnings("ignore:.*failed or broke a rule")
def test_one_bad_run_fails_a_count_whatever_its_figures(searched):
    flaws = {
        "saturated": {"saturated": True},
        "violations": {"violations": [BROKEN]},
        "failed runs": "it failed",
        "people turned away": {"people.turned_away": 1},
        "people stranded": {"stalled": True, "people.waiting": 1},
    }
    waits = dict.fromkeys(range(1, 8), (1, 1, 1)) | {6: (None,) * 3}
    reasons = [*flaws, "no wait.mean", ""]
    assert searched(waits, dict(enumerate(flaws.values(), 1))) == (7, reasons)


def test_a_count_with_a_bad_run_is_given_up_and_has_no_figures_unless_it_is_the_last(monkeypatch):
    answer_with(monkeypatch, lambda config, seed: {"wait.mean": 9, "saturated": seed == 2})
    sized = size(load_config("three_floor"), limits={"wait.mean": 25}, max_cars=2, seeds=4, jobs=1)
    assert [row["seed"] for row in sized.rows] == [1, 2, 1, 2, 3, 4]
    assert [(row["mean"], row["shortfalls"]) for row in sized.table] == [
        (None, "saturated"),
        (9, "saturated"),
    ]


def test_a_count_that_was_cut_short_does_not_pass():
    study = LimitSizing(StudyPlan(origin="office", overrides={}), [Limit("starts", 25)], None, 1, 1)
    [search] = study.searches
    sample = Sample(search.variant)
    sample.add(1, BLANK)
    assert study.shortfalls(search, sample) == ["unfinished"]


def test_where_more_is_better_the_limit_is_a_minimum():
    delivered = Estimate(5, mean=100, low=90, high=110)
    assert Limit("people.delivered", 90).met_by(delivered)
    assert not Limit("people.delivered", 95).met_by(delivered)


@pytest.mark.parametrize("text", ["wait.mean", "wait.mean=soon", "wait.mean=nan", "wait.mean=-1"])
def test_bad_limits(in_process, text):
    error = in_process("size", "office", "--limit", text, status=2).err
    assert re.match(r"error: --limit\b.* expected .*a number", error)


def test_a_value_per_car_is_cut_or_its_last_repeated():
    search = LimitSearch.over(range(2, 5), *grid("hotel", {}, []), "main")
    configs = [each.inputs.config for each in search.candidates.values()]
    capacities = [tuple(each.banks["main"].elevators["capacity"]) for each in configs]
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
    assert ", the fewest cars" in (tmp_path / "size.html").read_text(encoding="utf-8")


def test_nothing_passes(hoistway):
    options = "--limit time_to_destination.mean=1 --runs 2 --max-cars 2"
    options += " --set building.floor_capacity=99"
    lines = hoistway("size", "three_floor", *options.split(), status=1).stdout.splitlines()
    assert [line[0] for line in lines if line.endswith("fails: mean time to destination")] == [
        *"12"
    ]
    assert (
        lines[-1]
        == "No number of cars from 1 to 2 meets the limit (mean time to destination at most 1 s)."
    )


@pytest.mark.parametrize("name", ["long_waits.over_60", "banks.main.long_waits.over_60"])
def test_a_percentage_is_not_taken_for_a_share(in_process, name):
    assert "write 0.05 for 5%" in in_process("size", "office", f"--limit={name}=5", status=2).err
