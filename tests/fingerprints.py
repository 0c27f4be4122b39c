"""Prints a digest of the trace and the summary of many random runs, to compare the two builds.

python -m tests.fingerprints [CASES]
"""

import json
import sys
from hashlib import sha256

from controller import Run, load_config
from controller.studies.fuzz.campaign import Batch

OTHER_MODELS = ("three_floor", "operator", "rounds", "state_machine", "request_queue")


def fingerprint(case):
    digest, run = sha256(), Run(case.load_config(), warn=None)
    run.trace_to(lambda text: digest.update(text.encode()))
    run.drive(run.script.play(case.script, "the drawn script"))
    digest.update(json.dumps([run.summary, run.passengers]).encode())
    return digest.hexdigest()[:16]


def main(cases=200):
    batches = {"random": Batch(None, {}, 1, range(cases))}
    batches |= {name: Batch(load_config(name), {}, 1, range(cases // 20)) for name in OTHER_MODELS}
    for name, batch in batches.items():
        for number in batch.numbers:
            print(name, number, fingerprint(batch.case(*batch.draw(number))))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
