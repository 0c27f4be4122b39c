"""The fuzzer finds nothing in the product, and finds every bug that is planted in it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from controller.building import control, dispatcher, hall, machinery
from controller.building.board import Board
from controller.studies.fuzz.campaign import fuzz

FORGETFUL = """
class Planted:
    def assign(self, view):
        free = [car.number for car in view.cars if car.available]
        return {c: free[0] for c in view.calls if free and (c.floor, c.direction) != (2, "down")}
"""
SET_ORDER = """
class Planted:
    def assign(self, view):
        answer = {}
        for call in view.calls:
            for option in {f"{call.floor}:{car.number}" for car in view.cars if car.available}:
                answer[call] = int(option.split(":")[1])
        return answer
"""
RESTLESS = """
class Planted:
    def assign(self, view):
        return dict.fromkeys(view.calls, 1)
    def park(self, view):
        return {car.number: 1 if car.floor > 1 else 2 for car in view.idle_cars if not car.run}
"""


def leave_out_the_interlock(patch):
    choose = control.Control._mind_stop

    def impatient(self):
        choose(self)
        if self.car.door.state == "closing" and self.car.lit:
            self.car.drive.state = "starting"
            self.car._target = self.car.lit[0]
            self.car._depart()

    patch(control.Control, "_mind_stop", impatient)


def drop_calls_at_a_breakdown(patch):
    hand_over = Board._release_calls

    def drop(self, number):
        if self.cars[number - 1].mode == "broken":
            for call in self.oldest_first:
                if call.car == number:
                    self.update_floor(call.floor, ())
        hand_over(self, number)

    patch(Board, "_release_calls", drop)


def never_press_again(patch):
    patch(hall.Hall, "_press_again", lambda self: None)


def skip_the_nearest_stop(patch):
    next_stop = control.next_stop

    def farthest(first, direction, stops, ups, downs):
        if direction == "up" and stops >> first:
            return stops.bit_length() - 1
        return next_stop(first, direction, stops, ups, downs)

    patch(control, "next_stop", farthest)


def ignore_the_weight(patch):
    throw = machinery.Machinery.throw
    patch(machinery.Machinery, "throw", lambda car, s: s.kind == "overload" or throw(car, s))


def restart_without_a_roll_call(patch):
    patch(dispatcher.Dispatcher, "_call_roll", lambda self, number: None)


def leave_the_landing_door_shut(patch):
    follow = hall.Hall.follow

    def stuck(self, doorway):
        if self.number != 2:
            follow(self, doorway)

    patch(hall.Hall, "follow", stuck)


def assert_found(findings, rule):
    case, problem = findings.failure
    assert re.match(rule, problem), problem
    assert findings.cases <= 500
    assert len(case.script) <= 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plant", "rule"),
    [
        (leave_out_the_interlock, "motion_with_open_door|IllegalMoveError"),
        (drop_calls_at_a_breakdown, "unanswered|undelivered"),
        (never_press_again, "undelivered"),
        (skip_the_nearest_stop, "past_floor"),
        (ignore_the_weight, "motion_with_fault"),
        (restart_without_a_roll_call, "unanswered|undelivered"),
        (leave_the_landing_door_shut, "doors_apart"),
    ],
)
def test_a_bug_in_the_controller_is_found_and_shrunk(monkeypatch, plant, rule):
    plant(monkeypatch.setattr)
    assert_found(fuzz(None, {"dispatch.algorithm": "eta"}, seed=1, runs=500, jobs=1), rule)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "rule"),
    [(FORGETFUL, "unanswered"), (SET_ORDER, "the trace differs"), (RESTLESS, "shuttling")],
    ids=["forgetful", "set order", "restless"],
)
def test_a_bug_in_a_dispatcher_is_written_out_with_a_command_that_shows_it(
    hoistway, tmp_path, source, rule
):
    (tmp_path / "p.py").write_text(source)
    out = hoistway(
        "fuzz", "--set", "dispatch.algorithm=p.py:Planted", "--out", "found", status=1
    ).stdout
    assert f"FAILED: {rule}" in out
    assert len((tmp_path / "found/case-1.txt").read_text().splitlines()) <= 10
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shown = subprocess.run(
        out.splitlines()[-1],
        shell=True,
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
    )
    assert (shown.returncode, shown.stderr) == (1, b"")


def test_random_buildings_presses_and_faults_break_no_rule():
    findings = fuzz(None, {}, seed=1, runs=100, jobs=1)
    assert (findings.failure, findings.cases) == (None, 100)
    assert findings.reached["mode fire_recall"] > 0


@pytest.mark.slow
def test_a_longer_batch_reaches_everything_and_repeats_on_any_number_of_cores(hoistway):
    outputs = {
        hoistway("fuzz", "--runs", 400, "--seed", 2, "--jobs", jobs).stdout for jobs in (1, 2)
    }
    [out] = outputs
    assert "No rule was broken" in out
    assert not re.search(r"\s0[,.]", out)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hotel", "rounds"])
def test_a_given_building_is_kept(hoistway, name):
    assert "Tried 30 cases" in hoistway("fuzz", name, "--runs", 30).stdout


@pytest.mark.slow
def test_a_second_find_is_written_beside_the_first(hoistway, tmp_path):
    (tmp_path / "p.py").write_text("class Planted:\n    def assign(self, view): 1 / 0\n")
    for name in ("case-1", "case-2"):
        done = hoistway("fuzz", "--set", "dispatch.algorithm=p.py:Planted", "--runs", 20, status=1)
        assert f"hoistway fuzz-failures/{name}.toml --script" in done.stdout
