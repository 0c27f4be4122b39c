"""Run a study's jobs on a Dask cluster, whose workers share no disk with the user."""

import asyncio
import logging
import pickle
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from attrs import evolve

from controller.errors import InputError, quoted
from controller.simulation.inputs import Inputs
from controller.studies.plugin_files import pack, unpacked
from controller.studies.runs import Job, Outcome, Workers, WorkersLostError, run_job
from controller.version import __version__

T = TypeVar("T")

CONNECT_WITHIN_S = 4
FIRST_WORKER_WITHIN_S = 10
WITHOUT_WORKERS_S = 60
KILLED_ITS_WORKERS = "every worker that took it died"

# Loading a plug-in touches sys.modules, and threads would gain nothing on pure Python.
_ONE_RUN_AT_A_TIME = threading.Lock()


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--cluster needs Dask; in the project\'s folder, run: pip install ".[cluster]"'
        ) from None
    for name in ("distributed", "distributed.client"):  # they log tracebacks of what we report
        logging.getLogger(name).setLevel(logging.CRITICAL)
    place = f"--cluster {quoted(address)}"
    if not address.rpartition(":")[2].isdigit():
        raise InputError(f"{place}: expected the scheduler's address, as tcp://HOST:PORT")
    connect: Any = Client  # most of its methods have no types
    credentials = _credentials(address, place)
    try:
        asyncio.run(_knock(address, credentials))
        client = connect(address, timeout=CONNECT_WITHIN_S, set_as_default=False)
    except OSError:
        doubt = ", or the certificates do not match" if address.startswith("tls://") else ""
        raise InputError(f"{place}: no Dask scheduler answers there{doubt}") from None
    except Exception as error:  # a malformed address raises one of many kinds
        raise InputError(f"{place}: cannot connect: {error}") from None
    try:
        _check_workers(client, place)
        yield partial(_each_outcome, client)
    finally:
        with suppress(OSError):
            client.close()  # the scheduler then drops the jobs that are left


def _credentials(address: str, place: str) -> dict[str, Any]:
    """From Dask's own configuration, where its client finds them too."""
    from distributed import Security

    security: Any = Security  # it has no types
    try:
        credentials: dict[str, Any] = security().get_connection_args("client")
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


async def _knock(address: str, credentials: Mapping[str, Any]) -> None:
    """A client that failed to connect can hang and print a traceback when it is collected."""
    from distributed.comm import core

    connect: Any = core.connect  # it has no types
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


def _each_outcome(client: Any, jobs: Sequence[Job]) -> Generator[tuple[int, Outcome], None, None]:
    try:
        # Dask blames every run that was waiting at a worker when it died, not only the one
        # that killed it. A run that is alone on the cluster can only be blamed for itself.
        suspects = []
        for index, outcome in _attempt(client, jobs):
            if outcome == KILLED_ITS_WORKERS:
                suspects.append(index)
            else:
                yield index, outcome
        for index in sorted(suspects):
            [(_, outcome)] = _attempt(client, [jobs[index]])
            yield index, outcome
    except Exception as error:  # Dask has many ways of saying so, some a bare Exception
        if client.status == "running" and not isinstance(error, OSError | CancelledError):
            raise
        raise WorkersLostError("the connection to the cluster's scheduler was lost") from None


def _attempt(client: Any, jobs: Sequence[Job]) -> Iterator[tuple[int, Outcome]]:
    # Each variant is sent once. It goes as a task, since scattered data would die with a worker.
    variants = {id(job.inputs): job.inputs for job in jobs}
    sent = {key: client.submit(bytes, _parcel(each), pure=False) for key, each in variants.items()}
    arguments = [sent[id(job.inputs)] for job in jobs], [job.seed for job in jobs]
    futures = client.map(_opener(__version__), *arguments, pure=False)
    indexes = {future.key: index for index, future in enumerate(futures)}
    finished: SimpleQueue[Any] = SimpleQueue()
    fetched: SimpleQueue[tuple[Any, Outcome | Exception]] = SimpleQueue()
    for future in futures:
        future.add_done_callback(finished.put)
    threading.Thread(target=_fetch, args=(finished, fetched), daemon=True).start()
    try:
        for _ in jobs:
            future, result = _next_fetched(client, fetched)
            outcome = _outcome(future, result)
            future.release()
            yield indexes[future.key], outcome
    finally:
        finished.put(None)


def _fetch(
    finished: SimpleQueue[Any], fetched: SimpleQueue[tuple[Any, Outcome | Exception]]
) -> None:
    """On a thread of its own, as a result that died with its worker waits for another worker."""
    for future in iter(finished.get, None):
        try:
            fetched.put((future, future.result()))
        except Exception as error:
            fetched.put((future, error))


def _next_fetched(client: Any, fetched: SimpleQueue[T]) -> T:
    """Dask reruns a dead worker's jobs elsewhere, but would wait for ever if none were left."""
    seconds_without = 0
    while seconds_without < WITHOUT_WORKERS_S:
        with suppress(Empty):
            return fetched.get(timeout=1)
        seconds_without = 0 if client.nthreads() else seconds_without + 1
    raise WorkersLostError(f"the cluster has had no workers for {WITHOUT_WORKERS_S} s")


def _outcome(future: Any, result: Outcome | Exception) -> Outcome:
    from distributed import KilledWorker

    if not isinstance(result, Exception):
        return result
    if isinstance(result, KilledWorker):
        return KILLED_ITS_WORKERS
    if future.status != "error":  # the fetching failed, not the run
        raise result
    if isinstance(result, ImportError):
        raise WorkersLostError(f"a worker that joined late cannot be used: {result}")
    return f"the cluster could not run it: {type(result).__name__}: {result}"


def _version() -> str:
    return __version__


def _parcel(inputs: Inputs) -> bytes:
    return pickle.dumps(partial(_run, inputs, pack(inputs.config)))


def _opener(version: str) -> Callable[[bytes, int], Any]:
    """Dask sends a nested function as code, so the check runs whatever the worker has installed."""

    def run(parcel: bytes, seed: int) -> Any:
        from controller.version import __version__ as installed

        if installed != version:
            raise ImportError(f"it has hoistway {installed}, and this is {version}")
        return pickle.loads(parcel)(seed)

    return run


def _run(inputs: Inputs, files: Mapping[str, bytes], seed: int) -> Outcome:
    with _ONE_RUN_AT_A_TIME, unpacked(inputs.config, files) as config:
        return run_job(Job(evolve(inputs, config=config), seed))
