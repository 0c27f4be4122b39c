import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from controller import InputError
from controller.studies.cluster import cluster_workers

STUDY = ("compare", "three_floor", "--runs", "6", "--json")
# On a worker it leaves a mark, and then waits for as long as the test holds it.
PLUGIN = """
import os, pathlib, time

class Last:
    def assign(self, view):
        if pathlib.Path("hold").exists():
            pathlib.Path(f"{os.getpid()}.held").touch()
        while pathlib.Path("hold").exists():
            time.sleep(0.02)
        free = [car.number for car in view.cars if car.available]
        return {call: free[-1] for call in view.calls} if free else {}
"""


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return found


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler and two workers, in a folder that has none of the user's files."""
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(*words):
            loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *words, *loopback]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        file = folder / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        options = ("--nthreads", "1", "--no-nanny", "--local-directory", folder)
        workers = [start("worker", address, *options) for _ in range(2)]

        from distributed import Client

        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=address, folder=folder, scheduler=scheduler, workers=workers)


@pytest.fixture
def own_files(tmp_path):
    """Options for a study that needs a file plug-in, a package of two modules, and arrivals."""
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours" / "__init__.py").write_text("from ours.rules import Last")
    (tmp_path / "ours" / "rules.py").write_text(PLUGIN)
    (tmp_path / "people.csv").write_text("".join(f"{7 * n},{n % 2 + 1},3\n" for n in range(12)))
    return (
        *(
            "--vary",
            "dispatch.algorithm=eta,mine.py:Last,ours:Last",
            "--vary",
            "elevators.count=1,2",
        ),
        *("--set", "traffic.path=people.csv", "--set", "doors.transfer=1"),
        *("--set", "doors.transfer_sd=1"),
    )


@pytest.mark.slow
def test_the_answer_equals_the_local_one(hoistway, cluster, own_files):
    sizing = ("size", "three_floor", "--limit", "wait.mean=10", "--runs", "3", "--json")
    for study in [(*STUDY, *own_files), sizing]:
        assert hoistway(*study, "--cluster", cluster.address).stdout == hoistway(*study).stdout


@pytest.mark.slow
def test_a_worker_killed_in_the_middle_of_a_run_changes_nothing(hoistway, cluster, own_files):
    (cluster.folder / "hold").touch()
    with ThreadPoolExecutor() as threads:
        remote = threads.submit(hoistway, *STUDY, *own_files, "--cluster", cluster.address)
        held = until(lambda: list(cluster.folder.glob("*.held")))[0]
        [victim] = [worker for worker in cluster.workers if worker.pid == int(held.stem)]
        victim.kill()
        victim.wait()
        (cluster.folder / "hold").unlink()
    assert remote.result().stdout == hoistway(*STUDY, *own_files).stdout


@pytest.mark.slow
def test_a_lost_scheduler_ends_the_study_with_what_it_has(hoistway, cluster, own_files):
    (cluster.folder / "hold").touch()
    with ThreadPoolExecutor() as threads:
        study = (*STUDY, *own_files, "--cluster", cluster.address)
        remote = threads.submit(hoistway, *study, status=1)
        until(lambda: list(cluster.folder.glob("*.held")))
        cluster.scheduler.kill()
    assert "the connection to the cluster's scheduler was lost" in remote.result().stderr
    assert json.loads(remote.result().stdout)["complete"] is False


@pytest.mark.slow
def test_a_cluster_without_workers(hoistway, cluster):
    from distributed import Client

    with Client(cluster.address, set_as_default=False) as client:
        for worker in cluster.workers:
            worker.kill()
        until(lambda: not client.nthreads())
    done = hoistway(*STUDY, "--vary", "drain=true", "--cluster", cluster.address, status=2)
    assert "the scheduler has no workers" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_a_dead_address(hoistway, tmp_path, listening):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        options = ("--vary", "drain=true", "--csv", "runs.csv", "--cluster", address)
        done = hoistway(*STUDY, *options, status=2)
    assert done.stderr == f"error: --cluster '{address}': no Dask scheduler answers there\n"
    assert not (tmp_path / "runs.csv").exists()


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'), cluster_workers(""):
        pass
