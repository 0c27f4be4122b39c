"""A limit on one of a summary's figures, and what it takes to meet it."""

import re
from collections.abc import Collection
from math import inf

from attrs import evolve, frozen

from controller.config.schema import Config
from controller.errors import ArgumentError, quoted
from controller.studies.figures import is_minimum
from controller.studies.intervals import Estimate
from controller.studies.runs import Sample
from controller.studies.study import StudyPlan

# The times that take in a whole wait. The group is the prefix that says whose they are.
_LONGEST = re.compile(r"((?:(?:populations|banks)\.[^.]+\.)*)(\w*wait\w*|time_to_\w+)\.max")
NOBODY_GIVES_UP = "nobody gives up in a study against limits, as that would shorten the waits"


def without_patience(plan: StudyPlan, config: Config) -> dict[str, float]:
    """Returns the overrides with which everyone waits for as long as it takes."""
    if key := next((axis.key for axis in plan.axes if axis.key.endswith(".patience")), None):
        raise ArgumentError("vary", f"{key} cannot vary: {NOBODY_GIVES_UP}")
    keys = [f"populations.{name}.patience" for name, p in config.populations.items() if p.patience]
    return dict.fromkeys(keys, inf)


def check_scale(argument: str, figure: str, value: float) -> None:
    """Refuses a share that is written as a percentage, and the reverse."""
    given = quoted(f"{figure}={value:g}")
    if any(share in figure for share in ("long_waits.", "loading.")) and value >= 1:
        raise ArgumentError(argument, f"{given} is a share; write 0.05 for 5%")
    if figure.endswith("capacity_percent") and value < 1:
        raise ArgumentError(argument, f"{given} is in %; write 12 for 12%")


@frozen
class Limit:
    """The most that a figure may be; or the least, if more is better."""

    figure: str
    value: float

    def __attrs_post_init__(self) -> None:
        given = quoted(f"{self.figure}={self.value:g}")
        if not 0 <= self.value < inf:
            raise ArgumentError("limits", f"expected a number from 0 up, got {given}")
        check_scale("limits", self.figure, self.value)
        if self.figure.endswith("gave_up"):
            raise ArgumentError("limits", f"{given}: {NOBODY_GIVES_UP}; put a limit on the waits")

    def for_bank(self, bank: str | None, known: Collection[str]) -> "Limit":
        """Resolves a bare name to the bank's figure, if it has one, and `building.` to all."""
        own = f"banks.{bank}.{self.figure}"
        name = own if bank and own in known else self.figure.removeprefix("building.")
        return evolve(self, figure=name)

    @property
    def is_minimum(self) -> bool:
        return is_minimum(self.figure)

    def met_by(self, figure: Estimate) -> bool:
        """Judges on the worse end of the interval, or on the mean where there is none."""
        if (worst := figure.lower_end if self.is_minimum else figure.upper_end) is None:
            return False
        return worst >= self.value if self.is_minimum else worst <= self.value

    def strain(self, figure: Estimate) -> float:
        """Returns how near a figure's mean comes to the limit: 1 is at it, and more is beyond."""
        mean = figure.mean or 0
        load, room = (self.value, mean) if self.is_minimum else (mean, self.value)
        return load / room if room else inf if load else 0

    def met_in(self, sample: Sample) -> bool:
        """Judges by the times that have ended, and also with those that have not."""
        if longest := _LONGEST.fullmatch(self.figure):
            # Nobody knows how long such a wait would have grown, so no other run makes up for it.
            waits = sample.values(f"{longest[1]}longest_unfinished_wait").values()
            if max(waits, default=0) > self.value:
                return False
        estimates = sample.estimate(self.figure), sample.estimate_with_unfinished(self.figure)
        return all(map(self.met_by, estimates))
