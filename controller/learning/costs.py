"""What a run has cost so far. A reward is minus its growth since the last step.

Each counts everyone in the building, in the warm-up too, and grows while they wait. So a person
who is never served is paid for all the same.
"""

from collections.abc import Callable
from functools import partial

from controller.analysis.audit import Audit
from controller.simulation.simulation import Simulation

Cost = Callable[[float], float]  # up to this time, which is the run's own


def _wait(simulation: Simulation) -> Cost:
    return simulation.audit.statistics.waiting.seconds


def _squared_wait(simulation: Simulation) -> Cost:
    return simulation.audit.statistics.waiting.squared_seconds


def _journey(simulation: Simulation) -> Cost:
    return simulation.audit.statistics.under_way.seconds


def _energy(simulation: Simulation) -> Cost:
    return partial(_kilowatt_hours, simulation.audit)


def _kilowatt_hours(audit: Audit, now: float) -> float:
    return audit.energy_kwh(now) or 0.0


COSTS = {"wait": _wait, "squared_wait": _squared_wait, "journey": _journey, "energy": _energy}
