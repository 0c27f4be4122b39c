"""Which runs a study makes, and where it stops them, changes no answer."""

import json
import random
from functools import cache
from statistics import fmean, stdev

import pytest

from controller import load_config
from controller.observe.audit import Audit
from controller.run.inputs import read_inputs
from controller.studies.runs import Sample, run_seed
from controller.studies.schedule import Step, make_runs, runs_of
from controller.studies.size_to_criteria import CriteriaSearch
from controller.studies.variants import grid
from tests.studies.made_up import BLANK, BROKEN, SATURATED, MadeUpCores, design, workers_with

SEEDS = range(1, 6)
T_OF_FIVE_RUNS = 2.776445
LIMITS = {(100, 0, 0): 30, (85, 10, 5): 35, (45, 45, 10): 40}  # of iso_office, by mix
ZONES = {"banks": {"low": {"serves": ["1..8"]}, "high": {"serves": [1, "9..16"]}}}
# A person every 2 s for one car of four, and none for the other bank.
CROWDED = """
duration = 1200
building = {floors = 8, population = {"4" = 1000}}
elevators = {count = 1, capacity = 4, floor_time = 2}
traffic = {mix = [100, 0, 0], demand = 15}
banks.low = {serves = ["1..4"]}
banks.high = {serves = [1, "5..8"]}
"""


@pytest.fixture
def sample():
    return Sample(*grid("three_floor", {}, []))


def test_a_search_sees_a_run_that_ended_early_only_once_it_asks_for_it(sample):
    seen, durations = [], iter([9, 1, 1])

    def search():
        yield Step([(sample, 1)], runs_of([sample], [2, 3]))
        seen.append(list(sample.outcomes))
        yield Step([(sample, 2)])

    cores = MadeUpCores(lambda *_: BLANK, 2, lambda: next(durations))
    make_runs([search()], cores)
    assert (seen, list(sample.outcomes), cores.now) == ([[1]], [1, 2], 9)


def test_a_run_that_is_no_longer_likely_gives_up_its_core(sample):
    durations, progress = iter([1, 9, 1, 1]), []
    cores = MadeUpCores(lambda *_: BLANK, 2, lambda: next(durations))
    steps = [Step([(sample, 1)], runs_of([sample], [2, 3])), Step(runs_of([sample], [4, 5]))]
    make_runs([steps], cores, lambda *counts: progress.append(counts))
    assert (list(sample.outcomes), cores.now) == ([1, 4, 5], 2)
    assert progress == [(1, 3), (2, 3), (3, 3)]


def test_ctrl_c_keeps_the_runs_that_ended_early(sample):
    def run(inputs, seed):
        if seed == 1:
            raise KeyboardInterrupt
        return BLANK

    durations = iter([9, 1])
    cores = MadeUpCores(run, 2, lambda: next(durations))
    with pytest.raises(KeyboardInterrupt):
        make_runs([[Step([(sample, 1)], [(sample, 2)])]], cores)
    assert list(sample.outcomes) == [2]


def skewed_waits(luck):
    """Waits that fall as cars are added, with a long tail; in which the worst saturate."""

    def times(bank, cars, traffic, seed):
        usual = random.Random(f"{luck} {bank} {traffic.mix}").uniform(20, 40)
        scatter = random.Random(f"{luck} {bank} {traffic.mix} {cars[bank]} {seed}")
        wait = usual * 0.65 ** (cars[bank] - 6) * 1.2 ** (traffic.demand - 12)
        wait *= scatter.lognormvariate(0, 0.4)
        return SATURATED if wait > 90 else wait

    return times


@cache
def office(zoned):
    return design("iso_office", ZONES if zoned else {})


def searched(workers, zoned=False):
    plan, own = office(zoned)
    search = CriteriaSearch(plan, own, SEEDS, dict.fromkeys(own.variant.blank.banks, range(1, 13)))
    make_runs([search.steps()], workers)
    return search


@pytest.mark.parametrize("luck", range(3))
@pytest.mark.slow
def test_a_search_gives_the_same_bytes_on_any_number_of_cores_and_keeps_them_busy(luck):
    answers = set()
    for size in (1, 3, 8):
        draw = random.Random(size).uniform
        cores = workers_with(skewed_waits(luck), size=size, duration=lambda d=draw: d(1, 3))
        search = searched(cores, zoned=True)
        runs = [sample.outcomes for _, each in search.tried for sample in each.samples]
        answers.add(json.dumps([search.to_json(), runs]))
        assert cores.busy > 0.85 * size * cores.now
    assert len(answers) == 1


def full_verdict(times, cars):
    """Judges a count as the manual says, by all its runs: "passes", "scatter" or "fails"."""
    verdict = "passes"
    for variant in office(False)[1].by_case:
        traffic = variant.inputs.config.traffic
        waits = [times("main", {"main": cars}, traffic, seed) for seed in SEEDS]
        if SATURATED in waits or fmean(waits) > LIMITS[traffic.mix]:
            return "fails"
        if fmean(waits) + T_OF_FIVE_RUNS * stdev(waits) / 5**0.5 > LIMITS[traffic.mix]:
            verdict = "scatter"
    return verdict


@pytest.mark.parametrize("studies", [3, pytest.param(30, marks=pytest.mark.slow)])
def test_giving_counts_up_changes_no_verdict_and_so_costs_no_confidence(studies):
    given_up = 0
    for luck in range(studies):
        search = searched(workers_with(times := skewed_waits(luck)))
        for counts, assessment in search.tried:
            verdict = "scatter" if assessment.fails_by_scatter("main") else "fails"
            assert full_verdict(times, counts["main"]) == (
                "passes" if assessment.passes else verdict
            )
            given_up += any(runs.required.given_up for runs in assessment.cases)
        assert all(
            runs.required.estimate("banks.main.wait.mean").runs == 5 for runs in search.last.cases
        )
        assert (
            full_verdict(times, search.total) == "passes" != full_verdict(times, search.total - 1)
        )
    assert given_up >= studies


@pytest.fixture
def crowded(tmp_path):
    (tmp_path / "crowded.toml").write_text(CROWDED)
    return read_inputs(load_config(tmp_path / "crowded.toml"))


def test_a_run_stops_once_all_its_banks_have_saturated_and_is_otherwise_as_ever(crowded):
    # More than ten wait after half a minute or so, and must do for 300 s.
    assert run_seed(crowded, 1, ["low"]).stopped_at == 360
    whole = run_seed(crowded, 1, ["low", "high"])
    assert (whole, whole.stopped_at) == (run_seed(crowded, 1), None)


def test_a_run_that_has_broken_a_rule_is_not_stopped(crowded, monkeypatch):
    monkeypatch.setattr(Audit, "violations", lambda self: [BROKEN])
    assert run_seed(crowded, 1, ["low"]).stopped_at is None


def test_a_run_that_was_stopped_gives_no_figure_anywhere(crowded, in_process, tmp_path):
    options = "--bank low --limit wait.mean=25 --max-cars 2 --runs 2 --jobs 1 --json --csv r.csv"
    done = in_process("size", "crowded.toml", *options.split(), "--table", "t.md", status=1)
    one, two = json.loads(done.out)["variants"][0]["counts"]
    assert [(run["stopped_at"], run["summary"]) for run in one["runs"]] == [(360, None)]
    assert (one["shortfalls"], one["longest_unfinished_wait"]) == (["saturated"], None)
    assert one["figures"]["banks.low.wait.mean"]["mean"] is None
    assert [run["stopped_at"] for run in two["runs"]] == [None, None]
    assert (tmp_path / "r.csv").read_text("utf-8").splitlines()[1].startswith("1,1,true,0,,,,")
    assert "given up, and has no figures" in (tmp_path / "t.md").read_text("utf-8")
