"""Play cases in fresh processes with different hash seeds, to check that the bytes repeat."""

import atexit
import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from controller.errors import PluginError
from controller.studies.fuzz.case import Case, play
from controller.studies.processes import kill_descendants, kill_orphans

HASH_SEEDS = (1, 2, 3, 4)  # with only two, a set of two has the same order half of the time


def repeats(case: Case) -> bool:
    twins = [_twin(hash_seed) for hash_seed in HASH_SEEDS]
    for twin in twins:
        with suppress(OSError):  # it is dead, and will give no digest
            print(json.dumps(case), file=twin.stdin, flush=True)
    digests = [twin.stdout.readline() for twin in twins if twin.stdout]
    for twin, digest in zip(twins, digests, strict=True):
        if not digest:
            _twin.cache_clear()
            raise PluginError(f"a process that reruns the cases died with exit code {twin.wait()}")
    return len(set(digests)) == 1


@cache
def _twin(hash_seed: int) -> "subprocess.Popen[str]":
    """It lives until its input closes, so it ends with its owner, however that ends."""
    path = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
    twin = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],  # -P: a user's random.py must not replace Python's
        env=os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": path},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    atexit.register(_close, twin)
    return twin


def _close(twin: "subprocess.Popen[str]") -> None:
    if twin.poll() is None:
        kill_descendants(twin.pid)
        twin.kill()
    twin.communicate()


def _serve() -> None:
    with os.fdopen(os.dup(1), "w") as digests:
        os.dup2(2, 1)  # what a plug-in or its processes print is no digest
        for line in sys.stdin:
            print(play(Case(*json.loads(line)), with_digest=True).digest, file=digests, flush=True)
    kill_orphans()


if __name__ == "__main__":
    _serve()
