"""`judge --controller`, by the wall clock. So the tests are few, and do much at once."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.lab.bench import example, having, variant
from tests.lab.outside import BROADCASTING, HOISTWAY, descendants, driving, needs_hosts, soon

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs sh")]
ONE, SEVERAL = example("ttk4235"), example("ttk4145")


@pytest.fixture
def judge(hoistway):
    def run(status, rules, controller, *options, **more):
        command = ["judge", "--rules", rules, "--controller", controller, "--json", *options]
        done = hoistway(*command, status=status, **more)
        return json.loads(done.stdout) | {"said": done.stderr}

    return run


def at_once(function, *cases):
    with ThreadPoolExecutor(len(cases)) as pool:
        return list(pool.map(lambda case: function(*case), cases))


def start(folder, controller, *options):
    command = [
        *HOISTWAY,
        "judge",
        "--rules=ttk4235",
        "--controller",
        controller,
        "--json",
        *options,
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=folder, start_new_session=True, **pipes)


@needs_hosts
def test_a_program_with_a_fixed_port_and_file_passes_side_by_side(judge, tmp_path):
    source = Path(__file__).with_name("client.c")
    subprocess.run(["cc", "-o", tmp_path / "client", source], check=True)
    answer = judge(0, "ttk4235", "mkdir lock && ./client 15657")
    assert set(answer["rules"].values()) == {"pass"} and "side by side" in answer["said"]
    assert os.listdir(tmp_path) == ["client"]  # noqa: PTH208


@needs_hosts
def test_cars_that_broadcast_pass_every_rule(judge):
    answer = judge(0, "ttk4145", driving(SEVERAL, BROADCASTING.format(3)), "--cars=3")
    assert list(answer["not_tested"]) == ["stop_button"]


@needs_hosts
def test_the_network_for_real_programs(judge):
    two, network = BROADCASTING.format(2), ["--cars=2", "--only=network"]
    one_port = driving(SEVERAL, two).replace("--port {port}", "")
    sends_once = None, "ttk4145", driving(variant("NeverResends"), two), *network, "--only=sharing"
    careless, local, apart = at_once(
        judge,
        sends_once,
        (0, "ttk4145", driving(SEVERAL, "--cars 2"), *network, "--only=kill_and_restart"),
        (0, "ttk4145", one_port, "--cars=2", "--only=kill_and_restart"),
    )
    for _ in range(2):  # in real time, the few packets that matter may all get through by luck
        if careless["verdict"] == "pass":
            careless = judge(*sends_once)
    assert having("fail", careless["rules"]) == ["network"]
    assert "do not hear each other" in local["not_tested"]["network"]
    assert local["findings"] == [] and apart["rules"]["recovery"] == "pass"


def test_faults_are_found_and_repeated(judge, tmp_path):
    # Without isolation it can count its starts, and be sound in the second.
    count = "echo >> starts; if [ $(wc -l < starts) = 2 ]; then {}; else {}; fi"
    fickle = count.format(driving(ONE), driving(variant("ShortDoor4235")))
    sometimes, naps, both, dead = at_once(
        judge,
        (1, "ttk4235", fickle, "--only=start", "--no-isolate", "--jobs=1", "--out=a"),
        (1, "ttk4235", driving(variant("NapsOnItsWay")), "--only=start", "--out=b"),
        (1, "ttk4145", driving(variant("ClearsBoth")), "--only=both_ways", "--out=c"),
        (3, "ttk4235", "echo no such luck {port}; exit 7", "--out=d"),
    )
    assert [(each["failed"], each["tries"]) for each in sometimes["findings"]] == [(2, 3)]
    assert "did not poll" in naps["findings"][0]["happened"]
    assert having("fail", both["rules"]) == ["one_direction"]
    assert "status 7; its last words: 'no such luck" in dead["not_tested"]["service"]
    assert not any(each["disturbed"] for each in dead["scenarios"])
    assert [log.read_text() for log in tmp_path.glob("[abc]/*.log")] == ["", "", ""]


def test_a_judge_or_a_controller_that_is_kept_from_running_is_inconclusive(tmp_path):
    """The controller is sound, but it overruns its floor whenever either is frozen."""

    def freeze(whom):
        with start(tmp_path, driving(ONE), "--only=start", f"--out={whom}") as process:
            while process.poll() is None:
                frozen = [process] if whom == "judge" else descendants(process, "drive")
                for number, seconds in ((signal.SIGSTOP, 1.2), (signal.SIGCONT, 0.3)):
                    for each in frozen:
                        with suppress(psutil.Error):
                            each.send_signal(number)
                    time.sleep(seconds)
            return process.returncode, json.load(process.stdout)

    results = at_once(freeze, ["judge"], ["controller"])
    assert [(status, having("fail", answer["rules"])) for status, answer in results] == [
        (3, [])
    ] * 2
    ours, theirs = (answer["not_tested"]["finds_floor"] for _, answer in results)
    assert "too busy" in ours and "hoistway itself lagged" in ours
    assert "too busy" in theirs and "did not poll" in theirs
    assert all(answer["scenarios"][0]["disturbed"] for _, answer in results)


@pytest.mark.parametrize(
    ("number", "options"), [(signal.SIGINT, []), (signal.SIGTERM, ["--no-isolate"])]
)
def test_an_interrupted_judge_ends_everything_and_writes_what_it_has(tmp_path, number, options):
    controller = "(setsid sleep 600 &); " + driving(variant("ShortDoor4235"))
    only = ["--only=start", "--only=against", "--jobs=2", "--junit=j.xml"]
    with start(tmp_path, controller, *only, *options) as process:
        soon(lambda: "start: fails door_time" in process.stderr.readline())
        family = descendants(process)
        os.killpg(process.pid, number)
        printed, said = process.communicate(timeout=60)
    assert process.returncode == 130 and "Traceback" not in said
    assert len(family) > 3 and not any(each.is_running() for each in family)
    assert having("fail", json.loads(printed)["rules"]) == ["door_time"]
    assert (tmp_path / "j.xml").exists() and (tmp_path / "judge-failures/start.html").exists()


def test_without_namespaces_it_says_so_once_and_runs_in_turn(judge, tmp_path):
    (tmp_path / "unshare").write_text("#!/bin/sh\necho 'unshare: not permitted' >&2; exit 1\n")
    (tmp_path / "unshare").chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    options = ["--cars=2", "--only=start", "--only=network"]
    answer = judge(0, "ttk4145", driving(SEVERAL, "--cars 2"), *options, env=env)
    assert answer["said"].count("cannot be isolated") == 1 and "in turn" in answer["said"]
    assert "cannot be isolated" in answer["not_tested"]["network"]
