import json
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from controller import InputError
from controller.cli.study import parse_axis
from controller.studies.executor import WorkersLostError
from controller.studies.runs import Sample, open_executor, run_seed
from controller.studies.schedule import Step, make_runs
from controller.studies.variants import grid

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


class Launcher:
    """Starts Dask's programs on this machine, in a folder that has none of the user's files."""

    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack

    def scheduler(self, *options):
        file = self.folder / "scheduler.json"
        process = self._start("scheduler", "--port", "0", "--scheduler-file", file, *options)
        until(lambda: file.exists() and file.read_text().endswith("}"))
        return process, json.loads(file.read_text())["address"]

    def worker(self, address, nanny):
        options = ("--nthreads", "1", nanny, "--local-directory", self.folder)
        return self._start("worker", address, *options)

    def _start(self, *words):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *words, *loopback]
        process = subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)  # a nanny's worker ends with it
        return process


@pytest.fixture
def launcher(tmp_path_factory):
    with ExitStack() as stack:
        yield Launcher(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture
def cluster(launcher):
    """A scheduler and two workers."""
    from distributed import Client

    scheduler, address = launcher.scheduler()
    workers = [launcher.worker(address, "--no-nanny") for _ in range(2)]
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
    folder = launcher.folder
    return SimpleNamespace(address=address, folder=folder, scheduler=scheduler, workers=workers)


def fill_runs(runs, executor):
    make_runs([[Step(runs)]], executor)


def runs_of(algorithm, seeds=(1,)):
    [variant] = grid("three_floor", {}, [parse_axis(f"dispatch.algorithm={algorithm}")])
    sample = Sample(variant)
    return [(sample, seed) for seed in seeds]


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
    assert "Traceback" not in remote.result().stderr
    assert json.loads(remote.result().stdout)["complete"] is False


@pytest.mark.slow
def test_a_run_that_kills_its_worker_fails_alone(launcher, tmp_path, monkeypatch):
    # Every run waits at the one worker, and one death is enough for Dask to blame them all.
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__WORKER_SATURATION", "inf")
    (tmp_path / "p.py").write_text("import os\nclass Dies:\n def assign(self, view): os._exit(1)")
    runs = runs_of(f"{tmp_path / 'p.py'}:Dies") + runs_of("eta", seeds=range(4))
    _, address = launcher.scheduler()
    launcher.worker(address, "--nanny")
    with open_executor(None, address) as executor:
        fill_runs(runs, executor)
    killer, innocent = runs[0][0], runs[1][0]
    assert killer.outcomes == {1: "every worker that took it died"}
    assert innocent.outcomes == {seed: run_seed(innocent.variant.inputs, seed) for seed in range(4)}


@pytest.mark.slow
def test_a_function_that_was_waiting_at_a_worker_that_died_is_sent_again(launcher, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__WORKER_SATURATION", "inf")
    _, address = launcher.scheduler()
    launcher.worker(address, "--nanny")
    dies = "import os, time; open('begun', 'w'); time.sleep(2); os._exit(1)"
    with open_executor(None, address) as executor:
        executor.submit(exec, dies)
        until((launcher.folder / "begun").exists)
        innocent = executor.submit(abs, -1)
        list(executor.as_completed())
    assert innocent.result() == 1


@pytest.mark.slow
def test_calls_are_submitted_and_cancelled_as_results_come(cluster):
    seen = []
    with open_executor(None, cluster.address) as executor:
        unwanted, _ = executor.submit(time.sleep, 3600), executor.submit(abs, 1)
        for future in executor.as_completed():
            seen.append(future.result())
            if seen == [1]:
                executor.cancel(unwanted)
                executor.submit(abs, 2)
    assert seen == [1, 2]


@pytest.mark.slow
def test_a_result_that_is_lost_with_the_last_worker_is_not_awaited(cluster, monkeypatch):
    from distributed import Future

    def too_late(future, result=Future._result, **keywords):
        for worker in cluster.workers:
            worker.kill()
            worker.wait()
        return result(future, **keywords)

    monkeypatch.setattr(Future, "_result", too_late)
    monkeypatch.setattr("controller.studies.cluster.WITHOUT_WORKERS_S", 1)
    with (
        open_executor(None, cluster.address) as executor,
        pytest.raises(WorkersLostError, match="has had no workers"),
    ):
        fill_runs(runs_of("eta"), executor)


@pytest.mark.slow
def test_a_worker_that_joins_late_with_another_version_is_refused(launcher):
    _, address = launcher.scheduler()
    first = launcher.worker(address, "--no-nanny")
    with open_executor(None, address) as executor:
        first.kill()
        (old := launcher.folder / "controller").mkdir()  # `python -m dask` looks here first
        (old / "__init__.py").touch()
        (old / "version.py").write_text("__version__ = '0.0.1'")
        launcher.worker(address, "--no-nanny")
        with pytest.raises(WorkersLostError, match=r"joined late.*it has hoistway 0\.0\.1, and"):
            fill_runs(runs_of("eta"), executor)


@pytest.mark.slow
def test_tls_takes_its_certificates_from_dask_s_configuration(hoistway, launcher, monkeypatch):
    from distributed import Security

    def certificate(name):
        made, tls = Security.temporary(), "DASK_DISTRIBUTED__COMM__TLS__"
        (file := launcher.folder / name).write_text(made.tls_client_key + made.tls_client_cert)
        keys = ["CA_FILE", "SCHEDULER__CERT", "WORKER__CERT", "CLIENT__CERT"]
        return {tls + key: str(file) for key in keys}

    without, ours = dict(os.environ), certificate("ours.pem")
    for key, value in ours.items():
        monkeypatch.setenv(key, value)
    _, address = launcher.scheduler("--protocol", "tls")
    launcher.worker(address, "--no-nanny")
    study = (*STUDY, "--vary", "drain=true")
    assert address.startswith("tls://")
    assert hoistway(*study, "--cluster", address).stdout == hoistway(*study, "--jobs", 1).stdout
    for settings, message in [
        ({}, "set ca-file, client.cert and client.key"),
        (certificate("other.pem"), "the certificates do not match"),
        (dict.fromkeys(ours, "absent.pem"), "cannot load the files"),
    ]:
        done = hoistway(*study, "--cluster", address, env=without | settings, status=2)
        assert message in done.stderr


def test_the_manual_s_commands_keep_their_http_ports_on_this_machine():
    manual = (Path(__file__).parents[2] / "docs/studies.md").read_text("utf-8")
    commands = re.findall(r"^dask .*", manual.replace("\\\n", ""), re.MULTILINE)
    assert ["--dashboard-address 127.0.0.1:0" in command for command in commands] == [True, True]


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
    monkeypatch.delitem(sys.modules, "controller.studies.cluster", raising=False)
    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'):
        open_executor(None, "")
