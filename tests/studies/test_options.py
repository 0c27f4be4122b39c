"""Several configs in one comparison, and the options report."""

import json
import shlex
from pathlib import Path

import pytest

from controller import InputError, compare, load_config

EXISTING = """
duration = 200
building = {floors = ["G", "1..4"], population = 60}
elevators = {count = 1, speed = 1}
traffic = {pattern = "lunch", demand = 8}
"""
SECOND_CAR = EXISTING.replace("count = 1", "count = 2")
QUICK = {"seeds": 2, "jobs": 1}
FLAGS = ["--runs=2", "--jobs=1"]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text=EXISTING, title=None):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text + (f"project.title = {json.dumps(title)}" if title else ""))
        return name

    return write


def test_each_config_gives_the_figures_of_the_key_that_it_changes(write, in_process):
    files = write("now.toml"), write("more.toml", SECOND_CAR + "seed = 7\n", "A second car")
    several = json.loads(in_process("compare", *files, *FLAGS, "--json").out)
    varied = in_process("compare", files[0], "--vary=elevators.count=1,2", *FLAGS, "--json").out
    variants = several["variants"]
    assert [each["label"] for each in variants] == ["now", "A second car"]
    assert [v["figures"] for v in variants] == [
        v["figures"] for v in json.loads(varied)["variants"]
    ]
    run = variants[1]["runs"][0]
    assert json.loads(in_process(*shlex.split(run["command"])[1:], "--json").out) == run["summary"]


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (
            {"a.toml": "Tower", "b.toml": "Tower", "c.toml": "New"},
            ["Tower (a)", "Tower (b)", "New"],
        ),
        ({"x/a.toml": None, "y/a.toml": None, "y/b.toml": None}, ["x/a", "y/a", "b"]),
        ({"x/a.toml": "Tower", "y/a.toml": "Tower"}, ["Tower (x/a)", "Tower (y/a)"]),
        ({"a.toml": None, "./a.toml": None}, ["a (1)", "a (2)"]),
        ({"a.toml": None, "b.toml": "a"}, ["a", "a (b)"]),
    ],
)
def test_no_two_have_one_name(write, files, names):
    configs = [load_config(write(name, title=t), {"duration": 1}) for name, t in files.items()]
    assert [row["config"] for row in compare(configs, seeds=1, jobs=1).rows] == names


def test_with_a_varied_key_each_config_is_a_scenario(write):
    configs = {"quiet": load_config(write("a.toml"), {"traffic.demand": 3})}
    configs["busy"] = load_config("a.toml")
    keys = {"vary": {"elevators.count": [1, 2]}, "figures": ["wait.mean"], **QUICK}
    result = compare(configs, **keys)
    assert [each["scenario"] for each in result.verdicts] == ["quiet", "busy"]
    alone = [row for each in configs.values() for row in compare(each, **keys).table]
    assert [{k: v for k, v in row.items() if k != "config"} for row in result.table] == alone
    by_count = compare(configs, scenarios="elevators.count", **keys).verdicts
    assert [each["other_people"] for each in by_count] == [{"busy": ["traffic"]}] * 2


@pytest.mark.parametrize(
    ("keys", "unlike"),
    [
        ({"elevators.count": 2, "seed": 9}, None),
        ({"traffic": {"mix": [45, 45, 10], "demand": 8}}, None),  # which is what lunch means
        (
            {"building": {"floors": ["B", "G", "1..4"], "lobby": "G", "population": {"1..4": 60}}},
            None,
        ),
        ({"traffic.demand": 9}, ["traffic"]),
        ({"duration": 100}, ["duration"]),
        ({"statistics.warm_up": 50}, ["measured period"]),
    ],
)
def test_it_says_whether_they_met_the_same_people(write, keys, unlike):
    configs = {"a": load_config(write("a.toml")), "b": load_config("a.toml", keys)}
    [verdict] = compare(configs, **QUICK).verdicts
    assert verdict["other_people"] == ({"b": unlike} if unlike else {})


def test_bad_input(write, in_process):
    files = write("a.toml"), write("b.toml")
    assert "a second config, or --vary" in in_process("compare", "a.toml", status=2).err
    assert "an input" in in_process("compare", *files, "--csv=b.toml", status=2).err
    with pytest.raises(InputError, match="there are none"):
        compare([])
    with pytest.raises(TypeError, match="load_config"):
        compare(files)
