import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import structlog.testing

from tests.bench import read_trace

PROGRAM = [sys.executable, "-m", "controller"]
unix = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix signals and pipes")


def test_a_piped_script_is_narrated_with_floor_names(hoistway):
    script = "# a comment\n\nUP p  # below ground\nat 30 status\ntrace off\nup 9\n"
    out = hoistway("hotel", "--set", "traffic.kind=none", stdin=script).stdout
    assert "     0.00  The up button on floor P (bank main) lights up.\n" in out
    assert "time 30.0" in out
    assert "up button on floor 9" not in out


def test_json_is_one_document_and_nothing_else(hoistway):
    done = hoistway("three_floor", "--json", stdin="status\nhelp\n")
    assert json.loads(done.stdout)["people"]["waiting"] == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("upp 2", "unknown command 'upp'; did you mean up?"),
        ("up 3", "floor 3 has no up button"),
        ("car 2 1", "there is no car '2'"),
        ("person 1", "expected: person F G"),
        ("wait nan", "expected a number"),
        ("at 1 up 2", "time 1 is in the past"),
        ("pause", "pause needs a live console"),
    ],
)
def test_a_wrong_line_is_bad_input_and_the_trace_is_kept(hoistway, tmp_path, line, message):
    done = hoistway("three_floor", "--trace", "t", stdin=f"at 2 up 2\n{line}\n", status=2)
    assert f"standard input, line 2: {message}" in done.stderr
    assert read_trace(tmp_path / "t")[1][-1] == {
        "t": 2,
        "event": "run_ended",
        "reason": "bad_input",
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.toml"], "missing.toml: cannot read it"),
        (["ofice"], "did you mean office?"),
        (["office", "--set", "seed"], "expected KEY=VALUE"),
        (["office", "--duration", "nan"], "duration: must be"),
        (["office", "--script", "missing.txt"], "missing.txt: cannot read it"),
        (["office", "--set", "traffic.path=missing.csv"], "missing.csv: cannot read it"),
        (["office", "--script", "kept"], "kept is an input"),
        (["office", "--record", "./kept"], "kept is already an output"),
        (["office", "--record", "no/such"], "there is no folder no"),
    ],
)
def test_bad_input_touches_no_output(hoistway, tmp_path, arguments, message):
    (tmp_path / "kept").write_text("up 2")
    assert message in hoistway(*arguments, "--trace", "kept", status=2).stderr
    assert (tmp_path / "kept").read_text() == "up 2"


@pytest.mark.parametrize("script", ["up 2\nat 9.5 car 1 3\nwait 3\nquit", "at 200 up 2\nwait 500"])
def test_a_recording_repeats_the_run(hoistway, tmp_path, script):
    hoistway("three_floor", "--seed", 4, "--record", "r", "--trace", "a", stdin=script)
    comment = (tmp_path / "r").read_text().splitlines()[0]
    hoistway(*comment.split()[2:], "--trace", "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_the_passenger_table_reads_back_and_names_stay_text(hoistway, tmp_path):
    (tmp_path / "c.toml").write_text(
        "duration = 300\nbuilding.floors = ['-1', '=1+1', 'a, \"b\"', '@x', '01', '1-2']\n"
        "traffic.pattern = 'lunch'"
    )
    first = hoistway("c.toml", "--json", "--passengers", "p.csv").stdout
    assert hoistway("c.toml", "--json", "--set", "traffic.path=p.csv").stdout == first
    rows = list(csv.DictReader((tmp_path / "p.csv").read_text().splitlines()))
    assert {row["origin"] for row in rows} == {"-1", "'=1+1", 'a, "b"', "'@x", "'01", "'1-2"}
    assert max(float(row["wait"]) for row in rows) == json.loads(first)["wait"]["max"]


def start(tmp_path, *arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(
        [*PROGRAM, *arguments, "--trace", "t"], cwd=tmp_path, text=True, **pipes
    )


@unix
def test_ctrl_c_ends_between_instants_and_the_trace_replays(hoistway, tmp_path):
    with start(tmp_path, "office_day", "--no-console") as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert (child.communicate()[1], child.returncode) == ("", 130)
    assert read_trace(tmp_path / "t")[1][-1]["reason"] == "interrupted"
    assert "identical" in hoistway("replay", "t").stdout


@unix
def test_a_silent_pipe_gets_a_hint_and_ctrl_c_ends_the_wait(tmp_path):
    with start(tmp_path, "three_floor") as child:
        assert "--no-console" in child.stderr.readline()
        child.send_signal(signal.SIGINT)
        assert child.wait(30) == 130


@unix
def test_a_closed_pipe_ends_quietly(tmp_path):
    with start(tmp_path, "office_day", "--no-console") as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == ("", 141)
    assert read_trace(tmp_path / "t")[1][-1]["event"] == "run_ended"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named(hoistway):
    done = hoistway("office", "--trace", "/dev/full", status=2)
    assert done.stderr == f"error: /dev/full: {os.strerror(28)}\n"


def test_configs_lists_and_prints(hoistway, tmp_path):
    assert "crites_barto" in hoistway("configs").stdout
    (tmp_path / "copy.toml").write_text(hoistway("configs", "rounds").stdout)
    assert hoistway("copy.toml", "--json").stdout == hoistway("rounds", "--json").stdout


def test_no_output_overwrites_a_plug_in_that_was_named_as_a_module(hoistway, tmp_path):
    (tmp_path / "mine.py").write_text("class Mine:\n    def assign(self, view): return {}\n")
    arguments = ["--set", "dispatch.algorithm=mine:Mine", "--trace", "mine.py"]
    assert "mine.py is an input" in hoistway("three_floor", *arguments, status=2).stderr


def test_the_narration_and_the_picture_say_where_a_halted_car_is(hoistway):
    script = "up 2\nwait 1\nstop 1 on\nstop 1 off\nwait 1\nstatus"
    out = hoistway("three_floor", "--set", "traffic.kind=none", stdin=script).stdout
    assert "1.00  Car 1 starts again between floors 1 and 2, going up." in out
    assert out.count("leaves floor 1") == 1
    assert "2 |      | ^\n  |![ 0]^|\n1 |      |\ncar 1: between floors 1 and 2, going up" in out


def test_a_table_that_is_named_like_a_workbook_gets_a_warning(hoistway):
    assert "not a workbook" in hoistway("three_floor", "--quiet", "--passengers", "p.xlsx").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("upp 2", "unknown command"),
        ("at 1 up 2", "time 1 is in the past"),
        ("pause", "pause needs"),
    ],
)
def test_a_slip_in_a_script_file_touches_no_output(in_process, line, message):
    Path("script").write_text(f"at 2 up 2\n{line}\n")
    Path("kept").write_text("good")
    arguments = ["--script", "script", "--trace", "kept", "--record", "new"]
    printed = in_process("three_floor", *arguments, status=2)
    assert f"script, line 2: {message}" in printed.err
    assert (printed.out, Path("kept").read_text(), Path("new").exists()) == ("", "good", False)


def test_what_follows_quit_in_a_script_is_not_read(in_process):
    Path("script").write_text("at 2 quit\nSome notes.\n")
    assert "2.00  The run" in in_process("three_floor", "--script", "script").out


def test_a_time_that_a_step_has_passed_is_refused_as_it_is_played(in_process):
    Path("script").write_text("step\nat 1 up 2\n")
    printed = in_process("three_floor", "--script", "script", "--trace", "t", status=2)
    assert "script, line 2: time 1 is in the past; it is now 21" in printed.err
    assert read_trace(Path("t"))[1][-1]["reason"] == "bad_input"


WHERE = """
import trio

class Where:
    def assign(self, view):
        open("trio" if trio.lowlevel.in_trio_task() else "inline", "w").close()
        return dict.fromkeys(view.calls, 1)
"""


@pytest.mark.parametrize(
    ("options", "runner"),
    [
        ("", "trio"),
        ("--quiet", "inline"),
        ("--json", "inline"),
        ("--quiet --runner trio", "trio"),
        ("--runner inline", "inline"),
        ("--quiet --pace 1000", "trio"),
    ],
)
def test_only_a_run_that_narrates_nothing_chooses_the_inline_runner(in_process, options, runner):
    Path("where.py").write_text(WHERE)
    settings = ["--duration", 30, "--set", "dispatch.algorithm=where.py:Where"]
    in_process("three_floor", *settings, *options.split())
    assert [name for name in ("trio", "inline") if Path(name).exists()] == [runner]


def test_serve_says_that_it_cannot_use_the_trio_runner(in_process):
    arguments = ["serve", "lab", "--port", 0, "--duration", 0.05, "--runner"]
    assert "always inline" in in_process(*arguments, "trio").err
    assert "--runner" not in in_process(*arguments, "inline").err


def test_a_program_s_own_structlog_settings_do_not_reach_the_narration(in_process):
    Path("script").write_text("up 2\ntrace brief\nat 20 down 3")
    arguments = ["three_floor", "--set", "traffic.kind=none", "--script", "script"]
    plain = in_process(*arguments).out
    assert not structlog.is_configured()
    with structlog.testing.capture_logs() as captured:
        assert (in_process(*arguments).out, captured) == (plain, [])
    assert "Car 1 stops at floor 2. Its door opens." in plain
