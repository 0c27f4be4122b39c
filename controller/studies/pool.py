"""Run a function over jobs on this machine's cores.

The standard pools cannot say which job killed a worker: one waits for it for ever, and the other
gives up every job. Here each worker holds one job at a time, on a pipe of its own.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from controller.errors import PluginError

J = TypeVar("J")
R = TypeVar("R")


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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
    if workers == 1:
        yield from ((index, function(job)) for index, job in enumerate(jobs))
        return
    waiting, size = deque(enumerate(jobs)), workers or available_cores()
    crew: list[_Worker] = []
    try:
        while waiting or any(worker.busy for worker in crew):
            with _interrupts_held():
                while len(crew) < size and sum(not each.busy for each in crew) < len(waiting):
                    crew.append(_Worker(function))
            for worker in crew:
                if waiting and not worker.busy:
                    worker.give(*waiting.popleft())
            ready = wait([worker.pipe for worker in crew if worker.busy])
            worker = next(worker for worker in crew if worker.pipe in ready)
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
    finally:
        with _interrupts_held():
            for worker in crew:
                worker.kill()


class _Worker:
    def __init__(self, function: Callable[[Any], object]) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.index, self.busy = -1, False
        self._process = multiprocessing.Process(target=_work, args=(function, theirs), daemon=True)
        with theirs:
            self._process.start()

    def give(self, index: int, job: object) -> None:
        self.index, self.busy = index, True
        with suppress(OSError):  # it is dead, and `take` will tell
            self.pipe.send(job)

    def take(self) -> Any:
        self.busy = False
        return self.pipe.recv()

    def kill(self) -> int | None:
        self._process.kill()
        self._process.join()
        self.pipe.close()
        return self._process.exitcode


def _work(function: Callable[[Any], object], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # Standard output is the parent's alone, and so is a progress bar that has wrapped stderr.
    os.dup2(2, 1)
    sys.stdout = sys.stderr = sys.__stderr__
    with suppress(EOFError, OSError):
        while True:
            job = pipe.recv()
            try:
                pipe.send((function(job), None))
            except Exception as error:
                pipe.send((None, error))


def _die_with_parent() -> None:
    """A parent that is killed outright has no chance to clean up."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C waits, here and in a new worker, which needs a moment before it can ignore it."""
    if sys.platform == "win32":
        yield
        return
    if multiprocessing.get_start_method() != "fork":
        resource_tracker.ensure_running()  # starting it lifts the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
