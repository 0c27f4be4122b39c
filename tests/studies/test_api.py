"""`compare`, `size` and `assess` from Python. Worker processes are in test_api_workers.py."""

import csv
import enum
import functools
import json
import pickle
import sys
import threading
from dataclasses import dataclass

import pandas as pd
import pytest

from controller import InputError, PluginError, assess, compare, load_config, simulate, size

SHORT = {"duration": 200, "elevators.count": 2}
CONFIG = load_config("three_floor", SHORT)
FLAGS = ["--duration", 200, "--set", "elevators.count=2", "--runs", 2, "--jobs", 1, "--json"]
QUICK = {"seeds": 2, "jobs": 1}
CRITERIA = """
duration = 200
warm_up = 0
cool_down = 0
cases = [{name = "up", mix = [1, 0, 0], demand = 10, limits = {wait = 60}}]
"""
HALL = "building = {floors = 4, population = 30}\nelevators.count = 2"
MEMORY = []


class OneCar:
    def __init__(self, car=1):
        self.car = car

    def assign(self, view):
        return dict.fromkeys(view.calls, self.car)


class Remembers:
    """It fails in a run that can see any trace of an earlier one."""

    def __init__(self):
        self.times = []

    def assign(self, view):
        for times in (self.times, MEMORY, vars(type(self)).get("times_too", [])):
            assert times == self.times[: len(times)]
            assert not times or times[-1] <= view.now
        self.times.append(view.now)
        MEMORY.append(view.now)
        type(self).times_too = list(self.times)
        return dict.fromkeys(view.calls, 1)


def column(rows, name):
    return [row[name] for row in rows]


@pytest.fixture
def hall(tmp_path):
    (tmp_path / "own.toml").write_text(CRITERIA)
    (tmp_path / "hall.toml").write_text(HALL)
    return load_config(tmp_path / "hall.toml")


def test_compare_gives_the_command_s_figures_and_rows(in_process, tmp_path, capsys):
    result = compare(CONFIG, ["eta", "nearest_car"], vary={"doors.dwell": [1, 4]}, **QUICK)
    assert tuple(capsys.readouterr()) == ("", "")
    vary = ["--vary", "doors.dwell=1,4", "--vary", "dispatch.algorithm=eta,nearest_car"]
    document = json.loads(in_process("compare", "three_floor", *vary, *FLAGS, "--csv", "r.csv").out)
    theirs = [each for variant in document["variants"] for each in variant["figures"].values()]
    for name in ("mean", "low", "high", "verdict", "among_best"):
        assert column(result.table, name) == column(theirs, name)
    for ours, name in [("difference", "mean"), ("difference_low", "low")]:
        gaps = [gap and gap[name] for gap in column(theirs, "difference")]
        assert column(result.table, ours) == gaps
    written = pd.read_csv(tmp_path / "r.csv").drop(columns="command").dropna(axis=1, how="all")
    pd.testing.assert_frame_equal(pd.DataFrame(result.rows).dropna(axis=1, how="all"), written)


def test_size_gives_the_command_s_answer(in_process):
    result = size(CONFIG, limits={"wait.mean": 30}, vary={"doors.dwell": [1, 9]}, **QUICK)
    options = ["--limit", "wait.mean=30", "--vary", "doors.dwell=1,9"]
    variants = json.loads(in_process("size", "three_floor", *options, *FLAGS).out)["variants"]
    assert column(result.answers, "cars") == column(variants, "cars")
    assert result.cars == min(column(variants, "cars")) < max(column(variants, "cars"))
    counts = [count for variant in variants for count in variant["counts"]]
    assert [(row["cars"], row["high"], row["verdict"] == "passes") for row in result.table] == [
        (each["cars"], each["figures"]["wait.mean"]["high"], each["passes"]) for each in counts
    ]
    assert len(result.rows) == sum(len(count["runs"]) for count in counts)


def test_criteria_give_the_command_s_answers(in_process, hall, tmp_path):
    options = ["hall.toml", "--criteria", "own.toml", "--runs", 2, "--jobs", 1, "--json"]
    assessed = assess(hall, criteria=tmp_path / "own.toml", **QUICK)
    document = json.loads(in_process("assess", *options, "--csv", "r.csv").out)
    assert (assessed.passes, assessed.verdict) == (True, document["verdict"])
    assert column(assessed.table, "high") == [document["cases"][0]["figures"]["wait"]["high"]]
    written = csv.DictReader((tmp_path / "r.csv").read_text("utf-8").splitlines())
    assert column(assessed.rows, "wait.mean") == list(map(float, column(written, "wait.mean")))
    sized = size(hall, criteria="own.toml", **QUICK)
    [variant] = json.loads(in_process("size", *options).out)["variants"]
    assert sized.answers == [{"bank": "main", "cars": variant["cars"]}]
    assert sized.cars == variant["cars"] == sized.table[-1]["cars"]


def test_a_result_can_be_pickled_and_shows_its_verdict_but_not_its_runs(hall, tmp_path):
    criteria = tmp_path / "own.toml"
    for result, verdict in [
        (compare(CONFIG, ["eta", OneCar()], figures=["wait.mean"], **QUICK), "'winner': "),
        (size(hall, criteria=criteria, **QUICK), "cars="),
        (assess(hall, criteria=criteria, **QUICK), "passes=True"),
    ]:
        assert pickle.loads(pickle.dumps(result)).table == result.table
        assert verdict in repr(result)
        assert len(repr(result)) < 500


def test_size_and_assess_use_the_dispatcher(hall, tmp_path):
    criteria = tmp_path / "own.toml"
    with pytest.warns(UserWarning, match="OneCar.*2 of 2 runs failed"):
        assert not assess(hall, OneCar(9), criteria=criteria, **QUICK).passes
    rows = size(
        CONFIG, OneCar(2), limits={"cars.1.starts": 0}, min_cars=2, max_cars=2, **QUICK
    ).rows
    assert column(rows, "cars.1.starts") == [0, 0]


@pytest.mark.parametrize("error", [ZeroDivisionError, SystemExit, GeneratorExit])
def test_a_failed_run_names_the_line_of_the_user_s_class(error):
    class Fails:
        def assign(self, view):
            raise error("no")

    line = Fails.assign.__code__.co_firstlineno + 1
    with pytest.warns(UserWarning, match="2 of 2 runs failed"):
        first, _ = column(compare(CONFIG, [Fails], **QUICK).rows, "error")
    assert first.endswith(f" s in test_api.py, line {line}: {error.__name__}: no")


def test_every_kind_of_algorithm_runs_as_it_does_alone(tmp_path):
    (tmp_path / "mine.py").write_text(f"from {__name__} import OneCar")
    kinds = [f"{tmp_path}/mine.py:OneCar", OneCar, OneCar(1), OneCar(2)]
    rows = compare(CONFIG, kinds, seeds=[7], jobs=1, figures=["cars.2.starts"]).rows
    alone = simulate(load_config("three_floor", SHORT | {"seed": 7}), OneCar(2)).summary
    assert column(rows, "cars.2.starts") == [0, 0, 0, alone.cars[1].starts]
    assert column(rows, "dispatch.algorithm")[1:] == ["OneCar", "OneCar 2", "OneCar 3"]


def test_a_class_gets_its_options_and_values_their_labels():
    vary = {"dispatch.options.OneCar": {"first": {"car": 1}, "second": {"car": 2}}}
    rows = compare(CONFIG, {"mine": OneCar}, vary=vary, figures=["cars.1.starts"], **QUICK).table
    assert [(*list(row.values())[:2], row["mean"] > 0) for row in rows] == [
        ("first", "mine", True),
        ("second", "mine", False),
    ]


def test_an_object_serves_only_the_bank_that_it_is_given_to():
    banks = {"a": {"serves": [1, 2]}, "b": {"serves": [1, 3]}}
    traffic = {"mix": [1, 0, 0], "demand": 20}
    building = {"floors": 3, "population": 50}
    config = load_config(
        "three_floor", SHORT | {"banks": banks, "traffic": traffic, "building": building}
    )
    vary = {"banks.a.dispatch.algorithm": [OneCar(2)], "banks.b.dispatch.algorithm": [OneCar(1)]}
    names = [f"cars.{car}.starts" for car in (1, 2, 3, 4)]
    [row] = compare(config, vary=vary, figures=names, seeds=1, jobs=1).rows
    assert [row[name] > 0 for name in names] == [False, True, True, False]


@pytest.mark.parametrize("as_class", [False, True])
def test_no_run_sees_what_another_remembers_and_the_original_is_untouched(as_class):
    original, method = Remembers(), Remembers.assign
    rows = compare(CONFIG, [Remembers if as_class else original], **QUICK).rows
    assert column(rows, "error") == [None, None]
    assert (original.times, MEMORY, hasattr(Remembers, "times_too")) == ([], [], False)
    assert Remembers.assign is method


def test_caches_enums_and_dataclasses_can_be_copied():
    class Side(enum.Enum):
        RIGHT = 2

    @functools.cache
    def number(side):
        return side.value

    @dataclass
    class Fancy:
        side: Side

        @functools.cached_property
        def car(self):
            return number(Side.RIGHT) if self.side is Side.RIGHT else 1

        assign = OneCar.assign

    table = compare(
        CONFIG, [OneCar(2), Fancy(Side.RIGHT)], figures=["cars.2.starts"], **QUICK
    ).table
    assert column(table, "verdict") == ["baseline", "identical"]


def test_a_package_that_is_named_stays_imported():
    module = sys.modules[__name__]
    compare(CONFIG, [f"{__name__}:OneCar"], seeds=1, jobs=1)
    assert sys.modules[__name__] is module


def test_seeds_are_a_count_from_the_config_s_or_the_seeds_themselves():
    counted = compare(load_config("three_floor", SHORT | {"seed": 40}), **QUICK).rows
    assert column(counted, "seed") == [40, 41]
    listed = compare(CONFIG, seeds=[41, 5], jobs=1).rows
    assert (listed[0]["seed"], listed[1]) == (5, counted[1])


def test_scenarios_lists_and_cpu_time_in_the_rows():
    vary = {"elevators.capacity": [[2, 2], [8, 8]]}
    result = compare(
        CONFIG, ["eta", "etd"], vary=vary, scenarios="elevators.capacity", cpu_time=True, **QUICK
    )
    assert column(result.rows, "baseline") == [True, True, False, False] * 2
    assert column(result.rows, "elevators.capacity") == ["[2, 2]"] * 4 + ["[8, 8]"] * 4
    assert pd.DataFrame(result.rows).cpu_time.dtype == float


def test_a_config_is_varied_as_it_was_loaded(hall, tmp_path):
    (tmp_path / "hall.toml").write_text("no longer TOML")
    table = compare(hall, vary={"elevators.floor_time": [2]}, figures=["cars.2.starts"], **QUICK)
    assert column(table.table, "runs") == [2]


def test_a_relative_path_is_not_read_from_another_folder(tmp_path, monkeypatch):
    config = load_config("three_floor", {"dispatch.algorithm": "mine.py:Mine"})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="working folder has changed"):
        compare(config)


def test_warnings_name_the_caller_s_line():
    with pytest.warns(
        UserWarning, match="traffic.demand has no effect|plug-in OneCar failed"
    ) as told:
        rows = compare(CONFIG, [OneCar(9)], vary={"traffic.demand": [3]}, **QUICK).rows
    assert [each.filename for each in told] == [__file__] * 2
    assert rows[0]["error"].startswith("plug-in OneCar failed at")


class Broken(OneCar):
    def __init__(self):
        raise KeyError


@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        (compare, {"dispatchers": "eta"}, "dispatchers: expected a list"),
        (compare, {"dispatchers": {"eta", "etd"}}, "dispatchers: expected a list"),
        (compare, {"dispatchers": []}, "dispatchers: there are none"),
        (compare, {"dispatchers": ["eta", "ate"]}, "'ate' is unknown"),
        (compare, {"dispatchers": ["eta", object()]}, "^object has no method assign"),
        (compare, {"dispatchers": ["eta", Broken]}, "^plug-in Broken failed at the start"),
        (compare, {"dispatchers": [OneCar(threading.Lock())]}, "OneCar cannot be copied"),
        (compare, {"dispatchers": ["eta"], "vary": {"dispatch.algorithm": ["etd"]}}, "only one"),
        (compare, {"vary": "doors.dwell=1,2"}, "vary: expected a dict"),
        (compare, {"vary": {"doors.dwell": 1}}, "vary doors.dwell: expected a list"),
        (compare, {"vary": {"seed": [1, 2]}}, "^vary: every variant runs on the same seeds"),
        (compare, {"figures": ["wait"]}, "^figures: .* 'wait'; did you mean wait.mean"),
        (compare, {"figures": [1]}, "figures: expected names"),
        (compare, {"scenarios": "doors.dwell"}, "^scenarios: vary a second key"),
        (compare, {"seeds": 0}, "seeds: expected a whole number from 1"),
        (compare, {"seeds": [1, -1]}, "seeds: expected a whole number from 0"),
        (compare, {"seeds": [1, 1]}, "seeds: 1 is given twice"),
        (compare, {"seeds": []}, "seeds: there are none"),
        (compare, {"seeds": range(10**12)}, "^seeds: .* the limit is 50,000"),
        (compare, {"jobs": -1}, "jobs: expected a whole number"),
        (size, {}, "give either criteria"),
        (size, {"limits": {"wait.mean": "9"}}, "limits: expected a dict"),
        (size, {"limits": {"wait.mean": -1}}, "^limits: .*a number from 0 up"),
        (
            size,
            {"limits": {"wait.mean": 9}, "bank": "low"},
            "^bank: there is no such bank as 'low'",
        ),
        (size, {"limits": {"wait.mean": 9}, "min_cars": 3, "max_cars": 2}, "^min_cars: 3 is more"),
        (assess, {"criteria": "iso_ofice"}, "iso_office"),
        (assess, {"criteria": 3}, "criteria: expected a name"),
        (assess, {"criteria": "iso_office", "dispatcher": ["eta"]}, "dispatcher: expected one"),
    ],
)
def test_bad_arguments_are_refused_before_any_run(call, arguments, message, monkeypatch):
    monkeypatch.setattr("controller.studies.runs.run_seed", pytest.fail)
    with pytest.raises((InputError, PluginError), match=message):
        call(CONFIG, **{"jobs": 1, **arguments})


def test_a_name_is_no_config():
    with pytest.raises(TypeError, match="load_config"):
        compare("office", ["eta"])
