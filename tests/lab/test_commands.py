"""`judge`, `fuzz`, `replay` and a run, with programs in virtual time; and what `serve` refuses."""

import json
import socket
from xml.etree import ElementTree

import pytest

from controller import Run
from tests.lab.bench import example, having, judged, lab, variant


def test_a_failure_has_its_time_its_words_and_a_trace_that_repeats_it(in_process, tmp_path):
    command = ["judge", "--rules=ttk4235", "--program", variant("ShortDoor4235"), "--only=start"]
    answer = json.loads(in_process(*command, "--json", "--junit=j.xml", status=1).out)
    [finding] = answer["findings"]
    assert (answer["verdict"], having("fail", answer["rules"])) == ("fail", ["door_time"])
    assert answer["rules"]["finds_floor"] == "pass"
    assert "closed 2.0" in finding["happened"] and "3 s" in finding["expected"]
    replayed = in_process("replay", finding["trace"]).out
    assert "identical" in replayed and f"door_time at {finding['t']:.2f} s" in replayed
    assert finding["happened"] in (tmp_path / finding["report"]).read_text("utf-8")
    suites = ElementTree.parse(tmp_path / "j.xml").getroot()
    [failed] = suites.findall("testsuite/testcase[failure]")
    assert failed.get("name") == "door_time"
    for element in (suites, suites.find("testsuite")):
        counts = [element.get(key) for key in ("tests", "failures", "errors", "skipped")]
        assert counts == ["12", "1", "0", "10"] and float(element.get("time")) > 0
    seconds = float(suites.find("testsuite/testcase[@name='finds_floor']").get("time"))
    assert seconds == answer["scenarios"][0]["seconds"]


def test_a_failure_is_told_as_its_scenario_ends_and_once(in_process):
    command = ["judge", "--rules=ttk4235", "--program", variant("ShortDoor4235")]
    lines = in_process(*command, "--only=start", "--only=against", status=1).err.splitlines()
    assert lines[::2] == ["[1/2] start: fails door_time", "[2/2] against: fails door_time"]
    assert "the door closed 2.0" in lines[1] and len(lines) == 3


def test_a_waived_rule_is_a_warning_and_the_verdict_says_so(in_process):
    command = [
        "judge",
        "--rules=ttk4235",
        "--program",
        variant("ShortDoor4235"),
        "--only=cab_calls",
    ]
    printed = in_process(*command, "--waive=door_time", "--junit=j.xml").out
    assert printed.endswith("Waived: door_time.\n")
    assert "Waived door_time" in ElementTree.parse("j.xml").findtext(".//system-out")
    answer = json.loads(in_process(*command, "--waive=door_time", "--json").out)
    assert [(each["rule"], each["level"]) for each in answer["findings"]] == [
        ("door_time", "warning")
    ]


def test_every_rule_that_is_not_tested_has_its_reason(in_process):
    command = ["judge", "--rules=ttk4145", "--program", example("ttk4145"), "--only=service"]
    answer = json.loads(in_process(*command, "--json").out)
    assert list(answer["not_tested"]) == having("not_tested", answer["rules"])
    assert [answer["not_tested"][rule] for rule in ("takeover", "obstruction", "stop_button")] == [
        "it needs several cars; give --cars 3",
        "--only left it out",
        "the rules ttk4145 do not judge it",
    ]
    assert in_process(*command).out.endswith("lamps_agree, takeover, recovery and network.\n")


def test_ctrl_c_leaves_what_has_been_found(in_process, tmp_path):
    (tmp_path / "p.py").write_text(
        "import signal\n"
        "from tests.lab.variants import ShortDoor4235\n"
        "class P(ShortDoor4235):\n"
        "    def scan(self):\n"
        "        super().scan()\n"
        "        if self.io.now == 15: signal.raise_signal(signal.SIGINT)\n"
    )
    printed = in_process("judge", "--rules=ttk4235", "--program=p.py:P", "--json", status=130)
    results = [(each["result"], each["disturbed"]) for each in json.loads(printed.out)["scenarios"]]
    assert results[:3] == [("fail", False), ("unfinished", True), ("unfinished", True)]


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
    ("arguments", "message"),
    [
        ("judge --rules ttk4235", "either --controller"),
        ("judge --rules ttk4235 --program x.py", "FILE.py:Name"),
        ("judge --rules ttk4235 --controller x --only strat", "did you mean start?"),
        ("judge --rules ttk4145 --controller x --only network", "not tried with"),
        ("judge --rules ttk4235 --controller x --jobs 2 --no-isolate", "{port}"),
        ("judge three_floor --rules ttk4235 --controller x", "4 floors"),
        ("judge --rules ttk4235 --controller x --waive doors", "door_time"),
        ("grade . --rules ttk4235", "--controller"),
        ("grade . --rules ttk4235 --controller x", "inside the submission"),
        ("grade nowhere --rules ttk4235 --controller x", "not a folder"),
        ("serve lab --isolate", "needs --controller"),
        ("drive x.py:X --peers a:1 --broadcast 2", "either"),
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


@pytest.mark.parametrize(
    "command",
    ["judge --rules ttk4235 --controller x", "grade a --rules ttk4235 --controller x", "fuzz"],
)
def test_a_file_is_refused_as_the_folder_for_outputs(in_process, tmp_path, command):
    (tmp_path / "f").touch()
    assert "--out: f is a file" in in_process(*command.split(), "--out=f", status=2).err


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


def test_a_tick_model_does_not_become_the_lab(in_process):
    command = ["judge", "rounds", "--rules=ttk4235", "--program", example("ttk4235")]
    assert "the rounds model has no motor to drive" in in_process(*command, status=2).err


@pytest.mark.parametrize(
    ("rules", "said"), [(None, "No rules were checked"), ("ttk4235", "No rule was broken")]
)
def test_stats_says_whether_any_rule_was_checked(rules, said):
    assert said in Run(lab(rules, example("ttk4235"))).send("stats")
