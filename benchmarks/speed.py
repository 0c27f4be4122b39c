"""CPU per person, in units of one bare SimPy timeout measured alongside.

python benchmarks/speed.py [case] [dispatchers] [trace] [growth] [large] [start]
"""

import contextlib
import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import simpy

from controller import load_config, simulate
from controller.cli.main import hoistway
from controller.dispatch.built_in import DISPATCHERS
from controller.kernel.inline_runner import InlineRunner
from controller.simulation.inputs import read_inputs
from controller.simulation.simulation import Simulation

REPEATS = 5
BUILDING = """
duration = 28800
building = {floors = 19, floor_height = 4.2, population = 50}
elevators = {count = 6, capacity = 16, speed = 3, acceleration = 1, jerk = 1.5}
doors = {opening = 1.8, closing = 2.8, dwell = 2, transfer = 1}
dispatch.algorithm = "nearest_car"
traffic = {kind = "poisson", mix = [85, 10, 5], demand = 11.111111}  # 1,200 people an hour
"""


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
        """The median of several tries, each against the unit just before and after it."""
        arguments = (self.config, "--set", f"traffic.path={self.arrivals}", *arguments)
        tries = []
        for _ in range(repeats):
            before, each = simpy_timeout(), cpu(lambda: command(*arguments)) / self.people
            tries.append((each, (before + simpy_timeout()) / 2))
        each, unit = sorted(tries, key=lambda pair: pair[0] / pair[1])[repeats // 2]
        print(f"{name:24}{each / unit:7.0f} units{each * 1e6:7.0f} µs  (unit {unit * 1e6:.2f} µs)")


def case(bench):
    bench.report("inline", "--runner", "inline")
    bench.report("trio", "--runner", "trio", repeats=3)
    for name, config in [("this case", bench.config), ("three_floor", "three_floor")]:
        simulation = Simulation(read_inputs(load_config(config)))
        clock, cycles = simulation.clock, 0
        InlineRunner(clock)
        for limit in simulation.finish():
            for cycle in clock.cycles(limit):
                cycles += 1
                for actor, mail in cycle:
                    actor.receive(clock.now, mail)
            clock.flush()
        each = cycles / simulation.summary().people.delivered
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
    building = {"building.floors": 100, "elevators.count": 32, "building.population": 30}
    building |= {"elevators.speed": 8, "traffic.pattern": "lunch", "duration": 600}
    for name in DISPATCHERS:
        config = load_config("office", building | {"dispatch.algorithm": name})
        print(
            f"100 floors, 32 cars, ten minutes, {name}: {cpu(lambda c=config: simulate(c)):.0f} s"
        )


def start(bench):
    def first_line():
        began = time.perf_counter()
        arguments = [sys.executable, "-m", "controller", "three_floor", "--pace", "1"]
        with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            took = time.perf_counter() - began
            child.communicate(b"quit\n")
        return took

    print(f"to the first narrated line: {sorted(first_line() for _ in range(9))[4]:.2f} s (median)")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (case, dispatchers, trace, growth, large, start)}
    with tempfile.TemporaryDirectory() as folder:
        bench = Case(Path(folder))
        for name in sys.argv[1:] or parts:
            parts[name](bench)
