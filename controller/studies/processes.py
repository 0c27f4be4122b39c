"""Start processes safely, and end the ones that a plug-in has started."""

import atexit
import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import resource_tracker
from types import ModuleType

import psutil

SAFE_PATH = "PYTHONSAFEPATH"

# No plug-in has been loaded yet, so these are the shell's, such as the tee in `> >(tee log)`.
_INHERITED = psutil.Process().children()


@contextmanager
def safe_path() -> Iterator[None]:
    """Python starts as with -P, or a `random.py` in the working folder would replace its own.

    multiprocessing writes its children's command lines itself, so this goes by the environment.
    """
    before = os.environ.get(SAFE_PATH)
    os.environ[SAFE_PATH] = "1"
    try:
        yield
    finally:
        restore_safe_path(before)


def restore_safe_path(value: str | None) -> None:
    if value is None:
        del os.environ[SAFE_PATH]
    else:
        os.environ[SAFE_PATH] = value


@contextmanager
def main_hidden() -> Iterator[None]:
    """A process that is spawned meanwhile finds no main script to run again."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Ctrl-C waits, here and in a new worker, which needs a moment before it can ignore it."""
    if sys.platform == "win32":
        yield
        return
    with safe_path():
        resource_tracker.ensure_running()  # starting it lifts the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def lead_a_group() -> None:
    """By its group, `kill_group` finds what this process has started even after it has died."""
    if sys.platform != "win32":
        os.setsid()


def kill_descendants(pid: int) -> None:
    for process in _family(pid)[1:]:
        with suppress(psutil.Error):
            process.kill()


def kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):  # it is empty; macOS says the second
            os.killpg(leader, signal.SIGKILL)


def end_strays() -> None:
    """End what a plug-in has left running in this process, which is about to exit."""
    # multiprocessing ends its daemons itself, and a Pool can hang if they go first.
    daemons = {child.pid for child in multiprocessing.active_children() if child.daemon}
    strays = [
        child
        for child in psutil.Process().children()
        if child not in _INHERITED and child.pid not in daemons
    ]
    for stray in strays:
        for process in _family(stray.pid):
            with suppress(psutil.Error):
                process.terminate()  # the resource tracker ignores this, and goes on to clean up


@cache
def end_strays_at_exit() -> None:
    atexit.register(end_strays)


def _family(pid: int) -> list[psutil.Process]:
    """The process, and then its descendants."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []
