"""For the tests that start real controllers."""

import shlex
import sys
import time

import pytest

HOISTWAY = [sys.executable, "-m", "controller"]
BROADCASTING = "--cars {} --broadcast 20000"  # only ever inside a host

needs_hosts = pytest.mark.usefixtures("hosts")


def driving(program, more=""):
    return f"{shlex.join([*HOISTWAY, 'drive', program])} --port {{port}} --id {{id}} {more}"


def soon(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.01)
