"""Every dispatcher on the same people: the table in docs/dispatchers_compared.md.

python benchmarks/dispatchers.py [ALGORITHM ...]
"""

import sys

from loky import get_reusable_executor

from controller import load_config, simulate
from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.studies.intervals import estimate

SEEDS = range(1, 31)
CASES = {
    "down only": ("crites_barto", {}),
    "2 up a minute": ("crites_barto", {"traffic.rates.1": 2}),
    "4 up a minute": ("crites_barto", {"traffic.rates.1": 4}),
    "office, up-peak": ("office", {"duration": 1800}),
    "office, lunch": ("office", {"duration": 1800, "traffic.pattern": "lunch"}),
}
HEADS = "wait | wait to board | its square | worst wait | time to destination | time to exit | kWh"


def measure(config):
    summary = simulate(config).summary
    assert not summary.violations
    return [
        summary.wait.mean,
        summary.wait_to_board.mean,
        summary.squared_wait_to_board.mean,
        summary.wait.max,
        summary.time_to_destination.mean,
        summary.time_to_exit.mean,
        summary.energy_kwh,
    ]


def interval(values):
    each = estimate(values)
    digits = 0 if each.mean >= 100 else 1
    return f"{each.mean:.{digits}f} ± {each.high - each.mean:.{digits}f}"


if __name__ == "__main__":
    print(f"| case | dispatcher | {HEADS} |\n{'|---' * 9}|")
    for case, (name, keys) in CASES.items():
        for algorithm in sys.argv[1:] or DISPATCHERS:
            chosen = keys | {"dispatch.algorithm": algorithm}
            configs = [load_config(name, chosen | {"seed": seed}) for seed in SEEDS]
            rows = list(get_reusable_executor().map(measure, configs))
            cells = " | ".join(map(interval, zip(*rows, strict=True)))
            print(f"| {case} | `{algorithm}` | {cells} |", flush=True)
