"""Every dispatcher on the same people: the table in docs/dispatch.md.

python benchmarks/dispatchers.py [ALGORITHM ...]
"""

import sys
import time
from statistics import mean

from scipy import stats

from controller import load_config, simulate
from controller.dispatch.built_in import DISPATCHERS
from controller.studies.pool import each_result

SEEDS = range(1, 31)
CASES = {
    "down only": ("crites_barto", {}),
    "2 up a minute": ("crites_barto", {"traffic.rates.1": 2}),
    "4 up a minute": ("crites_barto", {"traffic.rates.1": 4}),
    "office, up-peak": ("office", {"duration": 1800}),
    "office, lunch": ("office", {"duration": 1800, "traffic.pattern": "lunch"}),
}
HEADS = (
    "wait | wait to board | its square | worst wait | time to destination | kWh | CPU, s an hour"
)


def measure(config):
    start = time.process_time()
    summary = simulate(config).summary
    assert not summary.violations
    return [
        summary.wait.mean,
        summary.wait_to_board.mean,
        summary.squared_wait_to_board.mean,
        summary.wait.max,
        summary.time_to_destination.mean,
        summary.energy_kwh,
        (time.process_time() - start) * 3600 / config.duration,
    ]


def interval(values):
    digits = 0 if mean(values) >= 100 else 1
    half = stats.sem(values) * stats.t.ppf(0.975, len(values) - 1)
    return f"{mean(values):.{digits}f} ± {half:.{digits}f}"


if __name__ == "__main__":
    print(f"| case | dispatcher | {HEADS} |\n{'|---' * 9}|")
    for case, (name, keys) in CASES.items():
        for algorithm in sys.argv[1:] or DISPATCHERS:
            chosen = keys | {"dispatch.algorithm": algorithm}
            configs = [load_config(name, chosen | {"seed": seed}) for seed in SEEDS]
            rows = [row for _, row in sorted(each_result(measure, configs, None))]
            cells = " | ".join(map(interval, zip(*rows, strict=True)))
            print(f"| {case} | `{algorithm}` | {cells} |", flush=True)
