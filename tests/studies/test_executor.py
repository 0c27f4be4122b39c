"""The executors of this machine. A cluster's is in test_cluster.py."""

import math
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from controller.studies.executor import InlineExecutor, WorkerDiedError
from controller.studies.pool import ProcessPool

LOCK = threading.Lock()


def results(executor, function, arguments):
    with executor:
        futures = [executor.submit(function, each) for each in arguments]
        assert sorted(map(futures.index, executor.as_completed())) == list(range(len(futures)))
    return [future.exception() or future.result() for future in futures]


def process_id(_):
    time.sleep(0.05)
    return os.getpid()


def die_on_odd(number):
    if number % 2:
        os._exit(number - 1)
    return number


def interrupt_self(number):
    os.kill(os.getpid(), signal.SIGINT)
    return number


def lock_is_free(_):
    return not LOCK.locked()


def hang(path):
    path.touch()
    time.sleep(3600)


def wait_for(path):
    while not path.exists():
        time.sleep(0.01)


def leave_a_thread(_):
    threading.Thread(target=time.sleep, args=[3600], daemon=False).start()
    return os.getpid()


@pytest.fixture(autouse=True)
def no_worker_is_left():
    before = multiprocessing.active_children()
    yield
    # One that loky's thread is just reaping is gone, though it is still listed.
    new = set(multiprocessing.active_children()) - set(before)
    assert not [child for child in new if psutil.pid_exists(child.pid)]


@pytest.fixture(params=[InlineExecutor, lambda: ProcessPool(1)], ids=["inline", "pool"])
def executor(request):
    with request.param() as executor:
        yield executor


def test_every_call_gets_its_result_or_its_exception(executor):
    first, error, last = results(executor, math.isqrt, [4, -1, 9])
    assert (first, type(error), last) == (2, ValueError, 3)


def test_calls_are_submitted_and_cancelled_as_results_come(executor):
    _, unwanted, _ = [executor.submit(abs, number) for number in (1, 2, 3)]
    seen = []
    for future in executor.as_completed():
        seen.append(future.result())
        if seen == [1]:
            executor.cancel(unwanted)
            executor.submit(abs, 4)
    assert seen == [1, 3, 4]


def test_inline_calls_are_made_here_and_only_when_they_are_awaited():
    made = []
    with InlineExecutor() as executor:
        executor.cancel(executor.submit(made.append, 0))
        for number in (1, 2):
            executor.submit(made.append, number)
        next(executor.as_completed())
    assert made == [1]


def test_a_worker_inherits_no_lock():
    with LOCK:  # as a thread of PyTorch's holds one
        assert results(ProcessPool(2), lock_is_free, "a") == [True]


def test_shutdown_kills_a_worker_in_the_middle_of_a_call(tmp_path):
    with ProcessPool(1) as pool:
        pool.submit(hang, tmp_path / "begun")
        pool.submit(hang, tmp_path / "waiting")
        wait_for(tmp_path / "begun")
    assert not (tmp_path / "waiting").exists()


@pytest.mark.slow
def test_cancelling_a_call_that_has_begun_frees_its_core(tmp_path):
    with ProcessPool(1) as pool:
        hanging, waiting = pool.submit(hang, tmp_path / "begun"), pool.submit(abs, -1)
        wait_for(tmp_path / "begun")
        pool.cancel(hanging)
        assert list(pool.as_completed()) == [waiting]


@pytest.mark.slow
def test_two_workers_are_two_other_processes():
    assert len(set(results(ProcessPool(2), process_id, "abcdef")) - {os.getpid()}) == 2


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="os.kill would end the process")
def test_workers_ignore_ctrl_c():
    assert results(ProcessPool(2), interrupt_self, [5, 6]) == [5, 6]


@pytest.mark.slow
def test_a_dead_worker_costs_only_its_own_call():
    found = results(ProcessPool(2), die_on_odd, range(5))
    assert found[::2] == [0, 2, 4]
    assert [(type(error), str(error)) for error in found[1::2]] == [
        (WorkerDiedError, f"the process that ran it died with exit code {code}") for code in (0, 2)
    ]


@pytest.mark.slow
def test_a_thread_that_never_ends_does_not_keep_its_worker():
    [worker] = results(ProcessPool(1), leave_a_thread, "a")
    assert not psutil.pid_exists(worker)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it has no such limit")
def test_a_pool_may_need_more_open_files_than_the_usual_limit():
    code = """
import resource, time
from controller.studies.pool import ProcessPool
resource.setrlimit(resource.RLIMIT_NOFILE, (20, 1000))
with ProcessPool(4) as pool:
    futures = [pool.submit(time.sleep, 1) for _ in range(4)]
    print([future.result() for future in pool.as_completed()])
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{[None] * 4}\n", "")
