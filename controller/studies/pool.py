"""Run a function over jobs on this machine's cores.

The standard pools cannot say which job killed a worker: one waits for it for ever, and the other
gives up every job. Here each worker holds one job at a time, on a pipe of its own.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import nullcontext, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

from controller.errors import PluginError
from controller.studies import processes

J = TypeVar("J")
R = TypeVar("R")

MAX_WORKERS_ON_WINDOWS = 61  # it cannot wait on more pipes at once
LOOK_FOR_DEATHS_EVERY_S = 0.5
EXIT_WITHIN_S = 2

# A forked worker would inherit the locks of a plug-in's threads, such as PyTorch's, and hang.
_SPAWN = multiprocessing.get_context("spawn")
_ONE_START_AT_A_TIME = threading.Lock()  # a start changes the environment for a moment


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def pool_size(workers: int | None) -> int:
    size = workers or available_cores()
    return min(size, MAX_WORKERS_ON_WINDOWS) if sys.platform == "win32" else size


def each_result(
    function: Callable[[J], R],
    jobs: Sequence[J],
    workers: int | None,
    lost: Callable[[str], R] | None = None,
) -> Generator[tuple[int, R], None, None]:
    """Yield each job's index and result, in the order in which they finish.

    `workers` is the number of processes: None for one per core, 1 for this process itself.
    Closing the generator kills them, and so does an exception, be it Ctrl-C or the function's.
    When a job kills its worker, `lost` makes its result from a message; without `lost`, the
    message is raised as a `PluginError`.
    """
    processes.end_strays_at_exit()
    if workers == 1:
        yield from ((index, function(job)) for index, job in enumerate(jobs))
        return
    crew = Crew(function)
    try:
        yield from crew.each_result(jobs, workers, lost)
    finally:
        crew.dismiss()


class Crew(Generic[J, R]):
    """Workers that are started as jobs need them, and stay until they are dismissed.

    Without `with_main` they do not import the main script, so that needs no `__main__` guard.
    """

    def __init__(self, function: Callable[[J], R], with_main: bool = True) -> None:
        self._function, self._with_main = function, with_main
        self._workers: list[_Worker] = []

    def each_result(
        self, jobs: Sequence[J], workers: int | None, lost: Callable[[str], R] | None
    ) -> Generator[tuple[int, R], None, None]:
        """If it does not run to its end, some are still at work: dismiss them."""
        waiting, size, crew = deque(enumerate(jobs)), pool_size(workers), self._workers
        for worker in [each for each in crew if not each.process.is_alive()]:
            worker.kill()  # it died while it waited, which is no job's fault
            crew.remove(worker)
        while waiting or any(worker.busy for worker in crew):
            with _ONE_START_AT_A_TIME, processes.interrupts_held():
                while len(crew) < size and sum(not each.busy for each in crew) < len(waiting):
                    with nullcontext() if self._with_main else processes.main_hidden():
                        crew.append(_Worker(self._function))
            for worker in crew[:size]:
                if waiting and not worker.busy:
                    worker.give(*waiting.popleft())
            worker = _next_ready([worker for worker in crew if worker.busy])
            try:
                result, error = worker.take()
            except (EOFError, OSError):
                message = f"the process that ran it died with exit code {worker.kill()}"
                crew.remove(worker)
                if lost is None:
                    raise PluginError(f"a run failed: {message}") from None
                result, error = lost(message), None
            if error is not None:
                raise error
            yield worker.index, result

    def dismiss(self) -> None:
        with _ONE_START_AT_A_TIME, processes.interrupts_held():
            _dismiss(self._workers)


def _next_ready(busy: Sequence["_Worker"]) -> "_Worker":
    """One that has a result, or has died."""
    while True:
        # A death does not always close the pipe: what a plug-in has forked holds it open too.
        ready = wait([worker.pipe for worker in busy], timeout=LOOK_FOR_DEATHS_EVERY_S)
        for worker in busy:
            if worker.pipe in ready or not worker.process.is_alive():
                return worker


def _dismiss(crew: Sequence["_Worker"]) -> None:
    """Idle workers get a moment to exit by themselves, so that a plug-in's libraries clean up."""
    idle = [worker for worker in crew if not worker.busy]
    for worker in idle:
        worker.pipe.close()
    deadline = time.monotonic() + EXIT_WITHIN_S
    for worker in idle:
        worker.process.join(max(0, deadline - time.monotonic()))
    for worker in crew:
        worker.kill()


class _Worker:
    def __init__(self, function: Callable[[Any], object]) -> None:
        self.pipe, theirs = _SPAWN.Pipe()
        self.index, self.busy = -1, False
        # Not a daemon, since a daemon may have no children.
        arguments = function, theirs, os.environ.get(processes.SAFE_PATH)
        self.process = _SPAWN.Process(target=_work, args=arguments, daemon=False)
        with theirs, processes.safe_path():
            self.process.start()

    def give(self, index: int, job: object) -> None:
        self.index, self.busy = index, True
        with suppress(OSError):  # it is dead, and `take` will tell
            self.pipe.send(job)

    def take(self) -> Any:
        if not self.pipe.poll():
            raise EOFError
        answer = self.pipe.recv()
        self.busy = False
        return answer

    def kill(self) -> int | None:
        """With all that it has started."""
        assert self.process.pid is not None
        if self.process.is_alive():
            processes.kill_descendants(self.process.pid)
        self.process.kill()
        processes.kill_group(self.process.pid)
        self.process.join()
        self.pipe.close()
        return self.process.exitcode


def _work(function: Callable[[Any], object], pipe: Connection, safe_path: str | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    processes.lead_a_group()
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # A plug-in starts its own processes as it would in a single run.
    processes.restore_safe_path(safe_path)
    multiprocessing.set_start_method(None, force=True)
    # Standard output is the parent's alone.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    with suppress(EOFError, OSError):
        while True:
            job = pipe.recv()
            try:
                pipe.send((function(job), None))
            except Exception as error:
                pipe.send((None, error))
    processes.end_strays()


def _die_with_parent() -> None:
    """A parent that is killed outright has no chance to clean up."""
    if parent := multiprocessing.parent_process():
        parent.join()
        processes.kill_descendants(os.getpid())
        processes.kill_group(os.getpid())
        os._exit(1)
