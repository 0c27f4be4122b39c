"""What parking gains and costs under `eta`: the table in docs/dispatchers_compared.md.

python benchmarks/parking.py
"""

from dispatchers import SEEDS, interval
from loky import get_reusable_executor

from controller import load_config, simulate
from controller.building.site import Site
from controller.design.calculation import Calculation

POLICIES = ("none", "auto", "lobby")
ENTRANCES = {"building.lobby": 3, "building.entrances": {"1": 10, "2": 20, "3": 70}}


def pure(share, cars, keys=()):
    """A pure up-peak, at that share of the formula's capacity."""
    keys = {"traffic.mix": [100, 0, 0], "elevators.count": cars, **dict(keys)}
    config = load_config("office", keys)
    capacity = Calculation.of(config).banks["main"].textbook.capacity
    demand = 100 * share * capacity / sum(Site.of(config).population)
    return keys | {"traffic.demand": demand}


CASES = {
    "up-peak, 85/10/5": {},
    "lunch": {"traffic.pattern": "lunch"},
    "down-peak": {"traffic.pattern": "down_peak"},
    "12 cars, pure, demand 18": pure(1, 12) | {"traffic.demand": 18},
    "6 cars, pure, at 80%": pure(0.8, 6),
    "16 cars, pure, at 80%": pure(0.8, 16),
    "8 cars, three entrances, at 70%": pure(0.7, 8, ENTRANCES),
}


def measure(config):
    summary = simulate(config).summary
    assert not summary.violations
    return summary.wait.mean, summary.energy_kwh, summary.saturated


if __name__ == "__main__":
    heads = [f"{figure}, `{policy}`" for figure in ("wait", "kWh") for policy in POLICIES]
    print(f"| case | {' | '.join(heads)} |\n{'|---' * 7}|")
    for case, keys in CASES.items():
        waits, energies = [], []
        for policy in POLICIES:
            chosen = keys | {"duration": 1800, "dispatch.options.eta.parking": policy}
            configs = [load_config("office", chosen | {"seed": seed}) for seed in SEEDS]
            rows = list(get_reusable_executor().map(measure, configs))
            wait, energy, saturated = zip(*rows, strict=True)
            waits.append(interval(wait) + "*" * any(saturated))
            energies.append(f"{sum(energy) / len(energy):.1f}")
        print(f"| {case} | {' | '.join([*waits, *energies])} |", flush=True)
