"""Make calls on this machine's cores, in processes that loky starts and talks to.

They are new interpreters that do not import the main script. So that needs no `__main__` guard,
and they inherit no lock from a plug-in's threads, such as PyTorch's.

When one of its workers dies, loky gives up all its calls. So each worker here is a loky executor of
its own, which a thread hands one call at a time: a death, or a cancellation, costs just that call.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from multiprocessing import resource_tracker
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

import loky
from loky.backend import resource_tracker as loky_tracker

from controller import processes
from controller.dispatch.recipes import is_own_module
from controller.studies.executor import A, Executor, R, WorkerDiedError

CHECK_EVERY_S = 0.1
EXIT_WITHIN_S = 2
FILES_PER_WORKER = 16  # its pipes, and on macOS its semaphores

# Python starts as with -P, or a `random.py` in the working folder would replace its own.
SAFE_PATH = "PYTHONSAFEPATH"
# loky would replace a worker that has grown by 300 MB, as one does that loads a network's weights.
_ENVIRONMENT = {SAFE_PATH: "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}
_ENVIRONMENT_LOCK = threading.Lock()


class ProcessPool(Executor):
    """Starts up to `size` workers as calls need them; by default, one for each core.

    With `keep` they wait for the next pool, as starting them takes longer than a short study.
    """

    def __init__(self, size: int | None = None, keep: bool = False) -> None:
        super().__init__()
        self._size, self._keep = size or loky.cpu_count(), keep
        _start_trackers()
        _allow_open_files(FILES_PER_WORKER * self._size)
        self._threads = ThreadPoolExecutor(self._size, initializer=_block_ctrl_c)
        self._cancelled: dict[Future[Any], threading.Event] = {}
        self._is_shut_down = False
        self._inheritance = _inheritance() if keep else None
        self._idle = _kept_workers(os.getpid()) if keep else []

    @property
    def size(self) -> int:
        return self._size

    def cancel(self, future: Future[Any]) -> None:
        super().cancel(future)
        if cancelled := self._cancelled.get(future):
            cancelled.set()

    def shutdown(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._is_shut_down = True  # only now, or a thread that stops could take up a waiting call
        self._threads.shutdown()
        if not self._keep:
            _stop(self._idle)
        elif self._idle:
            _stop_kept_workers_at_exit(os.getpid())

    def _start(self, function: Callable[[A], R], argument: A) -> Future[R]:
        cancelled = threading.Event()
        future = self._threads.submit(self._call, function, argument, cancelled)
        self._cancelled[future] = cancelled
        future.add_done_callback(self._cancelled.pop)
        return future

    def _call(self, function: Callable[[A], R], argument: A, cancelled: threading.Event) -> R:
        worker = self._take_worker()
        future = worker.call(function, argument, lambda: cancelled.is_set() or self._is_shut_down)
        self._idle.append(worker)
        return future.result()

    def _take_worker(self) -> "_Worker":
        with suppress(IndexError):
            while worker := self._idle.pop():
                # One that died while it waited is no call's fault.
                if worker.process.is_alive() and worker.inherited == self._inheritance:
                    return worker
                _stop([worker])
        return _Worker(self._inheritance)


class _Worker:
    """One process. `inherited` is how this one stood when it was started."""

    def __init__(self, inherited: object) -> None:
        self.inherited = inherited
        arguments = os.getpid(), os.environ.get(SAFE_PATH)
        self.executor = loky.ProcessPoolExecutor(
            1, initializer=_set_up_worker, initargs=arguments, env=_ENVIRONMENT
        )
        self._pid: int = self.executor.submit(os.getpid).result()
        [self.process] = [x for x in multiprocessing.active_children() if x.pid == self._pid]

    def call(
        self, function: Callable[[A], R], argument: A, is_cancelled: Callable[[], bool]
    ) -> Future[R]:
        """Waits for a call to return or raise. If it is cancelled or dies, so does the worker."""
        future: Future[R] = self.executor.submit(function, argument)
        # loky misses a death while something that a plug-in has forked holds the worker's pipe.
        while not future.done() and self.process.is_alive():
            if is_cancelled():
                self.kill()
                raise CancelledError
            wait([future], CHECK_EVERY_S)
        if future.done() and not isinstance(future.exception(), loky.BrokenProcessPool):
            return future
        self.kill()
        code = self.process.exitcode
        raise WorkerDiedError(f"the process that ran it died with exit code {code}")

    def kill(self) -> None:
        """Kills it, with all that it has started."""
        # First, or loky could be left waiting for the rest of a result.
        self.executor.shutdown(kill_workers=True)
        if self.process.is_alive():  # it had been asked to exit
            processes.kill_descendants(self._pid)
            self.process.terminate()
        processes.kill_group(self._pid)
        self.process.join()


def _stop(workers: list[_Worker]) -> None:
    """Gives idle workers a moment to exit by themselves, so that a plug-in's libraries clean up."""
    for worker in workers:
        worker.executor.shutdown(wait=False)
    deadline = time.monotonic() + EXIT_WITHIN_S
    while workers:
        worker = workers.pop()
        worker.process.join(max(0, deadline - time.monotonic()))
        worker.kill()


def _set_up_worker(parent: int, safe_path: str | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    processes.kill_orphans_at_exit()
    processes.die_with(parent)
    # A plug-in starts its own processes as it would in a single run.
    _set_safe_path(safe_path)
    multiprocessing.set_start_method(None, force=True)
    # Standard output is the parent's alone.
    os.dup2(2, 1)
    sys.stdout = sys.stderr


def _block_ctrl_c() -> None:
    """A worker inherits this from its thread, for the moment before it can ignore the signal."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _start_trackers() -> None:
    """Starts the processes that free semaphores, which cannot be given an environment."""
    with _ENVIRONMENT_LOCK:
        before = os.environ.get(SAFE_PATH)
        _set_safe_path("1")
        try:
            loky_tracker.ensure_running()
            if sys.platform != "win32":
                resource_tracker.ensure_running()
        finally:
            _set_safe_path(before)


def _set_safe_path(value: str | None) -> None:
    if value is None:
        os.environ.pop(SAFE_PATH, None)
    else:
        os.environ[SAFE_PATH] = value


def _allow_open_files(more: int) -> None:
    """Raises the usual limit of 256 or 1,024, which is too low for a machine of many cores."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < (wanted := more + 128):
            wanted = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


@cache
def _kept_workers(pid: int) -> list[_Worker]:
    """Returns those of this process: one that was forked cannot use its parent's."""
    return []


@cache
def _stop_kept_workers_at_exit(pid: int) -> None:
    def stop() -> None:
        _stop(_kept_workers(os.getpid()))

    # A plug-in's thread can keep a worker from exiting, and `atexit` is too late to kill it: loky
    # waits for it first, in this same hook, and so does multiprocessing in a child.
    threading._register_atexit(stop)  # type: ignore[attr-defined]
    Finalize(None, stop, exitpriority=20)


def _inheritance() -> object:
    """Returns what a worker takes over when it starts. When that changes, it is out of date."""
    edited = {}
    for name, module in sys.modules.copy().items():
        if is_own_module(name):
            with suppress(OSError):
                edited[name] = Path(str(module.__file__)).stat().st_mtime_ns
    with _ENVIRONMENT_LOCK:
        return Path.cwd(), list(sys.path), dict(os.environ), edited
