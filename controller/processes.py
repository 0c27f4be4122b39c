"""Ends the processes that a plug-in or a lab controller has started, so that none outlives us."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import cache

import psutil

CHECK_PARENT_EVERY_S = 0.5

# No plug-in has been loaded yet, so these are the shell's, such as the tee in `> >(tee log)`.
_INHERITED = psutil.Process().children()


def kill_descendants(pid: int) -> None:
    for process in family(pid)[1:]:
        with suppress(psutil.Error):
            process.kill()


def kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):  # it is empty; macOS says the second
            os.killpg(leader, signal.SIGKILL)


def kill_orphans() -> None:
    """Ends what a plug-in has left running in this process, which is about to exit."""
    # multiprocessing ends its daemons itself, and a Pool can hang if they go first.
    daemons = {child.pid for child in multiprocessing.active_children() if child.daemon}
    for child in psutil.Process().children():
        if child not in _INHERITED and child.pid not in daemons:
            for process in family(child.pid):
                with suppress(psutil.Error):
                    process.terminate()  # a resource tracker ignores this, and goes on to clean up


@cache
def kill_orphans_at_exit() -> None:
    atexit.register(kill_orphans)


def die_with(parent: int) -> None:
    """Ends this process and all that it starts if its parent is killed, and so cannot end them."""
    if sys.platform != "win32":
        os.setsid()  # by its group, `kill_group` finds what it has started even after its death

    def watch() -> None:
        while (now := psutil.Process().parent()) and now.pid == parent:
            time.sleep(CHECK_PARENT_EVERY_S)
        kill_descendants(os.getpid())
        kill_group(os.getpid())
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def family(pid: int) -> list[psutil.Process]:
    """Returns the process, and then its descendants."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []
