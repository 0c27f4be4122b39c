"""Which variant `compare` calls best, and how the terminal and the page say so."""

import json
import random
import re

import pytest
from scipy.stats import ttest_rel

from controller import compare, load_config
from tests.report.test_run_page import text_of
from tests.studies.made_up import answer_with

QUICK = ("compare", "three_floor", "--jobs=1", "--duration=60", "--report=p.html")
CONFIG = load_config("three_floor")


@pytest.fixture
def compared(monkeypatch):
    """Variant N has N cars. Each figure has a list for each variant, with a value for each seed."""

    def run(figures):
        def of_run(config, seed):
            count = config.elevators.count
            return {name: lists[count - 1][seed - 1] for name, lists in figures.items()}

        answer_with(monkeypatch, of_run)
        lists = next(iter(figures.values()))
        vary = {"elevators.count": range(1, len(lists) + 1)}
        return compare(CONFIG, vary=vary, figures=figures, seeds=len(lists[0]), jobs=1)

    return run


def numbers(labels):
    return [int(label.removeprefix("elevators.count=")) for label in labels]


@pytest.mark.parametrize(
    ("name", "variants", "outcome", "unbeaten"),
    [
        ("wait.mean", [(10, 50, 90), (9, 48.9, 89.1)], "best", [2]),
        ("people.delivered", [(10, 50, 90), (9, 48.9, 89.1)], "best", [1]),
        ("wait.mean", [(10, 50, 90), (9, 51, 88), (30, 70.1, 109.9)], "undecided", [1, 2]),
        ("wait.mean", [(9, 9), (2, 2), (1, 1)], "best", [3]),  # though no row compares 2 with 3
        ("wait.mean", [(5, 5), (1, 1), (1, 1)], "tie", [2, 3]),
        ("wait.mean", [(20, 30), (1, 2), (1, 2)], "undecided", [1, 2, 3]),
        ("wait.max", [range(6), range(1, 7)], "best", [1]),  # 1 in 32 by luck
        ("wait.max", [range(5), range(1, 6)], "undecided", [1, 2]),  # 1 in 16
        ("wait.mean", [(5, 5), (6, 6), (9, None)], "undecided", [1, 3]),
        ("wait.mean", [(1,), (9,)], "undecided", [1, 2]),
        ("wait.mean", [(None, None), (None, None)], "not ranked", []),
        ("people.arrived", [(1, 1), (2, 2)], "not ranked", []),
    ],
)
def test_the_best(compared, name, variants, outcome, unbeaten):
    [verdict] = compared({name: variants}).verdicts
    assert (verdict["outcome"], numbers(verdict["unbeaten"])) == (outcome, unbeaten)


@pytest.mark.slow
def test_on_random_samples_no_verdict_is_kinder_than_the_table(compared):
    draw, seen = random.Random(1), set()
    for _ in range(120):
        count, runs = draw.randint(2, 5), draw.randint(2, 6)
        figures = {"wait.mean": [], "energy_kwh": []}
        for lists in figures.values():
            for _ in range(count):
                mean, scatter = draw.choice([50, 52, 60]), draw.choice([0.3, 1, 6])
                own = [round(draw.gauss(mean, scatter), 3) for _ in range(runs)]
                lists.append(draw.choice(lists) if lists and draw.random() < 0.25 else own)
        result = compared(figures)
        [verdict] = result.verdicts
        seen.add(verdict["outcome"])
        for name, lists in figures.items():
            rows = [row for row in result.table if row["figure"] == name]
            beaten = {row["elevators.count"] for row in rows if row["verdict"] == "worse"}
            beaten |= {1 for row in rows if row["verdict"] == "better"}
            assert not any(rows[number - 1]["among_best"] for number in beaten)
            for each in (verdict, verdict["figures"][name]):
                unbeaten = numbers(each["unbeaten"])
                assert beaten.isdisjoint(unbeaten)
                if each["outcome"] in ("best", "tie"):
                    first, *tied = (lists[number - 1] for number in unbeaten)
                    assert all(values == first for values in tied)
                    runner_up = min((v for v in lists if v != first), key=sum, default=None)
                    if runner_up:
                        assert ttest_rel(first, runner_up, alternative="less").pvalue < 0.025
    assert seen == {"best", "tie", "undecided", "trade-off"}


def test_not_proved_different_is_no_tie(compared, in_process):
    figures = {"wait.mean": [(10, 12), (9, 30)], "energy_kwh": [(5, 5), (4, 4)]}
    verdicts = compared(figures).verdicts
    words = ["--vary=elevators.count=1,2", "--runs=2", "--figure=wait.mean", "--figure=energy_kwh"]
    assert json.loads(in_process(*QUICK, *words, "--json").out)["verdicts"] == verdicts
    assert in_process(*QUICK, *words).out.splitlines()[-3:] == [
        "Undecided: more runs are needed. So far no figure shows elevators.count=2 beaten.",
        "Mean waiting time: undecided; more runs are needed to tell elevators.count=1 and "
        "elevators.count=2 apart.",
        "Energy: elevators.count=2 is best, at 4.00 kWh.",
    ]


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
    assert "0 of 2 runs Left out: 2 runs without this figure" in text
    assert re.search(r"Measured: \d+ of the \d+ people delivered in all 6 runs", text)
    assert "Warning: three_floor: doors.pre_opening is more than" in text
    assert re.findall(r"(?i)(?<!confidence) interval", text) == []
    figures = [variant["figures"]["wait.mean"] for variant in json.loads(done.out)["variants"]]
    assert [each["among_best"] for each in figures] == [True, True, None]


def test_a_winner_keeps_its_flags_and_a_tick_model_its_unit(in_process, tmp_path):
    options = ("--vary=elevators.count=1,2", "--figure=wait.mean", "--set=traffic.people=3")
    out = in_process("compare", "rounds", "--jobs=1", "--runs=3", *options).out
    assert re.search(r"elevators.count=2 \(saturated\) is best, at [\d.]+ ticks\.$", out)
