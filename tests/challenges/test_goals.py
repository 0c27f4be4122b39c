"""A goal of one's own. The car takes 5 s a floor, and stays 8 s.

Somebody calls it to floor 3 at time 0, so they wait 10 s, and step out on floor 1 at 28.
"""

import json
import shlex
from pathlib import Path

import pytest

BUILDING = """
duration = 100
building.floors = 3
elevators = {floor_time = 5, capacity = 2}
doors = {opening = 0, closing = 0, dwell = 8, transfer = 0}
traffic.path = "trips.csv"
[goal]
"""
LAZY = "class Mine:\n    def assign(self, view):\n        print('no')\n        return {}\n"


@pytest.fixture
def config(tmp_path):
    def write(goal, top="", trips="0,3,1"):
        (tmp_path / "trips.csv").write_text(f"time,from,to\n{trips}\n")
        (tmp_path / "own.toml").write_text(top + BUILDING + goal)
        return "own.toml"

    return write


@pytest.mark.parametrize(
    ("goal", "status", "said"),
    [
        ('at_most = {"wait.max" = 10}', 0, "10.0  met"),
        ('at_most = {"wait.max" = 9.5}', 1, "missed by 0.5 s"),
        ('at_most = {"wait.max" = 9.999}', 1, "missed by 0.001 s"),
        ("at_most = {time_to_exit.max = 27}", 1, "28.0  missed by 1.0 s"),
        ("at_most = {wait = 10}", 0, "mean waiting time at most 10 s"),
        ('at_least = {"people.delivered" = 1}', 0, "1  met"),
        ('at_least = {"people.delivered" = 3}', 1, "missed by 2"),
        ('at_least = {"people.delivered" = 1}\nat_most = {starts = 1}', 1, "missed by 1"),
        ('at_most = {"floors.2.wait.mean" = 99}', 1, "not measured"),
    ],
)
def test_a_run_says_whether_it_met_the_goal(in_process, config, goal, status, said):
    out = in_process(config(goal), "--quiet", status=status).out
    assert said in out
    assert out.endswith("The goal was not met.\n" if status else "The goal was met.\n")


def test_an_override_replaces_a_limit_and_the_json_has_the_verdict(in_process, config):
    own = config('at_most = {"wait.max" = 1}')
    summary = json.loads(in_process(own, "--json", "--set=goal.at_most.wait.max=12").out)
    [goal] = summary["goal"]["goals"]
    assert (goal["figure"], goal["limit"], goal["value"], goal["met"]) == ("wait.max", 12, 10, True)


def test_those_who_still_wait_or_ride_count(in_process, config):
    goal = 'at_most = {"wait.max" = 50, "time_to_exit.mean" = 50}'
    Path("mine.py").write_text(LAZY)
    arguments = [config(goal, top="drain = false"), "--algorithm", "mine.py:Mine", "--json"]
    verdict = json.loads(in_process("challenge", *arguments, status=1).out)
    assert [(each["value"], each["met"]) for each in verdict["goals"]] == [(100, False)] * 2
    assert json.loads(in_process(*arguments, status=1).out)["goal"] == verdict


def test_a_broken_rule_fails_whatever_the_figures(in_process, config):
    Path("mine.py").write_text(LAZY)
    own = config("at_most = {starts = 9}")
    out = in_process("challenge", own, "--algorithm", "mine.py:Mine", status=1).out
    assert "0  met" in out and "On seed 1: VIOLATION" in out


def test_to_quit_early_meets_no_upper_limit(in_process, config):
    Path("script").write_text("at 30 quit")
    run = ["--script=script", "--quiet"]
    assert "ended early" in in_process(config("at_most = {wait = 10}"), *run, status=1).out
    in_process(config('at_least = {"people.delivered" = 1}'), *run)


@pytest.mark.parametrize(
    "losing", ["populations.main.patience=1", "building.floor_capacity=1"], ids=["gone", "put off"]
)
def test_losing_people_passes_only_if_the_goal_allows_it(in_process, config, losing):
    trips, run = "\n".join(["95,3,1"] * 6), ["--quiet", "--set", losing]
    out = in_process(config("at_most = {wait = 99}", trips=trips), *run, status=1).out
    assert "gave up or were turned away" in out
    in_process(config('at_most = {wait = 99, "people.gave_up" = 6}', trips=trips), *run)


def test_a_challenge_in_which_the_algorithm_has_no_bank_is_refused(in_process, config):
    own = config("at_most = {wait = 99}", top='banks.only.dispatch.algorithm = "eta"')
    assert "names its own" in in_process("challenge", own, "--algorithm=x.py:X", status=2).err


def test_ctrl_c_names_the_line_of_an_endless_loop(in_process, config, monkeypatch):
    monkeypatch.setattr("controller.interrupts.GRACE_S", 0.05)
    loop = "while True: import signal, time; signal.raise_signal(signal.SIGINT); time.sleep(1)"
    Path("mine.py").write_text(LAZY.replace("print('no')", loop))
    own = config("at_most = {wait = 99}")
    said = in_process("challenge", own, "--algorithm=mine.py:Mine", status=130).err
    assert "Stopped in mine.py, line 3." in said


def test_the_worst_seed_decides_and_its_commands_explain_the_longest_wait(in_process):
    Path("own.toml").write_text(
        'duration = 300\ntraffic.demand = 5\n[goal]\nat_most = {"wait.max" = 1}\nseeds = [4, 5, 6]'
    )
    runs = [in_process("own.toml", "--json", "--seed", seed, status=1) for seed in (4, 5, 6)]
    waits = [json.loads(run.out)["wait"]["max"] for run in runs]
    assert len(set(waits)) == 3
    arguments = ["challenge", "own.toml", "--algorithm", "eta"]
    [goal] = json.loads(in_process(*arguments, "--json", status=1).out)["goals"]
    assert (goal["value"], goal["seed"]) == (max(waits), 4 + waits.index(max(waits)))
    lines = in_process(*arguments, status=1).out.splitlines()
    run, explain = [shlex.split(line)[1:] for line in lines if line.startswith("  hoistway")]
    in_process(*run, status=1)
    assert f"waited {max(waits):.1f} s" in in_process(*explain).out


@pytest.mark.parametrize(
    ("goal", "said"),
    [
        ('at_most = {"wait.maks" = 1}', "goal.at_most: the summary has no figure 'wait.maks'"),
        ('at_most = {"long_waits.over_60" = 5}', "is a share"),
        ('at_most = {"wait.max" = "9"}', "expected a number"),
        ('at_most = {"wait.max" = nan}', "must be from 0"),
        ("seeds = [1]", "it needs a limit"),
    ],
)
def test_a_wrong_goal_is_refused_before_any_run(in_process, config, goal, said):
    own = config(goal)
    assert said in in_process(own, "--trace=t", status=2).err
    assert said in in_process("challenge", own, "--algorithm=eta", status=2).err
    assert said in in_process("challenge", own, "--start=mine.py", status=2).err
    assert not Path("t").exists() and not Path("mine.py").exists()


def test_a_challenge_may_name_the_file_that_is_yet_to_be_started(in_process, config):
    own = config("at_most = {wait = 10}", top='dispatch.algorithm = "mine.py:Mine"')
    Path(own).write_text(Path(own).read_text().replace("duration = 100", ""))
    in_process("challenge", own, "--start=mine.py")
    assert in_process(own, "--quiet").out.endswith("The goal was met.\n")


def test_a_starter_never_replaces_a_file(in_process):
    Path("mine.py").write_text("my work")
    assert "is there already" in in_process("challenge", "sweep", "--start=mine.py", status=2).err
    assert Path("mine.py").read_text() == "my work"


def test_a_lesson_stays_a_comment_in_the_starter_of_a_tick_model(in_process):
    notes = json.dumps('a\nraise SystemExit\r1 / 0\x1b[2J"""')
    Path("own.toml").write_text(
        f'model = "rounds"\nproject.notes = {notes}\ngoal.at_least = {{"people.delivered" = 1}}'
    )
    assert "\x1b" not in in_process("challenge", "own.toml", "--start=mine.py").out
    assert "Passed." in in_process("challenge", "own.toml", "--algorithm=mine.py:Mine").out


@pytest.mark.parametrize(
    ("code", "said"),
    [("class Mine(\n", "line 1"), (LAZY.replace("print('no')", "1 / 0"), "mine.py, line 3")],
)
def test_an_error_is_told_with_its_line(in_process, config, code, said):
    Path("mine.py").write_text(code)
    arguments = ["challenge", config("at_most = {starts = 9}"), "--algorithm=mine.py:Mine"]
    assert said in "".join(in_process(*arguments, status=1))
    verdict = json.loads(in_process(*arguments, "--json", status=1).out)
    assert not verdict["passes"] and said in verdict["problems"][0]["message"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("office --algorithm eta", "has no [goal]"),
        ("swep", "did you mean sweep?"),
        ("sweep --web", "needs an algorithm"),
        ("sweep --algorithm gone.py:Mine", "cannot read it"),
        ("sweep --start mine", "end its name in .py"),
        ("sweep --start controller.py", "in place of hoistway"),
        ("4 --algorithm json:JSONDecoder", "hoistway challenge two_cars --start"),
        ("--algorithm eta", "name a challenge"),
    ],
)
def test_a_wrong_command(in_process, arguments, said):
    assert said in in_process("challenge", *arguments.split(), status=2).err
