"""The fuzzer finds nothing in the product, and finds every bug that is planted in it."""

import os
import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from controller import load_config
from controller.building.banks import Bank
from controller.control.car import steering
from controller.control.group.dispatcher import Dispatcher
from controller.control.group.state import GroupState
from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.kernel.wire import WireEnd
from controller.plant import journeys
from controller.plant.cabin import Cabin, DoubleDeck
from controller.plant.hall import Hall
from controller.run import copying
from controller.studies.fuzz.campaign import Batch, fuzz
from devices.load_sensor import LoadSensor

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


def start_while_the_door_closes(patch):
    scan = steering.Steering._scan_at_stop

    def impatient(self):
        scan(self)
        if self.sensors.door == "closing" and self.calls.lit:
            self.io.hoist.go_to(self.calls.lit[0])

    patch(steering.Steering, "_scan_at_stop", impatient)


def drop_calls_at_a_breakdown(patch):
    hand_over = GroupState._release_calls

    def drop(self, number):
        if self.cars[number].mode == "broken":
            for hall, calls in list(self._by_hall.items()):
                if any(self.calls[call.id].car == number for call in calls):
                    self.update_hall(hall, ())
        hand_over(self, number)

    patch(GroupState, "_release_calls", drop)


def never_press_again(patch):
    patch(Hall, "_call_again", lambda self: None)


def skip_the_nearest_stop(patch):
    next_stop = steering.next_stop

    def farthest(first, direction, stops, ups, downs):
        if direction == "up" and stops >> first:
            return stops.bit_length() - 1
        return next_stop(first, direction, stops, ups, downs)

    patch(steering, "next_stop", farthest)


def ignore_the_weight(patch):
    patch(Cabin, "overload", lambda self, on: None)


def restart_without_a_roll_call(patch):
    patch(Dispatcher, "_call_roll", lambda self, number: None)


def leave_the_landing_door_shut(patch):
    follow = Hall.follow

    def stuck(self, doorway):
        if self.number != 2:
            follow(self, doorway)

    patch(Hall, "follow", stuck)


def resend_only_once(patch):
    take = WireEnd.take

    def once(self, mail):
        if type(mail).__name__ == "Resend" and self._is_pending(*mail):
            self._transmit(mail.to, self._unacknowledged.pop((mail.to, mail.kind)))
        return take(self, mail)

    patch(WireEnd, "take", once)


def take_any_acknowledgement_for_the_newest(patch):
    take = WireEnd.take

    def careless(self, mail):
        if type(mail).__name__ == "Ack":
            self._unacknowledged.pop((mail.sender, mail.kind), None)
        return take(self, mail)

    patch(WireEnd, "take", careless)


def share_the_load_sensor_with_a_fork(patch):
    patch(copying, "_SHARED", (*copying._SHARED, LoadSensor))


def send_any_car(patch):
    patch.setattr(Bank, "cars_for", lambda self, *call: tuple(self.local_cars))


def forget_the_upper_deck_s_riders(patch):
    patch.setattr(DoubleDeck, "let_out", lambda self: self.cabins[0].let_out())


def skip_the_walks(patch):
    def walk_in_no_time(self, traveller, floor, walk, rest):
        if rest:
            self._go(traveller, walk.floor, rest)

    patch.setattr(journeys.Journeys, "_walk", walk_in_no_time)


def assert_found(findings, rule):
    case, problem = findings.failure
    assert re.match(rule, problem), problem
    assert findings.cases <= 500
    assert len(case.script) <= 10


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("plant", "rule"),
    [
        (start_while_the_door_closes, "unsafe_command"),
        (resend_only_once, "unanswered|undelivered"),
        (take_any_acknowledgement_for_the_newest, "unanswered|undelivered"),
        (share_the_load_sensor_with_a_fork, "fork"),
        (drop_calls_at_a_breakdown, "unanswered|undelivered"),
        (never_press_again, "undelivered"),
        (skip_the_nearest_stop, "past_floor"),
        (ignore_the_weight, "motion_with_fault"),
        (restart_without_a_roll_call, "unanswered|undelivered"),
        (leave_the_landing_door_shut, "doors_apart"),
    ],
)
def test_a_bug_in_the_controller_is_found_and_shrunk(monkeypatch, plant, rule, seed):
    plant(monkeypatch.setattr)
    assert_found(fuzz(None, {"dispatch.algorithm": "eta"}, seed=seed, runs=500, jobs=1), rule)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the command is for a Unix shell")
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


@pytest.mark.slow
def test_a_failure_is_shrunk_to_what_it_needs(tmp_path):
    (tmp_path / "p.py").write_text(FORGETFUL)
    plugin = {"dispatch.algorithm": f"{tmp_path / 'p.py'}:Planted"}
    no_banks = {"elevators.turn_time": 0}  # in a bank, its floor 2 may be any of the building's
    (config, script), _ = fuzz(None, plugin | no_banks, seed=2, runs=500, jobs=1).failure
    assert script in (["at 0 down 2"], ["at 0 person 2 1"])
    assert (config["building"]["floors"], config["elevators"]["count"]) == (2, 1)
    assert (config["traffic"]["kind"], config["seed"]) == ("none", 0)


def drawn(base, count, seed=1):
    batch = Batch(base, {}, seed, range(count))
    return [batch.case(*batch.draw(number)) for number in batch.numbers]


def test_a_seed_repeats_its_cases_on_random_alone(monkeypatch):
    cases = drawn(None, 10)
    monkeypatch.setattr("random.Random._randbelow", None)  # behind choice, randint and shuffle
    assert drawn(None, 20)[:10] == cases
    assert not any(case in cases for case in drawn(None, 10, seed=2))


def test_crowds_peaks_and_held_buttons_are_drawn():
    building = {"building.floors": 6, "building.entrances": {"1": 1, "2": 1}}
    base = load_config("three_floor", building | {"elevators.count": 2, "elevators.capacity": 8})
    crowded, busy, held = set(), set(), set()
    for case in drawn(base, 150):
        lines = [(float(t), *words) for _, t, *words in map(str.split, case.script)]
        trips = [(t, *floors) for t, word, *floors in lines if word == "person"]
        at_once = Counter((t, origin) for t, origin, _ in trips)
        crowded |= {origin for (_, origin), people in at_once.items() if people > 16}
        # A peak counts arrivals at different times, so that a crowd cannot pass for one.
        for way, end in [("from", 1), ("to", 2)]:
            arrivals = Counter(floor for _, floor in {(trip[0], trip[end]) for trip in trips})
            if arrivals["1"] >= 20 and arrivals["2"] >= 20:
                busy.add(way)
        for button in {line[1:] for line in lines if line[1] != "person"}:
            times = [line[0] for line in lines if line[1:] == button]
            if times[-1] - times[0] >= 10 and all(b - a <= 2 for a, b in pairwise(times)):
                held.add(button[0])
    assert crowded == set("123456")
    assert busy == {"from", "to"}
    assert held == {"up", "down", "open", "close"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plant", "rules"),
    [
        (send_any_car, ("unsafe_command", "wrong_car", "undelivered", "unanswered")),
        (forget_the_upper_deck_s_riders, ("wrong_way", "undelivered", "unanswered")),
        (skip_the_walks, ("one_place", "undelivered")),
    ],
)
def test_a_bug_that_needs_a_layout_is_found_and_shrunk_to_one(monkeypatch, plant, rules):
    plant(monkeypatch)
    (config, script), problem = fuzz(None, {}, seed=1, runs=500, jobs=1).failure
    assert problem.startswith(rules)
    assert config["banks"]
    assert len(script) <= 6


@pytest.mark.slow
def test_entrances_and_limits_on_reopening_are_drawn():
    configs = [case.config for case in drawn(None, 50)]
    assert {len(each["building"].get("entrances", "1")) for each in configs} == {1, 2, 3}
    assert {each["doors"].get("max_reopenings") for each in configs} == {None, 0, 1, 3}


@pytest.mark.slow
def test_random_buildings_presses_and_faults_break_no_rule():
    findings = fuzz(None, {}, seed=1, runs=20, jobs=1)
    assert (findings.failure, findings.cases) == (None, 20)
    assert findings.reached["mode fire_recall"] > 0


@pytest.mark.slow
def test_a_longer_batch_reaches_everything_and_repeats_on_any_number_of_cores(hoistway):
    outputs = {
        hoistway("fuzz", "--runs", 200, "--seed", 2, "--jobs", jobs).stdout for jobs in (1, 2)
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


@pytest.mark.parametrize("name", DISPATCHERS)
def test_parking_is_drawn_only_for_an_algorithm_that_takes_it(name, monkeypatch):
    def options():
        batch = Batch(None, {"dispatch.algorithm": name}, 1, range(1))
        return batch.case(*batch.draw(0)).load_config().dispatch.options.get(name, {})

    assert ("parking" in options()) == (name != "nearest_car")
    monkeypatch.setitem(DISPATCHERS, name, DISPATCHERS["nearest_car"])
    assert options() == {}
