"""Worker processes that wait between calls, as starting them takes longer than a short study."""

import multiprocessing
import os
import sys
from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path

from controller.studies.plugin_files import is_own_module
from controller.studies.pool import Crew
from controller.studies.runs import Job, Outcome, Workers, run_job


def kept_workers(processes: int | None) -> Workers:
    def outcomes(jobs: Sequence[Job]) -> Generator[tuple[int, Outcome], None, None]:
        # A daemon, such as a worker of the caller's own pool, may start no processes.
        if processes == 1 or multiprocessing.current_process().daemon:
            yield from enumerate(map(run_job, jobs))
            return
        idle, surroundings = _idle_crews(os.getpid()), _surroundings()
        crew = _take(idle, surroundings)
        try:
            yield from crew.each_result(jobs, processes, lost=str)
        except BaseException:
            crew.dismiss()
            raise
        idle.append((surroundings, crew))

    return outcomes


_Idle = list[tuple[object, Crew[Job, Outcome]]]  # as many as threads have called at once


@cache
def _idle_crews(pid: int) -> _Idle:
    """By process, as one that was forked cannot use its parent's."""
    idle: _Idle = []
    # Unlike atexit, this comes before multiprocessing waits for its children, in a child too.
    Finalize(None, _dismiss_all, [idle], exitpriority=0)
    return idle


def _dismiss_all(idle: _Idle) -> None:
    while idle:
        idle.pop()[1].dismiss()


def _take(idle: _Idle, surroundings: object) -> Crew[Job, Outcome]:
    with suppress(IndexError):
        started_in, crew = idle.pop()
        if started_in == surroundings:
            return crew
        crew.dismiss()
    return Crew(run_job, with_main=False)


def _surroundings() -> object:
    """What a worker takes over when it starts. Once that has changed, the worker is out of date."""
    edited = {}
    for name, module in sys.modules.copy().items():
        if is_own_module(name):
            with suppress(OSError):
                edited[name] = Path(str(module.__file__)).stat().st_mtime_ns
    return Path.cwd(), list(sys.path), dict(os.environ), edited
