import csv
import json
import os
import shlex
import signal
import subprocess
import sys
import time

import pytest

from controller import load_config, simulate
from controller.cli.study import parse_axis
from controller.studies.compare import contrasts
from controller.studies.figures import default_figures, figure
from controller.studies.runs import Sample, open_executor
from controller.studies.schedule import Step, make_runs, runs_of
from controller.studies.variants import grid

SMALL = ("compare", "three_floor", "--runs", "3")
PLUGINS = """
import os, pathlib, time

print("noise while loading")
made = []

class First:
    def assign(self, view):
        return {call: 1 for call in view.calls if view.cars[0].available}

class Noisy(First):
    def __init__(self):
        os.write(1, b"noise below Python\\n")
        made.append(self)

    def assign(self, view):
        assert len(made) == 1, "an earlier run was remembered"
        print("noise")
        return super().assign(view)

class Raises:
    def assign(self, view):
        raise ValueError("=no\\x1b[2J")

class Exits:
    def assign(self, view):
        os._exit(3)

class Hangs:
    def assign(self, view):
        pathlib.Path(f"{os.getpid()}.hung").touch()
        time.sleep(3600)
"""


@pytest.fixture(autouse=True)
def plugins(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGINS)


def studied(config, vary, **overrides):
    samples = [Sample(each) for each in grid(config, overrides, [parse_axis(vary)])]
    make_runs([[Step(runs_of(samples, range(1, 5)))]], open_executor(1))
    return samples


def test_each_run_is_the_run_of_its_seed():
    _, two = studied("three_floor", "elevators.count=1,2")
    assert two.summaries == {
        seed: simulate(load_config("three_floor", {"elevators.count": 2, "seed": seed})).summary
        for seed in range(1, 5)
    }


@pytest.mark.parametrize(
    ("model", "own"),
    [
        ("state_machine", "people.delivered"),
        ("request_queue", "classic.average_wait_time"),
        ("operator", "people.delivered"),
        ("rounds", "classic.avg_time"),
    ],
)
def test_more_cars_deliver_more_in_every_tick_model(model, own):
    samples = studied(model, "elevators.count=1,8", duration=200, **{"building.floors": 30})
    assert own in default_figures([sample.variant for sample in samples])
    assert contrasts(samples, "people.arrived")[1].verdict == "identical"
    assert contrasts(samples, "people.delivered")[1].verdict == "better"


@pytest.mark.parametrize("what", ["office rounds", "lab --vary model=collective,rounds"])
def test_ticks_are_not_ranked_against_seconds(in_process, what):
    said = in_process("compare", *what.split(), "--jobs=1", "--duration=5", status=2).err
    assert "counts time in seconds, with " in said and "rounds', which counts it in ticks" in said


@pytest.mark.parametrize("what", ["operator rounds", "office rounds --vary elevators.count=1,2"])
def test_units_need_agree_only_within_a_scenario(in_process, what):
    in_process("compare", *what.split(), "--jobs=1", "--runs=1", "--duration=5")


def test_figures_by_name():
    summary = {"cars": [{"starts": 4}, {"starts": 7}], "classic": {"avg_time": -1}}
    assert figure(summary, "cars.2.starts") == 7
    assert figure(summary, "cars.3.starts") is None
    assert figure(summary, "classic.avg_time") is None


def test_the_table_flags_saturation_and_shows_the_chosen_figures(hoistway):
    options = "--duration 300 --runs 3 --vary elevators.count=1,6 --figure wait_to_board.mean"
    lines = hoistway("compare", "office", *options.split()).stdout.splitlines()
    assert lines[1] == "wait_to_board.mean (mean waiting time until boarding, s)"
    assert lines[2].endswith("baseline (saturated)")
    assert lines[3].endswith("better (baseline: saturated)")
    assert lines[4] == ""
    assert any(line.startswith("elevators.count=1: 3 of 3 runs saturated") for line in lines)


def test_json_is_clean_and_the_same_for_any_number_of_jobs(hoistway):
    study = (*SMALL, "--json", "--vary", "dispatch.algorithm=mine.py:Noisy,mine:Noisy")
    alone, shared = hoistway(*study, "--jobs", 1), hoistway(*study, "--jobs", 2)
    assert alone.stdout == shared.stdout
    assert "noise below Python" in shared.stderr
    second = json.loads(shared.stdout)["variants"][1]
    assert [run["seed"] for run in second["runs"]] == [1, 2, 3]
    assert second["figures"]["wait.mean"]["verdict"] == "identical"
    assert second["figures"]["wait.mean"]["difference"]["low"] is None


def test_a_row_of_the_csv_repeats_its_run(hoistway, tmp_path):
    vary = ("--vary", "traffic.gap=[5, 30],[20, 40]", "--seed", 7, "--duration", 200)
    hoistway(*SMALL, *vary, "--csv", "runs.csv", "--report", "study.html")
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    assert [(row["traffic.gap"], row["seed"]) for row in rows] == [
        (gap, seed) for gap in ("[5, 30]", "[20, 40]") for seed in "789"
    ]
    again = hoistway(*shlex.split(rows[4]["command"])[1:], "--json")
    assert json.loads(again.stdout)["wait"]["mean"] == float(rows[4]["wait.mean"])
    assert "traffic.gap=[20, 40]" in (tmp_path / "study.html").read_text(encoding="utf-8")


def test_failing_runs_are_named_and_the_others_kept(hoistway):
    vary = "dispatch.algorithm=eta,mine.py:Raises,mine.py:Exits"
    done = hoistway(*SMALL, "--vary", vary, "--jobs", 2, "--json", status=1)
    assert "dispatch.algorithm=mine.py:Raises, seed 2: plug-in mine.py:Raises" in done.stderr
    assert "dispatch.algorithm=mine.py:Exits, seed 3: the process that ran it died" in done.stderr
    assert "\x1b" not in done.stderr
    variants = json.loads(done.stdout)["variants"]
    assert [each["figures"]["wait.mean"]["runs"] for each in variants] == [3, 0, 0]
    assert [each["flags"] for each in variants] == [
        ["people turned away"],
        ["failed runs"],
        ["failed runs"],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vary dispatch.algorithm=eta,mine.py:Absent", "no class 'Absent'"),
        ("--vary dispatch.algorithm=eta,mine:First --report mine.py", "mine.py is an input"),
        ("--vary drain=true --figure wait", "did you mean wait.mean?"),
        ("--vary drain=true --jobs 2 --cluster tcp://127.0.0.1:1", "not both"),
        ("--vary drain=true,false --runs 30000", "the limit is 50,000"),
        (f"--vary drain=true --seed {2**63 - 1}", "seed: must be from"),
    ],
)
def test_bad_input_touches_no_output(hoistway, tmp_path, options, message):
    done = hoistway(*SMALL, *options.split(), "--csv", "runs.csv", status=2)
    assert message in done.stderr
    assert done.stdout == ""
    assert not (tmp_path / "runs.csv").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize("jobs", [pytest.param(1, marks=pytest.mark.slow), 2])
def test_ctrl_c_keeps_the_finished_runs_and_leaves_no_process(tmp_path, jobs):
    options = f"--vary dispatch.algorithm=eta,mine.py:Hangs --json --jobs {jobs}".split()
    with subprocess.Popen(
        [sys.executable, "-m", "controller", *SMALL, *options],
        cwd=tmp_path,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as study:
        try:
            while len(hung := list(tmp_path.glob("*.hung"))) < jobs:
                assert study.poll() is None
                time.sleep(0.02)
            os.killpg(study.pid, signal.SIGINT)  # as a terminal does
            if jobs == 1:  # the run is in this process, where only a second one stops a plug-in
                time.sleep(0.2)
                os.killpg(study.pid, signal.SIGINT)
            out, errors = study.communicate(timeout=60)
        finally:
            study.kill()
    assert study.returncode == 130
    assert "Traceback" not in errors
    document = json.loads(out)
    assert document["complete"] is False
    # Each worker finishes one run of the baseline for each that hangs.
    assert [len(variant["runs"]) for variant in document["variants"]] == [jobs, 0]
    for file in hung:
        with pytest.raises(ProcessLookupError):
            os.kill(int(file.stem), 0)
