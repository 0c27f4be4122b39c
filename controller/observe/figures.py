"""The shape of a summary. Each part is the dict that `--json` prints, readable by attribute too."""

from collections.abc import Sequence
from math import fsum
from typing import Any


class Record(dict[str, Any]):
    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Figures(Record):
    count: int
    mean: float | None
    p50: float | None
    p95: float | None
    max: float | None


class People(Record):
    arrived: int
    delivered: int
    evacuated: int
    waiting: int
    riding: int
    turned_away: int


class Violation(Record):
    rule: str
    t: float
    car: int | None
    person: int | None
    message: str
    events: list[dict[str, Any]]


class Summary(Record):
    people: People
    wait: Figures
    wait_to_board: Figures
    total_wait: Figures
    transit: Figures
    time_to_destination: Figures
    time_to_exit: Figures
    longest_unfinished_wait: float | None
    saturated: bool
    idle_beside_queue: float | None
    stalled: bool
    violations: list[Violation]
    classic: Record
    long_waits: Record
    squared_wait_to_board: Record
    energy_kwh: float | None
    starts: int
    empty_runs: int | None
    floors_travelled: int
    floors: list[Record]
    cars: list[Record]
    banks: Record
    worst_5_minutes: Record
    skipped_rows: int


def saturated_banks(summary: Summary) -> list[str]:
    """Names the banks that saturated, where there are several to tell apart."""
    banks = summary.get("banks", {})
    return [name for name, bank in banks.items() if bank.saturated] if len(banks) > 1 else []


def mean(values: Sequence[float]) -> float | None:
    # fsum is exact; the built-in sum of floats differs between Python versions.
    return round(fsum(values) / len(values), 6) if values else None


def percentile(ordered: Sequence[float], share: float) -> float:
    """Interpolates between the two nearest ranks, as NumPy and spreadsheets do."""
    below, fraction = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return round(low + fraction * (high - low), 6)


def figures(values: Sequence[float]) -> Figures:
    ordered = sorted(values)
    shares = {"p50": 0.5, "p95": 0.95, "max": 1}
    ranks = {name: percentile(ordered, at) if ordered else None for name, at in shares.items()}
    return Figures(count=len(ordered), mean=mean(ordered), **ranks)
