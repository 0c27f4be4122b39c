"""For the tests that start real controllers."""

import shlex
import sys
import time
from contextlib import suppress

import psutil
import pytest

HOISTWAY = [sys.executable, "-m", "controller"]
BROADCASTING = "--cars {} --broadcast 20000"  # only ever inside a host

needs_hosts = pytest.mark.usefixtures("hosts")


def driving(program, more=""):
    return f"{shlex.join([*HOISTWAY, 'drive', program])} --port {{port}} --id {{id}} {more}"


def descendants(process, word=None):
    """Those with this word in their command, or all."""
    found = []
    for each in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if word is None or word in each.cmdline():
                found.append(each)
    return found


def soon(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.01)
