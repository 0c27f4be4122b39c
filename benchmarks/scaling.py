"""How much faster a study is on two cores than on one. It needs a quiet machine.

python benchmarks/scaling.py [RUNS]
"""

import subprocess
import sys
import time

RUNS = 20  # about a minute on one core
STUDY = ["compare", "office", "--vary", "dispatch.algorithm=eta,etd", "--json"]


def timed(runs, jobs):
    """The whole command, as a user waits for it: start-up and statistics included."""
    command = [sys.executable, "-m", "controller", *STUDY, f"--runs={runs}", f"--jobs={jobs}"]
    start = time.perf_counter()
    answer = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    seconds = time.perf_counter() - start
    print(f"--jobs {jobs}: {seconds:.1f} s", flush=True)
    return seconds, answer


def main():
    runs = int(sys.argv[1]) if sys.argv[1:] else RUNS
    print("hoistway", *STUDY, "--runs", runs, flush=True)
    (one, first), (two, second) = timed(runs, 1), timed(runs, 2)
    if first != second:
        sys.exit("The two answers differ.")
    print(f"Two cores are {one / two:.2f} times as fast as one, with the same answer.")


if __name__ == "__main__":
    main()
