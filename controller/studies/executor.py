"""The one interface through which studies make calls: here, in local processes, or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeVar

from controller.errors import PluginError

A = TypeVar("A")
R = TypeVar("R")

POLL_S = 0.5  # on Windows, Ctrl-C does not end a wait


class WorkerDiedError(PluginError):
    """The result of a call that killed the process that made it. The other calls go on."""


class WorkersLostError(Exception):
    """No more calls can be made. Those that have finished still count."""


class Executor:
    """Makes calls, beginning them in the order in which they were submitted.

    >>> with ProcessPool(4) as executor:
    ...     seeds = {executor.submit(simulate_seed, seed): seed for seed in range(10)}
    ...     for future in executor.as_completed():
    ...         print(seeds[future], future.result())

    That loop may submit more calls, and cancel others. Use an executor from one thread, and wait
    for a result only in that way.
    """

    is_remote = False  # whether its workers lack this machine's files

    def __init__(self) -> None:
        self._pending: set[Future[Any]] = set()
        self._finished: SimpleQueue[Future[Any]] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()

    @property
    def size(self) -> int:
        """How many calls it can make at once."""
        return 1

    def submit(self, function: Callable[[A], R], argument: A) -> Future[R]:
        """Schedules a call. Keep the argument small: a cluster is sent each function only once."""
        future = self._start(function, argument)
        self._pending.add(future)
        future.add_done_callback(self._finished.put)
        return future

    def cancel(self, future: Future[Any]) -> None:
        """Drops a call, and stops it if it can. `as_completed` will not yield it."""
        self._pending.discard(future)
        future.cancel()

    def as_completed(self) -> Iterator[Future[Any]]:
        """Yields each future when it is done, until none is left."""
        while self._pending:
            try:
                future = self._next_finished()
            except Empty:
                continue
            if future in self._pending:
                self._pending.remove(future)
                yield future

    def shutdown(self) -> None:
        """Drops the calls that are left, and lets the workers go."""

    def _start(self, function: Callable[[A], R], argument: A) -> Future[R]:
        raise NotImplementedError

    def _next_finished(self) -> Future[Any]:
        """Waits for a future to be done. Raises `Empty` if none is within a moment."""
        return self._finished.get(timeout=POLL_S)


class InlineExecutor(Executor):
    """Makes each call in this thread, when its result is awaited, so that a debugger works."""

    def __init__(self) -> None:
        super().__init__()
        self._calls: deque[tuple[Future[Any], Callable[[Any], object], object]] = deque()

    def _start(self, function: Callable[[A], R], argument: A) -> Future[R]:
        future: Future[R] = Future()
        self._calls.append((future, function, argument))
        return future

    def _next_finished(self) -> Future[Any]:
        if self._finished.empty():
            future, function, argument = self._calls.popleft()
            if not future.cancelled():
                try:
                    future.set_result(function(argument))
                except Exception as error:
                    future.set_exception(error)
        return self._finished.get_nowait()
