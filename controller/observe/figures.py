"""The shape of a summary, and what its figures mean.

Each part is the dict that `--json` prints, readable by attribute too. Studies take any number in it
by its dotted name, such as `wait.mean`.
"""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from math import ceil, fsum
from typing import Any, Literal, NamedTuple

LONGEST_DRAWN_S = 600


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
    # How many took at most 0, 1, 2 ... seconds, for `spread`. It is an attribute, so not in JSON.
    within: Sequence[int] = ()


class People(Record):
    arrived: int
    delivered: int
    evacuated: int
    waiting: int
    riding: int
    turned_away: int
    gave_up: int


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
    populations: Record
    worst_5_minutes: Record
    skipped_rows: int


class Meaning(NamedTuple):
    """How a study names a figure, and judges it."""

    words: str
    unit: str = ""
    better: Literal["less", "more"] | None = "less"


_TIMES = {
    "wait": "waiting time",
    "wait_to_board": "waiting time until boarding",
    "total_wait": "total waiting time",
    "transit": "transit time",
    "time_to_destination": "time to destination",
    "time_to_exit": "time until stepping out",
}
_STATISTICS = {
    "mean": Meaning("mean {}", "s"),
    "p50": Meaning("median {}", "s"),
    "p95": Meaning("95th percentile of {}", "s"),
    "max": Meaning("longest {}", "s"),
    "count": Meaning("people whose {} was measured", better=None),
}
# By dotted name, without the bank, floor or car.
_MEANINGS = {
    f"{time}.{statistic}": form._replace(words=form.words.format(words))
    for time, words in _TIMES.items()
    for statistic, form in _STATISTICS.items()
} | {
    "people.arrived": Meaning("people arrived", better=None),
    "people.delivered": Meaning("people delivered", better="more"),
    "people.evacuated": Meaning("people evacuated", better=None),
    "gave_up": Meaning("people who gave up"),
    "worst_5_minutes.wait": Meaning("mean waiting time in the worst 5 minutes", "s"),
    "worst_5_minutes.time_to_destination": Meaning(
        "mean time to destination in the worst 5 minutes", "s"
    ),
    "long_waits.over_60": Meaning("share of waits over 60 s"),
    "long_waits.over_90": Meaning("share of waits over 90 s"),
    "squared_wait_to_board.mean": Meaning("mean squared waiting time until boarding", "s²"),
    "longest_unfinished_wait": Meaning("longest unfinished wait", "s"),
    "idle_beside_queue": Meaning("idle time beside a long queue", "s"),
    "energy_kwh": Meaning("energy", "kWh"),
    "interval": Meaning("interval between departures", "s"),
    "round_trip": Meaning("round trip time", "s"),
    "lobby_load": Meaning("mean load from the lobby", "places", better=None),
    "queue.mean": Meaning("mean queue", "people"),
    "queue.max": Meaning("longest queue", "people"),
    "loading.mean": Meaning("mean car loading"),
    "loading.max": Meaning("highest car loading"),
    "capacity": Meaning("handling capacity", "people in 5 min", better="more"),
    "capacity_percent": Meaning("handling capacity", "% in 5 min", better="more"),
    "distance": Meaning("distance", "m"),
    "people": Meaning("people", better=None),
    "mean_load": Meaning("mean load", better=None),
    "max_load": Meaning("max load", better=None),
    "classic.people_completed": Meaning("people completed", better="more"),
    "classic.total_requests": Meaning("total requests", better="more"),
    "classic.total_people": Meaning("total people", better=None),
    "classic.num_iterations": Meaning("num iterations", better=None),
}


def meaning(name: str) -> Meaning:
    """Looks a figure up by how its name ends. Any other goes by its name, and less is better."""
    parts = name.split(".")
    for start in range(len(parts)):
        if found := _MEANINGS.get(".".join(parts[start:])):
            return found
    return Meaning(name.removeprefix("classic.").replace(".", " ").replace("_", " "))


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


def figures(values: Sequence[float], with_spread: bool = False) -> Figures:
    ordered = sorted(values)
    shares = {"p50": 0.5, "p95": 0.95, "max": 1}
    ranks = {name: percentile(ordered, at) if ordered else None for name, at in shares.items()}
    found = Figures(count=len(ordered), mean=mean(ordered), **ranks)
    if with_spread and found.max is not None:
        seconds = range(min(ceil(found.max), LONGEST_DRAWN_S) + 1)
        # Times are whole microseconds, but for the error of a subtraction.
        found.within = array("I", [bisect_right(ordered, s + 5e-7) for s in seconds])
    return found


def spread(runs: Sequence[Figures]) -> list[float]:
    """Pools one time over runs, and returns the shares that took at most 0, 1, 2 ... seconds."""
    total = sum(run.count for run in runs)
    return [
        sum(run.within[s] if s < len(run.within) else run.count for run in runs) / total
        for s in range(max((len(run.within) for run in runs), default=0))
    ]
