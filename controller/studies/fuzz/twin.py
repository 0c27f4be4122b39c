"""Play cases in fresh processes with different hash seeds, to check that the bytes repeat."""

import atexit
import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from controller.studies.fuzz.case import Case, play

HASH_SEEDS = (1, 2, 3, 4)  # with only two, a set of two has the same order half of the time


def repeats(case: Case) -> bool:
    twins = [_twin(os.getpid(), hash_seed) for hash_seed in HASH_SEEDS]
    for twin in twins:
        print(json.dumps(case), file=twin.stdin, flush=True)
    digests = [twin.stdout.readline() for twin in twins if twin.stdout]
    if not all(digests):
        raise ChildProcessError("a process that repeats the cases has died")
    return len(set(digests)) == 1


@cache
def _twin(owner: int, hash_seed: int) -> "subprocess.Popen[str]":
    """It lives until its input closes, so it ends with its owner, however that ends."""
    path = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
    twin = subprocess.Popen(
        [sys.executable, "-m", __name__],
        env=os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": path},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    atexit.register(twin.communicate)
    atexit.register(twin.kill)  # registered last, so run first
    return twin


if __name__ == "__main__":
    for line in sys.stdin:
        print(play(Case(*json.loads(line)), with_digest=True).digest, flush=True)
