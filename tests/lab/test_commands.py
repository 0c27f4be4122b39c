"""`judge`, `fuzz`, `replay` and a run, with programs in virtual time; and what `serve` refuses."""

import json
import socket
from functools import reduce
from xml.etree import ElementTree

import pytest

from controller import Run
from controller.lab.judge import LabTrial, harmful_lag
from controller.lab.real_time import Lag, backlog_after
from controller.lab.rules import Breach
from controller.lab.rules.monitor import LabFinding
from controller.lab.scenarios import SCENARIOS
from tests.lab.bench import example, having, judged, lab, variant


def test_a_failure_has_its_time_its_words_and_a_trace_that_repeats_it(in_process, tmp_path):
    command = ["judge", "--rules=ttk4235", "--program", variant("ShortDoor4235"), "--only=start"]
    answer = json.loads(in_process(*command, "--json", "--junit=j.xml", status=1).out)
    [finding] = answer["findings"]
    assert (answer["verdict"], having("fail", answer["rules"])) == ("fail", ["door_time"])
    assert answer["rules"]["finds_floor"] == "not_tested"
    assert "closed 2.0" in finding["happened"] and "3 s" in finding["expected"]
    replayed = in_process("replay", finding["trace"]).out
    assert "identical" in replayed and f"door_time at {finding['t']:.2f} s" in replayed
    assert finding["happened"] in (tmp_path / finding["report"]).read_text("utf-8")
    [failed] = ElementTree.parse(tmp_path / "j.xml").findall("testsuite/testcase[failure]")
    assert failed.get("name") == "door_time"


def test_a_pass_leaves_no_files(in_process, tmp_path):
    printed = in_process(
        "judge", "--rules=ttk4235", "--program", example("ttk4235"), "--only=against"
    )
    assert "pass (1 pass, 0 fail, 11 not tested)" in printed.out
    assert list(tmp_path.iterdir()) == []


def test_a_program_carries_people_and_its_trace_needs_it_no_more(in_process):
    settings = ["--set=elevators.count=2", "--set=traffic.gap=[5,30]", "--set=network.loss=0.3"]
    run = ["lab", "--program", example("ttk4145"), "--rules=ttk4145", "--duration=60", *settings]
    summary = json.loads(in_process(*run, "--json", "--runner=inline", "--trace=t.jsonl").out)
    assert summary["people"]["delivered"] == summary["people"]["arrived"] > 8
    assert "identical" in in_process("replay", "t.jsonl").out
    assert "their car was travelling" in in_process("explain", "t.jsonl").out


def test_one_car_that_takes_every_call_scores_low_for_sharing(tmp_path):
    (tmp_path / "greedy.py").write_text(
        "from tests.lab.variants import Several\n"
        "class First(Several):\n"
        "    def should_take(self, button): return self.io.car == 1\n"
    )
    programs = [None, f"{tmp_path}/greedy.py:First"]
    fair, greedy = (judged(lab("ttk4145", each, 2), ["sharing"]).sharing for each in programs)
    assert greedy.score < 65 < 90 < fair.score


@pytest.mark.slow
def test_the_fuzzer_finds_and_shrinks_a_bug_in_the_agreement(hoistway, tmp_path):
    program = ["--program", variant("LosesCallsWhenItRejoins"), "--rules=ttk4145", "--cars=2"]
    printed = hoistway("fuzz", *program, "--runs=1000", "--seed=1", status=1, timeout=900).stdout
    assert "FAILED: network" in printed
    script = (tmp_path / "fuzz-failures/case-1.txt").read_text()
    assert len(script.splitlines()) <= 6
    case = ["fuzz-failures/case-1.toml", "--script=fuzz-failures/case-1.txt"]
    assert "BROKEN network" in hoistway(*case, status=1).stdout


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "cars"), [("ttk4235", 1), ("ttk4145", 3)])
def test_the_examples_survive_fuzzing(hoistway, rules, cars):
    command = ["fuzz", "--program", example(rules), "--rules", rules, "--cars", cars, "--runs=100"]
    assert "No rule was broken" in hoistway(*command).stdout


@pytest.mark.parametrize(
    ("lag", "fails_at", "harms"),
    [
        (Lag(0.1, 10), None, False),
        (Lag(0.1, 10), 13, True),
        (Lag(0.1, 10), 15, False),
        (Lag(0.3, 10), 50, True),
        (Lag(0.3, 10), None, False),
        (Lag(1.1, 10), None, True),  # it may have hidden a failure
    ],
)
def test_which_lag_spoils_a_trial(lag, fails_at, harms):
    findings = [LabFinding(fails_at, Breach("door_time", 1, "", ""), [])] if fails_at else []
    assert bool(harmful_lag(LabTrial(SCENARIOS[0], findings, unfinished=None), [lag])) == harms


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("judge --rules ttk4235", "either --controller"),
        ("judge --rules ttk4235 --program x.py", "FILE.py:Name"),
        ("judge --rules ttk4235 --controller x --only strat", "did you mean start?"),
        ("judge --rules ttk4145 --controller x --only network", "not tried with"),
        ("judge --rules ttk4235 --controller x --jobs 2", "{port}"),
        ("judge three_floor --rules ttk4235 --controller x", "4 floors"),
        ("serve rounds", "no motor"),
        ("serve lab --pace 2", "real time"),
        ("serve lab --port 65535 --cars 2", "go past"),
        ("lab --rules ttk4235", "needs a controller"),
        ("fuzz --rules ttk4235", "--program"),
        ("drive x.py:X --id 2", "only 1"),
    ],
)
def test_bad_input(in_process, arguments, message):
    assert message in in_process(*arguments.split(), status=2).err


def test_a_building_that_the_lab_cannot_hold_is_refused_before_anything_is_tried(in_process):
    said = in_process("judge", "--rules=ttk4235", "--cars=2", "--controller=x", status=2).err
    assert "for one car" in said and "Trying" not in said


def test_a_port_in_use_is_named(in_process):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is in use" in in_process("serve", "lab", "--port", port, status=2).err


def test_a_wrong_script_is_refused_before_any_time_passes(in_process, tmp_path):
    (tmp_path / "s.txt").write_text("wait 1000\npause\n")
    said = in_process("serve", "lab", "--port=0", "--script=s.txt", status=2).err
    assert "line 2: there is no pause" in said


def test_a_program_s_error_names_its_line(in_process, tmp_path):
    (tmp_path / "p.py").write_text(
        "class P:\n"
        "    def __init__(self, io): self.io = io\n"
        "    def scan(self): self.io.set_floor_indicator(self.io.floor_sensor())\n"
    )
    said = in_process("judge", "--rules=ttk4235", "--program=p.py:P", status=1).err
    assert "p.py, line 3" in said and "no floor None" in said


@pytest.mark.parametrize(("lateness", "harms"), [(0.002, False), (0.025, True)])
def test_many_small_delays_spoil_a_failure_but_not_a_pass(lateness, harms):
    lags = [Lag(reduce(backlog_after, [lateness] * 100, 0), 10)]
    findings = [LabFinding(50, Breach("service", 1, "", ""), [])]
    assert bool(harmful_lag(LabTrial(SCENARIOS[0], findings, unfinished=None), lags)) == harms
    assert not harmful_lag(LabTrial(SCENARIOS[0], [], unfinished=None), lags)


def test_a_tick_model_does_not_become_the_lab(in_process):
    command = ["judge", "rounds", "--rules=ttk4235", "--program", example("ttk4235")]
    assert "the rounds model has no motor to drive" in in_process(*command, status=2).err


@pytest.mark.parametrize(
    ("rules", "said"), [(None, "No rules were checked"), ("ttk4235", "No rule was broken")]
)
def test_stats_says_whether_any_rule_was_checked(rules, said):
    assert said in Run(lab(rules, example("ttk4235"))).send("stats")
