import math
import multiprocessing
import os
import signal
import sys
import threading
import time

import pytest

from controller.errors import PluginError
from controller.studies.pool import each_result, pool_size


def process_id(_):
    return os.getpid()


def die_on_odd(number):
    if number % 2:
        os._exit(7)
    return number


def interrupt_self(number):
    os.kill(os.getpid(), signal.SIGINT)
    return number


LOCK = threading.Lock()


def lock_is_free(_):
    return not LOCK.locked()


def test_a_worker_inherits_no_lock():
    with LOCK:  # as a thread of PyTorch's holds one
        assert list(each_result(lock_is_free, "a", 2)) == [(0, True)]


@pytest.mark.parametrize(("platform", "size"), [("win32", 61), ("linux", 200)])
def test_windows_gets_no_more_workers_than_it_can_wait_on(monkeypatch, platform, size):
    monkeypatch.setattr(sys, "platform", platform)
    assert (pool_size(200), pool_size(3)) == (size, 3)


def test_every_job_gets_its_result():
    assert dict(each_result(math.isqrt, [0, 1, 4, 9, 16], 2)) == {n: n for n in range(5)}
    assert multiprocessing.active_children() == []


@pytest.mark.slow
def test_one_worker_is_this_process_and_two_are_two_others():
    assert dict(each_result(process_id, "ab", 1)) == {0: os.getpid(), 1: os.getpid()}
    assert len({pid for _, pid in each_result(process_id, "abcdef", 2)} - {os.getpid()}) == 2


def test_no_jobs():
    assert list(each_result(process_id, [], None)) == []


def test_closing_kills_workers_in_the_middle_of_a_job():
    results = each_result(time.sleep, [3600, 0, 3600], 2)
    assert next(results) == (1, None)
    assert len(multiprocessing.active_children()) == 2
    results.close()
    assert multiprocessing.active_children() == []


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="os.kill would end the process")
def test_workers_ignore_ctrl_c():
    assert dict(each_result(interrupt_self, [5, 6], 2)) == {0: 5, 1: 6}


def test_an_exception_reaches_the_caller():
    with pytest.raises(ValueError, match="nonnegative"):
        list(each_result(math.isqrt, [1, -1], 2))
    assert multiprocessing.active_children() == []


@pytest.mark.slow
def test_a_dead_worker_costs_only_its_own_job():
    died = "the process that ran it died with exit code 7"
    results = dict(each_result(die_on_odd, range(5), 2, lost=str))
    assert results == {0: 0, 1: died, 2: 2, 3: died, 4: 4}
    with pytest.raises(PluginError, match=died):
        list(each_result(die_on_odd, range(5), 2))
