"""Make calls on a Dask cluster, whose workers share no disk with the user."""

import asyncio
import logging
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any
from weakref import WeakKeyDictionary

from distributed import Client, KilledWorker, Security
from distributed.comm.core import connect

from controller.errors import InputError, quoted
from controller.studies.executor import POLL_S, A, Executor, R, WorkerDiedError, WorkersLostError
from controller.version import __version__

CONNECT_WITHIN_S = 4
FIRST_WORKER_WITHIN_S = 10
WITHOUT_WORKERS_S = 60
SCHEDULER_LOST = "the connection to the cluster's scheduler was lost"

# Loading a plug-in touches sys.modules, and threads would gain nothing on pure Python.
_ONE_CALL_AT_A_TIME = threading.Lock()


class ClusterExecutor(Executor):
    """Dask repeats the calls of a worker that dies. After Ctrl-C, a call that has begun goes on."""

    is_remote = True

    def __init__(self, address: str) -> None:
        super().__init__()
        self._client = _connect(address)
        self._dask = self._client.get_executor(pure=False)
        self._sent: WeakKeyDictionary[object, Any] = WeakKeyDictionary()  # by function
        self._calls: dict[Future[Any], tuple[Callable[[Any], object], object]] = {}
        self._attempts: dict[Future[Any], Future[Any]] = {}  # Dask's futures, by ours
        # Our future of each attempt that has ended, and whether it was alone on the cluster.
        self._ended: SimpleQueue[tuple[Future[Any], bool]] = SimpleQueue()
        self._suspects: deque[Future[Any]] = deque()

    @property
    def size(self) -> int:
        """The workers that it has now. Each makes one call at a time, whatever its threads."""
        return len(self._ask(self._client.nthreads))

    def cancel(self, future: Future[Any]) -> None:
        super().cancel(future)
        if attempt := self._attempts.pop(future, None):
            attempt.cancel()

    def shutdown(self) -> None:
        with suppress(OSError):
            self._client.close()  # the scheduler then drops the calls that are left

    def _start(self, function: Callable[[A], R], argument: A) -> Future[R]:
        future: Future[R] = Future()
        self._calls[future] = function, argument
        future.add_done_callback(self._calls.pop)
        self._attempt(future, is_alone=False)
        return future

    def _attempt(self, future: Future[Any], is_alone: bool) -> None:
        function, argument = self._calls[future]
        # It goes as a task, since scattered data would die with a worker. So it can be blamed too.
        if is_alone or function not in self._sent:
            pickled = pickle.dumps(partial(_call_in_turn, function))
            self._sent[function] = self._ask(self._client.submit, bytes, pickled, pure=False)
        call = _version_check(__version__)
        attempt = self._ask(self._dask.submit, call, self._sent[function], argument)
        self._attempts[future] = attempt
        attempt.add_done_callback(lambda _: self._ended.put((future, is_alone)))

    def _next_finished(self) -> Future[Any]:
        had_workers_at = time.monotonic()
        while self._finished.empty():
            if not self._attempts and (suspect := self._suspects.popleft()) in self._pending:
                self._attempt(suspect, is_alone=True)
            try:
                self._settle(*self._ended.get(timeout=POLL_S))
            except Empty:
                if self._ask(self._client.nthreads):
                    had_workers_at = time.monotonic()
            if time.monotonic() - had_workers_at > WITHOUT_WORKERS_S:  # Dask would wait for ever
                raise WorkersLostError(f"the cluster has had no workers for {WITHOUT_WORKERS_S} s")
        return self._finished.get()

    def _settle(self, future: Future[Any], was_alone: bool) -> None:
        """Gives a future the result of its attempt, unless that must be made again."""
        if (attempt := self._attempts.pop(future, None)) is None:
            return
        if attempt.cancelled() or self._client.status != "running":
            raise WorkersLostError(SCHEDULER_LOST)
        error = attempt.exception()
        if error is None:
            future.set_result(attempt.result())
        elif isinstance(error, ImportError):
            raise WorkersLostError(f"a worker that joined late cannot be used: {error}")
        elif not isinstance(error, KilledWorker):
            future.set_exception(error)
        elif was_alone:
            future.set_exception(WorkerDiedError("every worker that took it died"))
        else:
            # Dask blames every call that was waiting at a worker when it died, not only the one
            # that killed it. A call that is alone on the cluster can only be blamed for itself.
            self._suspects.append(future)

    def _ask(self, method: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
        """Calls a method that needs the scheduler."""
        try:
            return method(*arguments, **keywords)
        except Exception as error:  # Dask has many ways of saying so, some a bare Exception
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise WorkersLostError(SCHEDULER_LOST) from None


def _connect(address: str) -> Any:
    """Returns a client of a cluster that can be used, or raises `InputError`."""
    # They log tracebacks of what we report.
    for name in ("distributed", "distributed.client", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    place = f"--cluster {quoted(address)}"
    if not address.rpartition(":")[2].isdigit():
        raise InputError(f"{place}: expected the scheduler's address, as tcp://HOST:PORT")
    credentials = _credentials(address, place)
    try:
        asyncio.run(_probe(address, credentials))
        client = Client(address, timeout=CONNECT_WITHIN_S, set_as_default=False)
    except OSError:
        doubt = ", or the certificates do not match" if address.startswith("tls://") else ""
        raise InputError(f"{place}: no Dask scheduler answers there{doubt}") from None
    except Exception as error:  # a malformed address raises one of many kinds
        raise InputError(f"{place}: cannot connect: {error}") from None
    try:
        _check_workers(client, place)
    except BaseException:
        client.close()
        raise
    return client


def _credentials(address: str, place: str) -> dict[str, Any]:
    """Returns them from Dask's own configuration, where its client finds them too."""
    try:
        credentials: dict[str, Any] = Security().get_connection_args("client")
    except OSError as error:
        raise InputError(
            f"{place}: cannot load the files in distributed.comm.tls: {error}"
        ) from None
    if address.startswith("tls://") and credentials["ssl_context"] is None:
        raise InputError(
            f"{place}: set ca-file, client.cert and client.key under distributed.comm.tls "
            "in Dask's configuration"
        )
    return credentials


async def _probe(address: str, credentials: Mapping[str, Any]) -> None:
    """Connects without a client: one that fails can hang, and print a traceback when collected."""
    comm = await asyncio.wait_for(connect(address, **credentials), CONNECT_WITHIN_S)
    await comm.close()


def _check_workers(client: Any, place: str) -> None:
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_WITHIN_S)
    except TimeoutError:
        raise InputError(f"{place}: the scheduler has no workers; start `dask worker`") from None
    try:
        versions = set(client.run(_version).values())
    except Exception as error:
        raise InputError(
            f"{place}: a worker cannot run hoistway ({type(error).__name__}: {error}); "
            "install it on every machine"
        ) from None
    if others := sorted(versions - {__version__}):
        raise InputError(f"{place}: a worker has hoistway {others[0]}, and this is {__version__}")


def _version() -> str:
    return __version__


def _call_in_turn(function: Callable[[A], R], argument: A) -> R:
    with _ONE_CALL_AT_A_TIME:
        return function(argument)


def _version_check(version: str) -> Callable[[bytes, object], object]:
    """Dask sends a nested function as code, so the check runs whatever the worker has installed."""

    def call(function: bytes, argument: object) -> object:
        from controller.version import __version__ as installed

        if installed != version:
            raise ImportError(f"it has hoistway {installed}, and this is {version}")
        return pickle.loads(function)(argument)

    return call
