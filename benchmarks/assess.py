"""How long a user waits for a whole assessment on two cores. It needs a quiet machine.

python benchmarks/assess.py
"""

import os
import subprocess
import sys
import time

STUDY = ["assess", "zoned_office", "--criteria", "iso_office", "--jobs", "2"]

if __name__ == "__main__":
    print("hoistway", *STUDY, flush=True)
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "controller", *STUDY], check=True)
    times = os.times()
    cpu = times.children_user + times.children_system
    print(f"It took {time.perf_counter() - start:.0f} s, and {cpu:.0f} s of CPU.")
