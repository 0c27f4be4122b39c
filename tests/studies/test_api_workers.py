"""Studies from Python on worker processes: from a script, a notebook and the manual."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.slow

START = """
import functools, json, multiprocessing, os, subprocess, sys
from controller import compare, load_config

CAR = 1

@functools.cache
def car():
    return CAR

class Mine:
    def assign(self, view):
        return {call: car() for call in view.calls}

config = load_config("three_floor", {"duration": 200, "elevators.count": 2})

def rows(algorithm, jobs=2):
    return compare(config, [algorithm], figures=["cars.2.starts"], seeds=3, jobs=jobs).rows

def workers():
    return sorted(child.pid for child in multiprocessing.active_children())
"""


def script(folder, code):
    (folder / "study.py").write_text(code)
    command = [sys.executable, "study.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done


def test_a_script_needs_no_guard_and_its_workers_last_as_long_as_it_does(tmp_path):
    code = """
own = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"], stdout=-3, stderr=-3)
same, first = rows(Mine()) == rows(Mine(), jobs=1), workers()
rows(Mine)
print(json.dumps([same, first, workers(), own.pid]))
"""
    done = script(tmp_path, START + code)
    same, first, second, own = json.loads(done.stdout)
    psutil.Process(own).kill()  # the study has left the script's own child alone
    assert (same, len(first), second, done.stderr) == (True, 2, first, "")
    assert not any(map(psutil.pid_exists, first))


def test_workers_take_up_a_file_that_was_edited(tmp_path):
    (tmp_path / "choice.py").write_text("CAR = 1")
    code = """
import importlib, pathlib, choice
def car():
    return choice.CAR
before = rows(Mine)[0]["cars.2.starts"]
pathlib.Path("choice.py").write_text("CAR = 1 + 1")
importlib.reload(choice)
print(before, rows(Mine) == rows(Mine, jobs=1))
"""
    assert script(tmp_path, START + code).stdout == "0 True\n"


def test_a_death_or_ctrl_c_does_not_spoil_the_next_call(tmp_path):
    code = """
import _thread, pathlib, threading, time
class Dies:
    def assign(self, view):
        os._exit(7)
class Hangs:
    def assign(self, view):
        pathlib.Path("begun").touch()
        time.sleep(3600)
def interrupt():
    while not os.path.exists("begun"):
        time.sleep(0.05)
    _thread.interrupt_main()
print(rows(Dies)[0]["error"])
threading.Thread(target=interrupt).start()
try:
    rows(Hangs)
except KeyboardInterrupt:
    print(workers())
rows(Mine)
for idle in multiprocessing.active_children():
    idle.terminate()
    idle.join()
print(rows(Mine) == rows(Mine, jobs=1))
"""
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    assert script(tmp_path, handler + START + code).stdout.splitlines() == [
        *("the process that ran it died with exit code 7", "[]", "True")
    ]


def test_an_optimiser_may_call_from_threads_and_from_processes(tmp_path):
    code = """
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
if __name__ == "__main__":
    expected, spawn = rows(Mine, jobs=1), multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(2) as pool:
        print(list(pool.map(rows, [Mine] * 4, [1, 1, 2, 2])) == [expected] * 4)
    with ProcessPoolExecutor(1, spawn) as pool, spawn.Pool(1) as daemons:
        print(pool.submit(rows, Mine).result() == daemons.apply(rows, [Mine]) == expected)
"""
    assert script(tmp_path, START + code).stdout == "True\nTrue\n"


@pytest.mark.skipif(sys.platform == "win32", reason="the kernel is reached over a Unix socket")
def test_a_notebook_s_class_is_taken_as_it_is_at_each_call(tmp_path):
    from jupyter_client import KernelManager

    cells = [
        START,
        "first = rows(Mine()); assert first == rows(Mine(), jobs=1)",
        "CAR = 2",
        "second = rows(Mine()); assert second == rows(Mine(), jobs=1)",
        "assert first[0]['cars.2.starts'] == 0 < second[0]['cars.2.starts']",
    ]
    kernel = KernelManager(transport="ipc", ip=str(tmp_path / "k"))
    kernel.start_kernel(cwd=tmp_path, env=os.environ | {"IPYTHONDIR": str(tmp_path)})
    client = kernel.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        for cell in cells:
            reply = client.execute(cell, reply=True, timeout=120)["content"]
            assert reply["status"] == "ok", reply
    finally:
        client.stop_channels()
        kernel.shutdown_kernel()


def test_the_manual_s_examples_run(tmp_path):
    page = (Path(__file__).parents[2] / "docs/python_studies.md").read_text("utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    done = script(tmp_path, code + "assert runs.error.isna().all() and sized.cars")
    assert re.search(r"lunch +up_peak\n.*\neta +[\d.]+ +[\d.]+\nmine +[\d.]+", done.stdout)


def test_a_study_runs_beside_an_import_that_only_poses_as_a_module(tmp_path):
    """A library made with cffi puts one in `sys.modules`."""
    code = f"{START}\nimport cryptography.x509\nprint(len(rows('eta')))"
    assert int(script(tmp_path, code).stdout) == 3
