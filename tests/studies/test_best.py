"""Which variant `compare` calls best, and how the terminal and the page say so."""

import json
import random
import re

import pytest
from scipy.stats import ttest_rel

from controller.studies.compare import rank, verdict
from tests.report.test_run_page import text_of

QUICK = ("compare", "three_floor", "--jobs=1", "--duration=60", "--report=p.html")


def by_seed(*variants):
    return [dict(enumerate(values)) for values in variants]


@pytest.mark.parametrize(
    ("name", "variants", "best", "identical"),
    [
        ("wait.mean", [(10, 50, 90), (9, 48.9, 89.1)], [1], False),
        ("people.delivered", [(10, 50, 90), (9, 48.9, 89.1)], [0], False),
        ("wait.mean", [(10, 50, 90), (9, 51, 88), (30, 70.1, 109.9)], [1, 0], False),
        ("wait.mean", [(20, 30), (1, 2), (1, 2), ()], [1, 2, 0], False),
        ("wait.mean", [(5, 5), (1, 1), (1, 1)], [1, 2], True),
        ("wait.max", [range(6), range(1, 7)], [0], False),
        ("wait.max", [range(6), range(1, 7), range(2, 8)], [0, 1, 2], False),  # 1 in 32 by luck
        ("wait.mean", [(5, 5), (6, 6), (1,)], [0], False),  # one run is not ranked
    ],
)
def test_the_best(name, variants, best, identical):
    ranking = rank(name, by_seed(*variants))
    assert (ranking.best, ranking.identical) == (best, identical)


def test_what_is_not_ranked():
    assert rank("people.arrived", by_seed((1, 1), (2, 2))) is None
    assert rank("wait.mean", by_seed((1, 1), (2,))) is None


def test_a_lead_must_be_clearer_among_more_variants():
    draw, seen = random.Random(1), set()
    for _ in range(60):
        first, second = ([draw.gauss(mean, 1) for _ in range(6)] for mean in (0, 1.5))
        two, three = by_seed(first, second), by_seed(first, second, [99] * 6)
        chance = ttest_rel(first, second).pvalue
        alone = [len(rank("wait.mean", variants).best) == 1 for variants in (two, three)]
        assert alone == [chance < 0.05, chance < 0.05 / 3]
        assert alone[0] == (verdict("wait.mean", two[1], two[0]) != "too close to call")
        seen.add(sum(alone))
    assert seen == {0, 1, 2}


FAST = "elevators.floor_time=1"


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        (
            "--vary elevators.floor_time=9,1 --figure wait.mean --figure transit.mean",
            [
                f"{FAST} is best on every figure.",
                f"Mean waiting time: {FAST} is best, at 2.00 s.",
                f"Mean transit time: {FAST} is best, at 10.00 s.",
            ],
        ),
        (
            "--vary elevators.floor_time=9,1 --figure wait.mean --figure people.delivered "
            "--figure people.arrived",
            [
                f"{FAST} is best, or tied for best, on every figure that is ranked.",
                f"Mean waiting time: {FAST} is best, at 2.00 s.",
                "People delivered: a tie, equal on every seed.",
                "People arrived: not ranked, as neither more nor less is better.",
            ],
        ),
        (
            "--vary elevators.start_floor=1,3 --vary drain=true --figure wait.mean",
            ["Mean waiting time: elevators.start_floor=3 drain=true is best, at 0.00 s."],
        ),
        (
            "--vary elevators.count=1,2 --set elevators.start_floor=1 --figure wait.mean "
            "--figure transit.mean",
            [
                "The variants tie on every figure.",
                "Mean waiting time: a tie, equal on every seed.",
                "Mean transit time: a tie, equal on every seed.",
            ],
        ),
    ],
)
def test_the_terminal_and_the_page_give_one_answer(in_process, tmp_path, options, answer):
    (tmp_path / "a.csv").write_text("0,3,1\n")
    out = in_process(*QUICK, "--runs=2", "--set=traffic.path=a.csv", *options.split()).out
    assert out.rpartition("\n\n")[2].splitlines() == answer
    assert " ".join(answer) in text_of(tmp_path / "p.html")


def test_a_trade_off_has_no_winner(in_process, tmp_path):
    # The car that starts on floor 3 waits less there, and the other needs no trip for floor 1.
    (tmp_path / "a.csv").write_text("0,3,2\n0,1,2\n")
    figures = ("--figure=floors.1.wait.mean", "--figure=floors.3.wait.mean")
    vary = "--vary=elevators.start_floor=1,3"
    out = in_process(*QUICK, "--runs=2", "--set=traffic.path=a.csv", vary, *figures).out
    assert "No variant is best on every figure: the choice depends on which matters most." in out


def test_the_page_explains_itself(in_process, tmp_path):
    vary = ("--vary=statistics.warm_up=20,0,60", "--set=doors.pre_opening=1")
    done = in_process(*QUICK, "--runs=2", *vary, "--figure=wait.mean", "--json")
    text = text_of(tmp_path / "p.html")
    assert "The baseline is statistics.warm_up=20." in text
    assert "too few runs to rank statistics.warm_up=60" in text
    assert "Mean waiting time, s Left out: 2 runs without this figure" in text
    assert re.search(r"Measured: \d+ of the \d+ people delivered in all 6 runs", text)
    assert "Warning: three_floor: doors.pre_opening is more than" in text
    assert re.findall(r"(?i)(?<!confidence) interval", text) == []
    figures = [variant["figures"]["wait.mean"] for variant in json.loads(done.out)["variants"]]
    assert [each["among_best"] for each in figures] == [True, True, None]


def test_a_winner_keeps_its_flags_and_a_tick_model_its_unit(in_process, tmp_path):
    options = ("--vary=elevators.count=1,2", "--figure=wait.mean", "--set=traffic.people=3")
    out = in_process("compare", "rounds", "--jobs=1", "--runs=3", *options).out
    assert re.search(r"elevators.count=2 \(saturated\) is best, at [\d.]+ ticks\.$", out)
