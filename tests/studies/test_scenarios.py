import csv
import html
import json

import pytest

SHORT = ["compare", "three_floor", "--duration", 300, "--runs", 3, "--jobs", 1]
STUDY = [*SHORT, "--figure", "wait.mean", "--vary", "doors.dwell=1,9"]
GRID = [*STUDY, "--vary", "elevators.count=1,2"]
SCENARIOS = [*GRID, "--scenarios", "elevators.count"]


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_each_scenario_is_the_comparison_that_it_would_be_alone(in_process):
    document = json.loads(in_process(*SCENARIOS, "--json").out)
    alone = [
        json.loads(in_process(*STUDY, "--set", f"elevators.count={count}", "--json").out)
        for count in (1, 2)
    ]
    variants = document["variants"]
    assert [v["figures"] for v in variants] == [v["figures"] for d in alone for v in d["variants"]]
    assert document["scenarios"] == "elevators.count"
    assert [(each["scenario"], each["baseline"]) for each in variants] == [
        (f"elevators.count={count}", baseline) for count in (1, 2) for baseline in (True, False)
    ]


def test_the_table_the_csv_and_the_page_go_by_scenario(in_process, tmp_path):
    lines = in_process(*SCENARIOS, "--csv", "r.csv", "--report", "r.html").out.splitlines()
    compared = ["runs", "wait.mean", "doors.dwell=1", "doors.dwell=9"]
    assert [line.split()[0] for line in lines[:11] if line] == [
        *("elevators.count=1", *compared, "elevators.count=2", *compared)
    ]
    assert [n for n, line in enumerate(lines[:11]) if "  baseline" in line] == [3, 9]
    assert lines[-1].startswith("elevators.count=2: Mean waiting time: ")
    baselines = [row for row in rows_of(tmp_path / "r.csv") if row["baseline"] == "true"]
    assert [row["elevators.count"] + row["doors.dwell"] for row in baselines] == [
        *["11"] * 3,
        *["21"] * 3,
    ]
    page = html.unescape((tmp_path / "r.html").read_text("utf-8"))
    assert "elevators.count=2: Mean waiting time, s: difference from the baseline" in page
    assert "--scenarios elevators.count" in page


def test_without_scenarios_a_grid_has_one_baseline(in_process, tmp_path):
    variants = json.loads(in_process(*GRID, "--json", "--csv", "r.csv").out)["variants"]
    assert [each["figures"]["wait.mean"]["verdict"] for each in variants].count("baseline") == 1
    assert list(variants[0]) == ["label", "settings", "figures", "flags", "runs"]
    assert {"baseline", "cpu_time"}.isdisjoint(rows_of(tmp_path / "r.csv")[0])


def test_cpu_time_is_only_in_the_csv(in_process, tmp_path):
    timed = in_process(*STUDY, "--json", "--csv", "r.csv", "--cpu-time").out
    assert timed == in_process(*STUDY, "--json").out
    assert [float(row["cpu_time"]) >= 0 for row in rows_of(tmp_path / "r.csv")] == [True] * 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*GRID, "--scenarios", "elevators.cuont"], "not varied; did you mean elevators.count?"),
        ([*STUDY, "--scenarios", "doors.dwell"], "vary a second key"),
        ([*STUDY, "--cpu-time"], "add --csv"),
    ],
)
def test_bad_options(in_process, arguments, message):
    assert message in in_process(*arguments, status=2).err
