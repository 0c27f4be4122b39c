"""How long a verdict takes by the wall clock. It needs Linux's namespaces.

python benchmarks/lab_judge.py [RUNS] [--busy]

With --busy, a loop spins on each core meanwhile. The controllers are sound, so none may fail.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from contextlib import ExitStack
from tempfile import TemporaryDirectory

from controller.config.files import shipped_examples
from controller.lab.hosts import try_a_host

HOISTWAY = [sys.executable, "-m", "controller"]
CASES = {
    "one car, at a fixed port": ("ttk4235", 1, ""),
    "three cars that broadcast": (
        "ttk4145",
        3,
        "--port {port} --id {id} --cars 3 --broadcast 20000",
    ),
}


def judge(rules, cars, options, folder):
    drive = shlex.join([*HOISTWAY, "drive", f"{shipped_examples()[f'{rules}.py']}:Elevator"])
    command = ["judge", f"--rules={rules}", f"--cars={cars}", f"--controller={drive} {options}"]
    began = time.perf_counter()
    done = subprocess.run([*HOISTWAY, *command, "--json"], cwd=folder, capture_output=True)
    return json.loads(done.stdout), time.perf_counter() - began


if __name__ == "__main__":
    runs = int(next((word for word in sys.argv[1:] if word.isdecimal()), 1))
    with TemporaryDirectory() as folder, ExitStack() as stack:
        try_a_host(folder)  # or else the broadcasts would go to the real network
        for _ in range(os.cpu_count() if "--busy" in sys.argv else 0):
            stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        for _ in range(runs):
            for name, case in CASES.items():
                answer, seconds = judge(*case, folder)
                found = [f"{each['level']}: {each['happened']}" for each in answer["findings"]]
                print(f"{name}: {answer['verdict']} in {seconds:.0f} s", *found, flush=True)
