"""From a recording to a pytest file."""

import runpy
import subprocess
import sys

import pytest

from controller import shell
from controller.config.files import shipped_examples
from controller.run.recording import read_command_line
from controller.shell import command_line


def record(in_process, tmp_path, script, *arguments):
    (tmp_path / "script").write_text(script, "utf-8")
    in_process(*arguments, "--script", "script", "--record", "my run.txt", "--quiet")


async def test_the_test_passes_and_fails_when_the_building_changes(in_process, tmp_path):
    script = "at 2 up 2\nat 10 car 1 3\nat 30 quit"
    record(in_process, tmp_path, script, "three_floor", "--set", "traffic.kind=none")
    in_process("make-test", "my run.txt")
    made = runpy.run_path(tmp_path / "test_my_run.py")
    # It leaves at 2, takes 5 s a floor, and stays for 8 s.
    stops = [each for each in made["EXPECTED"] if each[1] == "car_stopped"]
    assert stops == [(7, "car_stopped", 1, 2), (20, "car_stopped", 1, 3)]
    assert made["test_the_recorded_run"].pytestmark == [pytest.mark.trio.mark]
    await made["test_the_recorded_run"]()
    made["SETTINGS"]["doors.dwell"] = 7
    with pytest.raises(AssertionError):
        await made["test_the_recorded_run"]()
    assert "exists already" in in_process("make-test", "my run.txt", status=2).err


async def test_it_finds_the_run_s_own_files_from_any_folder(in_process, tmp_path, monkeypatch):
    (tmp_path / "sweep.py").write_bytes(shipped_examples()["sweep.py"].read_bytes())
    (tmp_path / "tests").mkdir()
    settings = ["--set", "dispatch.algorithm=sweep.py:Sweep", "--duration", 400, "--seed", 5]
    record(in_process, tmp_path, "person 1 2", "rounds", *settings)
    assert "first 1,000" in in_process("make-test", "my run.txt", "--out", "tests/t.py").err
    monkeypatch.chdir(tmp_path.parent)
    await runpy.run_path(tmp_path / "tests/t.py")["test_the_recorded_run"](monkeypatch)


@pytest.mark.slow
def test_plain_pytest_passes_it_in_a_folder_with_no_config(in_process, tmp_path):
    program = f"{shipped_examples()['ttk4235.py']}:Elevator"
    runs = {
        "faults": ("car 3\nat 2 stop on\nat 4 stop off\nat 9 fire on", "three_floor"),
        "ticks": ("at 2 person 1 3", "operator"),
        "lab": ("at 3 car 3\nat 9 obstruct on", "lab", "--program", program),
    }
    for name, (script, *arguments) in runs.items():
        record(in_process, tmp_path, f"{script}\nat 20 quit", *arguments)
        in_process("make-test", "my run.txt", "--out", f"test_{name}.py")
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "3 passed in" in done.stdout, done.stdout


async def test_names_stay_text(in_process, tmp_path):
    floors = r'building.floors=["a\"\"\"", "b\\", "{é}"]'
    settings = ["--set", floors, "--set", "traffic.kind=none"]
    record(in_process, tmp_path, """person 'a\"\"\"' 'b\\'""", "three_floor", *settings)
    in_process("make-test", "my run.txt")
    made = runpy.run_path(tmp_path / "test_my_run.py")
    assert made["SETTINGS"]["building.floors"] == ['a"""', "b\\", "{é}"]
    await made["test_the_recorded_run"]()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: expected the line that --record writes"),
        ("# hoistway three_floor --trace x", "line 1: expected the line"),
        ("# hoistway serve lab --script r", "does not repeat exactly"),
        ("# hoistway three_floor\n\nup 9", "r, line 3: there is no floor"),
    ],
)
def test_a_wrong_recording_leaves_no_file(in_process, tmp_path, text, message):
    (tmp_path / "r").write_text(text)
    assert message in in_process("make-test", "r", status=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["r"]


@pytest.mark.parametrize("windows", [False, True])
def test_the_first_line_reads_back(monkeypatch, windows):
    monkeypatch.setattr(shell, "WINDOWS", windows)
    config, overrides = r"C:\my lifts\a.toml", {"a": ["it's", "$x"], "b": 1.5, "c": "two words"}
    line = command_line(config, overrides, "--script", "r")
    assert read_command_line(f"# {line}") == (config, overrides)
