"""The calculation that stands beside an assessment, against the criteria's own figures."""

from collections.abc import Iterator
from typing import NamedTuple

from controller.analysis.calculation.results import Results
from controller.config.criteria import Criteria
from controller.studies.assess import Assessment


class Calculated(NamedTuple):
    """A bank in pure up-peak. It has no figures if it carries nobody."""

    round_trip: float | None = None
    interval: float | None = None
    capacity_percent: float | None = None
    interval_at_demand: float | None = None  # with cars just full enough for the criteria
    meets: bool | None = None  # None if the criteria ask nothing

    @property
    def cells(self) -> list[str | float | None]:
        return [*self[:-1], None if self.meets is None else "meets" if self.meets else "misses"]


def calculated(assessment: Assessment) -> Iterator[tuple[str, Calculated]]:
    """Cars with room to spare do not wait to fill, so the interval is judged at the demand."""
    limits = assessment.criteria.calculation
    results = Results.of(assessment.config, percent=_demand(assessment.criteria))
    for bank, result in results.banks.items():
        if result is None:
            yield bank, Calculated()
            continue
        full, interval = result.exact, result.at_demand.interval if result.at_demand else None
        meets = []
        if limits.capacity_percent:
            meets.append(full.capacity_percent >= limits.capacity_percent)
        if limits.interval:
            meets.append(interval is not None and interval <= limits.interval)
        figures = full.round_trip, full.interval, full.capacity_percent, interval
        yield bank, Calculated(*figures, all(meets) if meets else None)


def calculation_note(criteria: Criteria) -> str:
    limits, asks = criteria.calculation, []
    if limits.capacity_percent:
        asks.append(f"a handling capacity of at least {limits.capacity_percent:g}%")
    if limits.interval:
        asks.append(f"an interval at demand of at most {limits.interval:g} s")
    text = (
        "The calculation is for pure up-peak, and has no say in the verdict. Cars are full, except "
        f"at demand, where they take just enough to carry {_demand(criteria):g}%."
    )
    return f"{text} The criteria suggest {' and '.join(asks)}." if asks else text


def _demand(criteria: Criteria) -> float:
    return criteria.calculation.capacity_percent or criteria.cases[0].demand
