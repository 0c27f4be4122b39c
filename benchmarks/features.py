"""CPU seconds and peak memory of every feature, on a small and a large input, as a Markdown table.

python benchmarks/features.py [ROW]...

Each figure is that of a new process, start-up included, with the hoistway that this Python
imports. It needs Linux or macOS, and the extra `learning`.
"""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

FOLDER = TemporaryDirectory()
# Modules stay compiled, as those of an installed package do.
ENVIRONMENT = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024  # in the unit of `ru_maxrss`

WRITE_WORKBOOK = """
import datetime, random, sys, openpyxl
book, rows, draw = openpyxl.Workbook(write_only=True), int(sys.argv[2]), random.Random(1)
sheet, start = book.create_sheet(), datetime.datetime(2026, 3, 2, 7)
sheet.append(["time", "from", "to"])
for row in range(rows):
    sheet.append([start + datetime.timedelta(seconds=6 * row), *draw.sample(range(1, 17), 2)])
book.save(sys.argv[1])
"""
FORK = """
import sys
from controller import Run, load_config
run = Run(load_config(sys.argv[1]))
run.advance(1800)
for _ in range(100):
    run.fork()
"""
STEP = """
import sys, gymnasium
env = gymnasium.make("controller.learning:Hoistway-v0", config=sys.argv[1])
rows, _ = env.reset()
for _ in range(5000):
    env.unwrapped.action_masks()  # a trainer asks at every step
    rows, _, terminated, _, _ = env.step(rows[:, 1].argmin())
    if terminated:
        rows, _ = env.reset()
"""


def python(*arguments, missed=False):
    """Runs a Python, and returns its CPU seconds and its peak megabytes.

    With `missed`, a limit may be missed, so status 1 is no failure.
    A child's peak is never below its parent's, so this process imports nothing large.
    """
    command = [sys.executable, "-P", *map(str, arguments)]
    nothing = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    child = subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, **nothing)
    complaint = child.stderr.read().decode()
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, missed):
        sys.exit(f"{' '.join(command)} failed:\n{complaint}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MEGABYTE


def hoistway(*arguments, missed=False):
    return python("-m", "controller", *arguments, missed=missed)


def assess(arguments, *options):
    return hoistway("assess", *arguments.split(), "--jobs", 1, *options, missed=True)


def run(config, *options):
    return hoistway(config, "--no-console", *options)


def scratch(name):
    return Path(FOLDER.name, name)


@cache
def trace_of(config):
    run(config, "--quiet", "--trace", path := scratch(f"{config}.jsonl"))
    return path


@cache
def workbook_of(rows):
    python("-c", WRITE_WORKBOOK, path := scratch(f"{rows}.xlsx"), rows)
    return path


@cache
def lab_program():
    hoistway("configs", "ttk4145.py", "--out", path := scratch("ttk4145.py"))
    return f"{path}:Elevator"


RUNS = "office", "supertall"
# Each row has its title, the function that measures it, and its small and its large input.
ROWS = {
    "start": ("a run of one second", lambda x: run(x, "--quiet", "--duration", 1), *RUNS),
    "help": ("`--help`", lambda x: hoistway(*x.split()), "run --help", "--help"),
    "quiet": ("`--quiet`", lambda x: run(x, "--quiet"), *RUNS),
    "narrated": ("narrated, under trio", run, *RUNS),
    "trace": ("`--quiet --trace`", lambda x: run(x, "--quiet", "--trace", scratch("t")), *RUNS),
    "report": ("`--quiet --report`", lambda x: run(x, "--quiet", "--report", scratch("r")), *RUNS),
    "explain": ("`explain`", lambda x: hoistway("explain", trace_of(x)), *RUNS),
    "replay": ("`replay`", lambda x: hoistway("replay", trace_of(x)), *RUNS),
    "workbook": (
        "reading a workbook, by rows",
        lambda x: run("office", "--quiet", "--duration=1", f"--set=traffic.path={workbook_of(x)}"),
        1000,
        100_000,
    ),
    "zones": (
        "`calculate`",
        lambda x: hoistway("calculate", *x.split()),
        "tower --zones 2",
        "tower --zones 8 --set building.floors=100",
    ),
    "fuzz": (
        "`fuzz`, on one core",
        lambda x: hoistway("fuzz", *x.split(), "--jobs", 1, "--out", scratch("failures")),
        "three_floor --runs 50",
        "--runs 50",
    ),
    "populations": ("populations, `--quiet`", lambda x: run(x, "--quiet"), "hospital", "mixed_use"),
    "client": (
        "`assess --runs 2 --duration 900 --report`, on one core",
        lambda x: assess(x, "--runs", 2, "--duration", 900, "--report", scratch("client")),
        "office --criteria iso_office",
        "mixed_use",
    ),
    "judge": (
        "`judge --program`, by cars",
        lambda x: hoistway("judge", "--rules=ttk4145", "--program", lab_program(), "--cars", x),
        1,
        3,
    ),
    "challenge": (
        "`challenge`",
        lambda x: hoistway("challenge", *x.split(), missed=True),
        "short_trips --algorithm oldest_first",
        "lost_packets --algorithm lookahead",
    ),
    "fork": ("half an hour, then 100 forks", lambda x: python("-c", FORK, x), *RUNS),
    "step": (
        "5,000 steps of the environment",
        lambda x: python("-c", STEP, x),
        "crites_barto",
        "tower",
    ),
}


def main(names):
    if unknown := [name for name in names if name not in ROWS]:
        sys.exit(f"there is no row {unknown[0]}; choose from {', '.join(ROWS)}")
    print("| feature | small input | CPU s | MB | large input | CPU s | MB |")
    print("|---|---|--:|--:|---|--:|--:|")
    for name in names or ROWS:
        title, measure, *inputs = ROWS[name]
        measure(inputs[0])  # the first time, modules may have to be compiled
        cells = ["`{}` | {:.2f} | {:.0f}".format(each, *measure(each)) for each in inputs]
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with FOLDER:
        main(sys.argv[1:])
