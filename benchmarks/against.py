"""Time, as a share of another commit's. The two run in turns, as a machine's speed wanders.

python benchmarks/against.py COMMIT [ROW]...

One side is whichever hoistway this Python imports: the compiled build, if that is installed. The
other is that commit, interpreted. Both get the same configs, which state every door time. The
studies are timed by the wall clock on two cores, so they need a quiet machine.
"""

import io
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from speed import HERE, LARGE, Case, environment, first_line

ROOT = Path(__file__).parents[1]
CPU_OF_A_RUN = """
import sys, time
from controller.cli.main import hoistway
def run(*arguments):
    hoistway.main([*arguments, "--json", "--no-console"], standalone_mode=False)
import controller.kernel.trio_runner, controller.traffic.reader
run("office", "--duration=1")  # imports are start-up
start = time.process_time()
run(*sys.argv[1:])
print(time.process_time() - start)
"""
CPU_OF_STEPS = """
import sys, time, gymnasium
env = gymnasium.make("controller.learning:Hoistway-v0", config=sys.argv[1])
rows, _ = env.reset(seed=1)
start = time.process_time()
for _ in range(5000):
    env.unwrapped.action_masks()  # a trainer asks at every step
    rows, _, terminated, _, _ = env.step(rows[:, 1].argmin())
    if terminated:
        rows, _ = env.reset()
print(time.process_time() - start)
"""


def python(tree, *arguments):
    command = [sys.executable, "-P", *map(str, arguments)]
    return subprocess.run(command, env=environment(tree), capture_output=True, check=True).stdout


def cpu(program, *arguments):
    return lambda tree: float(python(tree, "-c", program, *arguments).split()[-1])


def wall(*arguments):
    def measure(tree):
        start = time.perf_counter()
        python(tree, "-m", "controller", *arguments, "--criteria=iso_office", "--jobs=2")
        return time.perf_counter() - start

    return measure


def rows(bench):
    """Returns each row's function, which gives a tree's seconds, and how often to call it."""

    def run(algorithm, keys, runner="inline"):
        settings = [f"--set={key}={value}" for key, value in keys.items()]
        settings += [f"--set=dispatch.algorithm={algorithm}", f"--runner={runner}"]
        return cpu(CPU_OF_A_RUN, bench.config, *settings), 5

    listed, configs = {"traffic.path": bench.arrivals}, ROOT / "configs"
    return {
        **{name: run(name, listed) for name in ("nearest_car", "eta", "destination", "lookahead")},
        "trio": run("nearest_car", listed, "trio"),
        "large_etd": run("etd", LARGE),
        "large_lookahead": run("lookahead", LARGE),
        "supertall": (cpu(CPU_OF_A_RUN, configs / "supertall.toml", "--runner=inline"), 5),
        "steps": (cpu(CPU_OF_STEPS, configs / "crites_barto.toml"), 5),
        "start": (partial(first_line, arguments=["--no-console"]), 15),
        "assess": (wall("assess", configs / "zoned_office.toml"), 1),
        "size": (wall("size", ROOT / "benchmarks/office_tower.toml"), 1),
    }


def compare(name, measure, repeats, other):
    ours, theirs = [], [measure(other)]
    for _ in range(repeats):
        ours.append(measure(HERE))
        theirs.append(measure(other))
    ratios = [2 * each / (theirs[n] + theirs[n + 1]) for n, each in enumerate(ours)]
    seconds = f"{median(ours):.2f} s against {median(theirs):.2f} s"
    print(f"{name}: {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}); {seconds}")


def main(commit, *names):
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", "--format=zip", commit], cwd=ROOT)
        ZipFile(io.BytesIO(archive)).extractall(other := Path(folder, "other"))
        every = rows(Case(Path(folder)))
        for name in names or every:
            compare(name, *every[name], other)


if __name__ == "__main__":
    main(*sys.argv[1:])
