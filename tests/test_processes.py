"""A study's child processes: what they import, how they die, and what they leave behind."""

import shutil
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress

import psutil
import pytest

pytestmark = pytest.mark.slow
unix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and process groups")

COMPARE = ("compare", "three_floor", "--runs", "2", "--duration", "60")
FUZZ = ("fuzz", "--runs", "8")
PLUGINS = """
import multiprocessing, os, pathlib, subprocess, time

def note(pid):
    pathlib.Path(f"{pid}.pid").touch()

def one(_):
    return 1

class First:
    def assign(self, view):
        free = [car.number for car in view.cars if car.available]
        return {call: free[0] for call in view.calls if free}

class Pooled(First):
    def __init__(self):
        assert "PYTHONSAFEPATH" not in os.environ
        assert multiprocessing.get_start_method() == multiprocessing.get_all_start_methods()[0]
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.map(one, "a") == [1]

class Litters(First):
    def __init__(self):
        quiet = subprocess.DEVNULL
        note(subprocess.Popen(["sleep", "600"], stdout=quiet, stderr=quiet).pid)

class Forks:
    def assign(self, view):
        if pid := os.fork():
            note(pid)
            self.then()
        time.sleep(600)

    def then(self):
        pass

class ForksAndDies(Forks):
    def then(self):
        os._exit(3)

class DiesInARerun(First):
    def __init__(self):
        if os.environ.get("PYTHONHASHSEED") == "3":
            os._exit(5)
"""


@pytest.fixture(autouse=True)
def plugins(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGINS)


def assert_all_ended(folder):
    left, deadline = [int(file.stem) for file in folder.glob("*.pid")], time.monotonic() + 20
    assert left, "the plug-in started nothing"
    while (left := list(filter(running, left))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for pid in left:
        psutil.Process(pid).kill()
    assert left == []


def running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("study", [FUZZ, (*COMPARE, "--vary", "drain=true")], ids=lambda s: s[0])
def test_files_in_the_working_folder_replace_no_module(tmp_path, study):
    for name in ("controller", "random", "signal"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong file')")
    program = shutil.which("hoistway", path=sysconfig.get_path("scripts"))
    command = [program, *study, "--jobs", "2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "the wrong file" not in done.stderr


@unix_only
def test_a_plug_in_may_have_a_pool(hoistway):
    done = hoistway(*COMPARE, "--vary", "dispatch.algorithm=mine:First,mine.py:Pooled", "--jobs", 2)
    assert "identical" in done.stdout


@unix_only
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    "study", [(*FUZZ, "--set"), (*COMPARE, "--vary")], ids=lambda study: study[0]
)
def test_a_plug_in_s_processes_end_with_the_study(hoistway, tmp_path, study, jobs):
    hoistway(*study, "dispatch.algorithm=mine.py:Litters", "--jobs", jobs)
    assert_all_ended(tmp_path)


@unix_only
def test_a_death_is_seen_though_a_fork_holds_the_pipe_open(hoistway, tmp_path):
    vary = "dispatch.algorithm=mine.py:ForksAndDies"
    assert "exit code 3" in hoistway(*COMPARE, "--vary", vary, "--jobs", 2, status=1).stderr
    assert_all_ended(tmp_path)


@unix_only
def test_nothing_outlives_a_study_that_is_killed_outright(tmp_path):
    options = ("--vary", "dispatch.algorithm=mine.py:Forks", "--jobs", "2")
    command = [sys.executable, "-m", "controller", *COMPARE, *options]
    with subprocess.Popen(command, cwd=tmp_path) as study:
        while len(list(tmp_path.glob("*.pid"))) < 2:
            assert study.poll() is None
            time.sleep(0.02)
        for process in psutil.Process(study.pid).children():
            (tmp_path / f"{process.pid}.pid").touch()
        study.kill()
    assert_all_ended(tmp_path)


@unix_only
def test_a_process_that_the_shell_started_is_left_alone(tmp_path):
    # `exec` makes the reader a child of the study's. It goes on only once the study has gone.
    script = 'mkfifo out; (cat out >/dev/null; echo spared) & exec "$@" >out'
    study = [sys.executable, "-m", "controller", *COMPARE, "--vary", "drain=true", "--jobs", "1"]
    done = subprocess.run(["sh", "-c", script, "sh", *study], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"spared\n")


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_death_of_a_rerun_is_a_plain_message(hoistway, jobs):
    done = hoistway(
        *FUZZ, "--set", "dispatch.algorithm=mine.py:DiesInARerun", "--jobs", jobs, status=1
    )
    assert done.stderr == "error: a process that reruns the cases died with exit code 5\n"
