"""Run a study's jobs on a Dask cluster, whose workers share no disk with the user."""

import asyncio
import logging
import pickle
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from attrs import evolve

from controller.errors import InputError, quoted
from controller.simulation.inputs import Inputs
from controller.studies.plugin_files import pack, unpacked
from controller.studies.runs import Job, Outcome, Workers, WorkersLostError, run_job
from controller.version import __version__

CONNECT_WITHIN_S = 4
FIRST_WORKER_WITHIN_S = 10
WITHOUT_WORKERS_S = 60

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
    try:
        asyncio.run(_knock(address))
        client = connect(address, timeout=CONNECT_WITHIN_S, set_as_default=False)
    except OSError:
        raise InputError(f"{place}: no Dask scheduler answers there") from None
    except Exception as error:  # a malformed address raises one of many kinds
        raise InputError(f"{place}: cannot connect: {error}") from None
    try:
        _check_workers(client, place)
        yield partial(_each_outcome, client)
    finally:
        with suppress(OSError):
            client.close()  # the scheduler then drops the jobs that are left


async def _knock(address: str) -> None:
    """A client that failed to connect can hang and print a traceback when it is collected."""
    from distributed.comm import core

    connect: Any = core.connect  # it has no types
    comm = await asyncio.wait_for(connect(address), CONNECT_WITHIN_S)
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
    # Each variant is sent once. It goes as a task, since scattered data would die with a worker.
    variants = {id(job.inputs): job.inputs for job in jobs}
    parcels = {key: pickle.dumps((each, pack(each.config))) for key, each in variants.items()}
    finished: SimpleQueue[Any] = SimpleQueue()
    try:
        sent = {key: client.submit(pickle.loads, data, pure=False) for key, data in parcels.items()}
        arguments = [sent[id(job.inputs)] for job in jobs], [job.seed for job in jobs]
        futures = client.map(_run_parcel, *arguments, pure=False)
        indexes = {future.key: index for index, future in enumerate(futures)}
        for future in futures:
            future.add_done_callback(finished.put)
        for _ in jobs:
            future = _next_finished(client, finished)
            yield indexes[future.key], _outcome(future)
            future.release()
    except Exception as error:  # Dask has many ways of saying so, some a bare Exception
        if client.status == "running" and not isinstance(error, OSError | CancelledError):
            raise
        raise WorkersLostError("the connection to the cluster's scheduler was lost") from None


def _next_finished(client: Any, finished: SimpleQueue[Any]) -> Any:
    """Dask reruns a dead worker's jobs elsewhere, but would wait for ever if none were left."""
    seconds_without = 0
    while seconds_without < WITHOUT_WORKERS_S:
        with suppress(Empty):
            return finished.get(timeout=1)
        seconds_without = 0 if client.nthreads() else seconds_without + 1
    raise WorkersLostError(f"the cluster has had no workers for {WITHOUT_WORKERS_S} s")


def _outcome(future: Any) -> Outcome:
    from distributed import KilledWorker

    if isinstance(error := future.exception(), KilledWorker):
        return "every worker that took it died"
    if error is not None:
        return f"the cluster could not run it: {type(error).__name__}: {error}"
    outcome: Outcome = future.result()
    return outcome


def _version() -> str:
    return __version__


def _run_parcel(parcel: tuple[Inputs, Mapping[str, bytes]], seed: int) -> Outcome:
    inputs, files = parcel
    with _ONE_RUN_AT_A_TIME, unpacked(inputs.config, files) as config:
        return run_job(Job(evolve(inputs, config=config), seed))
