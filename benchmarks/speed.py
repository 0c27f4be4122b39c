"""CPU per person, in units of one bare SimPy timeout measured alongside.

python benchmarks/speed.py [case] [dispatchers] [trace] [growth] [large] [supertall] [start] [fork]

It times whichever hoistway this Python imports: the compiled build, if that is installed.
"""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import simpy

import controller
from controller import Run, load_config, simulate
from controller.cli.main import hoistway
from controller.dispatch.algorithms.built_in import DISPATCHERS

HERE = Path(controller.__file__).parents[1]
REPEATS = 5
BUILDING = """
duration = 28800
building = {floors = 19, floor_height = 4.2, population = 50}
elevators = {count = 6, capacity = 16, speed = 3, acceleration = 1, jerk = 1.5, start_delay = 0}
doors = {opening = 1.8, closing = 2.8, dwell = 2, transfer = 1, closing_delay = 0}
dispatch.algorithm = "nearest_car"
traffic = {kind = "poisson", mix = [85, 10, 5], demand = 11.111111}  # 1,200 people an hour
"""
LARGE = {
    "duration": 600,
    "building.floors": 100,
    "building.population": 30,
    "elevators.count": 32,
    "elevators.speed": 8,
    "traffic.mix": [45, 45, 10],
    "traffic.demand": 13,
}
STARTS = {
    "to the first narrated line, live": ["--pace", "1"],
    "to the first narrated line, with no console": ["--no-console"],
}


def cpu(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def simpy_timeout(rounds=10_000, processes=20):
    def loop(env):
        while True:
            yield env.timeout(1)

    env = simpy.Environment()
    for _ in range(processes):
        env.process(loop(env))
    return cpu(lambda: env.run(until=rounds)) / (rounds * processes)


def command(*arguments):
    """The command line, in this process, so that start-up is left out."""
    with contextlib.redirect_stdout(io.StringIO()):
        hoistway.main([*map(str, arguments), "--json", "--no-console"], standalone_mode=False)


class Case:
    def __init__(self, folder):
        self.folder, self.config = folder, folder / "case.toml"
        self.config.write_text(BUILDING)
        self.arrivals = folder / "arrivals.csv"
        command(self.config, "--runner", "inline", "--passengers", self.arrivals)
        rows = [",".join(line.split(",")[1:4]) for line in self.arrivals.read_text().splitlines()]
        self.arrivals.write_text("\n".join(rows))
        self.people = len(rows) - 1

    def report(self, name, *arguments, repeats=REPEATS):
        arguments = (self.config, "--set", f"traffic.path={self.arrivals}", *arguments)
        report(name, arguments, self.people, repeats)


def report(name, arguments, people, repeats):
    """The median of several tries, each against the unit just before and after it."""
    tries = []
    for _ in range(repeats):
        before, each = simpy_timeout(), cpu(lambda: command(*arguments)) / people
        tries.append((each, (before + simpy_timeout()) / 2))
    each, unit = sorted(tries, key=lambda pair: pair[0] / pair[1])[repeats // 2]
    print(f"{name:24}{each / unit:7.0f} units{each * 1e6:7.0f} µs  (unit {unit * 1e6:.2f} µs)")


def case(bench):
    bench.report("inline", "--runner", "inline")
    bench.report("trio", "--runner", "trio", repeats=3)
    for name, config in [("this case", bench.config), ("three_floor", "three_floor")]:
        run = Run(load_config(config), history=False)
        clock, cycles = run.clock, 0
        for limit in run.to_end():
            for cycle in clock.cycles(limit, run.publish):
                cycles += 1
                for delivery in cycle:
                    delivery.actor.receive(clock.now, delivery.mail, clock.outbox)
            run.publish()
        each = cycles / run.summary.people.delivered
        print(f"delta cycles per delivered person, {name}: {each:.1f}")


def dispatchers(bench):
    for name in DISPATCHERS:
        bench.report(name, "--runner", "inline", "--set", f"dispatch.algorithm={name}", repeats=1)


def trace(bench):
    bench.report("inline with a trace", "--runner", "inline", "--trace", bench.folder / "t.jsonl")


def growth(bench):
    """Five short runs on each side of the long one, so that both take about as long."""

    def hours(count, demand):
        config = load_config(bench.config, {"duration": count * 3600, "traffic.demand": demand})
        return cpu(lambda: simulate(config))

    for name, demand in [("steady", 8), ("saturated", 40)]:
        ratios = []
        for _ in range(3):
            before = sum(hours(2, demand) for _ in range(5))
            long = hours(20, demand)
            ratios.append(10 * long / (before + sum(hours(2, demand) for _ in range(5))))
        print(f"{name}: ten times the people take {sorted(ratios)[1]:.1f} times the CPU")


def large(bench):
    for name in DISPATCHERS:
        config = load_config(bench.config, LARGE | {"dispatch.algorithm": name})
        took = cpu(lambda config=config: simulate(config))
        print(f"100 floors, 32 cars, ten minutes, {name}: {took:.1f} s")


def supertall(bench):
    people = simulate(load_config("supertall")).summary.people.arrived
    report("supertall, eta", ("supertall", "--runner", "inline"), people, REPEATS)


def first_line(tree, arguments):
    """Seconds from the command to its first narrated line."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "controller", "three_floor", *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tree, env=environment(tree), **pipes) as child:
        child.stdout.readline()
        took = time.perf_counter() - began
        child.communicate(b"quit\n")
    return took


def environment(tree):
    """Each tree keeps its compiled modules, as an installed one does."""
    return os.environ | {"PYTHONPATH": str(tree), "PYTHONDONTWRITEBYTECODE": ""}


def start(bench):
    for name, arguments in STARTS.items():
        took = median(first_line(HERE, arguments) for _ in range(9))
        print(f"{name}: {took:.2f} s (median)")


def fork(bench):
    run = Run(load_config("office"))
    run.advance(1800)
    print(f"a fork of office at 1,800 s: {median(cpu(run.fork) for _ in range(21)) * 1e3:.1f} ms")


PARTS = (case, dispatchers, trace, growth, large, supertall, start, fork)

if __name__ == "__main__":
    parts = {part.__name__: part for part in PARTS}
    with tempfile.TemporaryDirectory() as folder:
        bench = Case(Path(folder))
        for name in sys.argv[1:] or parts:
            parts[name](bench)
